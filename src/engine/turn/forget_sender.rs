//! The turn of `/forget me`. It asks no model, and waits for no other turn, since it has a session of its own.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use pinchbot_base::scope::{Room, Scope};
use pinchbot_common::Venue;
use pinchbot_store::{MessageStatus, Request, Waiting};
use tokio::time::{Instant, sleep};
use tracing::error;

use crate::{
    app::App,
    forgetting::{self, Leaver},
    gate,
    notice::plain,
    sessions,
};

/// The answer waits so long for the sessions' workers to take the words out of their histories.
const MAX_WAIT_FOR_HISTORIES: Duration = Duration::from_secs(2);
const PAUSE_BETWEEN_LOOKS: Duration = Duration::from_millis(20);

pub(super) async fn forget_sender(app: &Arc<App>, request: &Waiting) -> Result<()> {
    let trusted = &request.envelope.trusted;
    // It has a count of its own, so that someone who has just written a lot can still be forgotten.
    let counter = format!("{} forgetting", request.account);
    let max = app.config.settings.limits.guest_turns_per_minute;
    let is_admitted = app.store.read().admit_turn(&counter, &trusted.sender.id, Some(request.id), max).await?;
    let answer = match &request.ticket.scope {
        Scope::Shared(room) if is_admitted => Some(erase(app, request, room).await?),
        _ => None,
    };

    let mut change = app.change().await?;
    let status = match answer {
        None => MessageStatus::OverLimit,
        Some(_) if gate::still_admits(app, request, &*change.db.grants().await?) => MessageStatus::Command,
        // Someone who is shut out has had their words erased, but gets no answer.
        Some(_) => MessageStatus::NotAllowed,
    };
    let was_waiting = sessions::settle(&mut change, request, status).await?;
    if let Some(answer) = answer.filter(|_| was_waiting && status == MessageStatus::Command) {
        sessions::post_for(&mut change, request, answer).await?;
    }
    // The request itself has their name.
    change.db.forget_message(&request.account, &trusted.address.chat, &trusted.message).await?;
    change.wipe_afterwards();
    change.commit().await
}

/// Returns what the sender is to be told.
async fn erase(app: &Arc<App>, request: &Waiting, room: &Room) -> Result<String> {
    let trusted = &request.envelope.trusted;
    let language = app.senders_language(&request.account, &trusted.sender);
    let is_alone = trusted.venue == Venue::Direct;
    let leaver = Leaver { person: &trusted.sender.id, room, is_alone, request: request.id };
    let mut answer = language.person_forgotten();
    // A room's topics may be bound to different agents.
    for agent in &app.agents {
        if let Err(error) = forgetting::erase_person(app, agent, &leaver).await? {
            error!("cannot erase a person's files in {room}: {error:#}");
            answer = language.person_not_forgotten(&plain(&language.reason(&error.to_string())));
        }
    }
    erase_outside_the_room(app, request).await?;
    wait_for_histories(app, &request.ticket.scope).await?;
    app.store.read().empty_log().await?;
    Ok(answer)
}

/// Erases their remembered language and, from their direct chat, the request for pairing that has their name.
async fn erase_outside_the_room(app: &Arc<App>, request: &Waiting) -> Result<()> {
    let trusted = &request.envelope.trusted;
    let sender = &trusted.sender.id;
    let mut change = app.change().await?;
    // An owner still gets notices in their own chat.
    if let Some(account) = app.account(&request.account).filter(|_| !request.ticket.from_owner) {
        change.db.forget_locale(account.connector.name, sender).await?;
    }
    if trusted.venue == Venue::Direct {
        change.db.erase_requests(|it| matches!(it, Request::Pair { person, .. } if person == sender)).await?;
    }
    change.commit().await
}

async fn wait_for_histories(app: &App, scope: &Scope) -> Result<()> {
    let deadline = Instant::now() + MAX_WAIT_FOR_HISTORIES;
    for agent in &app.agents {
        let chat = scope.first_session(&agent.id);
        while Instant::now() < deadline && app.store.read().has_corrections_due(&chat).await? {
            sleep(PAUSE_BETWEEN_LOOKS).await;
        }
    }
    Ok(())
}
