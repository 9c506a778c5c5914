//! Works out what corrections change in a history, one message after the other.

use std::{collections::HashSet, slice};

use pinchbot_host::tool_search;
use pinchbot_model::{Assistant, Message};
use pinchbot_store::{Correction, CorrectionKind};

use super::{
    catch_up::{catch_up_answer, is_catch_up_answer},
    erased::erased_step,
    summary::{is_summary, summary},
};
use crate::header::{self, Reach};

/// Their results quote the record.
const READERS_OF_THE_RECORD: [&str; 2] = ["memory_search", "sessions_history"];
const OUTDATED_RESULT: &str =
    "[not shown, since a message has been changed or deleted; repeat the call if you need it]";
const OUTDATED_SUMMARY: &str = "It was dropped, since one of those messages has been changed or deleted.";

/// Is given each message that was saved since the corrected ones were said, in order.
pub struct Corrector<'a> {
    corrections: &'a [Correction],
    /// Someone is forgotten, and whatever the model has written or fetched since they first spoke may repeat them.
    forgets: bool,
    was_shown: bool,
    /// The latest message to the bot was from someone who has been denied since.
    answers_the_denied: bool,
    outdated_calls: HashSet<String>,
    /// The last message from a user has lost its pictures, which follow it.
    drops_pictures: bool,
}

impl<'a> Corrector<'a> {
    pub fn new(corrections: &'a [Correction]) -> Self {
        let forgets = corrections.iter().any(Correction::forgets);
        Self {
            corrections,
            forgets,
            was_shown: forgets,
            answers_the_denied: false,
            outdated_calls: HashSet::new(),
            drops_pictures: false,
        }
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
        match &message {
            Message::User { text } => self.correct_text(text).map(|text| Message::User { text }),
            Message::Picture(_) => (self.erases_steps() || self.drops_pictures)
                .then(|| Message::User { text: "[picture not shown]".into() }),
            Message::Assistant(step) => self.correct_step(step).filter(|corrected| *corrected != message),
            Message::ToolResult { call_id, text, failed } => {
                let is_outdated = self.erases_steps() || (self.outdated_calls.contains(call_id) && !failed);
                let has_changed = is_outdated && text != OUTDATED_RESULT;
                self.was_shown |= has_changed;
                let text = OUTDATED_RESULT.into();
                has_changed.then(|| Message::ToolResult { call_id: call_id.clone(), text, failed: *failed })
            }
        }
    }

    fn erases_steps(&self) -> bool {
        self.forgets || self.answers_the_denied
    }

    fn correct_step(&mut self, step: &Assistant) -> Option<Message> {
        let calls = step.calls.iter().map(tool_search::meant);
        let reading = calls.filter(|call| READERS_OF_THE_RECORD.contains(&call.name.as_str()));
        self.outdated_calls = reading.map(|call| call.id.clone()).collect();
        self.erases_steps().then(|| erased_step(step))
    }

    fn correct_text(&mut self, text: &str) -> Option<String> {
        self.note_askers(text);
        let mut corrected: Option<String> = None;
        for correction in self.corrections {
            let text = corrected.as_deref().unwrap_or(text);
            let changed = match &correction.kind {
                CorrectionKind::Message { id, new_text } => header::with_text_replaced(text, id, new_text.as_deref()),
                CorrectionKind::Elsewhere => None,
                CorrectionKind::Denied(person) => header::without_person(text, person, Reach::Quotations),
                CorrectionKind::Forgotten(person) => header::without_person(text, person, Reach::AllThatMayRepeatThem),
            };
            corrected = changed.or(corrected);
        }
        self.was_shown |= corrected.is_some();
        let pictures = |text: &str| text.lines().filter(|line| header::announces_picture(line)).count();
        self.drops_pictures = corrected.as_deref().is_some_and(|corrected| pictures(corrected) < pictures(text));
        corrected
    }

    fn note_askers(&mut self, text: &str) {
        let askers = header::senders(header::without_chatter(text).as_deref().unwrap_or(text));
        // A note in the middle of a turn has no sender.
        if !askers.is_empty() {
            let has_asked = |it: &Correction| matches!(&it.kind, CorrectionKind::Denied(who) if askers.contains(who));
            self.answers_the_denied = self.corrections.iter().any(has_asked);
        }
    }
}
