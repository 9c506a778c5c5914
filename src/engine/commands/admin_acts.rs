//! Notes what a chat's admin has had the bot do, for the owner's `why`.

use anyhow::Result;
use pinchbot_base::{secrets, text};
use pinchbot_common::Envelope;

use super::{Command, room_access::person_meant};
use crate::{
    app::Change,
    gate::{Gate, Incoming},
};

const MAX_LENGTH: usize = 200;

/// For a command that has been stored. It does nothing unless the sender's rank is what let them use it.
pub async fn note_admin_act(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) -> Result<()> {
    let Envelope { trusted, content } = message.envelope;
    let Some(typed) = content.command.as_ref().filter(|_| message.standing.is_an_admin()) else { return Ok(()) };
    let arguments = typed.arguments.as_typed();
    let details = match Command::named(&typed.name) {
        // What follows it is an ordinary message, which can be forgotten.
        Some(Command::New) => String::new(),
        Some(Command::Allow | Command::Deny) => {
            person_meant(gate, trusted, arguments).map(|person| person.to_string()).unwrap_or_default()
        }
        _ => secrets::scrub(arguments).replace(char::is_whitespace, " "),
    };
    let act = format!("/{} {}", typed.name, text::clip(&details, MAX_LENGTH));
    change.db.note_admin_act(&gate.account.name, trusted, act.trim_end()).await
}
