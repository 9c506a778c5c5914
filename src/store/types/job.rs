//! Reminders, scheduled prompts, watches and their runs.

use chrono::{DateTime, Utc};
use pinchbot_base::clock::{Rule, Tz};
use pinchbot_common::{Ping, UserId};
use pinchbot_model::Thinking;
use pinchbot_workspace::diff;
use serde::{Deserialize, Serialize};

use crate::Origin;

/// A reminder, a scheduled prompt or a watch.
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
    Prompt(JobPrompt),
    /// It acts only when the output changes. With no prompt, the change is delivered as it is.
    Watch {
        watch: Watch,
        prompt: Option<JobPrompt>,
    },
}

impl Payload {
    pub fn prompt(&self) -> Option<&JobPrompt> {
        match self {
            Self::Text(_) => None,
            Self::Prompt(prompt) => Some(prompt),
            Self::Watch { prompt, .. } => prompt.as_ref(),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Its text or its prompt.
    pub fn words(&self) -> Option<&str> {
        self.text().or(self.prompt().map(|prompt| prompt.text.as_str()))
    }

    pub fn watch(&self) -> Option<&Watch> {
        if let Self::Watch { watch, .. } = self { Some(watch) } else { None }
    }
}

/// What the assistant is to do in a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobPrompt {
    #[serde(rename = "prompt")]
    pub text: String,
    pub model: Option<String>,
    pub thinking: Option<Thinking>,
}

/// What a watch checks, with no model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Watch {
    Command(String),
    Address(String),
}

impl Watch {
    pub fn as_str(&self) -> &str {
        let (Self::Command(text) | Self::Address(text)) = self;
        text
    }
}

/// The output of a watch, before and after a change.
pub struct OutputChange {
    pub old: String,
    pub new: String,
}

impl OutputChange {
    pub fn diff(&self) -> String {
        // Without a final line break, the last line would differ whenever another is added after it.
        let [before, after] =
            [&self.old, &self.new].map(|text| text.lines().flat_map(|line| [line, "\n"]).collect::<String>());
        diff(&before, &after)
    }
}

/// One time that a job came due.
pub struct Run {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub outcome: String,
    pub has_failed: bool,
}
