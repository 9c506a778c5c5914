//! What the fake remembers.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    path::PathBuf,
    time::Instant,
};

use axum::body::Bytes;
use serde_json::Value;

use super::{guests::GuestQuery, webhook::Webhook};

/// A request that reached the server, whatever became of it.
#[derive(Clone, Debug)]
pub struct Call {
    /// Spelled as the client spelled it. Telegram ignores case, and so does every lookup here.
    pub method: String,
    pub params: Value,
    pub file: Option<Upload>,
    pub at: Instant,
}

impl Call {
    pub fn chat(&self) -> Option<i64> {
        self.params["chat_id"].as_i64()
    }

    pub(super) fn is(&self, method: &str) -> bool {
        self.method.eq_ignore_ascii_case(method)
    }
}

#[derive(Clone, Debug)]
pub struct Upload {
    /// The field that held it, such as `photo` or `document`.
    pub kind: String,
    pub name: String,
    pub bytes: Bytes,
}

/// A message from the bot.
#[derive(Clone, Debug)]
pub struct Sent {
    pub id: i64,
    pub chat: i64,
    /// What a reader sees now, with the markup gone: the text, a file's caption or a poll's question.
    pub text: String,
    /// The texts that it had before each edit, oldest first.
    pub earlier_texts: Vec<String>,
    pub file: Option<Upload>,
    pub poll_options: Vec<String>,
    /// Of the request that first sent it.
    pub params: Value,
    /// Set only when it shows as a reply.
    pub reply_to: Option<i64>,
    pub topic: Option<i64>,
    /// Those that it has now, row after row.
    pub buttons: Vec<Button>,
    pub at: Instant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Button {
    pub label: String,
    pub data: String,
}

/// Why the bot can do nothing in a chat.
#[derive(Clone, Copy, Debug)]
pub enum Bar {
    Kicked,
    Blocked,
    Deactivated,
    NeverStarted,
    /// It is still a member, without the right to write.
    Muted,
}

/// What goes wrong with a request.
#[derive(Clone, Debug)]
pub enum Fault {
    /// An error code and its description.
    Refuse(u16, &'static str),
    /// A 429 that asks for this many seconds.
    RateLimit(u64),
    /// It is never carried out and never answered.
    Hang,
    /// It is carried out, and the connection breaks before the answer is through.
    LoseResponse,
}

pub(super) struct PlannedFault {
    pub method: String,
    pub chat: Option<i64>,
    /// `None` lets the request through.
    pub fault: Option<Fault>,
    pub lasting: bool,
}

/// A chat and a message, topic or person in it.
pub(super) type InChat = (i64, i64);

#[derive(Default)]
pub(super) struct State {
    /// Unconfirmed updates, by id and as JSON.
    pub pending: VecDeque<(i64, String)>,
    pub last_update: i64,
    pub last_message: i64,
    pub polls: usize,
    pub confirmed: i64,
    /// Another program's.
    pub foreign_webhook: bool,
    pub webhook: Option<Webhook>,
    /// The status of each call to the webhook, or `None` where no answer came.
    pub webhook_answers: Vec<Option<u16>>,
    /// Stays as it was last set.
    pub closed_polls: Vec<(i64, i64)>,
    pub allowed_updates: Vec<String>,

    pub calls: Vec<Call>,
    pub refusals: Vec<String>,
    pub faults: Vec<PlannedFault>,
    /// The time of each call that was carried out and not answered.
    pub lost_responses: HashSet<Instant>,

    pub messages: HashSet<InChat>,
    pub sent: HashMap<i64, Vec<Sent>>,
    /// Every change, where `None` is a removal.
    pub reactions: HashMap<InChat, Vec<Option<String>>>,
    pub deleted_topics: HashSet<InChat>,
    pub moved: HashMap<i64, i64>,
    pub privacy_mode: bool,
    pub admin_in: HashSet<i64>,
    /// The people who are admins, with the fields that are true of them.
    pub admins: HashMap<InChat, Vec<&'static str>>,
    pub left: HashSet<InChat>,
    pub muted_until: HashMap<InChat, i64>,
    pub bars: HashMap<i64, Bar>,
    /// The bot's own messages that it has deleted.
    pub deleted: Vec<Sent>,
    pub pins: Vec<InChat>,
    pub forums: HashSet<i64>,
    /// Those that the bot opened, with their names.
    pub topics: Vec<(InChat, String)>,
    /// By chat, where `None` is everyone's, and by language, which may be empty.
    pub menus: HashMap<(Option<i64>, String), Menu>,
    pub drafts: Vec<(i64, String)>,
    pub lacks_drafts: bool,
    pub guest_queries: HashMap<String, GuestQuery>,
    pub files: HashMap<String, Bytes>,
    /// Where a self-hosted server keeps its files.
    pub local_folder: Option<PathBuf>,
}

impl State {
    pub fn new_message(&mut self, chat: i64) -> i64 {
        self.last_message += 1;
        self.messages.insert((chat, self.last_message));
        self.last_message
    }

    pub fn enqueue(&mut self, mut update: Value) -> i64 {
        self.last_update += 1;
        update["update_id"] = self.last_update.into();
        self.pending.push_back((self.last_update, update.to_string()));
        self.last_update
    }

    pub fn has_webhook(&self) -> bool {
        self.foreign_webhook || self.webhook.is_some()
    }

    pub fn note_allowed_updates(&mut self, params: &Value) {
        if let Ok(kinds) = serde_json::from_value(params["allowed_updates"].clone()) {
            self.allowed_updates = kinds;
        }
    }

    /// An empty list stands for Telegram's default, which leaves out reactions.
    pub fn allows(&self, kind: &str) -> bool {
        let by_default = self.allowed_updates.is_empty() && kind != "message_reaction";
        by_default || self.allowed_updates.iter().any(|allowed| allowed == kind)
    }

    /// A bot has every right in a direct chat.
    pub fn has_rights_in(&self, chat: i64) -> bool {
        chat > 0 || self.admin_in.contains(&chat)
    }

    pub fn sent_to(&self, chat: i64) -> &[Sent] {
        self.sent.get(&chat).map_or(&[], Vec::as_slice)
    }

    pub fn reaction(&self, message: InChat) -> Option<String> {
        self.reactions.get(&message)?.last()?.clone()
    }

    pub fn take_fault(&mut self, call: &Call) -> Option<Fault> {
        let applies = |plan: &PlannedFault| call.is(&plan.method) && (plan.chat.is_none() || plan.chat == call.chat());
        let index = self.faults.iter().position(applies)?;
        if self.faults[index].lasting { self.faults[index].fault.clone() } else { self.faults.remove(index).fault }
    }
}

/// Each command's name and description.
pub type Menu = Vec<(String, String)>;
