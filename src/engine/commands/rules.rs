//! `/rules`: instructions for a room or a whole server, which go into its system prompt.

use anyhow::Result;
use pinchbot_base::secrets;
use pinchbot_common::{ServerId, Trusted, Venue};
use pinchbot_store::{RoomDecision, RuledPlace};

use super::{first_word, means_off};
use crate::{
    app::Change,
    gate::{Gate, Incoming},
    notice::{Language, plain},
};

/// In characters. They are paid for with every request in the room.
const MAX_LENGTH: usize = 2000;

/// The server, if the command is about that, and the rest of the arguments.
pub(super) fn split<'a>(command: &'a Trusted, arguments: &'a str) -> (Option<&'a ServerId>, &'a str) {
    let (word, rest) = first_word(arguments);
    match command.venue.server() {
        Some(server) if word.eq_ignore_ascii_case("server") => (Some(server), rest),
        _ => (None, arguments),
    }
}

pub(super) async fn rules(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    arguments: &str,
) -> Result<String> {
    let command = &message.envelope.trusted;
    let language = message.language;
    if command.venue == Venue::Direct {
        return Ok(language.only_in_groups());
    }
    let (server, text) = split(command, arguments);
    if text.is_empty() {
        let quote = |rules: &str| rules.lines().map(|line| format!("> {}", plain(line))).collect::<Vec<_>>().join("\n");
        let quoted: Vec<_> = gate.written_rules(command).into_iter().map(quote).collect();
        return Ok(if quoted.is_empty() {
            language.no_rules()
        } else {
            format!("{}\n\n{}", language.rules_are(), quoted.join("\n\n"))
        });
    }
    let text = (!means_off(text)).then_some(text);
    let answer = match (server, &text) {
        (None, Some(_)) => language.rules_set(),
        (None, None) => language.rules_cleared(),
        (Some(_), Some(_)) => language.server_rules_set(),
        (Some(_), None) => language.server_rules_cleared(),
    };
    let place = server.cloned().map_or_else(|| RuledPlace::Room(gate.room_id(command)), RuledPlace::Server);
    Ok(set_rules(gate, change, place, text, language).await?.err().unwrap_or(answer))
}

/// With no text it clears them. The inner error is the notice that refuses a text.
pub async fn set_rules(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    place: RuledPlace,
    text: Option<&str>,
    language: Language,
) -> Result<Result<(), String>> {
    let length = text.unwrap_or_default().chars().count();
    if length > MAX_LENGTH {
        return Ok(Err(language.text_too_long(length, MAX_LENGTH)));
    }
    let text = text.map(|text| secrets::scrub(text).into_owned());
    change.db.decide_in_room(&gate.account.name, RoomDecision::Rules { place, text }).await.map(Ok)
}
