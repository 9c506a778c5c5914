//! Writes a value the way that the text around it is written.

use json5::char::{is_json5_line_terminator, is_json5_whitespace};
use serde_json::Value;

use crate::config::outline::{Node, tokens};

/// The formatting conventions of a config's text.
pub(super) struct Style<'a> {
    pub ending: &'static str,
    /// One level of indentation.
    pub step: &'a str,
    /// Whether the last member of a block of several lines has a comma.
    pub last_comma: bool,
    pub quote: char,
    /// This is `None` if keys are quoted only where they must be.
    key_quote: Option<char>,
}

pub(super) fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// What stands before the offset on its line.
pub(super) fn line_before(text: &str, offset: usize) -> &str {
    text.split_at(offset).0.rsplit(is_json5_line_terminator).next().unwrap_or_default()
}

pub(super) fn indent_at(text: &str, offset: usize) -> &str {
    let line = line_before(text, offset);
    line.strip_suffix(line.trim_start_matches([' ', '\t'])).unwrap_or_default()
}

pub(super) fn starts_line(text: &str, offset: usize) -> bool {
    line_before(text, offset).chars().all(is_json5_whitespace)
}

pub(super) fn quote_of(token: &str) -> Option<char> {
    token.chars().next().filter(|first| matches!(first, '"' | '\''))
}

impl<'a> Style<'a> {
    /// Detects the style at a key. Each choice follows the nearest block that shows it.
    pub fn at(text: &'a str, top: &Node, key: &[String]) -> Self {
        let around = || (0..=key.len()).rev().filter_map(|depth| top.find(&key[..depth]));
        let mut fields = around().filter(|node| node.is_object()).flat_map(|node| node.members.iter().rev());
        let mut tall = around().filter_map(|node| Some((node, node.members.last()?)));
        let tall = tall.find(|(_, last)| starts_line(text, last.first.start));
        let step = tall
            .and_then(|(node, last)| indent_at(text, last.first.start).strip_prefix(indent_at(text, node.span.start)));
        Self {
            ending: line_ending(text),
            step: step.filter(|step| !step.is_empty()).unwrap_or("  "),
            last_comma: tall.map_or(top.members.is_empty(), |(_, last)| last.comma.is_some()),
            quote: around().flat_map(|node| tokens(node.text)).find_map(|token| quote_of(token.text)).unwrap_or('"'),
            key_quote: fields.find(|field| is_bare(&field.name)).and_then(|field| quote_of(field.first.text)),
        }
    }

    /// Writes a field, or an item if there is no name. With no `indent`, it is all on one line.
    pub fn member(&self, name: Option<&str>, value: &Value, indent: Option<&str>) -> String {
        let key = match (name, self.key_quote) {
            (None, _) => String::new(),
            (Some(name), None) if is_bare(name) => format!("{name}: "),
            (Some(name), quote) => format!("{}: ", quoted(name, quote.unwrap_or(self.quote))),
        };
        let (open, members, close): (_, Vec<_>, _) = match value {
            Value::Object(fields) => ('{', fields.iter().map(|(name, it)| (Some(name.as_str()), it)).collect(), '}'),
            Value::Array(items) => ('[', items.iter().map(|item| (None, item)).collect(), ']'),
            Value::String(text) => return key + &quoted(text, self.quote),
            other => return format!("{key}{other}"),
        };
        let Self { ending, step, .. } = self;
        let is_flat = members.iter().all(|(name, value)| name.is_none() && !value.is_object() && !value.is_array());
        let inner = indent.filter(|_| !is_flat).map(|indent| format!("{indent}{step}"));
        let members: Vec<_> = members.into_iter().map(|(name, it)| self.member(name, it, inner.as_deref())).collect();
        let inside = match indent.zip(inner) {
            Some((indent, inner)) => {
                let lines = members.join(&format!(",{ending}{inner}"));
                let comma = if self.last_comma { "," } else { "" };
                format!("{ending}{inner}{lines}{comma}{ending}{indent}")
            }
            None if value.is_array() || members.is_empty() => members.join(", "),
            None => format!(" {} ", members.join(", ")),
        };
        format!("{key}{open}{inside}{close}")
    }
}

fn is_bare(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '_' | '$'))
}

pub(super) fn quoted(text: &str, quote: char) -> String {
    let json = Value::from(text).to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029");
    if quote == '\'' && !json.contains(['\'', '\\']) { format!("'{text}'") } else { json }
}
