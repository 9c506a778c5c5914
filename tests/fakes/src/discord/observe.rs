//! What the bot did, as a test can see it.

use regex::{Captures, Regex};
use serde_json::Value;

use super::{
    Call, Discord, Sent, kind,
    rest::items,
    state::{self, State},
};

impl Discord {
    /// What everyone in the channel sees, less what the bot has deleted.
    pub fn sent(&self, channel: u64) -> Vec<Sent> {
        self.state.read(|state| state.sent(channel).to_vec())
    }

    pub fn texts(&self, channel: u64) -> Vec<String> {
        self.sent(channel).into_iter().map(|sent| sent.text).collect()
    }

    /// Waits for the first message in the channel that contains `text`.
    pub async fn wait_for_text(&self, channel: u64, text: &str) -> Sent {
        let find = |state: &State| state.sent(channel).iter().find(|sent| sent.text.contains(text)).cloned();
        self.state.until(&format!("{text:?} on Discord"), find).await
    }

    /// Waits until the channel has been sent at least `count` messages, and returns them all.
    pub async fn wait_for_sent(&self, channel: u64, count: usize) -> Vec<Sent> {
        let enough = |state: &State| (state.sent(channel).len() >= count).then(|| state.sent(channel).to_vec());
        self.state.until(&format!("{count} messages on Discord"), enough).await
    }

    /// The bot's reactions to a message. A custom emoji is `name:id`.
    pub fn reactions(&self, message: u64) -> Vec<String> {
        self.state.read(|state| state.reactions(message).to_vec())
    }

    pub async fn wait_for_reactions(&self, message: u64, emoji: &[&str]) {
        let matches = |state: &State| (state.reactions(message) == emoji).then_some(());
        self.state.until(&format!("the reactions {emoji:?}"), matches).await;
    }

    /// Waits until a press or a command has had its first response in time.
    pub async fn wait_until_acknowledged(&self, interaction: u64) {
        let answered = |state: &State| state.interactions[&interaction].original.map(drop);
        self.state.until("the response to an interaction", answered).await;
    }

    /// What only the person who asked sees.
    pub fn sent_privately(&self, channel: u64) -> Vec<Sent> {
        self.state.read(|state| state.sent_privately.get(&channel).cloned().unwrap_or_default())
    }

    /// Waits for the first private answer in the channel that contains `text`.
    pub async fn wait_for_private_text(&self, channel: u64, text: &str) -> Sent {
        let find =
            |state: &State| state.sent_privately.get(&channel)?.iter().find(|sent| sent.text.contains(text)).cloned();
        self.state.until(&format!("{text:?} in private on Discord"), find).await
    }

    /// Whether a command still shows "thinking…".
    pub fn is_thinking(&self, interaction: u64) -> bool {
        self.state.read(|state| state.is_thinking(interaction))
    }

    pub async fn wait_until_done_thinking(&self, interaction: u64) {
        self.wait_until_acknowledged(interaction).await;
        self.state.until("an answer or a dismissal", |state| (!state.is_thinking(interaction)).then_some(())).await;
    }

    /// The global commands, as Discord lists them.
    pub fn commands(&self) -> Vec<Value> {
        self.state.read(|state| state.commands.clone())
    }

    pub async fn wait_for_command(&self, name: &str) -> Value {
        self.state.until(name, |state| state.commands.iter().find(|command| command["name"] == name).cloned()).await
    }

    pub fn is_closed(&self, channel: u64, poll: u64) -> bool {
        self.state.read(|state| state.channels[&channel].history[&poll]["poll"]["results"]["is_finalized"] == true)
    }

    pub fn pins(&self, channel: u64) -> Vec<u64> {
        self.state.read(|state| {
            state.channels[&channel]
                .history
                .iter()
                .filter(|(_, message)| message["pinned"] == true)
                .map(|(id, _)| *id)
                .collect()
        })
    }

    /// The id and name of each public thread or post.
    pub fn threads(&self, parent: u64) -> Vec<(u64, String)> {
        self.state.read(|state| {
            let all = state.channels.iter().map(|(id, channel)| (*id, &channel.fields));
            let public = all.filter(|(_, fields)| {
                fields["type"] == kind::PUBLIC_THREAD && state::number(&fields["parent_id"]) == Some(parent)
            });
            public.map(|(id, fields)| (id, fields["name"].as_str().unwrap().to_owned())).collect()
        })
    }

    /// The REST calls whose route contains `pattern`.
    pub fn calls(&self, pattern: &str) -> Vec<Call> {
        self.state.read(|state| state.calls(pattern).cloned().collect())
    }

    pub async fn wait_for_calls(&self, pattern: &str, count: usize) {
        self.state.until(pattern, |state| (state.calls(pattern).count() >= count).then_some(())).await;
    }

    /// Each request that broke one of Discord's rules, with the reason. Injected faults are not listed.
    pub fn refusals(&self) -> Vec<String> {
        self.state.read(|state| state.refusals.clone())
    }

    /// Tries, whether or not they succeeded.
    pub fn identifies(&self) -> usize {
        self.state.read(|state| state.identifies)
    }

    /// Tries, whether or not they succeeded.
    pub fn resumes(&self) -> usize {
        self.state.read(|state| state.resumes)
    }

    pub async fn wait_for_resumes(&self, count: usize) {
        self.state.until("a resume", |state| (state.resumes >= count).then_some(())).await;
    }

    pub async fn wait_for_heartbeats(&self, count: usize) {
        self.state.until("a heartbeat", |state| (state.heartbeats >= count).then_some(())).await;
    }

    /// Waits until there are exactly this many shards, and all are connected.
    pub async fn wait_for_shards(&self, count: usize) {
        let all = |state: &State| state.sessions.values().all(|session| session.shards == count as u64);
        self.state.until("the shards", |state| (all(state) && state.connected() == count).then_some(())).await;
    }
}

impl Sent {
    /// The ids of the people and roles that the message notifies, and `@everyone` or `@here`.
    pub fn pinged(&self) -> Vec<String> {
        let allowed = &self.body["allowed_mentions"];
        let lists = |list: &str, item: &str| items(&allowed[list]).iter().any(|it| it == item);
        let mention = Regex::new(r"<@!?(?<users>\d+)>|<@&(?<roles>\d+)>|(?<everyone>@everyone|@here)").unwrap();
        let notified = |found: Captures| {
            let (kind, whom) = ["users", "roles", "everyone"].into_iter().find_map(|it| Some((it, found.name(it)?)))?;
            (allowed.is_null() || lists("parse", kind) || lists(kind, whom.as_str())).then(|| whom.as_str().to_owned())
        };
        mention.captures_iter(&self.text).filter_map(notified).collect()
    }
}
