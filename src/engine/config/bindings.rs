//! `bindings`: which agent answers where.

use pinchbot_base::ids::{Id, Ids};
use serde::Deserialize;
use serde_json::Value;

/// Sends the messages that match to one agent.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Binding {
    /// The agent that answers.
    pub agent_id: String,
    #[serde(rename = "match")]
    pub matches: Match,
}

/// The conditions of a binding.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Match {
    /// The platform.
    pub channel: String,
    /// One of the platform's accounts, or `*`.
    pub account_id: Option<String>,
    pub peer: Option<Peer>,
    /// A Discord server.
    pub guild_id: Option<Id>,
    /// The sender has one of these Discord roles.
    pub roles: Option<Ids>,
}

/// The chat or topic that a binding applies to.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(from = "WrittenPeer")]
#[schemars(with = "WrittenPeer")]
pub struct Peer {
    pub kind: PeerKind,
    pub id: Id,
    pub topic: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct WrittenPeer {
    /// The kind of chat.
    kind: PeerKind,
    /// An id, or `CHAT:topic:NUMBER`.
    id: Value,
}

impl From<WrittenPeer> for Peer {
    fn from(WrittenPeer { kind, id }: WrittenPeer) -> Self {
        let written = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        let (chat, topic) =
            written.split_once(":topic:").map_or((written.as_str(), None), |(chat, topic)| (chat, Some(topic)));
        Self { kind, id: Id::parse(chat), topic: topic.map(str::to_owned) }
    }
}

/// Whether a chat is direct or a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(extend("aliases" = ["dm", "channel"]))]
pub enum PeerKind {
    #[serde(alias = "dm")]
    Direct,
    #[serde(alias = "channel")]
    Group,
}
