//! `tools`: the policy for every agent, and the tools' own settings.

use serde::Deserialize;

use super::Media;
use crate::tools::{Policy, Profile};

/// It repeats the policy's keys, since with `serde(flatten)` an error would no longer name its key.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Tools {
    profile: Option<Profile>,
    allow: Option<Vec<String>>,
    also_allow: Vec<String>,
    deny: Vec<String>,
    pub media: Media,
}

impl Tools {
    pub fn policy(&self) -> Policy {
        let Self { profile, allow, also_allow, deny, .. } = self;
        Policy { profile: *profile, allow: allow.clone(), also_allow: also_allow.clone(), deny: deny.clone() }
    }
}
