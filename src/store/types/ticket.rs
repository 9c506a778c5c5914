//! What is stored with a waiting message: the gate's ruling on it, and how far its turn has come.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_common::{ChatId, MessageId, Sender, SenderKind, Trusted, UserId, Venue};
use pinchbot_model::Picture;
use serde::{Deserialize, Serialize};

use super::{Preferences, Recipient, TaskApproval};

/// The gate's decision on a message that gets a turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    pub agent: String,
    pub scope: Scope,
    pub from_owner: bool,
    pub task: Task,
    /// Set in a session that is no chat's own, and says what that is for.
    #[serde(rename = "mission", default, skip_serializing_if = "Option::is_none")]
    pub background: Option<BackgroundRun>,
    /// How many internal messages, each sent by the one before, lie between a person's message and this.
    #[serde(default)]
    pub hops: u8,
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
    /// A thread is to be opened from the message, and the conversation held there.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wants_thread: bool,
    /// It has a turn only because the bot hears everything in its room. It draws no typing sign and no notice.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unaddressed: bool,
    /// An exposed turn had a part in it.
    #[serde(rename = "is_tainted", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_exposed: bool,
}

impl Ticket {
    pub fn new(agent: &str, scope: Scope, from_owner: bool, task: Task) -> Self {
        Self {
            agent: agent.to_owned(),
            scope,
            from_owner,
            task,
            background: None,
            hops: 0,
            once: Preferences::default(),
            ack: None,
            recipient: None,
            waited_behind_others: false,
            wants_thread: false,
            is_unaddressed: false,
            is_exposed: false,
        }
    }

    /// The owner's prompt, if the turn is for a webhook's event.
    pub fn webhook_prompt(&self) -> Option<&str> {
        if let Some(BackgroundRun::Webhook { prompt, .. }) = &self.background { Some(prompt) } else { None }
    }

    pub fn subagent(&self) -> Option<&Subagent> {
        if let Some(BackgroundRun::Subagent(subagent)) = &self.background { Some(subagent) } else { None }
    }
}

/// What a message's turn is to do.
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
    CatchUp {
        /// What follows the command, which may be nothing.
        since: String,
    },
    /// `/forget me`. It has a session of its own, and asks no model.
    ForgetSender,
    /// Work that no one wrote a message for. Its envelope holds the text.
    #[serde(rename = "errand")]
    Internal(InternalMessage),
}

/// The kind of a message that no person wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InternalMessage {
    /// The start of the ticket's background run, on an empty history.
    Begin,
    /// What the subagent with this label has come back with.
    Report(String),
    /// From another session.
    Relay,
    /// The owner has said yes to the action with this code.
    Approved(String),
    /// A command that ran in the background.
    CommandEnded,
    /// The chat has fallen silent, and its conversation is to be summarised while that is still cached.
    Summarise,
    /// A room in which the bot listens has had chatter, and then a lull.
    Look,
}

/// Work that runs in a session of its own, with no one waiting for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BackgroundRun {
    Boot,
    /// On behalf of this session.
    #[serde(rename = "beat")]
    Heartbeat(SessionKey),
    Job {
        run: i64,
        home: SessionKey,
    },
    Subagent(Box<Subagent>),
    /// Shortens MEMORY.md.
    Upkeep,
    /// The owner's prompt, run on an event. The envelope holds the event's text.
    Webhook {
        name: String,
        prompt: String,
        home: SessionKey,
    },
}

/// A task that one turn has handed to another session.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subagent {
    pub label: String,
    pub parent: Origin,
    /// The parent's own, if it is a subagent too.
    #[serde(rename = "parents_mission")]
    pub parents_background: Option<BackgroundRun>,
    pub depth: u8,
    pub deadline: DateTime<Utc>,
}

/// For whom, and where, something is done later. It inherits this scope, and its access is checked again at the time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub agent: String,
    pub account: String,
    pub message: Trusted,
    pub scope: Scope,
    pub session: SessionKey,
    pub from_owner: bool,
    pub recipient: Option<Recipient>,
    #[serde(rename = "is_tainted", default)]
    pub is_exposed: bool,
}

