//! A session's messages to and from the model.
//!
//! Every tool call has exactly one result before anything else is added. Providers reject a history with an unanswered
//! call, so one gap would make each later message in the chat fail too.

use std::{borrow::Cow, collections::BTreeSet};

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::{
    model::{Message, ToolCall, estimate_tokens},
    provenance::{Provenance, Source, addresses_in},
    scope::SessionKey,
    store::{Db, Marks, SessionRow},
    text::{self, Limit},
};

/// The title of the message that stands for all before it.
pub const SUMMARY: &str = "Your summary of the conversation before this";

/// What the model is told of a tool that a crash cut short.
pub const INTERRUPTED: &str = "interrupted; it may or may not have run";

const TOKENS_AROUND_A_MESSAGE: usize = 8;
const SHORTEST_CUT: usize = 400;
/// A summary goes on vouching for this many of the addresses that the owner gave last.
const MAX_INHERITED_ADDRESSES: usize = 200;

#[derive(Default)]
pub struct History {
    pub marks: Marks,
    pub active_at: DateTime<Utc>,
    /// Until when the bot's words in this chat may have come from an exposed turn.
    pub exposed_at: Option<DateTime<Utc>>,
    messages: Vec<Message>,
    /// One for each message.
    provenance: Vec<Provenance>,
    /// Outside text has reached it. Whatever the model writes from then on may carry that on, so it lasts until a reset.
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
        &SessionRow { marks, active_at, is_tainted, exposed_at, .. }: &SessionRow,
    ) -> Result<Self> {
        let messages = db.history(session, marks.history_from).await?;
        let mut history = Self {
            marks,
            active_at,
            exposed_at,
            saved: messages.len(),
            provenance: vec![Provenance::default(); messages.len()],
            messages,
            is_exposed: is_tainted,
            is_saved_as_exposed: is_tainted,
            has_stale_end: false,
        };
        // No guard applies in a room, which is spared the query.
        if session.is_private() && !history.messages.is_empty() {
            for (position, provenance) in db.provenance(session, marks.history_from).await? {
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
            db.set_tainted(session, self.is_exposed).await?;
        }
        db.set_marks(session, self.marks).await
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
        (self.marks.history_from, self.end())
    }

    pub fn index(&self, position: i64) -> usize {
        usize::try_from(position - self.marks.history_from).unwrap_or_default().min(self.messages.len())
    }

    fn position(&self, index: usize) -> i64 {
        self.marks.history_from + index as i64
    }

    /// For what the model or code wrote.
    pub fn push(&mut self, message: Message) {
        self.push_from(message, Provenance::of(Source::of_turn(self.is_exposed)));
    }

    pub fn push_from(&mut self, message: Message, mut provenance: Provenance) {
        if !provenance.links.is_empty() {
            // Or a search could hand a made-up address back as a link.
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
            for arguments in step.calls.iter().flat_map(|call| serde_json::from_str::<Value>(&call.arguments)) {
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
        self.withdraw(self.marks.history_from);
        self.marks.room_memory = 0;
        self.is_exposed = false;
    }

    /// Hides all that came before from the model. It stays on disk.
    pub fn restart(&mut self) {
        self.replace_start(self.messages.len(), None);
        self.is_exposed = false;
        self.marks.room_memory = 0;
    }

    /// Puts a summary in the place of the first messages. The log only grows: the rest is appended again after it.
    pub fn replace_start(&mut self, count: usize, summary: Option<Message>) {
        self.marks.history_from = self.position(self.saved);
        let latest_first = self.provenance[..count].iter().rev().flat_map(|message| &message.given);
        let given = latest_first.take(MAX_INHERITED_ADDRESSES).cloned().collect();
        let provenance = Provenance { given, ..Provenance::of(Source::of_turn(self.is_exposed)) };
        self.provenance.splice(..count, summary.is_some().then_some(provenance));
        self.messages.splice(..count, summary);
        self.saved = 0;
    }

    /// Whether the last turn ended with no answer.
    pub fn is_unfinished(&self) -> bool {
        self.messages.last().is_some_and(|last| !matches!(last, Message::Assistant(_)) && !is_summary(last))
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

/// Stands in the place of messages that the model is not shown.
pub fn left_out(count: usize) -> Message {
    Message::User { text: format!("[{count} earlier messages not shown]") }
}

pub fn is_summary(message: &Message) -> bool {
    matches!(message, Message::User { text } if text.strip_prefix('[').is_some_and(|text| text.starts_with(SUMMARY)))
}

pub fn size(messages: &[Message]) -> usize {
    messages.iter().map(tokens).sum()
}

/// Each place where the messages may be cut in two without parting a call from its result, with the size before it.
pub fn seams(messages: &[Message]) -> Vec<(usize, usize)> {
    let sizes = messages.iter().scan(0, |size, message| Some(std::mem::replace(size, *size + tokens(message))));
    let places = messages.iter().zip(sizes).enumerate();
    places
        .filter(|(_, (message, _))| matches!(message, Message::User { .. }))
        .map(|(index, (_, size))| (index, size))
        .collect()
}

/// What can be shown of the messages within `room` tokens, for one request. The present turn begins at `own`.
///
/// Old tool calls and results shrink first, then earlier turns are left out, and last every long text is shortened.
pub fn fit(messages: &[Message], room: usize, own: usize) -> Cow<'_, [Message]> {
    let mut total = size(messages);
    if total <= room {
        return messages.into();
    }
    let mut shown = messages.to_vec();
    let latest_step = shown.iter().rposition(|message| matches!(message, Message::Assistant(_))).unwrap_or_default();
    for message in
        shown[..latest_step].iter_mut().filter(|message| !matches!(message, Message::User { .. } | Message::Picture(_)))
    {
        if total > room {
            total -= tokens(message);
            shorten(message, SHORTEST_CUT);
            total += tokens(message);
        }
    }

    let first = usize::from(own > 0 && shown.first().is_some_and(is_summary));
    let seams = seams(&shown[first..]);
    let mut earlier = seams.iter().filter(|(index, _)| first + index <= own);
    let seam =
        earlier.clone().find(|(_, before)| total - before + size(&[left_out(own)]) <= room).or(earlier.next_back());
    if let Some(&(count @ 1.., _)) = seam {
        shown.splice(first..first + count, [left_out(count)]);
    }

    let (mut shortened, mut most_bytes) = (shown.clone(), room * 6);
    while size(&shortened) > room && most_bytes > SHORTEST_CUT {
        most_bytes = (most_bytes * 2 / 3).max(SHORTEST_CUT);
        shortened.clone_from(&shown);
        shortened.iter_mut().for_each(|message| shorten(message, most_bytes));
    }
    shortened.into()
}

fn shorten(message: &mut Message, most_bytes: usize) {
    let cut = |text: &str| text::head_and_tail(text, Limit::Bytes(most_bytes));
    match message {
        Message::User { text } | Message::ToolResult { text, .. } => {
            cut(text).into_iter().for_each(|short| *text = short)
        }
        Message::Picture(_) => {}
        Message::Assistant(answer) => {
            for call in &mut answer.calls {
                cut(&call.arguments)
                    .into_iter()
                    .for_each(|short| call.arguments = json!({"truncated": short}).to_string());
            }
        }
    }
}

fn tokens(message: &Message) -> usize {
    TOKENS_AROUND_A_MESSAGE
        + match message {
            Message::User { text } | Message::ToolResult { text, .. } => estimate_tokens(text),
            Message::Picture(picture) => picture.tokens,
            Message::Assistant(assistant) => {
                let calls =
                    assistant.calls.iter().map(|call| estimate_tokens(&call.arguments) + TOKENS_AROUND_A_MESSAGE);
                estimate_tokens(&assistant.text) + calls.sum::<usize>()
            }
        }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Assistant;

    /// A question, and an answer that calls a tool once for each of `calls`, of which `results` are in.
    fn turn(history: &mut History, calls: usize, results: &[&str]) {
        let call = |number| ToolCall {
            id: format!("{}-{number}", history.end()),
            name: "read".into(),
            arguments: "{}".into(),
        };
        let assistant = Assistant { calls: (0..calls).map(call).collect(), ..Assistant::default() };
        history.push(Message::User { text: "question".into() });
        history.push(Message::Assistant(assistant));
        results.iter().for_each(|result| history.answer_open_call(Ok((*result).into()), Provenance::default()));
        history.saved = history.messages.len();
    }

    #[test]
    fn calls_left_without_results_are_marked_as_interrupted() {
        let mut history = History::default();
        turn(&mut history, 3, &["read"]);
        history.interrupt_open_calls();
        let results = history.messages.iter().filter_map(|message| match message {
            Message::ToolResult { call_id, text, .. } => Some((call_id.as_str(), text.contains("interrupted"))),
            _ => None,
        });
        assert_eq!(results.collect::<Vec<_>>(), [("0-0", false), ("0-1", true), ("0-2", true)]);
    }

    #[test]
    fn calls_and_their_results_are_kept_or_dropped_together() {
        let result = "word ".repeat(200);
        for room in (700..6000).step_by(50) {
            let mut history = History::default();
            (0..10).for_each(|_| turn(&mut history, 2, &[&result, &result]));
            let shown = fit(&history.messages, room, 36);
            let notes = usize::from(shown.len() < history.messages.len());
            assert!(size(&shown) <= room && shown.last() == history.messages.last(), "{room}");
            assert!((shown.len() - notes).is_multiple_of(4), "{room}");
            assert!(notes == 0 || shown[0] == left_out(history.messages.len() + 1 - shown.len()), "{room}");
            assert!(matches!(shown[0], Message::User { .. }), "{room}");
        }
    }

    #[test]
    fn one_turn_that_is_too_large_has_its_results_shortened() {
        let (mut history, result) = (History::default(), format!("a{}", "語".repeat(10_000)));
        turn(&mut history, 10, &[result.as_str(); 10]);
        let shown = fit(&history.messages, 3000, 0);
        assert!((1000..=3000).contains(&size(&shown)));
        assert!(matches!(&shown[11], Message::ToolResult { text, .. } if text.contains("truncated")));
    }
}
