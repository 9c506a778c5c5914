//! What is stored with a waiting message: the gate's ruling on it, and how far its turn has come.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Preferences, Recipient};
use crate::{config::Trigger, scope::Scope};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    pub agent: String,
    pub scope: Scope,
    pub from_owner: bool,
    pub task: Task,
    /// Directives that hold for this turn alone.
    #[serde(default, skip_serializing_if = "Preferences::is_empty")]
    pub once: Preferences,
    /// The reaction that it was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ack: Option<String>,
    /// Where the answer goes, if not to the envelope's address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipient: Option<Recipient>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub waited_behind_others: bool,
}

impl Ticket {
    pub fn new(agent: &str, scope: Scope, from_owner: bool, task: Task) -> Self {
        let (agent, once) = (agent.to_owned(), Preferences::default());
        Self { agent, scope, from_owner, task, once, ack: None, recipient: None, waited_behind_others: false }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// No trigger where the bot answers everything.
    Answer(Option<Trigger>),
    /// An answer with this skill.
    Skill {
        name: String,
        input: String,
    },
    Reset {
        then_answer: bool,
    },
    Compact {
        focus: String,
    },
    /// Work that no one wrote a message for. Its envelope holds the instructions.
    Errand(Errand),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    Boot,
}

/// It is kept on the turn's first message.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The other waiting messages that the turn has taken.
    pub joined: Vec<i64>,
    /// The position of the turn's first message in the history.
    pub start: i64,
    /// Where the history began and ended when this was saved.
    pub history: (i64, i64),
    pub model_calls: u32,
    pub parked_since: Option<DateTime<Utc>>,
    pub hold: Option<Hold>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    RetryAt(DateTime<Utc>),
    /// The first unanswered tool call waits for this code, and those after it have not begun.
    Approval(String),
}
