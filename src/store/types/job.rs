//! Reminders, scheduled prompts and their runs.

use chrono::{DateTime, Utc};
use pinchbot_base::clock::{Rule, Tz};
use pinchbot_common::{Ping, UserId};
use pinchbot_model::Thinking;
use serde::{Deserialize, Serialize};

use crate::Origin;

/// A reminder or a scheduled prompt.
#[derive(Clone, Debug)]
pub struct Job {
    pub id: i64,
    /// `None` when it is paused or done.
    pub next_at: Option<DateTime<Utc>>,
    pub is_paused: bool,
    pub plan: JobPlan,
}

/// When a job runs, what it does, and for whom.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobPlan {
    pub name: Option<String>,
    pub rule: Rule,
    pub zone: Tz,
    pub payload: Payload,
    pub origin: Origin,
    #[serde(default)]
    pub notify: Notify,
}

/// How a reminder that was set in a group reaches whoever set it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notify {
    /// It is only posted in its chat.
    #[default]
    NoOne,
    InChat(Ping),
    /// In their direct chat. They are pinged in the group if that refuses it.
    Privately(Ping),
}

impl Notify {
    pub fn ping(&self) -> Option<&Ping> {
        match self {
            Self::NoOne => None,
            Self::InChat(ping) | Self::Privately(ping) => Some(ping),
        }
    }

    pub fn private_recipient(&self) -> Option<&UserId> {
        if let Self::Privately(ping) = self { Some(&ping.person) } else { None }
    }
}

/// What a job does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Payload {
    /// Delivered as it is.
    Text(String),
    Prompt {
        prompt: String,
        model: Option<String>,
        thinking: Option<Thinking>,
    },
}

/// One time that a job came due.
pub struct Run {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub outcome: String,
    pub has_failed: bool,
}
