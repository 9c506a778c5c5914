//! Tells a part that will never go out from a platform that is down, so that the one is given up and the other waited
//! out.
//!
//! A failure counts only if the platform answers another call for the same chat. After a few, the chat is told. That
//! notice arrives only if sending works at all, and the part is given up only if it fails once more after that.

use std::sync::Arc;

use anyhow::Result;
use chrono::Utc;
use pinchbot_common::{Body, Outgoing, SendError};
use pinchbot_store::{QueuedPart, Recipient, Tries};

use super::{outgoing, reason_for};
use crate::{
    account::Account,
    app::{App, catch_panic},
    calls,
    notice::{Language, plain},
};

const MAX_FAILURES: i64 = 5;

/// Counts a failed try, and returns whether it was the part's last.
pub(super) async fn count_failure(
    app: &Arc<App>,
    account: &Account,
    to: &Recipient,
    queued: &mut QueuedPart,
    error: &SendError,
) -> Result<bool> {
    // A call has no chat to try another request in, and a notice might use up its only answer.
    if queued.part.answers_a_call() {
        return Ok(Utc::now() - queued.at > calls::MAX_WAIT);
    }
    let mut tries = queued.tries;
    tries.failures = if answers(account, to).await { tries.failures + 1 } else { 0 };
    if tries.failures >= MAX_FAILURES {
        if tries.is_announced {
            return Ok(true);
        }
        let language = app.recipients_language(&app.store.read(), account, to).await?;
        let notice = not_delivered(language, &queued.part.body, &reason_for(error));
        let sending = catch_panic(announce(account, to, queued, &notice));
        tries = match app.store.while_held(Box::pin(sending)).await {
            Ok(()) => Tries { is_announced: true, ..tries },
            // No text gets through at all, so the platform is at fault and not this part.
            Err(_) if matches!(queued.part.body, Body::Text(_)) => Tries { failures: 0, ..tries },
            Err(_) => tries,
        };
    }
    if tries != queued.tries {
        queued.tries = tries;
        app.wait_out("count a failed send", || save(app, queued.id, tries)).await?;
    }
    Ok(false)
}

pub(super) fn not_delivered(language: Language, body: &Body, reason: &str) -> String {
    let what = match body {
        Body::File { name, .. } => plain(name),
        Body::Text(_) | Body::Poll { .. } => language.a_message(),
    };
    language.not_delivered(&what, &plain(&language.reason(reason)))
}

/// Whether the platform answers a harmless call for this chat. A refusal counts as an answer.
async fn answers(account: &Account, to: &Recipient) -> bool {
    let typing = async { account.platform.typing(&account.address_of(to).await?).await };
    !matches!(typing.await, Err(SendError::Unavailable(_) | SendError::Unconfirmed(_)))
}

/// Sends the notice directly. In the outbox it would wait behind the part that it is about.
async fn announce(account: &Account, to: &Recipient, queued: &QueuedPart, notice: &str) -> Result<()> {
    let stuck = outgoing(account, to, queued).await?;
    let Some(part) = account.platform.render(notice).into_iter().next() else { return Ok(()) };
    let nonce = format!("{}-n", stuck.nonce);
    let notice = Outgoing { body: Body::Text(part), buttons: Vec::new(), replaces: None, nonce, ..stuck };
    match account.platform.send(&notice).await {
        Ok(_) | Err(SendError::Refused(_) | SendError::Forbidden(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

async fn save(app: &App, id: i64, tries: Tries) -> Result<()> {
    let mut tx = app.store.begin().await?;
    tx.save_tries(id, tries).await?;
    tx.commit().await
}
