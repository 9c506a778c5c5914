//! The config's `skills` block.

use std::{collections::BTreeMap, path::PathBuf};

use pinchbot_base::mask::is_public_variable;
use secrecy::SecretString;
use serde::{Deserialize, de::IgnoredAny};

/// The settings of the skills.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SkillsConfig {
    /// By a skill's `skillKey`, else its name.
    pub entries: BTreeMap<String, Entry>,
    /// OpenClaw's, and ignored: no skill is bundled.
    #[serde(rename = "allowBundled")]
    #[schemars(with = "serde_json::Value")]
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

/// The settings of one skill.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "SkillEntry")]
pub struct Entry {
    /// `false` switches the skill off.
    #[schemars(extend("default" = Entry::default().is_enabled()))]
    pub enabled: Option<bool>,
    /// The value of the skill's `primaryEnv`.
    #[schemars(with = "Option<String>")]
    pub api_key: Option<SecretString>,
    /// Variables for its commands.
    #[schemars(with = "BTreeMap<String, String>")]
    pub env: BTreeMap<String, SecretString>,
    /// The skill's own keys, which its `requires.config` may name.
    #[serde(rename = "config")]
    #[schemars(with = "serde_json::Value")]
    _config: IgnoredAny,
}

impl Entry {
    pub fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }
}

/// Where and when skills are read.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Load {
    /// More folders of skills.
    pub extra_dirs: Vec<PathBuf>,
    /// `false` reads the skills once for each start.
    pub watch: bool,
}

impl Default for Load {
    fn default() -> Self {
        Self { extra_dirs: Vec::new(), watch: true }
    }
}

/// The limits on the skills in a prompt.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "SkillLimits")]
pub struct Limits {
    /// The size of the list of skills in the prompt.
    pub max_skills_prompt_chars: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_skills_prompt_chars: 30_000 }
    }
}
