//! Decides whether a message calls the bot by its name or its emoji.
//!
//! Nearly every message does not, so each test starts with a cheap search, and only a hit is looked at closely.
//! Nothing counts inside code, a link or another account's handle.

mod custom;
mod emoji;
mod fold;
mod name;
mod prose;
#[cfg(test)]
mod tests;

use custom::Custom;
use emoji::Emoji;
use name::Name;

/// The words and the emoji that wake the bot, compiled.
#[derive(Clone, Debug)]
pub struct Patterns {
    names: Vec<Naming>,
    emoji: Option<Emoji>,
}

#[derive(Clone, Debug)]
enum Naming {
    Words(Name),
    /// A name without a letter or a digit.
    Symbols(Emoji),
    Custom(Vec<Custom>),
}

impl Patterns {
    pub fn for_identity<'a>(names: impl IntoIterator<Item = &'a str>, emoji: Option<&str>) -> Self {
        let naming = |name| Name::new(name).map(Naming::Words).or_else(|| Emoji::new(name).map(Naming::Symbols));
        Self { names: names.into_iter().filter_map(naming).collect(), emoji: emoji.and_then(Emoji::new) }
    }

    /// The user's own patterns, in JavaScript's syntax, in place of name and emoji. A hit counts as the name.
    ///
    /// # Errors
    /// If a pattern is malformed, or uses look-around or a back-reference.
    pub fn custom(patterns: &[String]) -> Result<Self, regex::Error> {
        let patterns = patterns.iter().filter(|pattern| !pattern.trim().is_empty());
        let patterns = patterns.map(|pattern| Custom::new(pattern)).collect::<Result<_, _>>()?;
        Ok(Self { names: vec![Naming::Custom(patterns)], emoji: None })
    }

    pub fn has_name(&self, text: &str) -> bool {
        self.names.iter().any(|naming| match naming {
            Naming::Words(name) => name.is_in(text),
            Naming::Symbols(symbols) => symbols.is_in(text),
            Naming::Custom(patterns) => patterns.iter().any(|pattern| pattern.is_in(text)),
        })
    }

    pub fn has_emoji(&self, text: &str) -> bool {
        self.emoji.as_ref().is_some_and(|emoji| emoji.is_in(text))
    }
}

/// Whether the text has a question mark outside code and links.
pub fn asks_a_question(text: &str) -> bool {
    const MARKS: [char; 3] = ['?', '？', '؟'];
    text.contains(MARKS) && prose::prose(text, |_| false).contains(MARKS)
}
