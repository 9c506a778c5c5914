//! The fields between the `---` lines.
//!
//! They are meant as YAML but seldom checked, so each is read on its own: a colon in a description spoils no other
//! field, and plain text is taken as written, where YAML would refuse `Use when: asked` and cut `Post to #general`.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The JSON5 parser recurses without a limit of its own.
const MAX_BRACKETS: usize = 200;

/// What follows each key's colon, with the lines that continue it.
#[derive(Default)]
pub(crate) struct FrontMatter(HashMap<String, String>);

impl FrontMatter {
    /// Returns the front matter and the body. A file without front matter is all body.
    pub fn split(text: &str) -> Result<(Self, &str)> {
        let text = text.trim_start();
        let after_comment = text.strip_prefix("<!--").and_then(|rest| rest.split_once("-->"));
        let text = after_comment.map_or(text, |(_, rest)| rest.trim_start());
        let is_fence = |line: &str| line.starts_with("---") && line.trim_end().bytes().all(|byte| byte == b'-');
        let Some((_, rest)) = text.split_once('\n').filter(|(first, _)| is_fence(first)) else {
            return Ok((Self::default(), text));
        };
        let lines = rest.split_inclusive('\n').take_while(|line| !is_fence(line) && line.trim_end() != "...");
        let (fields, rest) = rest.split_at(lines.map(str::len).sum());
        ensure!(!rest.is_empty(), "the front matter never ends; put a line of --- after it");
        Ok((Self::read(fields), rest.split_once('\n').map_or("", |(_, body)| body)))
    }

    fn read(text: &str) -> Self {
        let mut fields = Vec::<(String, String)>::new();
        let mut margin = None;
        for line in text.lines() {
            let content = line.trim_start();
            let indent: usize =
                line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum();
            let depth = indent.saturating_sub(margin.unwrap_or(indent));
            let in_braces = fields.last().is_some_and(|(key, value)| key == "metadata" && is_unfinished(value));
            match (field(content).filter(|_| depth == 0 && !in_braces), fields.last_mut()) {
                (Some(field), _) => {
                    margin.get_or_insert(indent);
                    fields.push(field);
                }
                _ if content.is_empty() || (depth == 0 && content.starts_with('#')) => {}
                // One space is added, since YAML wants every line of a value indented.
                (None, Some((_, value))) => value.extend(["\n ", &" ".repeat(depth), content]),
                (None, None) => {}
            }
        }
        Self(fields.into_iter().collect())
    }

    /// Reads a field as prose, in which `#` starts no comment. Returns `None` if it is missing or blank.
    pub fn text(&self, key: &str) -> Option<String> {
        let written = self.0.get(key)?.trim();
        let text = if written.starts_with(['"', '\'', '|', '>']) { yaml(written).ok() } else { None };
        let text = text.unwrap_or_else(|| without_marks(written).to_owned());
        Some(text).filter(|text| !text.trim().is_empty())
    }

    /// Reads a field as a name or a setting, which a comment may follow.
    pub fn word(&self, key: &str) -> Option<String> {
        self.text(key)?.split(" #").next().map(|word| word.trim().to_owned())
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>> {
        let read = |word: String| match word.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => bail!("`{key}` must be true or false"),
        };
        self.word(key).map(read).transpose()
    }

    /// Reads a field as JSON5, YAML, or JSON5 inside a YAML string. Returns `Null` if it is missing.
    pub fn tree(&self, key: &str) -> Result<Value> {
        let Some(written) = self.0.get(key) else { return Ok(Value::Null) };
        ensure!(written.matches(['{', '[']).count() <= MAX_BRACKETS, "`{key}` has over {MAX_BRACKETS} brackets");
        // A phone curls quotes, and YAML would take them for part of a key.
        let straight = || written.replace(['“', '”'], "\"").replace(['‘', '’'], "'");
        let as_yaml = || yaml(&straight()).or_else(|_| yaml(written));
        let tree = json5::from_str(written).or_else(|_| json5::from_str(&straight())).or_else(|_| as_yaml());
        let tree = match tree {
            Ok(Value::String(inner)) if inner.trim_start().starts_with('{') => json5::from_str(&inner).ok(),
            tree => tree.ok(),
        };
        tree.with_context(|| format!("`{key}` is neither JSON5 nor YAML; check its brackets, quotes and indentation"))
    }
}

fn field(line: &str) -> Option<(String, String)> {
    let (key, value) = line.split_once([':', '：'])?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
    is_key.then(|| (key.to_ascii_lowercase().replace('_', "-"), value.trim_start().to_owned()))
}

fn is_unfinished(json: &str) -> bool {
    json.trim_start().starts_with('{') && json.trim_end().ends_with(['{', '[', ',', ':'])
}

fn yaml<T: DeserializeOwned>(value: &str) -> Result<T> {
    let mut fields: HashMap<String, T> = serde_saphyr::from_str(&format!("key: {value}\n"))?;
    fields.remove("key").context("no value")
}

/// Takes off the quotes or the block sign of a value that is not quite YAML.
fn without_marks(written: &str) -> &str {
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
    let quoted = quotes.iter().find_map(|&(open, close)| written.strip_prefix(open)?.strip_suffix(close));
    let block = || written.strip_prefix(['|', '>'])?.trim_start_matches(['-', '+', ' ']).strip_prefix('\n');
    quoted.or_else(block).unwrap_or(written)
}
