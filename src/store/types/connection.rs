//! How the connection to a platform stands.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// How the connection to a platform stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Connecting,
    Connected,
    /// It is being tried again.
    Failing,
    /// Trying again would not help.
    Stopped,
    /// Another node listens. Only a node's own metrics say this.
    StandingBy,
    /// No bot is running for it.
    Offline,
}

impl State {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Connecting => "connecting",
            Self::Connected => "connected",
            Self::Failing => "failing",
            Self::Stopped => "stopped",
            Self::StandingBy => "standing by",
            Self::Offline => "offline",
        }
    }
}

/// Its strings are plain text, with secrets scrubbed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    pub account: String,
    pub title: String,
    pub state: State,
    /// Unknown for one that is offline.
    pub since: Option<DateTime<Utc>>,
    /// The bot's name on the platform, once it has connected.
    pub handle: Option<String>,
    /// Why it is failing or has stopped.
    pub trouble: Option<String>,
    /// What the owner must do for it to hear everything in groups.
    pub advice: Option<String>,
}
