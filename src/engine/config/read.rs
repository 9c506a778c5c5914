//! Deserializes the config's text into its types.
//!
//! An unknown key is reported with the nearest known one. Where passing over it could let someone in, or let a tool
//! run, it stops the start instead.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use serde_path_to_error::Segment;

use super::{Env, Settings, source::Source};

const GUARDED_SECTIONS: &[&str] = &[
    "channels",
    "commands",
    "tools",
    "sandbox",
    "browser",
    "mcp",
    "nodes",
    "bindings",
    "sendPolicy",
    "webhooks",
    "$include",
];

/// OpenClaw's keys inside those sections that neither grant nor withhold anything here.
const HARMLESS_KEYS: &str = "blockStreaming chunkMode replyToMode reactionNotifications reactionLevel dmHistoryLimit \
    maxLinesPerMessage customCommands capabilities configWrites commands bash config debug restart \
    dangerouslyAllowNameMatching threadBindings voice groupEnabled groupChannels slug name text comment";

/// How the warning about an unknown key ends.
const IGNORED: &str = "(ignored)";

const SECRET_KEYS: [&str; 3] = ["token", "botToken", "apiKey"];

/// The settings that a config's text gives, with the warnings about it.
pub struct Read {
    pub settings: Settings,
    pub tree: Value,
    pub warnings: Vec<String>,
    /// Each secret whose variable is not set, with the error message. Only a command that needs the secret fails.
    pub unset_secrets: Vec<(Vec<String>, String)>,
}

impl super::Config {
    /// The warnings about unknown keys.
    pub fn ignored_keys(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().filter_map(|warning| Some(warning.strip_suffix(IGNORED)?.trim_end()))
    }
}

pub fn read(source: &Source, env: &mut Env) -> Result<Read> {
    let mut tree = source.parse()?;
    ensure!(tree.is_object(), source.locate_problem(&[""; 0], "expected a block in { }"));
    // Only editors use `$schema`.
    remove(&mut tree, &["$schema".into()]);
    take_variables(&mut tree, env);

    let mut unset = Vec::new();
    let mut unset_secrets = Vec::new();
    expand(&mut tree, &mut Vec::new(), env, &mut unset);
    for (key, name) in unset {
        let message = source.locate_problem(&key, format!("the variable {name} is not set"));
        let is_secret = key.last().is_some_and(|last| SECRET_KEYS.contains(&last.as_str()));
        ensure!(is_secret && remove(&mut tree, &key), message);
        unset_secrets.push((key, message));
    }

    // Serde stops at the first error, so each one that can be fixed takes another attempt.
    let mut warnings = Vec::new();
    loop {
        // Tracking the key takes half a megabyte of code, which a valid config need not load.
        let (key, problem) = match Settings::deserialize(&tree).or_else(|_| deserialize_with_key(&tree)) {
            Ok(settings) => return Ok(Read { settings, tree, warnings, unset_secrets }),
            Err(error) => error,
        };
        if let Some((unknown, known)) = unknown_key(&problem) {
            let (message, may_be_ignored) = describe_unknown(&key, unknown, known);
            ensure!(may_be_ignored && remove(&mut tree, &key), source.locate_problem(&key, message));
            warnings.push(source.locate_problem(&key, format!("{message} {IGNORED}")));
        } else {
            ensure!(unquote(&mut tree, &key, &problem), source.locate_problem(&key, without_value(&problem)));
        }
    }
}

/// Moves the `env` block, and its `vars`, out of the tree.
fn take_variables(tree: &mut Value, env: &mut Env) {
    let Some(block) = tree.as_object_mut().and_then(|top| top.remove("env")) else { return };
    for (name, value) in [&block, &block["vars"]].into_iter().filter_map(Value::as_object).flatten() {
        if let Some(value) = value.as_str() {
            env.fall_back(name, value);
        }
    }
}

/// The error is the key, and serde's words for what is wrong with it.
fn deserialize_with_key(tree: &Value) -> Result<Settings, (Vec<String>, String)> {
    serde_path_to_error::deserialize(tree)
        .map_err(|error| (error.path().iter().filter_map(name).collect(), error.inner().to_string()))
}

