//! The config's `skills` block.

use std::{collections::BTreeMap, path::PathBuf};

use secrecy::SecretString;
use serde::{Deserialize, de::IgnoredAny};

/// A variable whose name ends in one of these words holds no secret, and scrubbing it would mangle ordinary text.
const PUBLIC_VARIABLES: &[&str] = &["DIR", "FILE", "HOME", "HOST", "LANG", "MODEL", "PATH", "REGION", "TIMEZONE", "TZ"];

pub fn is_public_variable(name: &str) -> bool {
    name.rsplit('_').next().is_some_and(|word| PUBLIC_VARIABLES.contains(&word))
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SkillsConfig {
    /// By a skill's `skillKey`, else its name.
    pub entries: BTreeMap<String, Entry>,
    /// No skill is bundled, so there is nothing for it to limit.
    #[serde(rename = "allowBundled")]
    _allow_bundled: IgnoredAny,
    pub load: Load,
    pub limits: Limits,
}

impl SkillsConfig {
    pub fn secrets(&self) -> Vec<SecretString> {
        let variables =
            self.entries.values().flat_map(|entry| &entry.env).filter(|(name, _)| !is_public_variable(name));
        let keys = self.entries.values().flat_map(|entry| &entry.api_key);
        keys.chain(variables.map(|(_, value)| value)).cloned().collect()
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Entry {
    pub enabled: Option<bool>,
    /// The value of the skill's `primaryEnv`.
    pub api_key: Option<SecretString>,
    pub env: BTreeMap<String, SecretString>,
    /// The skill's own keys, which its `requires.config` may name.
    #[serde(rename = "config")]
    _config: IgnoredAny,
}

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Load {
    pub extra_dirs: Vec<PathBuf>,
    pub watch: bool,
}

impl Default for Load {
    fn default() -> Self {
        Self { extra_dirs: Vec::new(), watch: true }
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Limits {
    pub max_skills_prompt_chars: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_skills_prompt_chars: 30_000 }
    }
}
