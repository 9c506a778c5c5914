//! The string values in a config's text. They are found without parsing it, so a syntax error hides few of them.

use std::ops::Range;

use super::style::{quote_of, quoted};
use crate::config::outline::{name, tokens};

/// A string value, and where it stands.
pub struct Written {
    /// The last key before it, without the keys above that.
    pub key: String,
    pub value: String,
    span: Range<usize>,
    quote: char,
}

pub fn strings(text: &str) -> Vec<Written> {
    let mut tokens = tokens(text).filter(|token| !token.is_comment()).peekable();
    let mut key = String::new();
    let mut found = Vec::new();
    while let Some(token) = tokens.next() {
        if tokens.next_if(|next| next.text == ":").is_some() {
            key = name(token.text).unwrap_or_default();
        } else if let Some(quote) = quote_of(token.text)
            && let Ok(value) = json5::from_str(token.text)
        {
            found.push(Written { key: key.clone(), value, span: token.start..token.start + token.text.len(), quote });
        }
    }
    found
}

/// Replaces each string for which `change` gives another.
pub fn replace_strings(text: &str, mut change: impl FnMut(&Written) -> Option<String>) -> String {
    let mut text = text.to_owned();
    for written in strings(&text).into_iter().rev() {
        if let Some(value) = change(&written) {
            text.replace_range(written.span, &quoted(&value, written.quote));
        }
    }
    text
}
