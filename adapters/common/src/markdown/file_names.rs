//! Finds the file names that a platform would take for a site, such as `notes.md`, whose ending is Moldova's.

use std::ops::Range;

/// The common endings of files that are also top-level domains. Those that are more often a site's are left out.
const ENDINGS: [&str; 14] = ["md", "py", "sh", "rs", "zip", "mov", "java", "so", "cc", "ml", "mk", "pm", "ps", "tf"];

/// Where `text` has such names, each with its folders.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut names = Vec::new();
    let mut start = 0;
    for word in text.split_inclusive(char::is_whitespace) {
        let is_address = || word.contains("://") || word.contains('@') || word.contains("www.");
        if word.contains('.') && !is_address() {
            let mut at = start;
            for piece in word.split_inclusive(|c| !is_in_path(c)) {
                let name = piece.trim_end_matches(|c: char| !is_in_path(c) || c == '.');
                names.extend(is_file_name(name).then_some(at..at + name.len()));
                at += piece.len();
            }
        }
        start += word.len();
    }
    names
}

/// Chinese and Japanese have no space before a name, so their letters end one.
fn is_in_path(c: char) -> bool {
    (c.is_alphanumeric() && c < '\u{3000}') || "._-/\\~".contains(c)
}

fn is_file_name(path: &str) -> bool {
    // In `example.org/notes.md` the link is meant.
    let is_on_a_site = path.split_once('/').is_some_and(|(first, _)| first.trim_start_matches('.').contains('.'));
    let Some((stem, ending)) = path.rsplit_once('.') else { return false };
    !stem.is_empty() && !is_on_a_site && ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending))
}
