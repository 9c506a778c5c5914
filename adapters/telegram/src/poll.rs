//! Takes in updates by long polling.
//!
//! Asking for the next offset makes Telegram forget a batch for good, so that happens only once the inbox has it.
//! Only a refused token ends the loop.

use std::{convert::Infallible, mem, time::Duration};

use pinchbot_common::{Fatal, Inbox};
use teloxide::payloads::DeleteWebhook;
use tokio::time::{Instant, sleep_until};
use tracing::{debug, info, warn};

use crate::{
    api::RawUpdates,
    client::Telegram,
    failure::Failure,
    intake::{identify_bot, pass_to_inbox, wait_before_retry},
    wire::UpdateId,
};

pub(crate) async fn listen(telegram: &Telegram, inbox: &dyn Inbox) -> Result<Infallible, Fatal> {
    let mut poller = Poller::new(telegram, inbox);
    let (mut updates, me) = tokio::try_join!(poller.fetch(None), identify_bot(telegram, inbox))?;
    loop {
        pass_to_inbox(telegram, inbox, &me, updates.iter().map(|raw| raw.get().as_bytes())).await;
        let offset = offset_after(&updates);
        if offset.is_none() {
            // A relay that answers at once, instead of holding the poll, must not make us spin.
            sleep_until(poller.asked_at + telegram.timing.first_retry).await;
        }
        updates = poller.fetch(offset).await?;
    }
}

/// Returns the offset that confirms a batch.
///
/// It depends on this batch alone, and an empty batch has none. Telegram restarts its ids after a quiet week, and an
/// old offset could then confirm updates that the bot never saw.
fn offset_after(updates: &RawUpdates) -> Option<i64> {
    let last = updates.iter().rev().find_map(|raw| serde_json::from_str::<UpdateId>(raw.get()).ok())?;
    Some(last.update_id.saturating_add(1))
}

struct Poller<'a> {
    telegram: &'a Telegram,
    inbox: &'a dyn Inbox,
    asked_at: Instant,
    /// A webhook that exists at start-up is removed, because whoever started the bot wants its messages here. One that
    /// appears later was set on purpose, and stays.
    may_remove_webhook: bool,
    warned_of_webhook: bool,
    warned_of_poller: bool,
}

impl<'a> Poller<'a> {
    fn new(telegram: &'a Telegram, inbox: &'a dyn Inbox) -> Self {
        let asked_at = Instant::now();
        Self { telegram, inbox, asked_at, may_remove_webhook: true, warned_of_webhook: false, warned_of_poller: false }
    }

    /// Polls until an answer comes.
    async fn fetch(&mut self, offset: Option<i64>) -> Result<RawUpdates, Fatal> {
        let Telegram { api, timing, .. } = self.telegram;
        let mut backoff = timing.backoff();
        let mut warned_of_outage = false;
        loop {
            self.asked_at = Instant::now();
            // During an outage the poll returns at once, so that recovery is noticed without delay.
            let hold = if warned_of_outage { Duration::ZERO } else { timing.poll };
            let failure = match api.updates(offset, hold, timing.poll - hold + timing.poll_grace).await {
                Ok(updates) => {
                    self.inbox.report(None);
                    if warned_of_outage {
                        info!("Telegram is answering again");
                    }
                    self.may_remove_webhook = false;
                    return Ok(updates);
                }
                Err(failure) => failure,
            };
            self.inbox.report(Some(&failure.to_string()));
            match &failure {
                Failure::Token => {}
                Failure::Conflict(reason) => self.handle_conflict(reason).await,
                _ if warned_of_outage => debug!("Polling Telegram failed again: {failure}"),
                _ => {
                    warned_of_outage = true;
                    warn!("Polling Telegram failed, and is retried until it works: {failure}");
                }
            }
            wait_before_retry(&failure, &mut backoff).await?;
        }
    }

    async fn handle_conflict(&mut self, reason: &str) {
        if self.may_remove_webhook && reason.contains("webhook is active") {
            return self.remove_webhook().await;
        }
        self.may_remove_webhook = false;
        let (warned, advice) = if reason.to_lowercase().contains("webhook") {
            let advice = "Another program set a webhook for this Telegram bot, and now gets its messages. \
                Stop that program, then restart Pinchbot to remove the webhook.";
            (&mut self.warned_of_webhook, advice)
        } else {
            let advice = "Another program is polling this Telegram bot, and takes some of its messages. \
                Stop it, or give each program its own bot from @BotFather.";
            (&mut self.warned_of_poller, advice)
        };
        if !mem::replace(warned, true) {
            warn!("{advice}");
        }
    }

    /// Waiting updates are kept, because `drop_pending_updates` is left unset.
    async fn remove_webhook(&mut self) {
        match self.telegram.api.call_ignoring_result(DeleteWebhook::new()).await {
            Ok(()) => {
                self.may_remove_webhook = false;
                warn!(
                    "Removed the webhook that another program had set for this Telegram bot. No message was dropped."
                );
            }
            Err(failure) => warn!("A webhook keeps this Telegram bot's messages away, and was not removed: {failure}"),
        }
    }
}
