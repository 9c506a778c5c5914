//! `/welcome`: sets how a room greets those who join. `inbox/joins.rs` does the greeting.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::secrets;
use pinchbot_common::{Trusted, Venue};
use pinchbot_store::{RoomDecision, Welcome};

use super::means_off;
use crate::{
    app::Change,
    gate::{Gate, Incoming},
    notice::plain,
    outbox,
};

/// In characters.
const MAX_LENGTH: usize = 1000;

pub(super) async fn welcome(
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
    let room = gate.room_id(command);
    if arguments.is_empty() {
        let current = gate.room_settings().and_then(|settings| settings.welcome(&room));
        return Ok(match current {
            Some(welcome) => language.welcome_is(&plain(&welcome.text)),
            None => language.no_welcome(Welcome::NAME),
        });
    }
    if means_off(arguments) {
        change.db.decide_in_room(&gate.account.name, RoomDecision::Welcome { room, welcome: None }).await?;
        return Ok(language.no_welcome(Welcome::NAME));
    }
    let length = arguments.chars().count();
    if length > MAX_LENGTH {
        return Ok(language.text_too_long(length, MAX_LENGTH));
    }
    let text = if arguments.eq_ignore_ascii_case("on") {
        language.default_welcome(Welcome::NAME)
    } else {
        secrets::scrub(arguments).into_owned()
    };
    let answer = language.welcome_is(&plain(&text));
    let command = Trusted { interaction: None, reply_to: None, ..command.clone() };
    let welcome = Some(Box::new(Welcome { text, command }));
    change.db.decide_in_room(&gate.account.name, RoomDecision::Welcome { room, welcome }).await?;
    let Some(advice) = gate.account.platform.advice_on_joins() else { return Ok(answer) };
    // The admin waits for greetings, and only the owner can reach the switch.
    let for_the_owner = plain(&change.app.owners_language(None).reason(&advice));
    outbox::tell_owner_once(change, gate.account, TimeDelta::days(30), for_the_owner).await?;
    Ok(format!("{answer}\n\n{}", plain(&language.reason(&advice))))
}
