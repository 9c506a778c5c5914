//! Recognises secrets by their names and places, so that a config can be shown without them. When in doubt, it hides.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

pub const MASK: &str = "[secret]";

const SECRET_ENDINGS: &str =
    "token key secret password passwd passphrase pass pwd credential authorization auth cookie header env";
const PUBLIC_NAMES: &[&str] = &["mainKey", "primaryEnv", "sessionKey", "skillKey"];
/// These words may stand beside a `${NAME}` reference without being part of the secret.
const PUBLIC_PIECES: &[&str] = &["", ":", "Basic", "Bearer", "Bot", "token"];

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$?\$\{[A-Z0-9_]+\}"));
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"://(?:[^/\s:]*:(?<password>\S*)@|(?<user>[^/\s]*)@)?[^/?#\s]*(?<rest>\S*)"));
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?<name>[A-Za-z0-9_-]+)(?:=|: *)(?<value>.+)$"));

fn pattern(fixed: &str) -> Regex {
    Regex::new(fixed).expect("the pattern is sound")
}

/// Replaces each secret with [`MASK`]. It takes the config as written, so a `${NAME}` reference stays visible.
pub fn masked(value: &Value) -> Value {
    match value {
        Value::String(text) => hide_parts(text, secret_ranges(text)).into(),
        Value::Array(items) => {
            let previous = [None].into_iter().chain(items.iter().map(Value::as_str));
            let mask = |(item, previous)| if follows_secret_flag(previous) { hidden(item, true) } else { masked(item) };
            items.iter().zip(previous).map(mask).collect()
        }
        Value::Object(fields) => {
            // A number under a name such as `maxTokens` is a limit, not a secret.
            let hides_numbers = |name: &str| !name.to_lowercase().ends_with("tokens");
            let mask = |name: &str, it| {
                if is_secret(name) && !is_about_oauth(name, it) { hidden(it, hides_numbers(name)) } else { masked(it) }
            };
            fields.iter().map(|(name, value)| (name.clone(), mask(name, value))).collect()
        }
        other => other.clone(),
    }
}

/// Finds the credentials in any URL, and the value in `API_KEY=value`, `--token=value` or `Authorization: value`.
pub fn secrets_in_text(text: &str) -> Vec<&str> {
    secret_ranges(text).into_iter().filter_map(|part| text.get(part)).collect()
}

/// Finds the secrets in a command's arguments, including what follows a flag such as `--token`.
pub fn secrets_in_arguments<'a>(arguments: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut previous = None;
    let secrets = |it| if follows_secret_flag(previous.replace(it)) { vec![it] } else { secrets_in_text(it) };
    arguments.flat_map(secrets).collect()
}

fn is_secret(name: &str) -> bool {
    let lower = name.to_lowercase();
    let ends_in = |ending: &str| lower.ends_with(ending) || lower.trim_end_matches('s').ends_with(ending);
    !PUBLIC_NAMES.contains(&name) && SECRET_ENDINGS.split(' ').any(ends_in)
}

/// An MCP server's `auth: "oauth"` and its `oauth` block only say how to sign in. The block's own keys are still checked.
fn is_about_oauth(name: &str, value: &Value) -> bool {
    (name == "auth" && value == "oauth") || (name == "oauth" && value.is_object())
}

fn follows_secret_flag(previous: Option<&str>) -> bool {
    previous.is_some_and(|flag| {
        flag.starts_with('-') && !flag.starts_with("--no-") && !flag.contains('=') && is_secret(flag)
    })
}

/// Returns the byte ranges of the secrets, in order.
fn secret_ranges(text: &str) -> Vec<Range<usize>> {
    if let Some(found) = ASSIGNMENT.captures(text).filter(|found| is_secret(&found["name"])) {
        return found.name("value").iter().map(|value| value.range()).collect();
    }
    let mut parts = Vec::new();
    for found in ADDRESS.captures_iter(text) {
        parts.extend(found.name("password").or(found.name("user")).map(|part| part.range()));
        let Some(rest) = found.name("rest") else { continue };
        let mut start = rest.start();
        for piece in rest.as_str().split(['/', '?', '&', '#']) {
            // Webhooks and hosted servers carry their key in the path.
            let looks_random = piece.len() >= 20 && piece.contains(|c: char| c.is_ascii_digit());
            match piece.split_once('=') {
                Some((name, _)) => parts.push(start + name.len() + 1..start + piece.len()),
                None if looks_random => parts.push(start..start + piece.len()),
                None => {}
            }
            start += piece.len() + 1;
        }
    }
    parts
}

fn hidden(value: &Value, hides_numbers: bool) -> Value {
    match value {
        Value::String(text) => hide(text).into(),
        Value::Number(_) if hides_numbers => MASK.into(),
        Value::Array(items) => items.iter().map(|item| hidden(item, hides_numbers)).collect(),
        Value::Object(fields) => fields.iter().map(|(name, it)| (name.clone(), hidden(it, hides_numbers))).collect(),
        other => other.clone(),
    }
}

fn hide_parts(text: &str, parts: Vec<Range<usize>>) -> String {
    let mut shown = text.to_owned();
    for part in parts.into_iter().rev() {
        shown.replace_range(part.clone(), &hide(text.get(part).unwrap_or_default()));
    }
    shown
}

/// Masks all of a secret except its `${NAME}` references.
fn hide(secret: &str) -> String {
    let mut shown = String::new();
    let mut done = 0;
    let beside = |piece| if PUBLIC_PIECES.contains(&str::trim(piece)) { piece } else { MASK };
    for found in REFERENCE.find_iter(secret).filter(|found| !found.as_str().starts_with("$$")) {
        shown.extend([beside(secret.get(done..found.start()).unwrap_or(MASK)), found.as_str()]);
        done = found.end();
    }
    if done < secret.len() {
        shown.push_str(MASK);
    }
    shown
}

/// A variable whose name ends in one of these words holds no secret, and scrubbing it would mangle ordinary text.
const PUBLIC_VARIABLES: &[&str] = &["DIR", "FILE", "HOME", "HOST", "LANG", "MODEL", "PATH", "REGION", "TIMEZONE", "TZ"];

pub fn is_public_variable(name: &str) -> bool {
    name.rsplit('_').next().is_some_and(|word| PUBLIC_VARIABLES.contains(&word))
}
