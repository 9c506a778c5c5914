//! Names a row that cannot be read.

use std::fmt;

use pinchbot_base::scope::SessionKey;

/// A row that cannot be read, by its table and its key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DamagedRow {
    Approval(String),
    Connection(String),
    ConsoleLine(String),
    Grant(i64),
    History { session: String, position: i64 },
    Inbox(i64),
    Job(i64),
    Outbox(i64),
    Prompt { chat: String, fingerprint: i64 },
    Revision(i64),
    Session(String),
    Turn(i64),
}

impl DamagedRow {
    pub(crate) fn history(session: &SessionKey, position: i64) -> Self {
        Self::History { session: session.0.clone(), position }
    }

    pub fn table(&self) -> &'static str {
        match self {
            Self::Approval(_) => "approvals",
            Self::Connection(_) => "connections",
            Self::ConsoleLine(_) => "console_lines",
            Self::Grant(_) => "grants",
            Self::History { .. } => "history",
            Self::Inbox(_) => "inbox",
            Self::Job(_) => "jobs",
            Self::Outbox(_) => "outbox",
            Self::Prompt { .. } => "prompts",
            Self::Revision(_) => "revisions",
            Self::Session(_) => "sessions",
            Self::Turn(_) => "turns",
        }
    }

    pub fn key(&self) -> String {
        match self {
            Self::Approval(name) | Self::Connection(name) | Self::ConsoleLine(name) | Self::Session(name) => {
                name.clone()
            }
            Self::Grant(id)
            | Self::Inbox(id)
            | Self::Job(id)
            | Self::Outbox(id)
            | Self::Revision(id)
            | Self::Turn(id) => id.to_string(),
            Self::History { session: name, position: number } | Self::Prompt { chat: name, fingerprint: number } => {
                format!("{name} {number}")
            }
        }
    }
}

impl fmt::Display for DamagedRow {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.table(), self.key())
    }
}
