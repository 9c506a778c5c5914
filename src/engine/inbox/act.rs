//! Stores a message, and does what its verdict says.

use anyhow::Result;

use super::{
    locales::remember_locale,
    newcomers,
    queue::queue,
    verdict::{Judged, Verdict},
};
use crate::{
    app::Change,
    commands::{self, Command},
    gate::{Gate, Incoming},
    outbox,
};

pub(super) async fn act(gate: &Gate<'_>, change: &mut Change<'_>, mut judged: Judged<'_>) -> Result<()> {
    if judged.may_mean_stop() && sender_is_waiting(change, &judged.message).await? {
        judged.verdict = Verdict::Command(Command::Stop, String::new());
    }
    remember_locale(gate, change, &judged).await?;
    if let Verdict::Turn(request) = &judged.verdict {
        return queue(gate, change, &judged, request).await;
    }
    let message = &judged.message;
    outbox::close_interaction(change, gate.account, &message.envelope.trusted);
    let is_a_repeat = change.db.receive(&gate.account.name, &judged.arrival()).await?.is_none();
    if is_a_repeat {
        return Ok(());
    }
    match &judged.verdict {
        Verdict::Command(command, arguments) => {
            commands::note_admin_act(gate, change, message).await?;
            commands::run(gate, change, *command, arguments, message).await
        }
        Verdict::Declined(why) => commands::decline(gate, change, message, *why).await,
        Verdict::BecomesOwner => newcomers::claim(gate, change, message.envelope).await,
        Verdict::Stranger => newcomers::offer_pairing(gate, change, message.envelope).await,
        Verdict::UnknownRoom => {
            let chat = gate.room_id(&message.envelope.trusted);
            let title = message.envelope.content.chat_title.clone().unwrap_or_default();
            newcomers::ask_about_room(gate, change, &chat, &title, message.standing.owns_the_bot).await
        }
        Verdict::Turn(_) | Verdict::Chatter | Verdict::Refused(_) => Ok(()),
    }
}

async fn sender_is_waiting(change: &mut Change<'_>, message: &Incoming<'_>) -> Result<bool> {
    let queue = change.db.waiting(&message.session).await?;
    let sender = &message.envelope.trusted.sender.id;
    Ok(queue.iter().any(|waiting| !waiting.is_internal() && waiting.envelope.trusted.sender.id == *sender))
}
