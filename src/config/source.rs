//! The config file as text, so that any complaint about a key can name its line.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use crate::text;

#[derive(Debug, Default)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    /// A missing file is an empty one.
    pub fn read(path: PathBuf) -> Result<Self> {
        let text = text::read_if_present(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path, text: text.unwrap_or_default() })
    }

    pub fn parse(&self) -> Result<Value> {
        if self.text.trim().is_empty() {
            return Ok(Map::new().into());
        }
        json5::from_str(&self.text).map_err(|error| {
            let line = error.position().map_or(self.text.lines().count(), |position| position.line + 1);
            let cause = error.code().map_or_else(|| error.to_string(), |code| code.to_string());
            anyhow!("{}:{line}: not valid JSON5: {cause}", self.path.display())
        })
    }

    /// `file:line: key: problem`. A key that the file lacks gets the line of its nearest parent.
    pub fn complain(&self, key: &[impl AsRef<str>], problem: impl fmt::Display) -> String {
        let key: Vec<&str> = key.iter().map(AsRef::as_ref).collect();
        let line = (0..=key.len()).rev().find_map(|depth| self.line_of(&key[..depth]));
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let name = if key.is_empty() { "the top level".into() } else { key.join(".") };
        format!("{}{line}: {name}: {problem}", self.path.display())
    }

    fn line_of(&self, key: &[&str]) -> Option<usize> {
        let stop = StopAt(key).deserialize(&mut json5::Deserializer::from_str(&self.text)).err()?;
        stop.position().filter(|_| stop.code().is_none()).map(|position| position.line + 1)
    }
}

/// Walks down a key and fails on its value: the parser tells positions only in errors.
struct StopAt<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for StopAt<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for StopAt<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key further down")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (wanted, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("found"))?;
        while let Some(key) = map.next_key::<String>()? {
            if key == *wanted {
                map.next_value_seed(StopAt(rest))?
            } else {
                map.next_value::<IgnoredAny>().map(drop)?
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (wanted, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("found"))?;
        for index in 0.. {
            let more = if wanted.parse() == Ok(index) {
                items.next_element_seed(StopAt(rest))?.is_some()
            } else {
                items.next_element::<IgnoredAny>()?.is_some()
            };
            if !more {
                break;
            }
        }
        Ok(())
    }
}
