//! What a message may hold beside its own words: settings at its start, and a word that means `/stop`.
//!
//! A `/word` further on is the person's text, as in a pasted log, and reaches the model.

use pinchbot_common::Envelope;
use pinchbot_store::Preferences;

use super::{Command, first_word, settings};
use crate::gate::{Gate, Standing};

const STOP_WORDS: [&str; 5] = ["stop", "abort", "wait", "停", "停止"];

/// The settings that a message begins with, and the text after them. `arguments` is all that follows the first command.
pub(super) fn leading_settings<'t>(
    gate: &Gate<'_>,
    first: Command,
    arguments: &'t str,
    standing: Standing,
) -> (Preferences, &'t str) {
    let mut once = Preferences::default();
    let mut text = arguments;
    let mut next = Some((first, arguments));
    while let Some((command, arguments)) = next {
        let (value, rest) = first_word(arguments);
        if settings::set(gate, &mut once, command, value, standing).is_err() {
            break;
        }
        text = rest;
        let (word, arguments) = first_word(rest);
        let name = word.trim_end_matches(':').strip_prefix('/');
        next = name.and_then(|name| Command::named(&name.to_lowercase())).map(|command| (command, arguments));
    }
    (once, text)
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
