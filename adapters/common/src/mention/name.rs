//! Finds a name: as whole words in scripts that have spaces, and anywhere in those that do not.

use unicode_normalization::char::is_combining_mark;

use super::fold::{fold, is_hangul, is_spaced, is_word};
use super::prose::prose;

/// The first syllables of the particles and titles that Korean joins to a name.
const KOREAN_SUFFIXES: [&str; 30] = [
    "아", "야", "이", "가", "은", "는", "을", "를", "의", "에", "와", "과", "도", "만", "랑", "님", "씨", "께", "로",
    "으로", "요", "라", "한테", "하고", "부터", "까지", "보다", "처럼", "예요", "쌤",
];

/// The bot's name, case-folded and without the emoji and punctuation around it.
#[derive(Clone, Debug)]
pub(super) struct Name {
    first: String,
    /// Each further word, paired with the separator before it.
    others: Vec<(String, String)>,
}

impl Name {
    pub fn new(name: &str) -> Option<Self> {
        let name = fold(name);
        let mut pieces = Vec::new();
        let mut rest = name.as_str();
        while let Some(start) = rest.find(char::is_alphanumeric) {
            let (separator, tail) = rest.split_at(start);
            // `+` and `#` belong to the word, because `C++` and `C#` are not `C`.
            let after = tail.trim_start_matches(is_word).trim_start_matches(['+', '#']);
            pieces.push((separator.to_owned(), tail.split_at(tail.len() - after.len()).0.to_owned()));
            rest = after;
        }
        let mut pieces = pieces.into_iter();
        Some(Self { first: pieces.next()?.1, others: pieces.collect() })
    }

    pub fn is_in(&self, text: &str) -> bool {
        let is_this_name = |word: &str| self.strip_from(fold(word).trim_start_matches('@')) == Some("");
        let folded = fold(text);
        folded.contains(&self.first)
            && self.matches_whole(&folded)
            && self.matches_whole(&fold(&prose(text, is_this_name)))
    }

    fn matches_whole(&self, text: &str) -> bool {
        text.match_indices(&self.first).any(|(at, _)| {
            let (before, rest) = text.split_at(at);
            self.starts_after(before) && self.strip_from(rest).is_some_and(|after| self.ends_before(after))
        })
    }

    /// What follows the name, if `text` starts with it. Punctuation between its words may be left out.
    fn strip_from<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.others.iter().try_fold(text.strip_prefix(&self.first)?, |rest, (separator, word)| {
            let next = rest.trim_start_matches(|c: char| c.is_whitespace() || separator.contains(c));
            let needs_gap = separator.contains(' ') && word.starts_with(is_spaced);
            next.strip_prefix(word).filter(|_| !needs_gap || next.len() < rest.len())
        })
    }

    fn starts_after(&self, before: &str) -> bool {
        // Underscores join `big_nora`, but only emphasise `_nora_`.
        let before = before.trim_end_matches('_');
        let joins = |script: fn(char) -> bool| self.first.starts_with(script) && before.ends_with(script);
        !joins(is_spaced) && !joins(is_hangul)
    }

    fn ends_before(&self, after: &str) -> bool {
        let last = self.others.last().map_or(&self.first, |(_, word)| word);
        if after.starts_with(is_combining_mark) {
            false
        } else if last.ends_with(is_hangul) && after.starts_with(is_hangul) {
            KOREAN_SUFFIXES.iter().any(|suffix| after.starts_with(suffix))
        } else if last.ends_with(is_spaced) {
            let is_negation = after.strip_prefix("'t").is_some_and(|rest| !rest.starts_with(is_spaced));
            !is_negation && !after.trim_start_matches('_').starts_with(is_spaced)
        } else {
            true
        }
    }
}
