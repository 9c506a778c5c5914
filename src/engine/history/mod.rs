//! A session's messages to and from the model.
//!
//! Every tool call has exactly one result before anything else is added. Providers reject a history with an unanswered
//! call, so one gap would make each later message in the chat fail too.

mod catch_up;
mod correct;
mod erased;
mod fit;
mod idle;
mod prune;
mod summary;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::{
    provenance::{Provenance, Source, addresses_in},
    scope::SessionKey,
};
use pinchbot_host::tool_search;
use pinchbot_model::{Message, ToolCall};
use pinchbot_store::{Db, Positions, SessionRow, StoredHistory};
use serde_json::Value;

pub use self::{
    catch_up::catch_up_answer,
    correct::Corrector,
    fit::{cut_points, exchange_starts, fit, left_out, size},
    idle::to_summarise_when_idle,
    prune::{Bulk, size_of_talk},
    summary::{SUMMARY, is_summary, summary},
};

/// What the model is told of a tool that a crash cut short.
pub const INTERRUPTED: &str = "interrupted; it may or may not have run";

/// A summary goes on vouching for this many of the addresses that the owner gave last.
const MAX_INHERITED_ADDRESSES: usize = 200;

/// The messages that a session's model sees, with where each came from.
#[derive(Default)]
pub struct History {
    pub positions: Positions,
    /// When it was last saved, before this turn.
    pub active_at: DateTime<Utc>,
    /// What this turn saves is upkeep, and leaves the time of the last activity as it is.
    pub is_idle: bool,
    /// When it is to be summarised, if no one has spoken by then.
    pub summarise_at: Option<DateTime<Utc>>,
    /// Until when the bot's words in this chat may have come from an exposed turn.
    pub exposed_at: Option<DateTime<Utc>>,
    messages: Vec<Message>,
    /// One for each message.
    provenance: Vec<Provenance>,
    /// Outside text has reached it. Whatever the model writes from then on may carry that on, so it lasts until a
    /// reset.
    is_exposed: bool,
    is_saved_as_exposed: bool,
    /// How many of `messages` are on disk.
    saved: usize,
    /// The disk holds messages past those, which have been withdrawn.
    has_stale_end: bool,
}

impl History {
    pub async fn load(
        db: &Db,
        session: &SessionKey,
        &SessionRow { positions, active_at, is_exposed, exposed_at, summarise_at, .. }: &SessionRow,
    ) -> Result<Self> {
        let StoredHistory { messages, provenance } = db.history(session, positions.history_from).await?;
        let mut history = Self {
            positions,
            active_at,
            is_idle: false,
            summarise_at,
            exposed_at,
            saved: messages.len(),
            provenance: vec![Provenance::default(); messages.len()],
            messages,
            is_exposed,
            is_saved_as_exposed: is_exposed,
            has_stale_end: false,
        };
        // Provenance matters only in private.
        if session.is_private() {
            for (position, provenance) in provenance {
                let index = history.index(position);
                history.is_exposed |= provenance.source != Source::Trusted;
                if let Some(place) = history.provenance.get_mut(index) {
                    *place = provenance;
                }
            }
        }
        Ok(history)
    }

    /// Adds what is new to a transaction. It stays new until [`Self::note_saved`].
    pub async fn write(&self, db: &mut Db, session: &SessionKey) -> Result<()> {
        if self.has_stale_end {
            db.cut_history(session, self.position(self.saved)).await?;
        }
        let new = self.saved..;
        db.append_history(session, self.position(self.saved), &self.messages[new.clone()], &self.provenance[new])
            .await?;
        if self.is_exposed != self.is_saved_as_exposed {
            db.set_exposed(session, self.is_exposed).await?;
        }
        let active_at = if self.is_idle { self.active_at } else { Utc::now() };
        db.set_positions(session, self.positions, active_at, self.summarise_at).await
    }

    pub fn note_saved(&mut self) {
        self.has_stale_end = false;
        self.saved = self.messages.len();
        self.is_saved_as_exposed = self.is_exposed;
    }

    pub fn is_exposed(&self) -> bool {
        self.is_exposed
    }

    /// Whether it has been exposed since it was last saved.
    pub fn is_newly_exposed(&self) -> bool {
        self.is_exposed && !self.is_saved_as_exposed
    }

    /// For outside text that reaches the model by another way than a message, such as its prompt.
    pub fn expose(&mut self) {
        self.is_exposed = true;
    }