/// Returns the message about an unknown key, and whether the bot may start without the key.
fn describe_unknown(key: &[String], unknown: &str, known: Vec<&str>) -> (String, bool) {
    let is_harmless = HARMLESS_KEYS.split(' ').any(|harmless| harmless == unknown);
    let similarity = |known: &&str| strsim::jaro_winkler(&known.to_lowercase(), &unknown.to_lowercase());
    let nearest = known.into_iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    let message = match nearest {
        Some(nearest) if !is_harmless => format!("unknown key; the nearest known one is `{nearest}`"),
        _ => "Pinchbot has no such setting".to_owned(),
    };
    let meant = nearest.filter(|nearest| similarity(nearest) > 0.9);
    let is_guarded = key.iter().map(String::as_str).chain(meant).any(|part| GUARDED_SECTIONS.contains(&part));
    (message, is_harmless || !is_guarded)
}

/// A key that the settings have no place for.
pub struct Misfit {
    pub key: Vec<String>,
    pub problem: String,
    /// If this is false, the key is known and its value is wrong.
    pub is_unknown: bool,
}

/// Finds the first invalid key. A variable that is not set stays as it is written.
pub fn misfit(tree: &Value, env: &Env) -> Option<Misfit> {
    let mut tree = tree.clone();
    expand(&mut tree, &mut Vec::new(), env, &mut Vec::new());
    let (key, problem) = deserialize_with_key(&tree).err()?;
    Some(Misfit { key, is_unknown: unknown_key(&problem).is_some(), problem: without_value(&problem) })
}

/// Fills in variables and drops each `null`. `unset` gathers the keys whose variable is missing, with its name.
fn expand(value: &mut Value, key: &mut Vec<String>, env: &Env, unset: &mut Vec<(Vec<String>, String)>) {
    let children: Vec<(String, &mut Value)> = match value {
        Value::String(text) => {
            return match env.expand(text) {
                Ok(expanded) => *text = expanded,
                Err(name) => unset.push((key.clone(), name)),
            };
        }
        // JSON5 makes no difference between 1e6, 1000000.0 and 1000000.
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 1e15) {
                *number = (whole as i64).into();
            }
            return;
        }
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.iter_mut().map(|(name, value)| (name.clone(), value)).collect()
        }
        Value::Array(items) => items.iter_mut().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => return,
    };
    for (name, child) in children {
        key.push(name);
        expand(child, key, env, unset);
        key.pop();
    }
}

fn name(segment: &Segment) -> Option<String> {
    match segment {
        Segment::Map { key } => Some(key.clone()),
        Segment::Seq { index } => Some(index.to_string()),
        Segment::Enum { .. } | Segment::Unknown => None,
    }
}

/// Serde names the key and all that it would have accepted, each in backticks.
fn unknown_key(problem: &str) -> Option<(&str, Vec<&str>)> {
    let (unknown, known) = problem.strip_prefix("unknown field `")?.split_once("`, ")?;
    Some((unknown, known.split('`').skip(1).step_by(2).collect()))
}

/// Serde quotes a string that stands where it should not, and that string may be a token.
fn without_value(problem: &str) -> String {
    match problem.strip_prefix("invalid type: string ").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((_, expected)) if expected.starts_with("struct ") => "expected a block in { }, not a string".into(),
        Some((_, expected)) if is_a_number(expected) => "expected a number".into(),
        Some((_, expected)) => format!("expected {expected}, not a string"),
        None => problem.to_owned(),
    }
}

/// Serde says `u32`, `f64` or `a nonzero usize`.
fn is_a_number(expected: &str) -> bool {
    let name = expected.trim_start_matches("a nonzero ").strip_prefix(['u', 'i', 'f']);
    name.is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok())
}

/// Reads `"8787"` or `"true"` as what the key takes. A `${NAME}` can only stand in a string.
fn unquote(tree: &mut Value, key: &[String], problem: &str) -> bool {
    let (Some(value), Some((_, expected))) = (find(tree, key), problem.rsplit_once(", expected ")) else {
        return false;
    };
    let fits = |it: &Value| (it.is_number() && is_a_number(expected)) || (it.is_boolean() && expected == "a boolean");
    let Some(bare) = value.as_str().and_then(|text| text.parse().ok()).filter(fits) else { return false };
    *value = bare;
    true
}

fn find<'a>(tree: &'a mut Value, key: &[String]) -> Option<&'a mut Value> {
    key.iter().try_fold(tree, |value, name| match value {
        Value::Array(items) => items.get_mut(name.parse::<usize>().ok()?),
        other => other.get_mut(name),
    })
}

fn remove(tree: &mut Value, key: &[String]) -> bool {
    let Some((last, parents)) = key.split_last() else { return false };
    find(tree, parents).and_then(Value::as_object_mut).and_then(|fields| fields.remove(last)).is_some()
}
