//! Passes updates from polling or the webhook to the inbox. Each is parsed on its own, so a bad one spoils no other.

use pinchbot_common::{Backoff, Batch, Bot, Fatal, Inbox, certificate};
use teloxide::{
    payloads::{AnswerCallbackQuery, GetMe},
    types::CallbackQueryId,
};
use tokio::time::sleep;
use tracing::{debug, warn};

use crate::{
    client::Telegram,
    failure::Failure,
    inbound, privacy_mode,
    wire::{Me, Update},
};

/// Asks Telegram who the bot is until it answers, and tells the inbox.
pub(crate) async fn identify_bot(telegram: &Telegram, inbox: &dyn Inbox) -> Result<Me, Fatal> {
    let mut backoff = telegram.timing.backoff();
    let me: Me = loop {
        match telegram.api.call(GetMe::new()).await {
            Ok(me) => break me,
            Err(failure) if certificate::is_untrusted(&failure.to_string()) => {
                return Err(Fatal::Other(failure.to_string()));
            }
            Err(failure) => {
                debug!("Telegram did not say who the bot is: {failure}");
                wait_before_retry(&failure, &mut backoff).await?;
            }
        }
    };
    inbox.connected(describe(&me)).await;
    Ok(me)
}

pub(crate) fn describe(me: &Me) -> Bot {
    let link = format!("https://t.me/{}", me.username);
    let start_link = Some(format!("{link}?start="));
    Bot { handle: me.username.clone(), start_link, link, visibility_advice: privacy_mode::advice(me) }
}

/// Returns once the inbox has stored the updates.
pub(crate) async fn pass_to_inbox(
    telegram: &Telegram,
    inbox: &dyn Inbox,
    me: &Me,
    updates: impl Iterator<Item = &[u8]>,
) {
    let mut events = Vec::new();
    let mut presses = Vec::new();
    for json in updates {
        match serde_json::from_slice::<Update>(json) {
            Ok(update) => {
                presses.extend(update.callback_query.as_ref().map(|query| query.id.clone()));
                if let Some(message) = &update.message {
                    telegram.forums.note(&message.chat);
                }
                events.extend(inbound::event(update, me));
            }
            Err(error) => warn!("Passed over a Telegram update that could not be read: {error}"),
        }
    }
    if !events.is_empty() {
        inbox.accept(Batch { events, cursors: Vec::new() }).await;
    }
    presses.into_iter().for_each(|id| answer_press(telegram, id));
}

/// Stops the button's spinner, without holding up the next update.
fn answer_press(telegram: &Telegram, id: String) {
    let api = telegram.api.clone();
    tokio::spawn(async move {
        if let Err(failure) = api.call_ignoring_result(AnswerCallbackQuery::new(CallbackQueryId(id))).await {
            debug!("A Telegram button press went unanswered: {failure}");
        }
    });
}

/// Sleeps before the next attempt, or fails if no attempt can work.
pub(crate) async fn wait_before_retry(failure: &Failure, backoff: &mut Backoff) -> Result<(), Fatal> {
    let wait = match failure {
        Failure::Token => return Err(Fatal::TokenRefused),
        Failure::RetryAfter(asked) => backoff.fail().max(*asked),
        _ => backoff.fail(),
    };
    sleep(wait).await;
    Ok(())
}
