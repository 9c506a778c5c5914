//! Reads a patch, past the fences, heredocs and small slips that models put around and into it.

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::text;

pub(super) struct Section<'a> {
    pub path: &'a str,
    pub action: Action<'a>,
}

pub(super) enum Action<'a> {
    Add(Vec<&'a str>),
    Delete,
    Update { hunks: Vec<Hunk<'a>>, move_to: Option<&'a str> },
}

#[derive(Default)]
pub(super) struct Hunk<'a> {
    /// Lines of the file that stand above it, outermost first.
    pub anchors: Vec<&'a str>,
    pub lines: Vec<Line<'a>>,
    pub is_at_end: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Line<'a> {
    Keep(&'a str),
    Remove(&'a str),
    Add(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
enum Marker {
    Begin,
    End,
    Add,
    Delete,
    Update,
    Move,
    EndOfFile,
}

const MARKERS: [(&str, Marker); 7] = [
    ("Begin Patch", Marker::Begin),
    ("End Patch", Marker::End),
    ("Add File:", Marker::Add),
    ("Delete File:", Marker::Delete),
    ("Update File:", Marker::Update),
    ("Move to:", Marker::Move),
    ("End of File", Marker::EndOfFile),
];

/// With what follows it.
fn marker(line: &str) -> Option<(Marker, &str)> {
    let line = line.strip_prefix("***")?.trim_start();
    MARKERS.iter().find_map(|(words, marker)| {
        let (start, rest) = line.split_at_checked(words.len())?;
        start.eq_ignore_ascii_case(words).then(|| (*marker, rest.trim_end().trim_end_matches(" ***").trim()))
    })
}

fn starts_section(line: &str) -> bool {
    matches!(marker(line), Some((Marker::Add | Marker::Delete | Marker::Update, _)))
}

fn ends_section(line: &str) -> bool {
    starts_section(line) || matches!(marker(line), Some((Marker::Begin | Marker::End, _)))
}

pub(super) fn sections(input: &str) -> Result<Vec<Section<'_>>> {
    let first = input.lines().find(|line| starts_section(line.trim_start()));
    let first = first.context("the patch has no `*** Add File:`, `*** Update File:` or `*** Delete File:` line")?;
    let indent = first.strip_suffix(first.trim_start()).unwrap_or_default();
    let lines: Vec<&str> = input.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();

    let mut sections = Vec::new();
    let mut is_closed = false;
    for part in lines.chunk_by(|_, next| !ends_section(next)) {
        let Some((head, body)) = part.split_first() else { continue };
        match marker(head) {
            Some((kind, path)) if starts_section(head) => {
                ensure!(!path.is_empty(), "{head:?} names no file");
                sections.push(Section { path, action: action(kind, body).with_context(|| path.to_owned())? });
                is_closed = false;
            }
            // Other text around the sections is only wrapping, but these would be changes that went missing.
            found => {
                let stray =
                    body.iter().find(|line| line.starts_with("@@") || (line.starts_with("*** ") && line.contains(':')));
                ensure!(stray.is_none(), "{:?} belongs to no file's section", text::clip(stray.unwrap_or(head), 80));
                is_closed = matches!(found, Some((Marker::End, _)));
            }
        }
    }
    ensure!(is_closed, "the patch does not end in a line `*** End Patch`, so it may have been cut off");
    Ok(sections)
}

fn action<'a>(kind: Marker, body: &[&'a str]) -> Result<Action<'a>> {
    let body = without_blank_end(body);
    match kind {
        Marker::Add => {
            let content =
                body.iter().filter(|line| !is_remark(line) && !matches!(marker(line), Some((Marker::EndOfFile, _))));
            let added = content.map(|line| {
                let added = line.strip_prefix('+').or(line.trim().is_empty().then_some(""));
                added.with_context(|| {
                    format!("each line of a new file starts with +, but not {:?}", text::clip(line, 80))
                })
            });
            added.collect::<Result<_>>().map(Action::Add)
        }
        Marker::Delete => {
            let is_bare = body.iter().all(|line| line.starts_with('-') || line.trim_end() == "@@");
            ensure!(is_bare, "nothing follows `*** Delete File:`");
            Ok(Action::Delete)
        }
        _ => update(body),
    }
}

fn update<'a>(body: &[&'a str]) -> Result<Action<'a>> {
    let body = match body {
        [old, new, next, ..] if old.starts_with("--- ") && new.starts_with("+++ ") && next.starts_with("@@") => {
            &body[2..]
        }
        _ => body,
    };
    let mut hunks = Vec::new();
    let mut hunk = Hunk::default();
    let mut move_to = None;
    for part in body.chunk_by(|_, next| !next.starts_with("@@") && marker(next).is_none()) {
        for line in without_blank_end(part).iter().filter(|line| !is_remark(line)) {
            if let Some(heading) = line.strip_prefix("@@") {
                if !hunk.lines.is_empty() {
                    hunks.push(std::mem::take(&mut hunk));
                }
                hunk.anchors.extend(anchor(heading));
                continue;
            }
            match (marker(line), line.split_at_checked(1)) {
                (Some((Marker::Move, "")), _) => bail!("{line:?} names no file"),
                (Some((Marker::Move, path)), _) => move_to = Some(path),
                (Some(_), _) => hunk.is_at_end = true,
                (_, Some(("+", added))) => hunk.lines.push(Line::Add(added)),
                (_, Some(("-", removed))) => hunk.lines.push(Line::Remove(removed)),
                (_, Some((" ", kept))) => hunk.lines.push(Line::Keep(kept)),
                // The space before context is often left out.
                _ => hunk.lines.push(Line::Keep(line)),
            }
        }
    }
    hunks.extend(Some(hunk).filter(|hunk| !hunk.lines.is_empty()));
    let changes = hunks.iter().flat_map(|hunk| &hunk.lines).any(|line| !matches!(line, Line::Keep(_)));
    ensure!(changes || move_to.is_some(), "no line of its section starts with + or -");
    Ok(Action::Update { hunks, move_to })
}

/// A unified diff's line numbers are of no use, since models make them up.
fn anchor(heading: &str) -> Option<&str> {
    let is_numbers =
        heading.trim_start().strip_prefix('-').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let heading = heading.trim_end().trim_end_matches("@@");
    let anchor = heading.strip_prefix(' ').unwrap_or(heading).trim_end();
    (!is_numbers && !matches!(anchor.trim(), "" | "..." | "…")).then_some(anchor)
}

fn is_remark(line: &str) -> bool {
    line.starts_with("\\ No newline")
}

/// Empty lines at the end only set parts apart.
fn without_blank_end<'a, 'b>(lines: &'b [&'a str]) -> &'b [&'a str] {
    &lines[..lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)]
}
