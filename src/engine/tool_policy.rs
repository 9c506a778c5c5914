//! Which tools an audience has, and why not the others. One that is withheld is neither offered nor run.
//!
//! Only the config decides this. Each layer (global, provider, agent, sandbox, room) can narrow those before it.

use std::fmt;

use pinchbot_base::text::fits_pattern;
use serde::Deserialize;

/// A family of tools, which the config names as `group:NAME`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Agents,
    Automation,
    Fs,
    Media,
    Memory,
    Messaging,
    Nodes,
    /// Every built-in tool.
    OpenClaw,
    /// The tools of MCP servers.
    Plugins,
    Runtime,
    Sessions,
    Ui,
    Web,
}

const GROUPS: [(&str, Group); 13] = [
    ("agents", Group::Agents),
    ("automation", Group::Automation),
    ("fs", Group::Fs),
    ("media", Group::Media),
    ("memory", Group::Memory),
    ("messaging", Group::Messaging),
    ("nodes", Group::Nodes),
    ("openclaw", Group::OpenClaw),
    ("plugins", Group::Plugins),
    ("runtime", Group::Runtime),
    ("sessions", Group::Sessions),
    ("ui", Group::Ui),
    ("web", Group::Web),
];

#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Policy {
    /// A set of tools to start from.
    pub profile: Option<Profile>,
    /// Only these tools: names, patterns with `*`, or `group:NAME`.
    pub allow: Option<Vec<Entry>>,
    /// These too, beside the profile or `allow`.
    pub also_allow: Vec<Entry>,
    /// Never these.
    pub deny: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    Minimal,
    Coding,
    Messaging,
    Full,
}

#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", rename = "ToolPattern")]
pub enum Entry {
    Group(Group),
    /// A name, with `*` for any run of characters.
    Pattern(String),
}

/// What the policy needs to know of a tool.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub name: &'a str,
    pub group: Group,
    pub reach: Reach,
}

/// Which audiences may have a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Everywhere,
    /// Offered in private chats, and in no room.
    Private,
    /// It acts on the owner's machine or accounts, so anyone else has it only where it is granted by name.
    OnGrant,
    /// As `OnGrant`, but no room can have it, since it cannot be confined to one.
    OnGrantInPrivate,
    /// Offered only in the private chat of the bot's owner.
    BotsOwner,
}

/// Where in the config a tool policy stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Global,
    Provider,
    Agent,
    /// It holds for the sessions that `sandbox.mode` names.
    Sandbox,
    /// `rooms`, in the global or the agent's `tools`.
    AllRooms,
    Room,
}

/// The layers that hold for one session, from the widest to the narrowest.
#[derive(Clone, Default)]
pub struct Policies {
    pub layers: Vec<(Layer, Policy)>,
    pub is_room: bool,
    /// The agent is private to someone other than the bot's owner.
    pub has_own_owner: bool,
}

/// Why an audience lacks a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    Denied(Layer),
    NotAllowed(Layer),
    NotInProfile(Layer),
    NotGranted(Layer),
    OnlyInPrivate,
    OnlyForOwner,
    /// With what would set it up.
    NotSetUp(&'static str),
    WorkspaceAccess,
    SmallWindow,
    NoUse,
}

impl Policies {
    pub fn check(&self, tool: Subject) -> Result<(), Withheld> {
        let is_granted =
            |by: Layer| self.names(tool, |layer| layer == by).then_some(()).ok_or(Withheld::NotGranted(by));
        match tool.reach {
            Reach::Private | Reach::OnGrantInPrivate | Reach::BotsOwner if self.is_room => {
                return Err(Withheld::OnlyInPrivate);
            }
            Reach::BotsOwner if self.has_own_owner => return Err(Withheld::OnlyForOwner),
            Reach::OnGrant if self.is_room => is_granted(Layer::Room)?,
            Reach::OnGrant | Reach::OnGrantInPrivate if self.has_own_owner => is_granted(Layer::Agent)?,
            _ => {}
        }
        for (layer, policy) in &self.layers {
            if lists(&policy.deny, tool) {
                return Err(Withheld::Denied(*layer));
            }
            if policy.allow.as_ref().is_some_and(|allow| !lists(allow, tool) && !lists(&policy.also_allow, tool)) {
                return Err(Withheld::NotAllowed(*layer));
            }
        }
        // An agent's profile takes the place of the global one. A provider's or a room's narrows it.
        let has_own = self.layers.iter().any(|(layer, policy)| *layer == Layer::Agent && policy.profile.is_some());
        let mut profiles = self.layers.iter().filter(|(layer, _)| !(has_own && *layer == Layer::Global));
        let is_added = self.layers.iter().any(|(_, policy)| lists(&policy.also_allow, tool));
        match profiles.find(|(_, policy)| !is_added && policy.profile.is_some_and(|profile| !profile.has(tool))) {
            Some((layer, _)) => Err(Withheld::NotInProfile(*layer)),
            None => Ok(()),
        }
    }

    /// Whether one of these layers asks for it in particular, and not as one of everything.
    pub fn names(&self, tool: Subject, among: impl Fn(Layer) -> bool) -> bool {
        self.allowed(among).any(|entry| !entry.is_for_everything() && entry.covers(tool))
    }

    /// Whether a layer asks for it by a name or a pattern, and not by its group.
    pub fn names_apart_from_group(&self, tool: Subject) -> bool {
        self.allowed(|_| true)
            .any(|entry| matches!(entry, Entry::Pattern(_)) && !entry.is_for_everything() && entry.covers(tool))
    }

