//! Sends each lane's parts in order, until the platform takes each, refuses it for good, or keeps failing at it.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::{Error, Result};
use chrono::TimeDelta;
use futures::FutureExt;
use pinchbot_common::{Address, Backoff, Body, MessageId, Outgoing, Part, SendError};
use serde_json::json;
use tokio::{
    sync::{Notify, RwLock},
    time::sleep,
};
use tracing::warn;

use super::{duty::Duties, stuck};
use crate::{
    app::{Account, App, Change, Moment, News, Next, Pokes, Work, Workers},
    notice::plain,
    outbox::Letter,
    secrets,
    store::{Lane, Queued, Recipient},
};

const TRIES_AT_A_PANIC: usize = 3;

#[derive(Default)]
pub struct Outbox {
    pub lanes: Workers<Lane>,
    /// Shared from the start of a send until it is ticked off.
    sending: RwLock<()>,
    pub(super) ticked_off: Notify,
    pub(super) duties: Duties,
}

impl Outbox {
    /// Lets the sends under way finish, so that none is repeated after a restart, and begins no other.
    pub async fn close(&self) {
        std::mem::forget(self.sending.write().await);
    }
}

impl App {
    pub fn wake_lane(self: &Arc<Self>, lane: Lane) {
        if self.on_duty_since(&lane.account).is_none() {
            self.tell_peers(|| News::Lane(lane.account.clone(), lane.recipient.clone()));
        }
        self.look_at_lane(lane);
    }

    pub fn look_at_lane(self: &Arc<Self>, lane: Lane) {
        if self.served(&lane.account).is_some() && self.on_duty_since(&lane.account).is_some() {
            self.outbox.lanes.poke(self, lane);
        }
    }
}

impl Work for Lane {
    fn step(&self, app: &Arc<App>, _: Pokes) -> impl Future<Output = Result<Next>> + Send {
        deliver_next(app, self)
    }

    async fn give_up(&self, app: &Arc<App>, why: &Error) -> Result<Next> {
        let mut change = app.change().await?;
        let id = change.db.set_oldest_part_aside(self).await?;
        // Once for a chat, since the notice may have to go the same way.
        if id.is_some() && change.db.is_news(&format!("unsent {self:?}"), TimeDelta::hours(1)).await? {
            let notice = app.voice.part_given_up(&self.recipient.to_string(), &plain(&format!("{why:#}")));
            change.tell_owner_of(None, None, notice).await?;
        }
        change.commit().await?;
        app.outbox.ticked_off.notify_waiters();
        Ok(if id.is_some() { Next::Again } else { Next::Retire })
    }
}

async fn deliver_next(app: &Arc<App>, lane: &Lane) -> Result<Next> {
    let Some((account, on_duty_since)) = app.served(&lane.account).zip(app.on_duty_since(&lane.account)) else {
        return Ok(Next::Retire);
    };
    let Some(mut queued) = app.store.read().await.next_in_lane(lane).await? else { return Ok(Next::Retire) };
    // A part that a power cut took back would be written, and sent, a second time.
    app.store.sync().await?;
    // The process before this one may have died between sending a part and ticking it off.
    let (mut may_have_arrived, mut panics) = (queued.at < on_duty_since, 0);
    let mut backoff = Backoff::new(Duration::from_millis(500), Duration::from_secs(60));
    loop {
        let sending = app.outbox.sending.read().await;
        let attempt = AssertUnwindSafe(send(account, &lane.recipient, &queued, may_have_arrived)).catch_unwind();
        let outcome = app.store.while_held(Box::pin(attempt)).await.unwrap_or_else(|_| {
            panics += 1;
            let error = if panics < TRIES_AT_A_PANIC { SendError::Unconfirmed } else { SendError::Refused };
            Err(error("sending it panicked".into()))
        });
        let wait = match outcome {
            Ok((address, message)) => {
                tick_off(app, account, lane, &queued, Ok((&address, &message))).await?;
                app.run_hook(Moment::MessageSent, || {
                    let (Body::Text(Part { markup: text })
                    | Body::File { name: text, .. }
                    | Body::Poll { question: text, .. }) = &queued.parcel.body;
                    json!({"account": lane.account, "to": lane.recipient, "message": message, "text": text})
                });
                return Ok(Next::Again);
            }
            Err(refusal @ (SendError::Refused(_) | SendError::Barred(_))) => {
                warn!("{} did not take a message for {}: {refusal}", account.title(), lane.recipient);
                tick_off(app, account, lane, &queued, Err(&refusal)).await?;
                return Ok(Next::Again);
            }
            Err(SendError::RetryAfter(wait)) => wait,
            Err(error) => {
                if Box::pin(stuck::is_hopeless(app, account, &lane.recipient, &mut queued, &error)).await? {
                    warn!("a message for {} on {} is given up: {error}", lane.recipient, account.title());
                    tick_off(app, account, lane, &queued, Err(&error)).await?;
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
        if app.store.read().await.next_in_lane(lane).await?.is_none_or(|next| next.id != queued.id) {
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
    let Queued { id, at, parcel, .. } = queued;
    Ok(Outgoing {
        address: account.address_of(to).await?,
        body: parcel.body.clone(),
        reply_to: parcel.reply_to.clone(),
        buttons: parcel.buttons.clone(),
        replaces: parcel.replaces.clone(),
        interaction: parcel.interaction.clone(),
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
async fn tick_off(
    app: &Arc<App>,
    account: &Account,
    lane: &Lane,
    queued: &Queued,
    receipt: Result<(&Address, &MessageId), &SendError>,
) -> Result<()> {
    let record = || async {
        let mut change = app.change().await?;
        match receipt {
            Ok(sent) => change.db.tick_off(queued.id, Ok(sent)).await?,
            Err(refusal) => change.record_refusal(account, lane, queued, refusal).await?,
        }
        change.commit().await
    };
    if let Err(error) = app.wait_out("record a delivery", record).await {
        app.wait_out("set a part aside", || lane.give_up(app, &error)).await?;
    }
    app.outbox.ticked_off.notify_waiters();
    if let Body::File { path, .. } = &queued.parcel.body {
        _ = tokio::fs::remove_file(path).await;
    }
    Ok(())
}

impl Change<'_> {
    async fn record_refusal(
        &mut self,
        account: &Account,
        lane: &Lane,
        queued: &Queued,
        refusal: &SendError,
    ) -> Result<()> {
        let (reason, voice) = (reason_for(refusal), self.app.voice);
        self.db.tick_off(queued.id, Err(&reason)).await?;
        if let Some(run) = queued.parcel.run {
            self.fail_run(run, &reason).await?;
        }
        if matches!(queued.parcel.body, Body::File { .. }) && !queued.tries.is_announced {
            let notice = stuck::not_delivered(voice, &queued.parcel.body, &reason);
            let letter = Letter { interaction: queued.parcel.interaction.clone(), ..notice.into() };
            self.post(account, lane.recipient.clone(), letter).await?;
        }
        if matches!(refusal, SendError::Barred(_)) {
            // Without its topic, so that the owner hears of a chat only once.
            let chat = match &lane.recipient {
                Recipient::Chat(address) => address.chat.to_string(),
                person => person.to_string(),
            };
            let notice = voice.barred(&plain(&account.title()), &chat, &plain(&reason));
            self.tell_owner_once(account, TimeDelta::days(7), notice).await?;
        }
        Ok(())
    }
}
