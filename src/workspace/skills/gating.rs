//! Whether a skill can work here. Each thing that it lacks is told together with its fix.

use std::{
    collections::{BTreeMap, HashSet},
    env,
    path::PathBuf,
};

use pinchbot_base::{env::Env, home::is_program};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use super::{SkillsConfig, SkillsContext, config::Entry, manifest::Requirements};
use crate::files::watch::Watch;

/// The operating system, by the name that Node gives it.
pub(crate) const SYSTEM: &str = if cfg!(target_os = "macos") { "darwin" } else { env::consts::OS };

/// What this machine and the config offer.
pub(crate) struct Host {
    pub path: Vec<PathBuf>,
    env: Env,
    entries: BTreeMap<String, Entry>,
    /// The variables that a sandbox gives to every command.
    passed: HashSet<String>,
    /// The dotted keys that are set. Their values, among which are tokens, are not kept.
    settings: HashSet<String>,
}

impl Host {
    pub fn new(config: &SkillsConfig, context: &SkillsContext) -> Self {
        let path = env::var_os("PATH").unwrap_or_default();
        Self {
            passed: context.passed_variables.iter().cloned().collect(),
            path: env::split_paths(&path).filter(|folder| folder.is_absolute()).collect(),
            env: context.env.clone(),
            entries: config.entries.clone(),
            settings: truthy_keys(context.config_tree).into_iter().collect(),
        }
    }

    pub fn is_disabled(&self, requirements: &Requirements) -> bool {
        self.entries.get(&requirements.key).is_some_and(|entry| !entry.is_enabled())
    }

    /// Returns the variables for a skill's commands. Anyone may have written the skill, so it gets only what its entry
    /// in the config names.
    pub fn variables(&self, requirements: &Requirements) -> BTreeMap<String, SecretString> {
        let Some(entry) = self.entries.get(&requirements.key) else { return BTreeMap::new() };
        let given = requirements.primary_variable.iter().zip(&entry.api_key).chain(&entry.env);
        let used = given.filter(|(_, value)| !value.expose_secret().trim().is_empty());
        used.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    /// Lists the skill's unmet requirements, each with its fix.
    pub fn unmet(&self, requirements: &Requirements, watch: &mut Watch) -> Vec<String> {
        let entry = format!("skills.entries.{}", requirements.key);
        if self.is_disabled(requirements) {
            return vec![format!("it is switched off: set {entry}.enabled to true")];
        }
        if !requirements.systems.is_empty() && !requirements.systems.iter().any(|system| is_this_system(system)) {
            let systems = requirements.systems.join(" or ");
            return vec![format!(
                "it is for {systems}, and this is {SYSTEM}: remove it, or set {entry}.enabled to false"
            )];
        }
        if requirements.always {
            return Vec::new();
        }

        let mut unmet = Vec::new();
        for program in requirements.programs.iter().filter(|program| !self.has_program(program, watch)) {
            let installer = requirements.installers.iter().find(|(_, programs)| programs.contains(program));
            let hint = installer.map(|(label, _)| format!(" (the skill suggests \"{label}\")")).unwrap_or_default();
            unmet.push(format!("the program {program} is not on PATH: install it{hint}"));
        }
        if !requirements.any_program.is_empty()
            && !requirements.any_program.iter().any(|program| self.has_program(program, watch))
        {
            unmet.push(format!("none of the programs {} is on PATH: install one", requirements.any_program.join(", ")));
        }
        let supplied = self.variables(requirements);
        for name in requirements.variables.iter().filter(|name| !supplied.contains_key(*name)) {
            let key = if requirements.primary_variable.as_ref() == Some(name) {
                "apiKey".into()
            } else {
                format!("env.{name}")
            };
            if self.env.get(name).is_none() {
                unmet.push(format!("the variable {name} is not set: set {entry}.{key}"));
            } else if self.env.get_saved(name).is_some() && !self.passed.contains(name) {
                unmet.push(format!("the config does not give it {name}: set {entry}.{key} to \"${{{name}}}\""));
            }
        }
        for key in requirements.settings.iter().filter(|key| !self.settings.contains(*key)) {
            unmet.push(format!("the setting {key} is missing or off: set it in pinchbot.json"));
        }
        unmet
    }

    fn has_program(&self, name: &str, watch: &mut Watch) -> bool {
        self.path.iter().any(|folder| {
            watch.add(folder);
            let path = folder.join(name);
            let runs = || is_program(&path);
            // A file that is made executable leaves its folder's stamp as it was.
            if path.symlink_metadata().is_ok() && !runs() {
                watch.add(&path);
            }
            runs()
        })
    }
}

fn is_this_system(name: &str) -> bool {
    [SYSTEM, env::consts::OS].iter().any(|ours| ours.eq_ignore_ascii_case(name))
}

fn truthy_keys(tree: &Value) -> Vec<String> {
    let is_truthy = |value: &Value| match value {
        Value::Null => false,
        Value::Bool(on) => *on,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(_) | Value::Object(_) => true,
    };
    let mut keys = Vec::new();
    for (key, value) in tree.as_object().into_iter().flatten().filter(|(_, value)| is_truthy(value)) {
        keys.extend(truthy_keys(value).iter().map(|inner| format!("{key}.{inner}")));
        keys.push(key.clone());
    }
    keys
}