    pub fn provenance(&self) -> &[Provenance] {
        &self.provenance
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The messages from this position on.
    pub fn since(&self, position: i64) -> &[Message] {
        &self.messages[self.index(position)..]
    }

    pub fn tokens(&self) -> usize {
        size(&self.messages)
    }

    /// The position that the next message will have.
    pub fn end(&self) -> i64 {
        self.position(self.messages.len())
    }

    pub fn bounds(&self) -> (i64, i64) {
        (self.positions.history_from, self.end())
    }

    pub fn index(&self, position: i64) -> usize {
        usize::try_from(position - self.positions.history_from).unwrap_or_default().min(self.messages.len())
    }

    pub fn position(&self, index: usize) -> i64 {
        self.positions.history_from + index as i64
    }

    /// For what the model or code wrote.
    pub fn push(&mut self, message: Message) {
        self.push_from(message, Provenance::of(Source::of_turn(self.is_exposed)));
    }

    pub fn push_from(&mut self, message: Message, mut provenance: Provenance) {
        if !provenance.links.is_empty() {
            // Addresses that the model wrote are dropped. Otherwise a search could hand a made-up one back as a link.
            let written = self.addresses_written();
            provenance.links.values_mut().for_each(|links| links.retain(|link| !written.contains(link)));
        }
        self.is_exposed |= provenance.source != Source::Trusted;
        self.messages.push(message);
        self.provenance.push(provenance);
    }

    fn addresses_written(&self) -> BTreeSet<String> {
        let mut written = BTreeSet::new();
        for message in &self.messages {
            let Message::Assistant(step) = message else { continue };
            written.extend(addresses_in(&step.text));
            let calls = step.calls.iter().map(tool_search::meant);
            for arguments in calls.flat_map(|call| serde_json::from_str::<Value>(&call.arguments)) {
                let texts = arguments.as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
                written.extend(texts.flat_map(addresses_in));
            }
        }
        written
    }

    /// Takes back every message from this position on.
    pub fn withdraw(&mut self, from: i64) {
        self.messages.truncate(self.index(from));
        self.provenance.truncate(self.messages.len());
        self.has_stale_end |= self.saved > self.messages.len();
        self.saved = self.saved.min(self.messages.len());
    }

    /// Takes back everything, for a session whose last run is of no use to its next.
    pub fn clear(&mut self) {
        self.withdraw(self.positions.history_from);
        self.positions.room_memory = 0;
        self.is_exposed = false;
    }

    /// Hides all that came before from the model. It stays on disk.
    pub fn restart(&mut self) {
        self.replace_start(self.messages.len(), None);
        self.is_exposed = false;
        self.positions.room_memory = 0;
    }

    /// Puts a summary in the place of the first messages. The log only grows: the rest is appended again after it.
    pub fn replace_start(&mut self, count: usize, summary: Option<Message>) {
        self.positions.history_from = self.position(self.saved);
        let latest_first = self.provenance[..count].iter().rev().flat_map(|message| &message.given);
        let given = latest_first.take(MAX_INHERITED_ADDRESSES).cloned().collect();
        let provenance = Provenance { given, ..Provenance::of(Source::of_turn(self.is_exposed)) };
        self.provenance.splice(..count, summary.is_some().then_some(provenance));
        self.messages.splice(..count, summary);
        self.saved = 0;
    }

    /// Takes the bulk out of the first messages, and says whether there was any. All positions then move, as above.
    pub fn prune(&mut self, count: usize, bulk: Bulk) -> bool {
        let mut has_changed = false;
        for message in self.messages.iter_mut().take(count) {
            if let Some(pruned) = prune::pruned(message, bulk) {
                *message = pruned;
                has_changed = true;
            }
        }
        if has_changed {
            self.replace_start(0, None);
        }
        has_changed
    }

    /// Whether the last turn ended with no answer.
    pub fn is_unfinished(&self) -> bool {
        let is_an_answer = |last: &Message| {
            matches!(last, Message::Assistant(_))
                || is_summary(last)
                || catch_up::is_catch_up_answer(last)
                || erased::is_erased_answer(last)
        };
        self.messages.last().is_some_and(|last| !is_an_answer(last))
    }

    /// The calls that have no result yet. Results follow their calls in order.
    pub fn open_calls(&self) -> &[ToolCall] {
        let answered = self.answered_calls();
        match self.messages.iter().rev().nth(answered) {
            Some(Message::Assistant(assistant)) => assistant.calls.get(answered..).unwrap_or_default(),
            _ => &[],
        }
    }

    pub fn answer_open_call(&mut self, result: Result<String, String>, provenance: Provenance) {
        if let Some(call) = self.open_calls().first() {
            let call_id = call.id.clone();
            let failed = result.is_err();
            let text = result.unwrap_or_else(|why| format!("Error: {why}"));
            self.push_from(Message::ToolResult { call_id, text, failed }, provenance);
        }
    }

    pub fn interrupt_open_calls(&mut self) {
        self.fail_open_calls(INTERRUPTED);
    }

    pub fn fail_open_calls(&mut self, why: &str) {
        for call in self.open_calls().to_vec() {
            self.push(Message::ToolResult { call_id: call.id, text: format!("Error: {why}"), failed: true });
        }
    }

    /// How many calls of the latest step have their result.
    pub fn answered_calls(&self) -> usize {
        self.messages.iter().rev().take_while(|it| matches!(it, Message::ToolResult { .. })).count()
    }
}
