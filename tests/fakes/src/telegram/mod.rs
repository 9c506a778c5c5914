//! A Telegram Bot API that confirms updates by offset and refuses what the real one refuses.
//!
//! A positive chat id is the direct chat with that user, and a negative one is a group.
//! The `async` methods wait for something to happen, and panic if it does not.

mod admins;
mod files;
mod guests;
mod html;
mod http;
mod message;
mod methods;
mod observe;
mod params;
mod sending;
mod state;
mod webhook;

use std::path::Path;

pub use admins::ALL_RIGHTS;
use axum::body::Bytes;
pub use message::{Draft, Posted, Quotable, chat, user};
use serde_json::{Value, json};
pub use state::{Bar, Button, Call, Fault, Sent, Upload};
use state::{PlannedFault, State};
use tokio::task::JoinSet;

use crate::{Watched, server::Server};

pub const TOKEN: &str = "4200000042:AAHfakefakefakefakefakefakefakefake";
/// Accepted too, since two accounts, each on a fake of its own, may not have one token.
pub const SECOND_TOKEN: &str = "4200000042:AAHsecondsecondsecondsecondsecond22";
pub const BOT_ID: i64 = 4_200_000_042;
pub const HANDLE: &str = "pinch_bot";
/// Stands for a method in faults and calls, and means fetching a file's bytes.
pub const DOWNLOAD: &str = "download";

pub struct Telegram {
    server: Server,
    state: Watched<State>,
    /// Ends when it is dropped.
    _webhook_caller: JoinSet<()>,
}

/// What people do.
impl Telegram {
    pub async fn start() -> Self {
        let state = Watched::new(State { last_update: 900_000, last_message: 1000, ..State::default() });
        let _webhook_caller = JoinSet::from_iter([webhook::keep_calling(state.clone())]);
        Self { server: Server::start(|_| http::router(state.clone())).await, state, _webhook_caller }
    }

