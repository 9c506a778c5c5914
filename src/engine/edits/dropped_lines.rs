//! Finds the lines of a Markdown file that its new version lacks.

use std::collections::HashSet;

/// Any line that is no heading lies deeper than the deepest heading.
const DEPTH_OF_TEXT: usize = 7;

/// A line that is not blank.
struct Line<'a> {
    number: usize,
    text: &'a str,
    depth: usize,
}

/// Lists each lost line under its headings and the items that it is indented under, since "- no nuts" says nothing
/// without "## Sam". For the same reason, a line that stands under other headings now counts as dropped.
pub(super) fn dropped_lines(before: &str, after: &str) -> String {
    let mut kept = HashSet::new();
    for_each_line(after, |path| _ = kept.insert(trimmed_lines(path)));
    let mut dropped = Vec::new();
    let mut last_written = None;
    for_each_line(before, |path| {
        if !kept.contains(&trimmed_lines(path)) {
            dropped.extend(path.iter().filter(|line| Some(line.number) > last_written).map(|line| line.text));
            last_written = path.last().map(|line| line.number);
        }
    });
    dropped.join("\n")
}

fn trimmed_lines<'a>(path: &[Line<'a>]) -> Vec<&'a str> {
    path.iter().map(|line| line.text.trim()).collect()
}

/// `visit` is given the lines that a line stands under, and then the line itself.
fn for_each_line<'a>(text: &'a str, mut visit: impl FnMut(&[Line<'a>])) {
    let mut path: Vec<Line> = Vec::new();
    for (number, text) in text.lines().enumerate().filter(|(_, text)| !text.trim().is_empty()) {
        let depth = depth_of(text);
        path.retain(|above| above.depth < depth);
        path.push(Line { number, text, depth });
        visit(&path);
    }
}

fn depth_of(line: &str) -> usize {
    let after_hashes = line.trim_start_matches('#');
    match line.len() - after_hashes.len() {
        level @ 1..DEPTH_OF_TEXT if after_hashes.starts_with(' ') => level,
        _ => DEPTH_OF_TEXT + line.chars().take_while(|c| c.is_whitespace()).count(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_line_comes_with_what_it_stood_under() {
        let before = "# People\n\n## Sam\n- no nuts\n- cars\n  - red\n  - blue\n\n## Ann\n- no nuts\n- #1 fan\n";
        let cases = [
            (before.replace("\n\n", "\r\n"), ""),
            (before.replace("  - blue\n", ""), "# People\n## Sam\n- cars\n  - blue"),
            (before.replace("- no nuts\n- #1 fan", "- no nuts, #1 fan"), "# People\n## Ann\n- no nuts\n- #1 fan"),
            (before.replacen("- no nuts\n", "", 1), "# People\n## Sam\n- no nuts"),
        ];
        for (after, dropped) in cases {
            assert_eq!(dropped_lines(before, &after), dropped, "{after}");
        }
    }

    #[test]
    fn every_line_is_either_kept_or_dropped() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut text = || {
            let line =
                |_| format!("{}{}\n", ["# ", "### ", "- ", "  - ", "\t語", ""][random.usize(..6)], random.u8(..4));
            (0..12).map(line).collect::<String>()
        };
        for _ in 0..2000 {
            let before = text();
            let after = text();
            let dropped = dropped_lines(&before, &after);
            let found: HashSet<_> = after.lines().chain(dropped.lines()).map(str::trim).collect();
            assert!(before.lines().all(|line| found.contains(line.trim())), "{before}\n{after}");
        }
    }
}
