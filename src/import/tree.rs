//! A config as plain JSON, changed by key.

use std::{fmt, iter};

use serde_json::{Map, Value};

/// The path to a value in a config.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub Vec<String>);

impl Key {
    /// Appends a dotted path that is fixed text. A name from the config may hold a dot, and so needs [`Self::child`].
    pub fn and(&self, dotted: &str) -> Self {
        Self(self.0.iter().cloned().chain(dotted.split('.').map(str::to_owned)).collect())
    }

    pub fn child(&self, name: &str) -> Self {
        Self(self.0.iter().cloned().chain(iter::once(name.to_owned())).collect())
    }

    pub fn first(&self, parts: usize) -> Self {
        Self(self.0.iter().take(parts).cloned().collect())
    }

    pub fn parent(&self) -> Self {
        self.first(self.0.len().saturating_sub(1))
    }

    pub fn name(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    pub fn parts(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }

    pub fn is_under(&self, other: &Self) -> bool {
        self.0.len() > other.0.len() && self.0.starts_with(&other.0)
    }
}

impl From<&str> for Key {
    fn from(dotted: &str) -> Self {
        Self::default().and(dotted)
    }
}

impl From<&Key> for Key {
    fn from(key: &Key) -> Self {
        key.clone()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.join("."))
    }
}

/// A config as plain JSON.
#[derive(Clone)]
pub struct Tree(pub Value);

impl Tree {
    /// Returns the value at the key, or `null` if there is none.
    pub fn get(&self, key: impl Into<Key>) -> &Value {
        key.into().0.iter().fold(&self.0, |value, name| match name.parse::<usize>() {
            Ok(index) if value.is_array() => &value[index],
            _ => &value[name],
        })
    }

    pub fn has(&self, key: impl Into<Key>) -> bool {
        !self.get(key).is_null()
    }

    pub fn take(&mut self, key: impl Into<Key>) -> Option<Value> {
        let key = key.into();
        let parent = key.parent().0.iter().try_fold(&mut self.0, |value, name| match value {
            Value::Array(items) => items.get_mut(name.parse::<usize>().ok()?),
            other => other.get_mut(name),
        });
        match parent? {
            Value::Object(fields) => fields.remove(key.name()),
            Value::Array(items) => key.name().parse().ok().filter(|at| *at < items.len()).map(|at| items.remove(at)),
            _ => None,
        }
    }

    /// Sets a value, and creates any missing blocks above it.
    pub fn put(&mut self, key: impl Into<Key>, new: impl Into<Value>) {
        let mut value = &mut self.0;
        for name in &key.into().0 {
            let index = name.parse::<usize>().ok().filter(|index| value.is_array() && value.get(*index).is_some());
            if index.is_none() && !value.is_object() {
                *value = Map::new().into();
            }
            value = match index {
                Some(index) => &mut value[index],
                None => &mut value[name],
            };
        }
        *value = new.into();
    }

    /// Sets a value only if the key is absent, and returns whether it was.
    pub fn fill(&mut self, key: impl Into<Key>, new: impl Into<Value>) -> bool {
        let key = key.into();
        let is_absent = !self.has(&key);
        if is_absent {
            self.put(key, new);
        }
        is_absent
    }

    /// Moves a value to another key, replacing what is there.
    pub fn rename(&mut self, from: impl Into<Key>, to: impl Into<Key>) {
        if let Some(value) = self.take(from) {
            self.put(to, value);
        }
    }

    /// Appends to a list those items that it lacks.
    pub fn add(&mut self, key: impl Into<Key>, new: impl IntoIterator<Item = impl Into<Value>>) {
        let key = key.into();
        let mut list = items(self.get(&key)).to_vec();
        for item in new.into_iter().map(Into::into) {
            if !list.contains(&item) {
                list.push(item);
            }
        }
        if !list.is_empty() {
            self.put(key, list);
        }
    }

    pub fn children(&self, key: impl Into<Key>) -> Vec<Key> {
        let key = key.into();
        match self.get(&key) {
            Value::Object(fields) => fields.keys().map(|name| key.child(name)).collect(),
            other => (0..items(other).len()).map(|index| key.child(&index.to_string())).collect(),
        }
    }

    /// Returns the keys below each of `starts` that match any of the space-separated patterns, such as `a.*.b c`.
    pub fn find_in(&self, starts: &[Key], patterns: &str) -> Vec<Key> {
        let step = |keys: Vec<Key>, part: &str| -> Vec<Key> {
            let next = keys.iter().flat_map(|key| if part == "*" { self.children(key) } else { vec![key.child(part)] });
            next.filter(|key| self.has(key)).collect()
        };
        patterns.split_whitespace().flat_map(|pattern| pattern.split('.').fold(starts.to_vec(), step)).collect()
    }

    pub fn find(&self, patterns: &str) -> Vec<Key> {
        self.find_in(&[Key::default()], patterns)
    }

    /// Every key, each before those under it.
    pub fn keys(&self) -> Vec<Key> {
        let mut to_visit = vec![Key::default()];
        let mut keys = Vec::new();
        while let Some(key) = to_visit.pop() {
            to_visit.extend(self.children(&key).into_iter().rev());
            keys.push(key);
        }
        keys
    }

    /// Each platform's block, and each named account's.
    pub fn accounts(&self) -> Vec<Key> {
        let mut platforms = self.find("channels.*");
        platforms.retain(|key| !matches!(key.name(), "defaults" | "modelByChannel"));
        let named = self.find_in(&platforms, "accounts.*");
        [platforms, named].concat()
    }

    /// The rules for groups, topics, servers and channels, each before those under it.
    pub fn rules(&self) -> Vec<Key> {
        self.find_in(&self.accounts(), "groups.* guilds.* groups.*.topics.* guilds.*.channels.*")
    }

    /// The key of a provider's block, in whichever case the config writes its id.
    pub fn provider(&self, id: &str) -> Key {
        let written = self.find("models.providers.*").into_iter().find(|key| key.name().eq_ignore_ascii_case(id));
        written.unwrap_or_else(|| Key::from("models.providers").child(id))
    }

    /// `agents.defaults`, and each entry.
    pub fn agents(&self) -> Vec<Key> {
        self.find("agents.defaults agents.list.*")
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Returns a string that is not blank, trimmed, or a whole number as text.
pub fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) if !number.is_f64() => Some(number.to_string()),
        _ => None,
    }
}

/// Returns the text at the first of these space-separated JSON pointers that has any.
pub fn first_text_of(value: &Value, pointers: &str) -> Option<String> {
    pointers.split_whitespace().find_map(|pointer| text_of(value.pointer(pointer)?))
}
