//! Messages on their way into the inbox, and as they are read back.

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Envelope, Trusted, Venue};

use crate::{
    Origin, RecordedMessage, Task,
    types::{MessageStatus, Progress, Recipient, Ticket},
};

/// A message that is older when it arrives is part of a backlog.
pub const LATE: TimeDelta = TimeDelta::minutes(10);

/// A message that is about to be stored.
pub struct Arrival<'a> {
    pub envelope: &'a Envelope,
    pub session: SessionKey,
    pub kind: MessageKind,
    pub status: MessageStatus,
    /// Set on a message that waits.
    pub ticket: Option<Ticket>,
    /// What kept it out, where its status does not say.
    pub rule: &'static str,
    /// What its chat's record is to keep of it.
    pub recorded: Option<RecordedMessage>,
}

/// A stored message that has not been answered yet.
#[derive(Debug)]
pub struct Waiting {
    pub id: i64,
    pub account: String,
    pub envelope: Envelope,
    pub ticket: Ticket,
    pub progress: Option<Progress>,
    pub received_at: DateTime<Utc>,
}

/// A message that did not wake the bot, or one that the bot sent unasked.
pub struct Overheard {
    pub id: i64,
    pub envelope: Envelope,
    pub is_ours: bool,
}

impl Waiting {
    /// It was written long before the bot got it, and so during an outage.
    pub fn came_late(&self) -> bool {
        self.envelope.trusted.form.is_message() && self.received_at - self.envelope.trusted.sent_at > LATE
    }

    pub fn is_a_call(&self) -> bool {
        self.envelope.trusted.venue == Venue::Anywhere
    }

    pub fn is_internal(&self) -> bool {
        matches!(self.ticket.task, Task::Internal(_))
    }

    /// Someone wrote it to the bot, and so is told if it gets no answer.
    pub fn awaits_an_answer(&self) -> bool {
        !self.is_internal() && !self.ticket.is_unaddressed
    }

    pub fn origin(&self, session: &SessionKey) -> Origin {
        let Ticket { agent, scope, from_owner, recipient, is_exposed, .. } = self.ticket.clone();
        let message = Trusted { interaction: None, ..self.envelope.trusted.clone() };
        let account = self.account.clone();
        let session = session.clone();
        Origin { agent, account, message, scope, session, from_owner, recipient, is_exposed }
    }

    pub fn recipient(&self) -> Recipient {
        self.ticket.recipient.clone().unwrap_or_else(|| Recipient::Chat(self.envelope.trusted.address.clone()))
    }
}

/// Whether someone wrote a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageKind {
    /// It came from a platform.
    Received = 0,
    /// The bot made it: a job, a heartbeat, or what another session had to say.
    Internal = 1,
}
