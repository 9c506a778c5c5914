//! `/stop` and `/subagents`.

use anyhow::Result;
use pinchbot_store::{Destination, Recipient};

use super::first_word;
use crate::{
    app::Change,
    approvals,
    gate::{Gate, Incoming},
    sessions,
};

pub(super) async fn stop(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) -> Result<String> {
    let trusted = &message.envelope.trusted;
    let stops_all = message.standing.manages_the_chat;
    let only = (!stops_all).then_some(&trusted.sender.id);
    let mut has_stopped = sessions::stop(change, &message.session, only).await?
        | sessions::stop_subagents(change, &message.session, "all", only).await?;
    if stops_all {
        let destination =
            Destination { account: gate.account.name.clone(), recipient: Recipient::Chat(trusted.address.clone()) };
        has_stopped |= change.db.cancel_unsent(&destination).await?;
        has_stopped |= change.app.kit.shell.is_busy_for(message.session.as_str());
        has_stopped |= approvals::withdraw_actions(change, &message.session).await?;
        let session = message.session.clone();
        change.afterwards(|app| {
            let app = app.clone();
            tokio::spawn(async move { app.kit.shell.kill_all(session.as_str()).await });
        });
    }
    Ok(if has_stopped { message.language.stopped() } else { message.language.nothing_to_stop() })
}

pub(super) async fn subagents(change: &mut Change<'_>, message: &Incoming<'_>, arguments: &str) -> Result<String> {
    let (action, rest) = first_word(arguments);
    let language = message.language;
    let session = &message.session;
    let only = (!message.standing.manages_the_chat).then_some(&message.envelope.trusted.sender.id);
    // The owner's subagent has the owner's rights and budget, so a manager may stop it but not steer it.
    let steerer = (!message.standing.owns_the_agent).then_some(&message.envelope.trusted.sender.id);
    Ok(match (action, first_word(rest)) {
        ("" | "list", _) => {
            sessions::describe_subagents(language, &sessions::running_subagents(&change.db, session).await?)
                .unwrap_or(language.no_subagents())
        }
        ("stop" | "kill", _) if sessions::stop_subagents(change, session, rest, only).await? => language.stopped(),
        ("steer", (target, text))
            if sessions::steer_subagent(change, session, target, steerer, text, false).await? =>
        {
            language.steered()
        }
        _ => language.subagents_usage(),
    })
}
