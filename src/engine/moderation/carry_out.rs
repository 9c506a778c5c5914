//! Does what an admin has confirmed, and says how it went. It is tried once, since it may have taken effect unseen.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_common::{Clearance, Moderation, SendError, Trusted};
use pinchbot_store::{ModerationRequest, ModerationState, OutboundMessage, Recipient, moderation_in_words};
use tokio::time::{sleep, timeout};

use crate::{
    account::Account,
    app::{App, Change},
    notice::plain,
    outbox, record,
};

const TIMEOUT: Duration = Duration::from_secs(40);

enum Outcome {
    Done,
    NoRight,
    Failed(String),
    /// The platform may have done it.
    Unknown,
}

pub(super) async fn carry_out(app: Arc<App>, account: Arc<Account>, press: Trusted, request: ModerationRequest) {
    let outcome = timeout(TIMEOUT, attempt(&account, &press, &request.moderation)).await.unwrap_or(Outcome::Unknown);
    _ = app.wait_out("report a moderation", || report(&app, &account, &press, &request, &outcome)).await;
}

async fn attempt(account: &Account, press: &Trusted, moderation: &Moderation) -> Outcome {
    match account.platform.clearance(press, moderation).await {
        Ok(Clearance::Granted(_)) => {}
        Ok(Clearance::NoRight) => return Outcome::NoRight,
        Ok(Clearance::Impossible(why)) => return Outcome::Failed(why),
        Err(error) => return Outcome::Failed(error.to_string()),
    }
    match account.platform.moderate(press, moderation).await {
        Ok(()) => Outcome::Done,
        Err(SendError::Unconfirmed(_)) => Outcome::Unknown,
        Err(error) => Outcome::Failed(error.to_string()),
    }
}

async fn report(
    app: &Arc<App>,
    account: &Account,
    press: &Trusted,
    request: &ModerationRequest,
    outcome: &Outcome,
) -> Result<()> {
    let language = app.senders_language(&account.name, &press.sender);
    let action = moderation_in_words(&request.moderation);
    let (word, notice) = match outcome {
        Outcome::Done => ("done", language.moderation_done()),
        Outcome::NoRight => ("refused", language.moderation_refused()),
        Outcome::Failed(why) => ("failed", language.moderation_failed(&plain(&language.reason(why)))),
        Outcome::Unknown => ("begun", language.moderation_unconfirmed(&action)),
    };
    let mut change = app.change().await?;
    if let (Outcome::Done, Moderation::Delete(message)) = (outcome, &request.moderation) {
        record::follow_deletion(&mut change, account, &press.address.chat, message).await?;
    }
    change.db.note_admin_act(&account.name, press, &format!("{action} ({word})")).await?;
    if change.db.move_moderation(&request.code, ModerationState::Begun, ModerationState::Ended).await? {
        answer(&mut change, account, press, notice).await?;
    }
    change.commit().await
}

/// As a reply to the question, since several may be open.
pub(super) async fn answer(change: &mut Change<'_>, account: &Account, press: &Trusted, notice: String) -> Result<()> {
    let reply_to = press.reply_to.as_ref().map(|question| question.message.clone());
    outbox::say(change, account, &press.address, OutboundMessage { reply_to, ..notice.into() }).await
}

/// Tells each chat of what an earlier run had begun there and did not finish.
pub fn report_interrupted(app: &Arc<App>, account: &Arc<Account>) {
    let app = app.clone();
    let account = account.clone();
    tokio::spawn(async move {
        let begun = || async {
            app.store.read().moderations(&account.name, ModerationState::Begun, DateTime::UNIX_EPOCH).await
        };
        for request in app.wait_out("look for interrupted moderation", begun).await.unwrap_or_default() {
            // Another node may still be at it.
            let elapsed = (Utc::now() - request.changed_at).to_std().unwrap_or_default();
            sleep(TIMEOUT.saturating_sub(elapsed)).await;
            _ = app.wait_out("report an interrupted moderation", || give_up(&app, &account, &request)).await;
        }
    });
}

async fn give_up(app: &Arc<App>, account: &Account, request: &ModerationRequest) -> Result<()> {
    let mut change = app.change().await?;
    if change.db.move_moderation(&request.code, ModerationState::Begun, ModerationState::Ended).await? {
        let language = app.recipients_language(&change.db, account, &Recipient::Person(request.asker.clone())).await?;
        let notice = language.moderation_unconfirmed(&moderation_in_words(&request.moderation));
        outbox::say(&mut change, account, &request.address, notice).await?;
    }
    change.commit().await
}