    fn allowed(&self, among: impl Fn(Layer) -> bool) -> impl Iterator<Item = &Entry> {
        let policies = self.layers.iter().filter(move |(layer, _)| among(*layer)).map(|(_, policy)| policy);
        policies.flat_map(|policy| policy.allow.iter().flatten().chain(&policy.also_allow))
    }
}

impl Profile {
    fn has(self, Subject { name, group, .. }: Subject) -> bool {
        match self {
            Self::Minimal => name == "session_status",
            Self::Coding => {
                matches!(
                    group,
                    Group::Fs | Group::Runtime | Group::Sessions | Group::Memory | Group::Web | Group::Plugins
                ) || matches!(name, "cron" | "image_generate")
            }
            Self::Messaging => {
                matches!(
                    name,
                    "message" | "moderate" | "sessions_list" | "sessions_history" | "sessions_send" | "session_status"
                )
            }
            Self::Full => true,
        }
    }
}

impl TryFrom<String> for Entry {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let entry = written.trim().to_lowercase();
        if let Some(name) = entry.strip_prefix("group:") {
            let group = GROUPS.iter().find(|(known, _)| *known == name).map(|(_, group)| Self::Group(*group));
            // A misspelt group in `deny` would deny nothing.
            return group.ok_or_else(|| {
                format!("there is no {entry}; the groups are {}", GROUPS.map(|(name, _)| name).join(", "))
            });
        }
        Ok(match entry.as_str() {
            "bash" => Self::Pattern("exec".into()),
            "apply-patch" => Self::Pattern("apply_patch".into()),
            "automations" => Self::Pattern("cron".into()),
            _ => Self::Pattern(entry),
        })
    }
}

impl Entry {
    fn covers(&self, tool: Subject) -> bool {
        match self {
            Self::Group(Group::OpenClaw) => tool.group != Group::Plugins,
            Self::Group(group) => *group == tool.group,
            Self::Pattern(pattern) => fits_pattern(pattern, &tool.name.to_lowercase()),
        }
    }

    fn is_for_everything(&self) -> bool {
        match self {
            Self::Group(group) => *group == Group::OpenClaw,
            Self::Pattern(pattern) => pattern.chars().all(|c| c == '*'),
        }
    }
}

fn lists(entries: &[Entry], tool: Subject) -> bool {
    entries.iter().any(|entry| entry.covers(tool))
}

impl fmt::Display for Withheld {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = |layer: &Layer| match layer {
            Layer::Global => "tools",
            Layer::Provider => "tools.byProvider",
            Layer::Agent => "the agent's tools",
            Layer::Sandbox => "tools.sandbox.tools",
            Layer::AllRooms => "tools.rooms",
            Layer::Room => "the room's tools",
        };
        match self {
            Self::Denied(layer) => write!(formatter, "it is in {}.deny", key(layer)),
            Self::NotAllowed(layer) => write!(formatter, "it is not in {}.allow", key(layer)),
            Self::NotInProfile(layer) => write!(formatter, "it is not in {}.profile", key(layer)),
            Self::NotGranted(layer) => write!(formatter, "it is the owner's, unless {}.alsoAllow names it", key(layer)),
            Self::OnlyInPrivate => write!(formatter, "no shared chat can have it"),
            Self::OnlyForOwner => write!(formatter, "only the bot's owner can have it"),
            Self::NotSetUp(remedy) => write!(formatter, "it is not set up: {remedy}"),
            Self::WorkspaceAccess => write!(formatter, "sandbox.workspaceAccess does not allow it"),
            Self::SmallWindow => write!(formatter, "the model's window is too small for it"),
            Self::NoUse => write!(formatter, "it has no use here"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deny_wins_and_no_layer_undoes_the_one_before() {
        let cases = [
            ("{}", "{}", None, "browser edit exec read"),
            ("{deny: ['group:fs', 'bash']}", "{alsoAllow: ['read']}", None, "browser"),
            ("{allow: ['READ', 'e*c']}", "{}", None, "exec read"),
            ("{allow: []}", "{}", None, ""),
            ("{profile: 'minimal'}", "{alsoAllow: ['read']}", None, "read"),
            ("{profile: 'minimal'}", "{profile: 'coding', deny: ['edit']}", None, "exec read"),
            ("{alsoAllow: ['exec']}", "{}", Some("{}"), "edit read"),
            ("{}", "{}", Some("{allow: ['*', 'group:openclaw']}"), "edit read"),
            ("{}", "{}", Some("{alsoAllow: ['group:runtime', 'browser'], deny: ['edit']}"), "exec read"),
            ("{deny: ['exec']}", "{}", Some("{alsoAllow: ['exec']}"), "edit read"),
            ("{profile: 'minimal'}", "{}", Some("{profile: 'full'}"), ""),
        ];
        for (global, agent, room, expected) in cases {
            let written =
                [(Layer::Global, global), (Layer::Agent, agent)].into_iter().chain(room.map(|it| (Layer::Room, it)));
            let layers = written.map(|(layer, text)| (layer, json5::from_str(text).unwrap())).collect();
            let policies = Policies { layers, is_room: room.is_some(), has_own_owner: false };
            let tools = ["browser", "edit", "exec", "read"]
                .into_iter()
                .flat_map(|name| crate::tools::ALL.iter().find(|tool| tool.name == name))
                .map(|tool| tool.subject());
            let names: Vec<_> = tools.filter(|tool| policies.check(*tool).is_ok()).map(|tool| tool.name).collect();
            assert_eq!(names.join(" "), expected, "{global} {agent} {room:?}");
        }
    }

    #[test]
    fn a_misspelt_group_is_refused() {
        assert!(json5::from_str::<Policy>("{deny: ['group:runtim']}").unwrap_err().to_string().contains("runtime"));
    }
}
