//! Remembers the language of a person's app, for the notices that come when no message of theirs says it.
//!
//! That is so for the owner, who is told of things unasked. It is also so for anyone who uses a menu command, since
//! Discord gives the language with those and not with messages.

use anyhow::Result;
use pinchbot_common::Venue;
use pinchbot_store::Task;

use super::verdict::{Judged, Verdict};
use crate::{
    app::Change,
    commands,
    gate::{Gate, Incoming},
};

/// The sender's locale, if it is to be remembered and is not known yet.
pub(super) fn new_locale<'e>(gate: &Gate<'_>, judged: &Judged<'e>) -> Option<&'e str> {
    let Incoming { envelope, standing, .. } = judged.message;
    let is_needed = match &judged.verdict {
        Verdict::BecomesOwner => true,
        // Neither is to leave anything behind.
        Verdict::Turn(request) if request.task == Task::ForgetSender || envelope.trusted.venue == Venue::Anywhere => {
            false
        }
        Verdict::Turn(_) | Verdict::Command(..) => standing.is_an_owner() || envelope.trusted.interaction.is_some(),
        Verdict::Stranger | Verdict::UnknownRoom | Verdict::Chatter | Verdict::Refused(_) | Verdict::Declined(_) => {
            false
        }
    };
    gate.unknown_locale(&envelope.trusted).filter(|_| is_needed)
}

pub(super) async fn remember_locale(gate: &Gate<'_>, change: &mut Change<'_>, judged: &Judged<'_>) -> Result<()> {
    let Some(locale) = new_locale(gate, judged) else { return Ok(()) };
    let person = &judged.message.envelope.trusted.sender.id;
    if judged.message.standing.is_an_owner() {
        // An owner has a menu of their own, which is in one language.
        let account = gate.account.clone();
        change.afterwards(move |app| commands::publish_menu(app, &account));
    }
    change.db.remember_locale(gate.account.connector.name, person, locale).await
}
