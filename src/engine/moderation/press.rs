//! Takes the press on a moderation's button.

use anyhow::Result;
use chrono::Utc;
use pinchbot_common::Envelope;
use pinchbot_store::{Arrival, MessageKind, MessageStatus, ModerationState, moderation_in_words};

use super::{LIFETIME, carry_out};
use crate::{
    app::Change,
    buttons::Pressed,
    gate::{self, Gate},
    outbox,
};

/// A press by anyone but the person who asked does nothing, and neither does a second one. `gate` may be any agent's.
pub async fn take_press(gate: &Gate<'_>, change: &mut Change<'_>, envelope: &Envelope, data: &str) -> Result<()> {
    let Some(Pressed::Moderation { code, is_confirmed }) = Pressed::read(data) else { return Ok(()) };
    let press = &envelope.trusted;
    let account = gate.account;
    let request = change.db.asked_moderation(&account.name, code).await?;
    let Some(request) = request.filter(|it| it.asker == press.sender.id && it.address == press.address) else {
        return Ok(());
    };
    let agent = gate::route(gate.settings, &change.app.agents, account, gate.grants, press);
    let gate = Gate { agent, ..*gate };
    if !gate.lets_in(press) {
        return Ok(());
    }
    let language = change.app.senders_language(&account.name, &press.sender);
    let refusal = if !is_confirmed {
        Some(language.moderation_cancelled())
    } else if (Utc::now() - request.changed_at).abs() > LIFETIME {
        Some(language.moderation_expired())
    } else {
        (!gate.lets_admins_act(press)).then(|| language.only_for_the_owner())
    };
    let next = if refusal.is_some() { ModerationState::Ended } else { ModerationState::Begun };
    if !change.db.move_moderation(code, ModerationState::Asked, next).await? {
        return Ok(());
    }
    outbox::remove_buttons(change, account, press);
    if let Some(notice) = refusal {
        return carry_out::answer(change, account, press, notice).await;
    }
    let arrival = Arrival {
        envelope,
        session: gate.classify(envelope).session,
        kind: MessageKind::Received,
        status: MessageStatus::Command,
        ticket: None,
        rule: "moderate",
        recorded: None,
    };
    change.db.receive(&account.name, &arrival).await?;
    change
        .db
        .note_admin_act(&account.name, press, &format!("{} (begun)", moderation_in_words(&request.moderation)))
        .await?;
    let account = account.clone();
    let press = press.clone();
    change.afterwards(|app| _ = tokio::spawn(carry_out::carry_out(app.clone(), account, press, request)));
    Ok(())
}
