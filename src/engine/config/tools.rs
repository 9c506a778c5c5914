//! `tools`, and an agent's own `tools`: a policy, and the tools' settings.

use std::collections::BTreeMap;

use pinchbot_host::{
    shell::{ElevatedConfig, ExecConfig},
    web::WebConfig,
};
use serde::Deserialize;

use super::Media;
use crate::tool_policy::{Entry, Policy, Profile};

/// Declares a block of tool settings. It repeats the policy's keys, since with `serde(flatten)` an error would not name
/// its key.
macro_rules! with_policy {
    ($name:ident { $($field:ident: $type:ty),* }) => {
        /// Which tools may be used, and their settings.
        #[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
        #[serde(default, rename_all = "camelCase", deny_unknown_fields)]
        pub struct $name {
            /// A set of tools to start from.
            #[schemars(extend("default" = "full"))]
            profile: Option<Profile>,
            /// Only these tools: names, patterns with `*`, or `group:NAME`.
            allow: Option<Vec<Entry>>,
            /// These too, beside the profile or `allow`.
            also_allow: Vec<Entry>,
            /// Never these.
            deny: Vec<Entry>,
            pub rooms: RoomTools,
            /// By `provider` or `provider/model`.
            pub by_provider: BTreeMap<String, Policy>,
            pub exec: ExecConfig,
            pub elevated: ElevatedConfig,
            pub sandbox: SandboxTools,
            $(pub $field: $type),*
        }

        impl $name {
            pub fn policy(&self) -> Policy {
                let Self { profile, allow, also_allow, deny, .. } = self;
                Policy { profile: *profile, allow: allow.clone(), also_allow: also_allow.clone(), deny: deny.clone() }
            }
        }
    };
}

with_policy!(AgentTools {});
with_policy!(Tools { media: Media, web: WebConfig, gateway: Gateway });

/// Limits on every room.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RoomTools {
    /// Never these in a room, whatever its own rule says.
    pub deny: Vec<Entry>,
}

/// Limits on the sessions that `sandbox.mode` names. With `non-main`, those are rooms, jobs and subagents.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxTools {
    tools: SandboxLists,
}

/// The tools of the sessions that `sandbox.mode` names.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct SandboxLists {
    /// Only these tools, in the sessions that `sandbox.mode` names. An empty list is no limit.
    allow: Option<Vec<Entry>>,
    /// These too.
    also_allow: Option<Vec<Entry>>,
    /// Never these.
    deny: Option<Vec<Entry>>,
}

impl SandboxTools {
    /// Each list that is not set is taken from `global`. The result only withholds tools, and grants none.
    pub fn policy(&self, global: &Self) -> Policy {
        let list = |field: fn(&SandboxLists) -> &Option<Vec<Entry>>| {
            field(&self.tools).as_ref().or(field(&global.tools).as_ref()).cloned().unwrap_or_default()
        };
        let allow = Some(list(|it| &it.allow)).filter(|allow| !allow.is_empty());
        let allow = allow.map(|allow| [allow, list(|it| &it.also_allow)].concat());
        Policy { allow, deny: list(|it| &it.deny), ..Policy::default() }
    }
}

/// Whether the assistant may ask to change its own config, restart and update.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Gateway {
    /// Lets the assistant ask to change its config, restart and update.
    pub enabled: bool,
    /// A line for `sh -c` that installs a new version.
    pub update_command: Option<String>,
}
