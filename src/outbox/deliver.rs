//! Sends each destination's parts in order, until the platform takes each, refuses it for good, or keeps failing at it.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::{Error, Result};
use chrono::TimeDelta;
use futures::FutureExt;
use pinchbot_base::secrets;
use pinchbot_common::{Address, Backoff, Body, MessageId, Outgoing, Part, SendError};
use pinchbot_store::{Destination, OutboundMessage, Queued, Recipient};
use serde_json::json;
use tokio::{
    sync::{Notify, RwLock},
    time::sleep,
};
use tracing::{Span, error_span, warn};

use super::{duty::Duties, stuck};
use crate::{
    app::{Account, App, Change, Moment, News, Next, Pokes, Work, Workers},
    notice::plain,
};

const TRIES_AT_A_PANIC: usize = 3;

/// The workers that send what is queued.
#[derive(Default)]
pub struct Outbox {
    pub destinations: Workers<Destination>,
    /// Shared from the start of a send until it is marked as delivered.
    sending: RwLock<()>,
    pub(super) delivered: Notify,
    pub(super) duties: Duties,
}

impl Outbox {
    /// Lets the sends under way finish, so that none is repeated after a restart, and begins no other.
    pub async fn close(&self) {
        std::mem::forget(self.sending.write().await);
    }
}

impl App {
    pub fn wake_destination(self: &Arc<Self>, destination: Destination) {
        if self.on_duty_since(&destination.account).is_none() {
            self.tell_peers(|| News::Destination(destination.account.clone(), destination.recipient.clone()));
        }
        self.look_at_destination(destination);
    }

    pub fn look_at_destination(self: &Arc<Self>, destination: Destination) {
        if self.served(&destination.account).is_some() && self.on_duty_since(&destination.account).is_some() {
            self.outbox.destinations.poke(self, destination);
        }
    }
}

impl Work for Destination {
    fn span(&self) -> Span {
        error_span!(parent: None, "send", account = self.account, to = %self.recipient)
    }
    fn step(&self, app: &Arc<App>, _: Pokes) -> impl Future<Output = Result<Next>> + Send {
        deliver_next(app, self)
    }

    async fn give_up(&self, app: &Arc<App>, why: &Error) -> Result<Next> {
        let mut change = app.change().await?;
        let id = change.db.set_oldest_part_aside(self).await?;
        // Once for a chat, since the notice may have to go the same way.
        if id.is_some() && change.db.is_news(&format!("unsent {self:?}"), TimeDelta::hours(1)).await? {
            let notice = app.language.part_given_up(&self.recipient.to_string(), &plain(&format!("{why:#}")));
            change.tell_owner_of(None, None, notice).await?;
        }
        change.commit().await?;
        app.outbox.delivered.notify_waiters();
        Ok(if id.is_some() { Next::Again } else { Next::Retire })
    }
}

async fn deliver_next(app: &Arc<App>, destination: &Destination) -> Result<Next> {
    let Some((account, on_duty_since)) = app.served(&destination.account).zip(app.on_duty_since(&destination.account))
    else {
        return Ok(Next::Retire);
    };
    let Some(mut queued) = app.store.read().await.next_unsent(destination).await? else { return Ok(Next::Retire) };
    // The process before this one may have died between sending a part and recording that.
    let mut may_have_arrived = queued.at < on_duty_since;
    let mut panics = 0;
    let mut backoff = Backoff::new(Duration::from_millis(500), Duration::from_secs(60));
    loop {
        let sending = app.outbox.sending.read().await;
        let attempt = AssertUnwindSafe(send(account, &destination.recipient, &queued, may_have_arrived)).catch_unwind();
        let outcome = app.store.while_held(Box::pin(attempt)).await.unwrap_or_else(|_| {
            panics += 1;
            let error = if panics < TRIES_AT_A_PANIC { SendError::Unconfirmed } else { SendError::Refused };
            Err(error("sending it panicked".into()))
        });
        let wait = match outcome {
            Ok((address, message)) => {
                record_delivery(app, account, destination, &queued, Ok((&address, &message))).await?;
                app.run_hook(Moment::MessageSent, || {
                    let (Body::Text(Part { markup: text })
                    | Body::File { name: text, .. }
                    | Body::Poll { question: text, .. }) = &queued.part.body;
                    json!({"account": destination.account, "to": destination.recipient, "message": message, "text": text})
                });
                return Ok(Next::Again);
            }
            Err(refusal @ (SendError::Refused(_) | SendError::Barred(_))) => {
                warn!("{} did not take a message for {}: {refusal}", account.title(), destination.recipient);
                record_delivery(app, account, destination, &queued, Err(&refusal)).await?;
                return Ok(Next::Again);
            }
            Err(SendError::RetryAfter(wait)) => wait,
            Err(error) => {
                if Box::pin(stuck::is_hopeless(app, account, &destination.recipient, &mut queued, &error)).await? {
                    warn!("a message for {} on {} is given up: {error}", destination.recipient, account.title());
                    record_delivery(app, account, destination, &queued, Err(&error)).await?;
                    return Ok(Next::Again);
                }
                may_have_arrived |= matches!(error, SendError::Unconfirmed(_));
                warn!("a message for {} will be sent again: {error}", account.title());
                backoff.fail()
            }
        };
        drop(sending);
        sleep(wait).await;
        // `/stop` may have dropped it meanwhile.
        if app.store.read().await.next_unsent(destination).await?.is_none_or(|next| next.id != queued.id) {
            return Ok(Next::Again);
        }
    }
}

