//! Ends the wait of a message, and tidies up what showed that it was waiting.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Action, Address, MessageId, UserId, Venue};
use pinchbot_store::{BackgroundRun, MessageStatus, OutboundMessage, Recipient, Waiting};
use tracing::debug;

use crate::{account::Account, app::Change, calls, job_runs, outbox, presence::ack_emoji};

/// Drops a session's waiting messages, or one sender's. A turn that is answering them ends at once.
pub async fn stop(change: &mut Change<'_>, session: &SessionKey, only: Option<&UserId>) -> Result<bool> {
    let mut queue = change.db.waiting(session).await?;
    queue.retain(|waiting| only.is_none_or(|sender| waiting.envelope.trusted.sender.id == *sender));
    for waiting in &queue {
        settle(change, waiting, MessageStatus::Stopped).await?;
    }
    let session = session.clone();
    change.wake_session(session);
    Ok(!queue.is_empty())
}

/// Posts where the message's answer goes.
pub async fn post_for(change: &mut Change<'_>, waiting: &Waiting, outbound: impl Into<OutboundMessage>) -> Result<()> {
    let outbound = OutboundMessage { interaction: waiting.envelope.trusted.interaction.clone(), ..outbound.into() };
    match change.app.account(&waiting.account) {
        Some(account) => outbox::post(change, account, waiting.recipient(), outbound).await,
        None => Ok(()),
    }
}

/// The one way in which a message stops waiting. `false` if it had stopped already.
pub async fn settle(change: &mut Change<'_>, waiting: &Waiting, status: MessageStatus) -> Result<bool> {
    let preview = take_preview(change, waiting).await?;
    let was_waiting = change.db.settle(waiting.id, status).await?;
    if let Some(account) = change.app.served(&waiting.account).filter(|_| was_waiting) {
        outbox::close_interaction(change, account, &waiting.envelope.trusted);
        if let (Some(preview), Recipient::Chat(address)) = (preview, waiting.recipient()) {
            delete_later(change, account, address, preview);
        }
    }
    if was_waiting && waiting.is_a_call() {
        calls::erase(change, waiting).await?;
    }
    if was_waiting {
        change.afterwards(move |app| app.health.count(status));
        settle_ack(change, waiting, status);
        match (&waiting.ticket.background, status) {
            (
                Some(BackgroundRun::Job { run, .. }),
                MessageStatus::Failed | MessageStatus::NotAllowed | MessageStatus::SetAside,
            ) => _ = job_runs::fail_run(change, *run, "it got no answer").await?,
            (Some(BackgroundRun::Job { run, .. }), _) => {
                change.db.end_run(*run, status.as_str(), false).await?;
                if status == MessageStatus::OverBudget {
                    change.db.take_back_change(*run).await?;
                }
            }
            _ => {}
        }
    }
    Ok(was_waiting)
}

/// Removes the ack if that is asked for. Silence in a direct chat keeps or gets one, so that it is not taken for a
/// fault.
fn settle_ack(change: &mut Change<'_>, waiting: &Waiting, status: MessageStatus) {
    let app = change.app;
    let Some(account) = app.served(&waiting.account).cloned() else { return };
    let settings = &app.config.settings;
    let trusted = &waiting.envelope.trusted;
    let is_direct_silence = status == MessageStatus::HeldBack
        && trusted.venue == Venue::Direct
        && !waiting.is_internal()
        && trusted.is_in_chat();
    let id = waiting.id;
    let address = trusted.address.clone();
    let message = trusted.message.clone();
    match waiting.ticket.ack.clone() {
        Some(emoji) if settings.messages.remove_ack_after_reply && !is_direct_silence => {
            change.afterwards(move |app| app.acks.remove(id, account, address, message, emoji))
        }
        None if is_direct_silence => {
            let emoji =
                app.agent(&waiting.ticket.agent).and_then(|agent| ack_emoji(settings, &account, &agent.persona()));
            if let Some(emoji) = emoji {
                change.afterwards(move |app| app.acks.add(id, account, address, message, emoji));
            }
        }
        _ => {}
    }
}

/// The message's preview, if it has one, which is now the caller's to replace or delete.
pub async fn take_preview(change: &mut Change<'_>, waiting: &Waiting) -> Result<Option<MessageId>> {
    if !change.app.account(&waiting.account).is_some_and(|account| account.channel.streaming.0) {
        return Ok(None);
    }
    let preview = change.db.preview(waiting.id).await?;
    Ok(if preview.is_some() && change.db.set_preview(waiting.id, None).await? { preview } else { None })
}

pub fn delete_later(change: &mut Change<'_>, account: &Account, address: Address, message: MessageId) {
    let platform = account.platform.clone();
    change.afterwards(|_| {
        tokio::spawn(async move {
            let deleted = platform.act(&address, &message, &Action::Delete).await;
            deleted.inspect_err(|error| debug!("cannot delete a preview: {error}"))
        });
    });
}
