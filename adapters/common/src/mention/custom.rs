//! A user's own mention pattern. It has JavaScript's meaning, in which `\b`, `\w` and `\d` match only ASCII.

use regex::{Regex, RegexBuilder};

use super::prose::prose;

/// One of the user's own mention patterns, compiled.
#[derive(Clone, Debug)]
pub(super) struct Custom(Regex);

impl Custom {
    pub fn new(pattern: &str) -> Result<Self, regex::Error> {
        RegexBuilder::new(&translate(pattern)).case_insensitive(true).build().map(Self)
    }

    pub fn is_in(&self, text: &str) -> bool {
        let spells_out =
            |word: &str| self.0.find(word).is_some_and(|found| found.len() >= word.trim_start_matches('@').len());
        self.0.is_match(text) && self.0.is_match(&prose(text, spells_out))
    }
}

fn translate(javascript: &str) -> String {
    let mut pattern = String::with_capacity(javascript.len());
    let mut in_class = false;
    let mut chars = javascript.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some('b') if in_class => pattern.push_str(r"\x08"),
                Some('b') => pattern.push_str(r"(?-u:\b)"),
                Some('B') => pattern.push_str(r"(?-u:\B)"),
                Some('w') => pattern.push_str("[[:word:]]"),
                Some('W') => pattern.push_str("[[:^word:]]"),
                Some('d') => pattern.push_str("[0-9]"),
                Some('D') => pattern.push_str("[^0-9]"),
                Some(literal) if matches!(literal, '<' | '>') || !literal.is_ascii() => pattern.push(literal),
                other => pattern.extend([Some(c), other].into_iter().flatten()),
            },
            // Inside a class, the regex crate would read these as set operations.
            '[' | '&' | '~' if in_class => pattern.extend(['\\', c]),
            _ => {
                in_class = c == '[' || in_class && c != ']';
                pattern.push(c);
            }
        }
    }
    pattern
}