async fn send(
    account: &Account,
    to: &Recipient,
    queued: &Queued,
    may_have_arrived: bool,
) -> Result<(Address, MessageId), SendError> {
    let unconfirmed_since = may_have_arrived.then_some(queued.at);
    let outgoing = Outgoing { unconfirmed_since, ..outgoing(account, to, queued).await? };
    let message = account.platform.send(&outgoing).await?;
    Ok((outgoing.address, message))
}

pub(super) async fn outgoing(account: &Account, to: &Recipient, queued: &Queued) -> Result<Outgoing, SendError> {
    let Queued { id, at, part, .. } = queued;
    Ok(Outgoing {
        address: account.address_of(to).await?,
        body: part.body.clone(),
        reply_to: part.reply_to.clone(),
        buttons: part.buttons.clone(),
        replaces: part.replaces.clone(),
        interaction: part.interaction.clone(),
        // The time keeps it apart from the same id in an earlier database.
        nonce: format!("{:x}-{id:x}", at.timestamp_millis()),
        unconfirmed_since: None,
    })
}

pub(super) fn reason_for(error: &SendError) -> String {
    let reason = match error {
        SendError::Refused(reason) | SendError::Unavailable(reason) | SendError::Unconfirmed(reason) => {
            reason.to_string()
        }
        _ => error.to_string(),
    };
    secrets::scrub(&reason).into_owned()
}

/// Waits out an outage here, since the part would otherwise be sent again.
async fn record_delivery(
    app: &Arc<App>,
    account: &Account,
    destination: &Destination,
    queued: &Queued,
    receipt: Result<(&Address, &MessageId), &SendError>,
) -> Result<()> {
    let record = || async {
        let mut change = app.change().await?;
        match receipt {
            Ok(sent) => change.db.record_delivery(queued.id, Ok(sent)).await?,
            Err(refusal) => change.record_refusal(account, destination, queued, refusal).await?,
        }
        change.commit().await
    };
    if let Err(error) = app.wait_out("record a delivery", record).await {
        app.wait_out("set a part aside", || destination.give_up(app, &error)).await?;
    }
    app.outbox.delivered.notify_waiters();
    if let Body::File { path, .. } = &queued.part.body {
        _ = tokio::fs::remove_file(path).await;
    }
    Ok(())
}

impl Change<'_> {
    async fn record_refusal(
        &mut self,
        account: &Account,
        destination: &Destination,
        queued: &Queued,
        refusal: &SendError,
    ) -> Result<()> {
        let reason = reason_for(refusal);
        let language = self.app.language;
        self.db.record_delivery(queued.id, Err(&reason)).await?;
        if let Some(run) = queued.part.run {
            self.fail_run(run, &reason).await?;
        }
        if matches!(queued.part.body, Body::File { .. }) && !queued.tries.is_announced {
            let notice = stuck::not_delivered(language, &queued.part.body, &reason);
            let outbound = OutboundMessage { interaction: queued.part.interaction.clone(), ..notice.into() };
            self.post(account, destination.recipient.clone(), outbound).await?;
        }
        if matches!(refusal, SendError::Barred(_)) {
            // Without its topic, so that the owner hears of a chat only once.
            let chat = match &destination.recipient {
                Recipient::Chat(address) => address.chat.to_string(),
                person => person.to_string(),
            };
            let notice = language.barred(&plain(&account.title()), &chat, &plain(&reason));
            self.tell_owner_once(account, TimeDelta::days(7), notice).await?;
        }
        Ok(())
    }
}
