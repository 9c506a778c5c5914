//! Commands that stand inside a message. A setting there holds for that turn alone.

use pinchbot_common::Envelope;
use pinchbot_store::{Task, Trigger};

use super::{Command, TurnRequest, settings};
use crate::gate::{Gate, Standing};

const STOP_WORDS: [&str; 5] = ["stop", "abort", "wait", "停", "停止"];

/// The message with such commands taken out. Text that holds code is left alone.
pub fn request_in(gate: &Gate<'_>, text: &str, standing: Standing, trigger: Option<Trigger>) -> TurnRequest {
    let mut request = TurnRequest::new(Task::Answer(trigger));
    if !text.contains('/') || text.contains('`') {
        return request;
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
            Some(report @ (Command::Help | Command::Status | Command::Whoami)) => request.report = Some(report),
            Some(setting)
                if standing.manages_the_chat
                    && settings::set(gate, &mut request.once, setting, value, standing).is_ok() =>
            {
                _ = words.next()
            }
            _ => rest.push_str(word),
        }
    }
    TurnRequest { text: (rest.len() < text.len()).then(|| rest.trim().to_owned()), ..request }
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
