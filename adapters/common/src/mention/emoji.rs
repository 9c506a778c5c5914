//! Finds an emoji as whole graphemes, so that 🐈 is not found in 🐈‍⬛, nor one flag across two others.
//!
//! Variation selectors and skin tones are ignored, because a sender's keyboard chooses them.

use unicode_segmentation::UnicodeSegmentation;

use super::fold::is_variation_selector;
use super::prose::prose;

/// An emoji to look for, as its graphemes.
#[derive(Clone, Debug)]
pub(super) struct Emoji {
    first: char,
    graphemes: Vec<String>,
}

impl Emoji {
    /// Returns `None` for a blank or a plain word, which would match too much.
    pub fn new(emoji: &str) -> Option<Self> {
        let emoji = comparable(emoji.trim());
        let first =
            emoji.chars().next().filter(|_| !emoji.chars().all(|c| c.is_ascii_alphanumeric() || " -".contains(c)))?;
        Some(Self { first, graphemes: emoji.graphemes(true).map(str::to_owned).collect() })
    }

    pub fn is_in(&self, text: &str) -> bool {
        if !text.contains(self.first) {
            return false;
        }
        let text = comparable(text);
        let graphemes: Vec<_> = text.graphemes(true).collect();
        graphemes.windows(self.graphemes.len()).any(|window| self.graphemes == window)
    }
}

fn comparable(text: &str) -> String {
    let mut text = prose(text, |_| false);
    text.retain(|c| !is_variation_selector(c) && !matches!(c, '\u{1F3FB}'..='\u{1F3FF}'));
    text
}
