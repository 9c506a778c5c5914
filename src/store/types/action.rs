//! What a tool does only with the owner's yes. It is stored whole, so what is done is exactly what they were shown.

use chrono::{DateTime, Utc};
use pinchbot_host::shell::{PreparedCommand, nodes};
use pinchbot_model::ToolCall;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Origin;

/// What a tool will do once the owner says yes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PendingAction {
    /// With the program that "always" would cover.
    Command {
        #[serde(rename = "order")]
        command: PreparedCommand,
        program: Option<String>,
    },
    OnNode(nodes::Arguments),
    /// Opening an address, or typing a text at one, could carry something private there.
    Visit {
        call: ToolCall,
        url: String,
        host: String,
        typed: Option<String>,
        #[serde(default)]
        reason: VisitReason,
    },
    McpCall {
        name: String,
        arguments: Value,
    },
    /// A call to `image_generate`, with the models that may get it, and its prompt and files as they are shown.
    Picture {
        call: ToolCall,
        models: String,
        shown: String,
    },
    /// A call to `cron` that adds, changes or removes a job, with the diff that describes it.
    JobChange {
        call: ToolCall,
        diff: String,
        /// It sets a command to be watched.
        #[serde(default)]
        runs_command: bool,
        /// The other chat that the job is for. The name in the call may mean another one by the time of the yes.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        target: Option<Box<Origin>>,
        /// The time from which the call's own times count.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        asked_at: Option<DateTime<Utc>>,
    },
    Configure {
        before: String,
        after: String,
    },
    Restart,
    /// By this command.
    Update(String),
}

impl PendingAction {
    /// The room that it sets something up in, if that is not the chat which asks.
    pub fn other_room(&self) -> Option<&Origin> {
        let Self::JobChange { target, .. } = self else { return None };
        target.as_deref().filter(|target| !target.session.is_private())
    }
}

/// Why the owner is asked about a step on the web.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VisitReason {
    /// The model made up the address, or the text to be typed.
    #[default]
    MadeUp,
    ManyLinks,
    SignedIn,
    /// The model started this turn itself.
    NoOneAsked,
}
