//! Commands that stand inside a message. A setting there holds for that turn alone.

use pinchbot_common::Envelope;
use pinchbot_store::Trigger;

use super::Command;
use crate::gate::{Gate, Standing, TurnRequest};

const STOP_WORDS: [&str; 5] = ["stop", "abort", "wait", "停", "停止"];

impl Gate<'_> {
    /// The message with such commands taken out. Text that holds code is left alone.
    pub(in crate::gate) fn order_in(&self, text: &str, standing: Standing, trigger: Option<Trigger>) -> TurnRequest {
        let mut order = TurnRequest::answer(trigger);
        if !text.contains('/') || text.contains('`') {
            return order;
        }
        let mut words = text.split_inclusive(char::is_whitespace).peekable();
        let mut rest = String::new();
        while let Some(word) = words.next() {
            let command = word
                .trim_end()
                .trim_end_matches(':')
                .strip_prefix('/')
                .and_then(|name| Command::named(&name.to_lowercase()));
            let value = words.peek().map_or("", |next| next.trim());
            match command {
                Some(report @ (Command::Help | Command::Status | Command::Whoami)) => order.report = Some(report),
                Some(setting)
                    if standing.runs_the_chat && self.set(&mut order.once, setting, value, standing).is_ok() =>
                {
                    _ = words.next()
                }
                _ => rest.push_str(word),
            }
        }
        TurnRequest { text: (rest.len() < text.len()).then(|| rest.trim().to_owned()), ..order }
    }
}

/// Whether it is one word, or the bot's name and one word, that means `/stop` while that sender's turn runs.
pub fn is_stop_word(envelope: &Envelope, is_addressed: bool) -> bool {
    let text = envelope.content.text.as_typed();
    let mut words =
        text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '@')).filter(|word| !word.is_empty());
    let is_stop = |word: &str| STOP_WORDS.iter().any(|stop| stop.eq_ignore_ascii_case(word));
    match [words.next(), words.next(), words.next()] {
        [Some(word), None, _] => is_stop(word),
        [Some(first), Some(second), None] => is_addressed && (is_stop(first) || is_stop(second)),
        _ => false,
    }
}
