//! Reads variables from the process's environment first, and then from the private `.env` in the home folder.

use std::{collections::HashMap, env, path::Path};

use anyhow::{Result, anyhow, ensure};

use crate::{
    home::{Home, read_text, replace_file},
    text,
};

/// The environment variables, with those of `.env`.
#[derive(Clone, Default)]
pub struct Env {
    saved: HashMap<String, String>,
}

impl Env {
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.env_file();
        let mut saved = HashMap::new();
        for (line, number) in read(&path)?.lines().map(str::trim).zip(1..) {
            if let Some((name, value)) = unquoted(line) {
                saved.insert(name.to_owned(), value.to_owned());
                continue;
            }
            // The library's own message quotes the line, which holds a secret.
            let refusal =
                || anyhow!("{}:{number}: expected NAME=value, or NAME='value' for a quote or $", path.display());
            for entry in dotenvy::from_read_iter(line.as_bytes()) {
                let (name, value) = entry.map_err(|_| refusal())?;
                // The library would take what follows a bare `$` for a variable, and drop it.
                let written = line.split_once('=').map_or("", |(_, written)| written.trim_start());
                ensure!(!written.contains('$') || written.starts_with('\''), refusal());
                saved.insert(name, value);
            }
        }
        Ok(Self { saved })
    }

    /// A blank variable counts as unset.
    pub fn get(&self, name: &str) -> Option<String> {
        let values = env::var(name).ok().into_iter().chain(self.saved.get(name).cloned());
        values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
    }

    /// Returns a variable only if `.env` or the config names it, so that it is meant for Pinchbot and not merely
    /// inherited.
    pub fn get_saved(&self, name: &str) -> Option<String> {
        self.saved.contains_key(name).then(|| self.get(name)).flatten()
    }

    /// Adds a value from the config, which every other source overrides.
    pub fn fall_back(&mut self, name: &str, value: &str) {
        self.saved.entry(name.to_owned()).or_insert_with(|| value.to_owned());
    }

    /// Saves a variable to `.env`. Earlier lines for the name are removed, so that a replaced key does not linger.
    pub fn save(home: &Home, name: &str, value: &str) -> Result<()> {
        ensure!(!value.contains(['\'', '\n', '\r']), "{name} cannot hold a quote or a line break");
        let path = home.env_file();
        let sets_it = |line: &str| match unquoted(line) {
            Some((written, _)) => written == name,
            None => dotenvy::from_read_iter(line.as_bytes()).flatten().any(|(written, _)| written == name),
        };
        let kept: String = read(&path)?.lines().filter(|it| !sets_it(it.trim())).flat_map(|it| [it, "\n"]).collect();
        replace_file(&path, &format!("{kept}{name}='{value}'\n"))
    }

    /// Replaces each `${NAME}`; `$${NAME}` stands for the text `${NAME}`. The error is the name that is unset.
    pub fn expand(&self, text: &str) -> Result<String, String> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        };
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once("${") {
            let reference = after.split_once('}').filter(|(name, _)| is_name(name));
            rest = match (reference, before.strip_suffix('$')) {
                (Some((name, after)), None) => {
                    expanded.extend([before, &self.get(name).ok_or(name)?]);
                    after
                }
                (Some(_), Some(unescaped)) => {
                    expanded.extend([unescaped, "${"]);
                    after
                }
                (None, _) => {
                    expanded.extend([before, "${"]);
                    after
                }
            };
        }
        Ok(expanded + rest)
    }
}

/// A missing file counts as empty.
fn read(path: &Path) -> Result<String> {
    Ok(text::unix_lines(read_text(path)?.unwrap_or_default()))
}

/// Parses a line whose unquoted value has spaces. The library refuses it, but Docker, systemd and OpenClaw accept it.
fn unquoted(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_start_matches("export ").split_once('=')?;
    let name = name.trim();
    let value = value.split(" #").next()?.trim();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_name && value.contains(' ') && !value.contains(['\'', '"', '$', '\\'])).then_some((name, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_replaced() {
        let env = Env { saved: [("SHED_CODE".into(), "7314".into())].into() };
        assert_eq!(env.expand("a ${SHED_CODE} $${SHED_CODE} ${lower} ${").unwrap(), "a 7314 ${SHED_CODE} ${lower} ${");
    }

    #[test]
    fn an_unset_reference_is_named() {
        let env = Env { saved: [("SHED_CODE".into(), "7314".into())].into() };
        assert_eq!(env.expand("${NOT_SET_ANYWHERE}"), Err("NOT_SET_ANYWHERE".into()));
    }

    #[test]
    fn a_replaced_value_does_not_linger_however_it_was_written() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        std::fs::write(home.env_file(), "SHED_CODE=one\nSHED_CODE=two words\nOTHER=kept as is\n").unwrap();
        Env::save(&home, "SHED_CODE", "new").unwrap();
        assert_eq!(read(&home.env_file()).unwrap(), "OTHER=kept as is\nSHED_CODE='new'\n");
    }

    #[test]
    fn a_saved_key_comes_back() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        std::fs::write(home.env_file(), "\u{feff}# keys\r  \rexport SHED_CODE=old").unwrap();
        Env::save(&home, "SHED_CODE", "a$b #c").unwrap();
        assert_eq!(Env::load(&home).unwrap().get("SHED_CODE").unwrap(), "a$b #c");
    }

    #[test]
    fn the_error_for_a_bad_line_does_not_quote_it() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        for line in ["KEY: hunter2", "KEY=hunter2$x", "KEY=hunter2$x # Sam's"] {
            std::fs::write(home.env_file(), format!("A=1\n{line}\n")).unwrap();
            let error = Env::load(&home).err().unwrap().to_string();
            assert!(error.contains(".env:2: expected NAME=value") && !error.contains("hunter2"), "{error}");
        }
    }
}