    /// The value for `apiRoot`.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    pub fn say(&self, chat: i64, sender: i64, text: &str) -> Posted {
        self.message(chat, sender, text).send()
    }

    /// Starts a message, with its links, mentions and commands marked. The text may be empty.
    pub fn message(&self, chat: i64, sender: i64, text: &str) -> Draft<'_> {
        Draft::new(self, chat, sender, text)
    }

    /// Queues any update, and returns the `update_id` that it was given.
    pub fn push(&self, update: Value) -> i64 {
        self.state.change(|state| state.enqueue(update))
    }

    /// Delivers a message once more, in a new update.
    pub fn redeliver(&self, message: &Posted) -> i64 {
        self.push(json!({"message": message.json}))
    }

    /// Keeps a file for download, and returns its `file_id`, `file_unique_id` and `file_size` as an object.
    pub fn store_file(&self, bytes: impl Into<Bytes>) -> Value {
        self.state.change(|state| files::store(state, bytes.into()))
    }

    /// Changes a message's text or caption. Returns the update's id, if the bot is told.
    pub fn edit(&self, message: &Posted, text: &str) -> Option<i64> {
        let edited = Posted { json: message::edited(message, text), ..message.clone() };
        self.state.change(|state| {
            let is_told = state.allows("edited_message") && message::is_heard(state, &edited);
            is_told.then(|| state.enqueue(json!({"edited_message": edited.json})))
        })
    }

    /// Adds a reaction. The bot is told only once it has asked for reactions, and in a group only if it is an admin.
    pub fn react(&self, chat_id: i64, message: i64, sender: i64, emoji: &str) -> Option<i64> {
        let update = json!({"message_reaction": {
            "chat": chat(chat_id), "message_id": message, "user": user(sender), "date": chrono::Utc::now().timestamp(),
            "old_reaction": [], "new_reaction": [{"type": "emoji", "emoji": emoji}],
        }});
        self.state.change(|state| {
            (state.allows("message_reaction") && state.has_rights_in(chat_id)).then(|| state.enqueue(update))
        })
    }

    /// Sets all of a person's answers. The bot is told only of a poll that is open and not anonymous.
    pub fn vote(&self, poll: &Sent, voter: i64, options: &[u8]) {
        assert!(options.len() < 2 || poll.params["allows_multiple_answers"] == true, "the poll takes one answer");
        let persistent: Vec<_> = options.iter().map(u8::to_string).collect();
        let update = json!({"poll_answer": {
            "poll_id": sending::poll_id(poll.chat, poll.id), "user": user(voter),
            "option_ids": options, "option_persistent_ids": persistent,
        }});
        self.state.change(|state| {
            let is_open = !state.closed_polls.contains(&(poll.chat, poll.id));
            if is_open && poll.params["is_anonymous"] == false && state.allows("poll_answer") {
                state.enqueue(update);
            }
        });
    }

    pub fn is_closed(&self, poll: &Sent) -> bool {
        self.state.read(|state| state.closed_polls.contains(&(poll.chat, poll.id)))
    }

    /// Presses the button with this label, and returns the query's id.
    pub fn press(&self, message: &Sent, sender: i64, label: &str) -> String {
        let button = message.buttons.iter().find(|button| button.label == label);
        let data = &button.unwrap_or_else(|| panic!("no button {label:?} in {:?}", message.buttons)).data;
        self.state.change(|state| {
            let id = format!("query{}", state.last_update);
            state.enqueue(json!({"callback_query": {
                "id": id, "from": user(sender), "message": message.to_json(), "chat_instance": "1", "data": data,
            }}));
            id
        })
    }

    pub fn add_bot(&self, group: i64, by: i64) {
        let member = |status| json!({"user": user(BOT_ID), "status": status});
        self.push(json!({"my_chat_member": {
            "chat": chat(group), "from": user(by), "date": chrono::Utc::now().timestamp(),
            "old_chat_member": member("left"), "new_chat_member": member("member"),
        }}));
    }

    /// Turns a group into a supergroup. Both chats announce it, and the old id takes no more requests.
    pub fn migrate(&self, old: i64, new: i64, by: i64) {
        for (chat, field, other) in [(old, "migrate_to_chat_id", new), (new, "migrate_from_chat_id", old)] {
            self.state.change(|state| {
                state.moved.insert(old, new);
                let mut notice = message::message_json(state.new_message(chat), chat, by, "");
                notice[field] = other.into();
                state.enqueue(json!({"message": notice}));
            });
        }
    }

    /// Telegram does not tell a bot about this.
    pub fn delete(&self, chat: i64, message: i64) {
        self.state.change(|state| state.messages.remove(&(chat, message)));
    }

    pub fn delete_topic(&self, chat: i64, topic: i64) {
        self.state.change(|state| state.deleted_topics.insert((chat, topic)));
    }

    /// Off at first. When on, a group delivers only `/command@handle` and replies to the bot, unless that is an admin.
    pub fn set_privacy_mode(&self, on: bool) {
        self.state.change(|state| state.privacy_mode = on);
    }

    pub fn make_admin(&self, group: i64) {
        self.state.change(|state| state.admin_in.insert(group));
    }

    /// A group is also one once someone has written in a topic of it.
    pub fn make_forum(&self, chat: i64) {
        self.state.change(|state| state.forums.insert(chat));
    }

    /// Has every request about the chat refused, until [`Telegram::unbar`].
    pub fn bar(&self, chat: i64, bar: Bar) {
        self.state.change(|state| state.bars.insert(chat, bar));
    }

    pub fn unbar(&self, chat: i64) {
        self.state.change(|state| state.bars.remove(&chat));
    }

    /// Becomes a self-hosted server: files may be larger, and one that is asked for is put in this folder.
    pub fn host_locally(&self, folder: &Path) {
        self.state.change(|state| state.local_folder = Some(folder.into()));
    }

    /// Becomes a server from before `sendMessageDraft`.
    pub fn forget_drafts(&self) {
        self.state.change(|state| state.lacks_drafts = true);
    }
}

/// What goes wrong. A `chat` of `None` matches every request.
impl Telegram {
    pub fn fail_next(&self, method: &str, chat: Option<i64>, fault: Fault) {
        self.plan(PlannedFault { method: method.into(), chat, fault: Some(fault), lasting: false });
    }

    /// Spares one request the faults that are planned after this.
    pub fn pass_next(&self, method: &str) {
        self.plan(PlannedFault { method: method.into(), chat: None, fault: None, lasting: false });
    }

    /// Lasts until [`Telegram::heal`].
    pub fn fail_always(&self, method: &str, chat: Option<i64>, fault: Fault) {
        self.plan(PlannedFault { method: method.into(), chat, fault: Some(fault), lasting: true });
    }

    fn plan(&self, fault: PlannedFault) {
        self.state.change(|state| state.faults.push(fault));
    }

    pub fn heal(&self) {
        self.state.change(|state| state.faults.clear());
    }

    /// While another program's webhook is set, polls are refused.
    pub fn set_webhook(&self, active: bool) {
        self.state.change(|state| state.foreign_webhook = active);
    }

    /// Numbers messages from here on, so that none passes for a repeat of one in a stored database.
    pub fn restart_message_ids(&self, first: i64) {
        self.state.change(|state| state.last_message = first - 1);
    }

    /// Numbers updates from here on, as Telegram does after a quiet week.
    pub fn restart_update_ids(&self, first: i64) {
        self.state.change(|state| state.last_update = first - 1);
    }
}
