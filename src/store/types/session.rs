//! What is known of a session besides its history.

use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::UserId;
use pinchbot_model::Thinking;
use serde::{Deserialize, Serialize};

/// What is stored of a session besides its history.
#[derive(Default)]
pub struct SessionRow {
    pub positions: Positions,
    pub preferences: Preferences,
    pub active_at: DateTime<Utc>,
    pub is_exposed: bool,
    /// Until when the bot's words in this chat may have come from an exposed turn. `None` if they never did.
    pub exposed_at: Option<DateTime<Utc>>,
    /// When it is to be summarised, if no one has spoken by then.
    pub summarise_at: Option<DateTime<Utc>>,
    /// An edit or a deletion has yet to reach its history.
    pub has_corrections: bool,
}

/// How much of its chat a session's model has been shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Positions {
    /// The position at which the model's view of the history begins.
    pub history_from: i64,
    /// The inbox row up to which chatter has been given to the model.
    pub heard_through: i64,
    /// A fingerprint of the ROOM.md that the model has been shown.
    pub room_memory: i64,
}

/// What commands have set. They outlast a reset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub model: Option<String>,
    pub think: Option<Thinking>,
    pub reasoning: Option<Verbosity>,
    pub verbose: Option<Verbosity>,
    pub usage: Option<Footer>,
    pub queue: Option<QueueMode>,
}

/// How much of the model's work a chat is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verbosity {
    #[default]
    Off,
    #[serde(alias = "stream")]
    On,
    Full,
}

/// What follows each answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Footer {
    #[default]
    Off,
    #[serde(alias = "on")]
    Tokens,
    Full,
}

impl Preferences {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            model: self.model.or(other.model),
            think: self.think.or(other.think),
            reasoning: self.reasoning.or(other.reasoning),
            verbose: self.verbose.or(other.verbose),
            usage: self.usage.or(other.usage),
            queue: self.queue.or(other.queue),
        }
    }
}

/// What becomes of a message whose sender's turn is still running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum QueueMode {
    /// All such make up the next turn.
    #[default]
    Collect,
    /// Each gets a turn.
    Followup,
    /// It joins the turn at the next step.
    Steer,
    /// It joins at once, and the model's answer so far is dropped.
    Interrupt,
}

/// Something that a chat command permits once, for a few minutes.
#[derive(Clone, Copy)]
pub enum Permit<'a> {
    /// The session's next command may ask to leave the sandbox.
    Elevation(&'a SessionKey),
    /// This person has been asked whether to erase this chat, so their yes counts.
    Forgetting(&'a SessionKey, &'a UserId),
}
