//! Reads OpenClaw's config, and fills in each `$include`.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use super::{disk::read_json, tree::items};

const MAX_INCLUDE_DEPTH: usize = 10;

pub(super) fn read_config(file: &Path, allowed_root: &Path, depth: usize) -> Result<Value> {
    ensure!(depth <= MAX_INCLUDE_DEPTH, "{}: $include goes round in a circle, or too deep", file.display());
    let real = file.canonicalize().with_context(|| format!("cannot open {}", file.display()))?;
    ensure!(
        depth == 0 || real.starts_with(allowed_root),
        "$include leads out of the config's folder: {}",
        file.display()
    );
    with_includes(read_json(file)?, file, allowed_root, depth)
}

fn with_includes(value: Value, file: &Path, allowed_root: &Path, depth: usize) -> Result<Value> {
    let inner = |value| with_includes(value, file, allowed_root, depth);
    let mut fields = match value {
        Value::Object(fields) => fields,
        Value::Array(items) => return items.into_iter().map(inner).collect(),
        other => return Ok(other),
    };
    let include = fields.remove("$include");
    let own = fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| Ok((name, inner(value)?)));
    let own = own.collect::<Result<Map<_, _>>>()?;
    let Some(include) = include else { return Ok(own.into()) };
    let mut merged = Value::Null;
    let paths = if include.is_array() { items(&include) } else { std::slice::from_ref(&include) };
    for path in paths {
        let Some(path) = path.as_str() else { bail!("{}: $include takes a path, or a list of them", file.display()) };
        merge(&mut merged, read_config(&file.parent().unwrap_or(allowed_root).join(path), allowed_root, depth + 1)?);
    }
    if !own.is_empty() {
        merge(&mut merged, own.into());
    }
    Ok(merged)
}

/// Lists are joined, so that no file's `deny` is lost.
fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter().for_each(|(name, value)| merge(base.entry(name).or_insert(Value::Null), value));
        }
        (Value::Array(base), Value::Array(over)) => base.extend(over),
        (base, over) => *base = over,
    }
}
