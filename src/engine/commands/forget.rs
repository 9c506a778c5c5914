//! `/forget`. It acts only when the same person confirms it in the same chat. `/forget me` gets a turn instead.

use std::{fs, sync::Arc};

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_common::SenderKind;
use pinchbot_store::{Destination, Permit, Recipient};
use tokio::task::spawn_blocking;
use tracing::error;

use super::Command;
use crate::{
    agent::Agent,
    app::Change,
    gate::{Gate, Incoming},
    media,
    notice::plain,
    sessions,
};

/// Whether a command is `/forget me`, from a person in a room.
pub fn asks_to_be_forgotten(command: Command, arguments: &str, message: &Incoming<'_>) -> bool {
    command == Command::Forget
        && arguments.trim().eq_ignore_ascii_case("me")
        && message.scope != Scope::Private
        // Whoever speaks as the group shares that id with others.
        && message.envelope.trusted.sender.kind == SenderKind::Person
}

pub(super) async fn forget(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    answer: &str,
) -> Result<String> {
    let language = message.language;
    let chat = message.scope.first_session(&gate.agent.id);
    let question = Permit::Forgetting(&chat, &message.envelope.trusted.sender.id);
    let was_asked = change.db.take_permit(question).await?;
    if !was_asked || !matches!(answer.to_lowercase().as_str(), "yes" | "confirm" | "确认" | "是") {
        change.db.add_permit(question, TimeDelta::minutes(5)).await?;
        return Ok(if message.scope == Scope::Private { language.forget_private() } else { language.forget_room() });
    }
    // A room's topics may be bound to different agents.
    let app = change.app;
    let is_private = message.scope == Scope::Private;
    let recipient = Recipient::Chat(message.envelope.trusted.address.clone());
    let asked_in = Destination { account: gate.account.name.clone(), recipient };
    let mut spooled = Vec::new();
    let mut answer = language.forgotten();
    for agent in app.agents.iter().filter(|agent| agent.id == gate.agent.id || !is_private) {
        let chat = message.scope.first_session(&agent.id);
        app.kit.shell.erase(|session| SessionKey(session.into()).is_within(&chat)).await;
        if let Err(error) = erase_files(agent, &message.scope).await {
            error!("cannot forget {}: {error:#}", chat.as_str());
            answer = language.not_forgotten(&plain(&error.to_string()));
        }
        for session in change.db.sessions_with_work().await?.iter().filter(|session| session.is_within(&chat)) {
            sessions::stop(change, session, None).await?;
        }
        spooled.extend(change.db.erase_chat(&chat, &asked_in).await?);
    }
    change.afterwards(|app| {
        for file in spooled {
            // What cannot be removed now goes when the spool is next pruned.
            _ = fs::remove_file(file);
        }
        let app = app.clone();
        tokio::spawn(
            async move { app.store.read().empty_log().await.inspect_err(|why| error!("cannot wipe: {why:#}")) },
        );
    });
    Ok(answer)
}

async fn erase_files(agent: &Arc<Agent>, scope: &Scope) -> Result<()> {
    let is_private = *scope == Scope::Private;
    let own_agent = agent.clone();
    let scope = scope.clone();
    let erase = move || {
        own_agent.workspace.files(&scope).erase()?;
        if is_private {
            media::erase_private_files(&own_agent)?;
        }
        anyhow::Ok(())
    };
    spawn_blocking(erase).await??;
    if is_private {
        agent.memory.wipe_deleted().await?;
    }
    Ok(())
}
