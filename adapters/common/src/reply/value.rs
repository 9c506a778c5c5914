//! Reads JSON as models write it: also with Python's or Gemma's quotes, bare keys, trailing commas and raw line breaks.
//!
//! A value that stops short is never completed, since what is missing cannot be known.

use serde_json::{Map, Value};

/// Deeper nesting is refused, so that the stack cannot overflow.
const MAX_DEPTH: usize = 64;
/// Gemma puts one of these on both sides of a string, and escapes nothing between them.
const GEMMA_QUOTES: [&str; 2] = ["<|\"|>", "<escape>"];

/// The value that `text` holds, with or without a code fence, if it holds nothing else.
pub fn loose_json(text: &str) -> Option<Value> {
    let (value, rest) = read_fenced(text)?;
    rest.trim().is_empty().then_some(value)
}

/// Like [`read`], but the value may stand in a code fence.
pub(super) fn read_fenced(text: &str) -> Option<(Value, &str)> {
    let Some(fenced) = text.trim_start().strip_prefix("```") else { return read(text) };
    let (value, rest) = read(fenced.strip_prefix("json").unwrap_or(fenced))?;
    Some((value, rest.trim_start().strip_prefix("```")?))
}

/// The value that `text` starts with, and the rest.
pub(super) fn read(text: &str) -> Option<(Value, &str)> {
    value(text, 0)
}

/// Reads `(name=value, …)` as an object.
pub(super) fn keyword_arguments(text: &str) -> Option<(Value, &str)> {
    fields(text.strip_prefix('(')?, ')', 0)
}

fn value(text: &str, depth: usize) -> Option<(Value, &str)> {
    let text = text.trim_start();
    if depth > MAX_DEPTH {
        return None;
    }
    if let Some(rest) = text.strip_prefix('{') {
        return fields(rest, '}', depth);
    }
    if let Some(rest) = text.strip_prefix('[') {
        return list(rest, ']', |item| value(item, depth + 1)).map(|(items, rest)| (items.into(), rest));
    }
    if let Some((string, rest)) = string(text) {
        return Some((string.into(), rest));
    }
    let (word, rest) = bare_word(text)?;
    let value = match word {
        "true" | "True" => true.into(),
        "false" | "False" => false.into(),
        "null" | "None" => Value::Null,
        number => Value::Number(number.parse().ok()?),
    };
    Some((value, rest))
}

fn fields(text: &str, close: char, depth: usize) -> Option<(Value, &str)> {
    let (fields, rest) = list(text, close, |field| {
        let (key, rest) = string(field).or_else(|| bare_word(field).map(|(key, rest)| (key.to_owned(), rest)))?;
        let (value, rest) = value(rest.trim_start().strip_prefix([':', '='])?, depth + 1)?;
        Some(((key, value), rest))
    })?;
    Some((Map::from_iter(fields).into(), rest))
}

/// Reads items with commas between them, up to and with the closing bracket.
pub(super) fn list<'a, T>(
    mut rest: &'a str,
    close: char,
    item: impl Fn(&'a str) -> Option<(T, &'a str)>,
) -> Option<(Vec<T>, &'a str)> {
    let mut items = Vec::new();
    loop {
        if let Some(after) = rest.trim_start().strip_prefix(close) {
            return Some((items, after));
        }
        let (next, after) = item(rest.trim_start())?;
        items.push(next);
        let after = after.trim_start();
        rest = if after.starts_with(close) { after } else { after.strip_prefix(',')? };
    }
}

fn bare_word(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_+-.".contains(c));
    Some(text.split_at(text.len() - rest.len())).filter(|(word, _)| !word.is_empty())
}

fn string(text: &str) -> Option<(String, &str)> {
    for quote in GEMMA_QUOTES {
        if let Some(rest) = text.strip_prefix(quote) {
            return rest.split_once(quote).map(|(string, rest)| (string.to_owned(), rest));
        }
    }
    let mut chars = text.chars();
    let quote = chars.next().filter(|c| matches!(c, '"' | '\''))?;
    // It is rewritten as strict JSON, so that serde reads the escapes.
    let mut strict = String::from('"');
    loop {
        match chars.next()? {
            c if c == quote => return Some((serde_json::from_str(&(strict + "\"")).ok()?, chars.as_str())),
            '\\' => match chars.next()? {
                '\'' => strict.push('\''),
                c @ ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't' | 'u') => strict.extend(['\\', c]),
                // As in Python, a backslash that escapes nothing is a backslash.
                c => strict.extend(['\\', '\\', c]),
            },
            c @ ('"' | '\0'..='\u{1F}') => strict.push_str(&format!("\\u{:04x}", u32::from(c))),
            c => strict.push(c),
        }
    }
}
