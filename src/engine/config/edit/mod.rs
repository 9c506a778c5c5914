//! Changes the config's text rather than its values, so comments, order, layout and `${NAME}` references survive.
//!
//! Only [`replace_strings`] changes text that does not parse.

mod key;
mod splice;
mod strings;
mod style;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, anyhow, bail, ensure};
use pinchbot_base::mask::MASK;
use serde_json::{Map, Value, json};

use self::splice::{Comments, Splice, Splicer};
use super::{
    outline::{MAX_DEPTH, Node, tokens},
    source,
};

pub use self::{
    key::parse_key,
    strings::{replace_strings, strings},
};

/// Creates the parents that are missing: objects, or an array where the next part is `0`. An index may be one past
/// the end. What already has the right value is left as it is written, and no comment is ever dropped.
pub fn set(text: &str, key: &[String], value: &Value) -> Result<String> {
    ensure!(key.len() <= MAX_DEPTH, "the key has more than {MAX_DEPTH} parts");
    ensure!(!key.is_empty() || value.is_object(), "the config must be a block in {{ }}");
    refuse_mask(value)?;
    Document::change(text, |document| document.set(key, value))
}

/// The comments inside the value and at the end of its line go with it. A key that is not there changes nothing.
pub fn unset(text: &str, key: &[String]) -> Result<String> {
    Document::change(text, |document| document.remove(key, Comments::Drop))
}

/// RFC 7386: objects are merged, `null` removes a key, and anything else replaces it.
pub fn merge_patch(text: &str, patch: &Value) -> Result<String> {
    ensure!(patch.is_object(), "the patch must be a block in {{ }}");
    refuse_mask(patch)?;
    Document::change(text, |document| document.merge(&[], patch))
}

/// Writing back what [`masked`] showed would destroy the secret.
fn refuse_mask(value: &Value) -> Result<()> {
    ensure!(!value.to_string().contains(MASK), "{MASK} stands for a hidden value; leave that key out to keep it");
    Ok(())
}

struct Document(String);

impl Document {
    fn change(text: &str, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<String> {
        let mut document = Self(text.to_owned());
        let is_whole_comment = |text: &str| text.starts_with("//") || (text.starts_with("/*") && text.ends_with("*/"));
        if tokens(text).all(|token| is_whole_comment(token.text)) {
            let ending = style::line_ending(text);
            let gap = if tokens(text).next().is_none() || text.ends_with('\n') { "" } else { ending };
            document.0.extend([gap, "{}", ending]);
        }
        let tree = source::parse(&document.0).map_err(|problem| anyhow!("line {problem}"))?;
        ensure!(tree.is_object(), "the config is not a block in {{ }}");
        let before = document.0.clone();
        edit(&mut document)?;
        source::parse(&document.0).map_err(|problem| anyhow!("the change would break line {problem}"))?;
        Ok(if document.0 == before { text.to_owned() } else { document.0 })
    }

    fn top(&self) -> Result<Node<'_>> {
        Node::of(&self.0).with_context(|| format!("the change would nest more than {MAX_DEPTH} deep"))
    }

    fn set(&mut self, key: &[String], value: &Value) -> Result<()> {
        let top = self.top()?;
        let (node, depth) = top.nearest(key);
        let splicer = Splicer { text: &self.0, top: &top };
        let (reached, missing) = key.split_at(depth);
        let splices = match missing.split_first() {
            None => match (source::parse(node.text).unwrap_or_default(), value) {
                (old, _) if old == *value => return Ok(()),
                (Value::Object(old), Value::Object(new)) => return self.set_fields(key, &old, new),
                (Value::Array(old), Value::Array(new)) => return self.set_items(key, old, new),
                _ => splicer.replace(key, value),
            },
            Some(_) if node.text == "null" => splicer.replace(reached, &nested(missing, value)),
            Some((name, deeper))
                if node.is_object() || (node.is_array() && *name == node.members.len().to_string()) =>
            {
                splicer.append(reached, name, &nested(deeper, value))
            }
            Some(_) if node.is_array() => {
                bail!(
                    "{} is a list, so what follows must be an index from 0 to {}",
                    reached.join("."),
                    node.members.len()
                )
            }
            Some(_) => bail!("{} is a single value, not a block in {{ }}; unset it first", reached.join(".")),
        };
        self.apply(splices)
    }

    fn set_fields(&mut self, key: &[String], old: &Map<String, Value>, new: &Map<String, Value>) -> Result<()> {
        for (name, value) in new.iter().filter(|(name, value)| old.get(*name) != Some(value)) {
            self.set(&under(key, name), value)?;
        }
        let mut gone = old.keys().filter(|name| !new.contains_key(*name));
        gone.try_for_each(|name| self.remove(&under(key, name), Comments::Keep))
    }

    /// Items that stay are not rewritten, so each keeps the comment beside it.
    fn set_items(&mut self, key: &[String], mut old: Vec<Value>, new: &[Value]) -> Result<()> {
        let mut index = 0;
        while index < old.len().max(new.len()) {
            let key = under(key, index);
            match (old.get(index), new.get(index)) {
                (was, wanted) if was == wanted => {}
                (Some(was), Some(wanted)) if old.len() < new.len() && new[index..].contains(was) => {
                    self.apply(Splicer { text: &self.0, top: &self.top()? }.insert_before(&key, wanted))?;
                    old.insert(index, wanted.clone());
                }
                (_, Some(wanted)) if old.len() <= new.len() || !old[index..].contains(wanted) => {
                    self.set(&key, wanted)?
                }
                _ => {
                    self.remove(&key, Comments::Keep)?;
                    old.remove(index);
                    continue;
                }
            }
            index += 1;
        }
        Ok(())
    }

    fn remove(&mut self, key: &[String], comments: Comments) -> Result<()> {
        let (name, parent) = key.split_last().context("the key is empty")?;
        let copies = |node: &Node| node.members.iter().filter(|member| member.name == *name).count();
        // A key that is written twice would otherwise come back.
        for _ in 0..self.top()?.find(parent).map_or(0, copies) {
            self.apply(Splicer { text: &self.0, top: &self.top()? }.remove(key, comments))?;
        }
        Ok(())
    }

    fn merge(&mut self, key: &[String], patch: &Value) -> Result<()> {
        match patch {
            Value::Null => self.remove(key, Comments::Drop),
            Value::Object(fields) if self.top()?.find(key).is_some_and(Node::is_object) => {
                fields.iter().try_for_each(|(name, patch)| self.merge(&under(key, name), patch))
            }
            _ => self.set(key, &without_nulls(patch)),
        }
    }

    /// The splices are in the order of the text.
    fn apply(&mut self, splices: Option<Vec<Splice>>) -> Result<()> {
        for (range, text) in splices.context("the config has no such key")?.into_iter().rev() {
            self.0.replace_range(range, &text);
        }
        Ok(())
    }
}

fn under(key: &[String], name: impl ToString) -> Vec<String> {
    [key, &[name.to_string()]].concat()
}

/// Wraps a value in its missing parents. Only `0` makes an array, because other numbers are the ids of chats.
fn nested(key: &[String], value: &Value) -> Value {
    key.iter().rfold(value.clone(), |inner, name| if name == "0" { json!([inner]) } else { json!({name: inner}) })
}

fn without_nulls(patch: &Value) -> Value {
    let Value::Object(fields) = patch else { return patch.clone() };
    fields.iter().filter(|(_, it)| !it.is_null()).map(|(name, it)| (name.clone(), without_nulls(it))).collect()
}
