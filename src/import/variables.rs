//! What goes to the private `.env`: OpenClaw's own variables, and each secret that stood in its config.

use std::{collections::BTreeMap, env};

use anyhow::Result;
use pinchbot_base::{
    env::Env,
    home::{Home, read_text},
    mask::masked,
    text,
};
use regex::Regex;

use super::{
    Report, Source,
    tree::{Key, Tree, fields},
};
use crate::startup::CONNECTORS;

/// Variables with these prefixes are imported only if the config refers to them.
const OPENCLAWS_PREFIXES: [&str; 2] = ["OPENCLAW_", "CLAWDBOT_"];
/// These are never imported, since they would point Pinchbot at another program's data.
const SKIPPED_PREFIXES: [&str; 2] = ["PINCHBOT_", "DATABASE_URL"];
const MEANT_FOR_OPENCLAW: &str = "it is meant for OpenClaw, and would mean nothing or something else here";

/// The variables that an import adds to `.env`.
pub struct Variables {
    /// What the home folder's `.env` has now.
    existing: BTreeMap<String, String>,
    imported: BTreeMap<String, String>,
}

impl Variables {
    pub fn read(source: &Source, home: &Home, report: &mut Report) -> Result<Self> {
        let in_config = fields(source.config.get("env")).chain(fields(source.config.get("env.vars")));
        let mut imported: BTreeMap<_, _> =
            in_config.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))).collect();
        imported.extend(parse(read_text(&source.folder.join(".env"))?)?);
        imported.retain(|name, value| {
            let why = if SKIPPED_PREFIXES.iter().any(|start| name.starts_with(start)) {
                MEANT_FOR_OPENCLAW
            } else if !fits_a_line(value) || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
                "our .env cannot hold its quote, line break or odd name"
            } else if value.contains("${") {
                "it is made of another variable, and our .env expands none"
            } else {
                return !value.trim().is_empty();
            };
            report.left.add(format!("variable {name}"), why);
            false
        });
        if source.config.has("env.shellEnv") {
            report.left.add("env.shellEnv", "Pinchbot does not run your shell to find variables");
        }
        Ok(Self { existing: parse(read_text(&home.env_file())?)?, imported })
    }

    /// Drops those of OpenClaw's own variables that the finished config does not refer to.
    pub fn drop_unused(&mut self, config: &Tree, report: &mut Report) {
        let text = config.0.to_string();
        self.imported.retain(|name, _| {
            let is_unused =
                OPENCLAWS_PREFIXES.iter().any(|it| name.starts_with(it)) && !text.contains(&reference(name));
            if is_unused {
                report.left.add(format!("variable {name}"), MEANT_FOR_OPENCLAW);
            }
            !is_unused
        });
    }

    /// Returns the imported variables that `.env` lacks.
    pub fn added(&self) -> impl Iterator<Item = (&String, &String)> {
        self.imported.iter().filter(|(name, _)| !self.existing.contains_key(*name))
    }

    /// Returns the names that `.env` has with another value.
    pub fn clashes(&self) -> impl Iterator<Item = &String> {
        let differs = |name: &&String| self.existing.get(*name).is_some_and(|it| Some(it) != self.imported.get(*name));
        self.imported.keys().filter(differs)
    }

    pub fn is_saved(&self, name: &str) -> bool {
        self.imported.contains_key(name) || self.existing.contains_key(name)
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        self.added().try_for_each(|(name, value)| Env::save(home, name, value))
    }

    /// Moves each secret in the config to a variable, and leaves a reference in its place.
    pub fn take_secrets(&mut self, tree: &mut Tree) {
        let hidden = Tree(masked(&tree.0));
        for key in tree.keys() {
            let is_secret = |text: &&str| hidden.get(&key) != text && !text.contains("${") && fits_a_line(text);
            let Some(secret) = tree.get(&key).as_str().filter(is_secret).map(|it| it.trim().to_owned()) else {
                continue;
            };
            // The process's own variable would win over the file's.
            let is_free = |name: &String| {
                let of_process = env::var(name).ok();
                let mut values = self.imported.get(name).into_iter().chain(self.existing.get(name)).chain(&of_process);
                values.all(|value| *value == secret)
            };
            let usual = variable_for(&key);
            let mut names = [usual.clone()].into_iter().chain((2..).map(|number| format!("{usual}_{number}")));
            if let Some(name) = names.find(is_free) {
                tree.put(&key, reference(&name));
                self.imported.insert(name, secret);
            }
        }
    }
}

pub fn reference(name: &str) -> String {
    format!("${{{name}}}")
}

/// The name of the variable that stands in for the value at this key.
pub fn variable_for(key: &Key) -> String {
    let words = match key.parts()[..] {
        ["channels", platform, "token" | "botToken"] => {
            CONNECTORS.iter().find(|it| it.name == platform).map_or(platform, |it| it.token_variable).to_owned()
        }
        ["channels", platform, "accounts", id, "token" | "botToken"] => format!("{platform}_{id}_bot_token"),
        ["models", "providers", id, "apiKey"] if id.starts_with(char::is_alphabetic) => format!("{id}_api_key"),
        _ => key.to_string(),
    };
    words.replace("apiKey", "api_key").to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn fits_a_line(value: &str) -> bool {
    !value.is_empty() && !value.contains(['\'', '\n', '\r'])
}

/// Parses a `.env` as Node's dotenv does, which keeps spaces and `$` in an unquoted value.
fn parse(text: Option<String>) -> Result<BTreeMap<String, String>> {
    let line = Regex::new(
        r#"(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z0-9_.-]+)[ \t]*[=:][ \t]*(?:'([^']*)'|"([^"]*)"|`([^`]*)`|([^#\n]*))"#,
    )?;
    let text = text::unix_lines(text.unwrap_or_default());
    let pairs = line.captures_iter(&text).map(|found| found.extract::<2>().1);
    Ok(pairs.map(|[name, value]| (name.to_owned(), value.trim().to_owned())).collect())
}
