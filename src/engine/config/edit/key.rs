//! A key as a person types it.

use anyhow::{Context, Result};

use crate::config::outline::tokens;

/// Parses a key such as `a.b`, `a[0].b` or `a["x.y"]`.
pub fn parse_key(typed: &str) -> Result<Vec<String>> {
    parts(typed.trim()).with_context(|| format!(r#"{typed:?} is not a key such as a.b, a[0].b or a["x.y"]"#))
}

fn parts(mut rest: &str) -> Option<Vec<String>> {
    let mut parts = Vec::new();
    loop {
        let (part, after) = match rest.strip_prefix('[') {
            Some(inside) => part(inside, &[']']).and_then(|(part, after)| Some((part, after.strip_prefix(']')?)))?,
            None => part(rest, &['.', '[', ']'])?,
        };
        parts.push(part);
        rest = match after.chars().next() {
            None => return Some(parts),
            Some('[') => after,
            Some(_) => after.strip_prefix('.')?,
        };
    }
}

/// Returns the first part of a key, and the text after it.
fn part<'a>(text: &'a str, ends: &[char]) -> Option<(String, &'a str)> {
    if text.starts_with(['"', '\'']) {
        let (quoted, after) = text.split_at(tokens(text).next()?.text.len());
        return Some((json5::from_str(quoted).ok()?, after));
    }
    let (bare, after) = text.split_at(text.find(ends).unwrap_or(text.len()));
    (!bare.trim().is_empty()).then(|| (bare.trim().to_owned(), after))
}
