//! A Telegram Bot API that confirms updates by offset and refuses what the real one refuses.
//!
//! A positive chat id is the direct chat with that user, and a negative one is a group.
//! The `async` methods wait for something to happen, and panic if it does not.

mod html;
mod http;
mod message;
mod methods;
mod state;

pub use message::{Draft, Posted, Quotable, chat, user};
use serde_json::{Value, json};
pub use state::{Button, Call, Fault, Sent};
use state::{PlannedFault, State};

use crate::{Watched, server::Server};

pub const TOKEN: &str = "4200000042:AAHfakefakefakefakefakefakefakefake";
/// Accepted too, since two accounts, each on a fake of its own, may not have one token.
pub const SECOND_TOKEN: &str = "4200000042:AAHsecondsecondsecondsecondsecond22";
pub const BOT_ID: i64 = 4_200_000_042;
pub const HANDLE: &str = "pinch_bot";

pub struct Telegram {
    server: Server,
    state: Watched<State>,
}

/// What people do.
impl Telegram {
    pub async fn start() -> Self {
        let state = Watched::new(State { last_update: 900_000, last_message: 1000, ..State::default() });
        Self { server: Server::start(|_| http::router(state.clone())).await, state }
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
        self.state.change(|state| state.webhook = active);
    }

    /// Numbers updates from here on, as Telegram does after a quiet week.
    pub fn restart_update_ids(&self, first: i64) {
        self.state.change(|state| state.last_update = first - 1);
    }
}

/// What the bot did.
impl Telegram {
    pub fn sent(&self, chat: i64) -> Vec<Sent> {
        self.state.read(|state| state.sent_to(chat).to_vec())
    }

    pub fn texts(&self, chat: i64) -> Vec<String> {
        self.state.read(|state| state.sent_to(chat).iter().map(|sent| sent.text.clone()).collect())
    }

    /// The latest message in the chat whose text contains this.
    pub async fn wait_for_text(&self, chat: i64, text: &str) -> Sent {
        let found = |state: &State| state.sent_to(chat).iter().rfind(|sent| sent.text.contains(text)).cloned();
        self.state.until(&format!("{text:?} in chat {chat}"), found).await
    }

    /// All that the chat was sent, once that is at least `count` messages.
    pub async fn wait_for_sent(&self, chat: i64, count: usize) -> Vec<Sent> {
        let found = |state: &State| (state.sent_to(chat).len() >= count).then(|| state.sent_to(chat).to_vec());
        self.state.until(&format!("{count} messages in chat {chat}"), found).await
    }

    pub fn reaction(&self, message: &Posted) -> Option<String> {
        self.state.read(|state| state.reaction((message.chat, message.id)))
    }

    /// Every change to the bot's reaction, where `None` is a removal.
    pub fn reaction_history(&self, message: &Posted) -> Vec<Option<String>> {
        self.state.read(|state| state.reactions.get(&(message.chat, message.id)).cloned().unwrap_or_default())
    }

    /// The reaction's history, once it has at least `count` changes.
    pub async fn wait_for_reactions(&self, message: &Posted, count: usize) -> Vec<Option<String>> {
        let key = (message.chat, message.id);
        let found = |state: &State| state.reactions.get(&key).filter(|changes| changes.len() >= count).cloned();
        self.state.until(&format!("{count} reactions to message {}", message.id), found).await
    }

    pub fn all_calls(&self) -> Vec<Call> {
        self.state.read(|state| state.calls.clone())
    }

    pub fn calls(&self, method: &str) -> Vec<Call> {
        self.state.read(|state| state.calls.iter().filter(|call| call.is(method)).cloned().collect())
    }

    /// All calls of the method, once there are at least `count`.
    pub async fn wait_for_calls(&self, method: &str, count: usize) -> Vec<Call> {
        let enough = |state: &State| (state.calls.iter().filter(|call| call.is(method)).count() >= count).then_some(());
        self.state.until(&format!("{count} calls of {method}"), enough).await;
        self.calls(method)
    }

    /// What the server refused of its own accord, as `method: description`. Injected faults are not listed.
    pub fn refusals(&self) -> Vec<String> {
        self.state.read(|state| state.refusals.clone())
    }

    /// How many polls got past the token and any injected fault.
    pub fn polls(&self) -> usize {
        self.state.read(|state| state.polls)
    }

    pub async fn wait_for_polls(&self, count: usize) {
        self.state.until(&format!("{count} polls"), |state| (state.polls >= count).then_some(())).await;
    }

    /// One more than the id of the latest confirmed update, or 0.
    pub fn confirmed_offset(&self) -> i64 {
        self.state.read(|state| state.confirmed)
    }

    /// Waits until the bot has confirmed every update so far.
    pub async fn wait_until_confirmed(&self) {
        self.state.until("every update to be confirmed", |state| state.pending.is_empty().then_some(())).await;
    }
}
