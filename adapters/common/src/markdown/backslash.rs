//! Tells a backslash that escapes Markdown from one that belongs to the text, as in a Windows path or a pattern.

use std::ops::Range;

/// What Markdown or a chat would take for markup, and so what a writer has reason to escape.
const MARKUP: &str = "\\`*_~|[]<>&#-+=!$";

/// Judges the backslashes of one text that CommonMark would drop, from left to right.
#[derive(Default)]
pub(super) struct Backslashes {
    /// The last word that was looked at. A long one is read once, however many backslashes it has.
    word: Range<usize>,
    is_literal_word: bool,
}

impl Backslashes {
    pub fn is_text(&mut self, source: &str, at: usize) -> bool {
        let Some((before, rest)) = source.split_at_checked(at) else { return false };
        if !self.word.contains(&at) {
            let start = before.trim_end_matches(|c: char| !c.is_whitespace()).len();
            self.word = start..at + rest.find(char::is_whitespace).unwrap_or(rest.len());
            self.is_literal_word = source.get(self.word.clone()).is_some_and(is_literal);
        }
        let is_escape = match rest.chars().nth(1) {
            // It keeps a number from starting a list.
            Some('.' | ')') => before.ends_with(|c: char| c.is_ascii_digit()),
            // After a word it asks for a line break. After a space it continues a command.
            Some('\n' | '\r') => !before.ends_with(' '),
            next => next.is_some_and(|c| MARKUP.contains(c)),
        };
        self.is_literal_word || !is_escape
    }
}

/// If one of a word's backslashes escapes nothing, its writer was not escaping.
fn is_literal(word: &str) -> bool {
    let starts_at_drive = matches!(word.as_bytes(), [b'A'..=b'Z', b':', b'\\', rest @ ..] if !rest.starts_with(b"\\"));
    let escapes_nothing = after_lone_backslashes(word).any(|rest| rest.starts_with(char::is_alphanumeric));
    starts_at_drive || escapes_nothing || word.starts_with("¯\\")
}

/// What follows each backslash that is not one of a pair.
pub(super) fn after_lone_backslashes(text: &str) -> impl Iterator<Item = &str> {
    text.split("\\\\").flat_map(|piece| piece.split('\\').skip(1))
}