impl Origin {
    /// An owner's direct chat, whose real id is looked up only when there is something to send.
    pub fn of_owner(agent: &str, account: &str, owner: UserId) -> Self {
        let message = Trusted {
            bot: UserId::new(""),
            address: ChatId::new(&owner).into(),
            venue: Venue::Direct,
            message: MessageId::new(""),
            sender: Sender { id: owner.clone(), kind: SenderKind::Person, roles: Vec::new(), locale: None },
            reply_to: None,
            mentioned: false,
            form: pinchbot_common::Form::Message,
            album: None,
            interaction: None,
            sent_at: Utc::now(),
        };
        let session = Scope::Private.first_session(agent);
        let recipient = Some(Recipient::Person(owner));
        Self {
            agent: agent.into(),
            account: account.into(),
            message,
            scope: Scope::Private,
            session,
            from_owner: true,
            recipient,
            is_exposed: false,
        }
    }

    pub fn chat(&self) -> SessionKey {
        self.scope.first_session(&self.agent)
    }

    pub fn ticket(&self, task: Task) -> Ticket {
        Ticket {
            recipient: self.recipient.clone(),
            is_exposed: self.is_exposed,
            ..Ticket::new(&self.agent, self.scope.clone(), self.from_owner, task)
        }
    }

    pub fn recipient(&self) -> Recipient {
        self.recipient.clone().unwrap_or_else(|| Recipient::Chat(self.message.address.clone()))
    }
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
    /// How far chatter had been heard before the turn.
    pub heard_before: i64,
    pub model_calls: u32,
    pub parked_since: Option<DateTime<Utc>>,
    pub hold: Option<Hold>,
    /// What code has to say before the answer, such as that a file could not be read.
    pub remarks: Vec<String>,
    /// Fingerprints of the texts and files that the `message` tool has sent to this chat.
    pub sent: Vec<i64>,
    /// Messages that did not wake the bot were shown to the model in this turn.
    pub has_chatter: bool,
    /// ROOM.md was shown to the model in this turn.
    pub has_room_memory: bool,
    pub setbacks: Setbacks,
    /// Where messages have joined the turn since the model last answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steering: Option<Steering>,
    /// The provider refused a message that had joined, so the others wait for turns of their own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub takes_no_more: bool,
    #[serde(skip_serializing_if = "VisitLog::is_empty")]
    pub visits: VisitLog,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_approval: Option<TaskApproval>,
    /// What a job last sent, if that came after outside text. It enters the history once the turn is exposed anyway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_result: Option<String>,
    /// What the tools of this step have to show. It enters the history once every call has its result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<Picture>,
}

/// How a turn stood before further messages joined it, so that they can be taken out again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Steering {
    /// How many messages the turn had in the history.
    pub own_messages: i64,
    /// The length of [`Progress::joined`].
    pub joined: usize,
    /// The length of [`Progress::remarks`].
    pub remarks: usize,
    pub heard_through: i64,
    pub room_memory: i64,
}

/// What has gone wrong with a turn's model calls, counted so that its retries end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setbacks {
    /// When the model last failed it.
    pub failed_at: Option<DateTime<Utc>>,
    /// How often in a row the model has failed it.
    pub failures: u8,
    /// How many of those times the model had been answering other requests.
    pub failures_alone: u8,
    /// Answers that were paid for and never ended.
    pub broken_answers: usize,
    /// Steps whose tool calls were cut off at the output limit.
    pub cut_steps: u8,
}

/// What a paused turn waits for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    RetryAt(DateTime<Utc>),
    /// The first unanswered tool call waits for this code, and those after it have not begun.
    Approval(String),
}

/// The ways of addressing the bot in a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    Mention,
    Reply,
    Command,
    Name,
    Emoji,
    Answer,
}

/// What one turn has done on the web.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VisitLog {
    pub opened: BTreeSet<String>,
    /// Exactly as it was sent.
    pub last_url: String,
    /// How many further parts of that page have been read.
    pub later_parts: u32,
    /// Nothing opens before the owner's yes.
    pub is_closed: bool,
    /// Links that were followed, by the site that supplied them. What a followed link offers counts against the same
    /// site.
    pub followed: BTreeMap<String, u32>,
    /// The supplier that the browser's clicks count against.
    pub browsing: String,
    /// Hosts on which the owner has let the browser act, though it is signed in.
    pub allowed_hosts: BTreeSet<String>,
}

impl VisitLog {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
