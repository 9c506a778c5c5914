//! What the bot did, as a test can see it.

use std::time::Instant;

use regex::Regex;

use super::{Call, Posted, Sent, Telegram, state::State};

impl Telegram {
    /// Less those that the bot has deleted.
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

    pub fn deleted(&self, chat: i64) -> Vec<Sent> {
        self.state.read(|state| state.deleted.iter().filter(|sent| sent.chat == chat).cloned().collect())
    }

    /// The text of every draft that the chat was shown.
    pub fn drafts(&self, chat: i64) -> Vec<String> {
        self.state
            .read(|state| state.drafts.iter().filter(|draft| draft.0 == chat).map(|draft| draft.1.clone()).collect())
    }

    pub fn pinned(&self, chat: i64) -> Vec<i64> {
        self.state.read(|state| state.pins.iter().filter(|pin| pin.0 == chat).map(|pin| pin.1).collect())
    }

    /// The id and name of each topic that the bot opened.
    pub fn topics(&self, chat: i64) -> Vec<(i64, String)> {
        let topics = self.state.read(|state| state.topics.clone());
        topics.into_iter().filter_map(|((place, id), name)| (place == chat).then_some((id, name))).collect()
    }

    /// The names and descriptions that a chat is shown: its own, or else everyone's.
    pub fn menu(&self, chat: i64) -> Vec<(String, String)> {
        self.menu_in(chat, "")
    }

    /// The same for an app in this language. A list for the language comes before the one for any language.
    pub fn menu_in(&self, chat: i64, language: &str) -> Vec<(String, String)> {
        let scopes = [Some(chat), None].into_iter().flat_map(|chat| [language, ""].map(|it| (chat, it.to_owned())));
        self.state.read(|state| scopes.clone().find_map(|scope| state.menus.get(&scope)).cloned().unwrap_or_default())
    }

    /// The URL, once the bot has set one.
    pub async fn wait_for_webhook(&self) -> String {
        self.state.until("a webhook", |state| Some(state.webhook.as_ref()?.url.to_string())).await
    }

    /// The status of each call to the webhook, or `None` where no answer came, once there are at least `count`.
    pub async fn wait_for_webhook_answers(&self, count: usize) -> Vec<Option<u16>> {
        let found = |state: &State| (state.webhook_answers.len() >= count).then(|| state.webhook_answers.clone());
        self.state.until(&format!("{count} calls to the webhook"), found).await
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

    /// Whether the call that came at this time met [`Fault::LoseResponse`](super::Fault::LoseResponse).
    pub fn lost_response_at(&self, at: Instant) -> bool {
        self.state.read(|state| state.lost_responses.contains(&at))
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

impl Sent {
    /// The ids and handles that the message notifies.
    pub fn pinged(&self) -> Vec<String> {
        let mention = Regex::new(r#"<a href="tg://user\?id=(\d+)">|(?:^|[^\w/])(@[A-Za-z0-9_]{3,})"#).unwrap();
        let markup = self.params["text"].as_str().unwrap_or_default();
        mention.captures_iter(markup).map(|found| found.extract::<1>().1[0].to_owned()).collect()
    }
}
