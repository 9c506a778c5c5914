//! Where each key, value and comment stands in JSON5 text. The parser gives only the values.

use std::{iter, ops::Range};

use json5::char::{is_json5_line_terminator, is_json5_whitespace};

/// Nesting is limited here, because the parser recurses with no limit of its own.
pub const MAX_DEPTH: usize = 64;

/// A piece of JSON5 text, with its position.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub start: usize,
    pub text: &'a str,
}

/// A JSON5 value, with its position.
pub struct Node<'a> {
    pub span: Range<usize>,
    pub text: &'a str,
    /// An object's fields or an array's items.
    pub members: Vec<Member<'a>>,
}

/// One entry of a JSON5 object or array.
pub struct Member<'a> {
    /// The field's name, or the item's index.
    pub name: String,
    /// The key, or where an item begins.
    pub first: Token<'a>,
    pub value: Node<'a>,
    pub comma: Option<usize>,
}

impl Token<'_> {
    pub fn is_comment(&self) -> bool {
        self.text.starts_with('/')
    }

    fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// Splits text into tokens. It accepts any text, but the result is meaningful only for valid JSON5.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    iter::from_fn(move || {
        rest = rest.trim_start_matches(is_json5_whitespace);
        let start = text.len() - rest.len();
        let first = rest.chars().next()?;
        let mut after_first = rest.char_indices().skip(1);
        let length = match first {
            '{' | '}' | '[' | ']' | ':' | ',' => Some(1),
            '"' | '\'' => {
                let mut is_escaped = false;
                let closes = |(_, c): &(usize, char)| {
                    let closes = *c == first && !is_escaped;
                    is_escaped = *c == '\\' && !is_escaped;
                    closes
                };
                after_first.find(closes).map(|(at, _)| at + 1)
            }
            '/' => match rest.strip_prefix("/*") {
                Some(comment) => comment.find("*/").map(|at| at + "/**/".len()),
                None => rest.find(is_json5_line_terminator),
            },
            _ => after_first.find(|(_, c)| is_json5_whitespace(*c) || "{}[]:,/".contains(*c)).map(|(at, _)| at),
        };
        let (text, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        Some(Token { start, text })
    })
}

/// Where the text first nests deeper than [`MAX_DEPTH`].
pub fn too_deep(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let found = tokens(text).find(|token| {
        match token.text {
            "{" | "[" => depth += 1,
            "}" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_DEPTH
    });
    found.map(|token| token.start)
}

/// Returns the number of the line at `offset`, counted from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.split_at(offset).0.replace("\r\n", "\n").matches(is_json5_line_terminator).count() + 1
}

impl<'a> Node<'a> {
    /// Returns `None` if the text holds no value.
    pub fn of(text: &'a str) -> Option<Self> {
        let mut tokens = tokens(text).filter(|token| !token.is_comment());
        Self::read(text, tokens.next()?, &mut tokens, 0)
    }

    fn read(all: &'a str, first: Token<'a>, rest: &mut impl Iterator<Item = Token<'a>>, depth: usize) -> Option<Self> {
        let mut members = Vec::<Member>::new();
        if !matches!(first.text, "{" | "[") {
            return Some(Self { text: first.text, span: first.start..first.end(), members });
        }
        let last = loop {
            let last = rest.next().filter(|_| depth < MAX_DEPTH)?;
            let (name, value) = match (first.text, last.text) {
                (_, "}" | "]") => break last,
                (_, ",") => {
                    members.last_mut()?.comma = Some(last.start);
                    continue;
                }
                ("[", _) => (members.len().to_string(), last),
                _ => (name(last.text)?, rest.nth(1)?),
            };
            members.push(Member { name, first: last, value: Self::read(all, value, rest, depth + 1)?, comma: None });
        };
        let span = first.start..last.end();
        Some(Self { text: all.get(span.clone())?, span, members })
    }

    pub fn is_object(&self) -> bool {
        self.text.starts_with('{')
    }

    pub fn is_array(&self) -> bool {
        self.text.starts_with('[')
    }

    /// Finds a member by name. If two have the same name, the last counts.
    pub fn member(&self, name: &str) -> Option<&Member<'a>> {
        self.members.iter().rfind(|member| member.name == name)
    }

    /// The deepest value on the way to a key, and how many parts of the key lead to it.
    pub fn nearest(&self, key: &[impl AsRef<str>]) -> (&Self, usize) {
        let mut node = self;
        for (depth, name) in key.iter().enumerate() {
            let Some(member) = node.member(name.as_ref()) else { return (node, depth) };
            node = &member.value;
        }
        (node, key.len())
    }

    pub fn find(&self, key: &[String]) -> Option<&Self> {
        let (node, depth) = self.nearest(key);
        (depth == key.len()).then_some(node)
    }
}

pub fn name(key: &str) -> Option<String> {
    match key.chars().next()? {
        '"' | '\'' => json5::from_str(key).ok(),
        _ if key.contains('\\') => json5::from_str(&format!("'{key}'")).ok(),
        _ => Some(key.to_owned()),
    }
}
