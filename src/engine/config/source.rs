//! Holds the config file as text, so that any message about a key can name its line.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result, anyhow};
use pinchbot_base::text;
use serde_json::{Map, Value};

use super::outline::{MAX_DEPTH, Node, line_at, tokens, too_deep};

/// The config file's path and text.
#[derive(Debug, Default)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    /// A missing file counts as empty.
    pub fn read(path: PathBuf) -> Result<Self> {
        let text = text::read_if_present(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path, text: text.unwrap_or_default() })
    }

    pub fn parse(&self) -> Result<Value> {
        parse(&self.text).map_err(|problem| anyhow!("{}:{problem}", self.path.display()))
    }

    /// Formats `file:line: key: problem`. A key that the file lacks gets the line of its nearest parent.
    pub fn locate_problem(&self, key: &[impl AsRef<str>], problem: impl fmt::Display) -> String {
        let key: Vec<&str> = key.iter().map(AsRef::as_ref).collect();
        let line = Node::of(&self.text).map(|top| line_at(&self.text, top.nearest(&key).0.span.start));
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let name = if key.is_empty() { "the top level".into() } else { key.join(".") };
        format!("{}{line}: {name}: {problem}", self.path.display())
    }
}

/// The error starts with the number of a line.
pub fn parse(text: &str) -> Result<Value, String> {
    if text.trim().is_empty() {
        return Ok(Map::new().into());
    }
    if let Some(offset) = too_deep(text) {
        return Err(format!("{}: nested more than {MAX_DEPTH} deep", line_at(text, offset)));
    }
    if let Some(odd) = tokens(text).find(|it| matches!(it.text.trim_start_matches(['+', '-']), "NaN" | "Infinity")) {
        // It would be read as `null`, and so as the default.
        return Err(format!("{}: no setting takes {}; write a number", line_at(text, odd.start), odd.text));
    }
    json5::from_str(text).map_err(|error| {
        let line = error.position().map_or(text.lines().count(), |position| position.line + 1);
        let cause = error.code().map_or_else(|| error.to_string(), |code| code.to_string());
        format!("{line}: not valid JSON5: {cause}")
    })
}
