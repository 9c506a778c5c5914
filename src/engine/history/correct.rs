//! Works out what edits and deletions change in a history, one message after the other.

use std::{collections::HashSet, slice};

use pinchbot_host::tool_search;
use pinchbot_model::Message;
use pinchbot_store::Correction;

use super::{
    catch_up::{catch_up_answer, is_catch_up_answer},
    summary::{is_summary, summary},
};
use crate::header;

/// Their results quote the record.
const READERS_OF_THE_RECORD: [&str; 2] = ["memory_search", "sessions_history"];
const OUTDATED_RESULT: &str =
    "[not shown, since a message has been changed or deleted; repeat the call if you need it]";
const OUTDATED_SUMMARY: &str = "It was dropped, since one of those messages has been changed or deleted.";

/// Is given each message that was saved since the corrected ones were said, in order.
pub struct Corrector<'a> {
    corrections: &'a [Correction],
    was_shown: bool,
    reading_calls: HashSet<String>,
    /// The last message from a user has lost its pictures, which follow it.
    drops_pictures: bool,
}

impl<'a> Corrector<'a> {
    pub fn new(corrections: &'a [Correction]) -> Self {
        Self { corrections, was_shown: false, reading_calls: HashSet::new(), drops_pictures: false }
    }

    /// Whether the model may have seen the old words by now, so that a summary that it wrote later may quote them.
    pub fn was_shown(&self) -> bool {
        self.was_shown
    }

    /// Returns what is to stand in the message's place, or `None` if it stays as it is.
    pub fn correct(&mut self, message: Message) -> Option<Message> {
        if is_summary(&message) {
            let dropped = summary(OUTDATED_SUMMARY, slice::from_ref(&message));
            return (self.was_shown && dropped != message).then_some(dropped);
        }
        if is_catch_up_answer(&message) {
            self.was_shown = true;
            return Some(catch_up_answer(OUTDATED_SUMMARY)).filter(|dropped| *dropped != message);
        }
        match message {
            Message::User { text } => self.correct_text(&text).map(|text| Message::User { text }),
            Message::Picture(_) => self.drops_pictures.then(|| Message::User { text: "[picture not shown]".into() }),
            Message::Assistant(step) => {
                let calls = step.calls.iter().map(tool_search::meant);
                let reading = calls.filter(|call| READERS_OF_THE_RECORD.contains(&call.name.as_str()));
                self.reading_calls = reading.map(|call| call.id.clone()).collect();
                None
            }
            Message::ToolResult { call_id, text, failed } => {
                let is_outdated = self.reading_calls.contains(&call_id) && !failed && text != OUTDATED_RESULT;
                self.was_shown |= is_outdated;
                is_outdated.then(|| Message::ToolResult { call_id, text: OUTDATED_RESULT.into(), failed })
            }
        }
    }

    fn correct_text(&mut self, text: &str) -> Option<String> {
        let mut corrected: Option<String> = None;
        for Correction { message, new_text, .. } in self.corrections {
            let changed =
                header::with_text_replaced(corrected.as_deref().unwrap_or(text), message, new_text.as_deref());
            corrected = changed.or(corrected);
        }
        self.was_shown |= corrected.is_some();
        let pictures = |text: &str| text.lines().filter(|line| header::announces_picture(line)).count();
        self.drops_pictures = corrected.as_deref().is_some_and(|corrected| pictures(corrected) < pictures(text));
        corrected
    }
}
