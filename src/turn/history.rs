//! A session's messages to and from the model.
//!
//! Every tool call has exactly one result before anything else is added. Providers reject a history with an unanswered
//! call, so one gap would make each later message in the chat fail too.

use anyhow::Result;

use crate::{
    model::{Message, ToolCall, estimate_tokens},
    scope::SessionKey,
    store::{Db, Marks},
    text::{self, Limit},
};

const TOKENS_AROUND_A_MESSAGE: usize = 8;
const SHORTEST_CUT: usize = 256;

#[derive(Default)]
pub struct History {
    pub marks: Marks,
    saved_marks: Marks,
    messages: Vec<Message>,
    /// How many of `messages` are on disk.
    saved: usize,
}

impl History {
    pub async fn load(db: &mut Db, session: &SessionKey) -> Result<Self> {
        let (marks, messages) = db.history(session).await?;
        Ok(Self { marks, saved_marks: marks, saved: messages.len(), messages })
    }

    pub async fn save(&mut self, db: &mut Db, session: &SessionKey) -> Result<()> {
        for (message, position) in self.messages.iter().zip(self.marks.history_from..).skip(self.saved) {
            db.append_history(session, position, message).await?;
        }
        if self.marks != self.saved_marks {
            db.set_marks(session, self.marks).await?;
        }
        (self.saved, self.saved_marks) = (self.messages.len(), self.marks);
        Ok(())
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The position that the next message will have.
    pub fn end(&self) -> i64 {
        self.marks.history_from + self.messages.len() as i64
    }

    pub fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    pub fn discard_unsaved(&mut self) {
        self.messages.truncate(self.saved);
    }

    /// Hides all that came before from the model. It stays on disk.
    pub fn restart(&mut self, heard_through: i64) {
        self.pass_over(self.saved);
        self.marks.heard_through = heard_through;
    }

    /// The first call that has no result yet. Results follow their calls in order.
    pub fn open_call(&self) -> Option<&ToolCall> {
        let answered = self.messages.iter().rev().take_while(|it| matches!(it, Message::ToolResult { .. })).count();
        match self.messages.iter().rev().nth(answered)? {
            Message::Assistant(assistant) => assistant.calls.get(answered),
            _ => None,
        }
    }

    pub fn answer_open_call(&mut self, result: Result<String, String>) {
        if let Some(call) = self.open_call() {
            let (call_id, failed) = (call.id.clone(), result.is_err());
            self.push(Message::ToolResult {
                call_id,
                text: result.unwrap_or_else(|why| format!("Error: {why}")),
                failed,
            });
        }
    }

    pub fn interrupt_open_calls(&mut self) {
        while self.open_call().is_some() {
            self.answer_open_call(Err("interrupted; it may or may not have run".into()));
        }
    }

    /// Brings the history within `room` tokens if it can, and returns its size.
    ///
    /// Whole turns go first, oldest first and with some to spare, so that the next requests share a prefix again. Then
    /// the longest texts of the present turn are shortened.
    pub fn fit(&mut self, room: usize) -> usize {
        let mut size: usize = self.messages.iter().map(tokens).sum();
        if size <= room {
            return size;
        }
        let (mut cut, mut from_here) = (0, size);
        for (index, message) in self.messages.iter().enumerate().take(self.saved + 1) {
            if matches!(message, Message::User { .. }) && size > room * 2 / 3 {
                (cut, size) = (index, from_here);
            }
            from_here -= tokens(message);
        }
        self.pass_over(cut);
        if size <= room { size } else { self.shorten(room) }
    }

    fn pass_over(&mut self, count: usize) {
        self.messages.drain(..count);
        self.marks.history_from += count as i64;
        self.saved -= count;
    }

    fn shorten(&mut self, room: usize) -> usize {
        let whole = self.messages.clone();
        let mut most_bytes = room * 4;
        loop {
            self.messages.clone_from(&whole);
            for message in &mut self.messages {
                if let Message::User { text } | Message::ToolResult { text, .. } = message
                    && let Some(cut) = text::head_and_tail(text, Limit::Bytes(most_bytes.max(SHORTEST_CUT)))
                {
                    *text = cut;
                }
            }
            let size = self.messages.iter().map(tokens).sum();
            if size <= room || most_bytes <= SHORTEST_CUT {
                return size;
            }
            most_bytes = most_bytes * 2 / 3;
        }
    }
}

fn tokens(message: &Message) -> usize {
    TOKENS_AROUND_A_MESSAGE
        + match message {
            Message::User { text } | Message::ToolResult { text, .. } => estimate_tokens(text),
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
        results.iter().for_each(|result| history.answer_open_call(Ok((*result).into())));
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
        for room in (600..6000).step_by(50) {
            let mut history = History::default();
            (0..10).for_each(|_| turn(&mut history, 2, &[&result, &result]));
            assert!(history.fit(room) <= room);
            assert!(matches!(history.messages[0], Message::User { .. }) && history.end() == 40, "{room}");
        }
    }

    #[test]
    fn one_turn_that_is_too_large_has_its_results_shortened() {
        let (mut history, result) = (History::default(), format!("a{}", "語".repeat(10_000)));
        turn(&mut history, 10, &[result.as_str(); 10]);
        assert!((1000..=3000).contains(&history.fit(3000)));
        assert!(matches!(&history.messages[11], Message::ToolResult { text, .. } if text.contains("truncated")));
    }
}
