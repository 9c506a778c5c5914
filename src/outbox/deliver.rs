//! Sends each lane's parts in order, until the platform takes each or refuses it for good.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use futures::FutureExt;
use pinchbot_common::{Address, Backoff, Body, MessageId, Outgoing, Part, SendError};
use serde_json::json;
use tokio::{
    sync::{Notify, RwLock},
    time::sleep,
};
use tracing::{error, warn};

use super::duty::Duties;
use crate::{
    app::{Account, App, Change, Moment, News, Next, Workers},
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
        let Some((account, since)) = self.served(&lane.account).cloned().zip(self.on_duty_since(&lane.account)) else {
            return;
        };
        let app = self.clone();
        self.outbox.lanes.poke(lane.clone(), move |_| deliver_next(app.clone(), account.clone(), lane.clone(), since));
    }
}

async fn deliver_next(app: Arc<App>, account: Arc<Account>, lane: Lane, on_duty_since: DateTime<Utc>) -> Result<Next> {
    let Some(queued) = app.store.read().await.next_in_lane(&lane).await? else { return Ok(Next::Retire) };
    // A part that a power cut took back would be written, and sent, a second time.
    app.store.sync().await?;
    // The process before this one may have died between sending a part and ticking it off.
    let (mut may_have_arrived, mut panics) = (queued.at < on_duty_since, 0);
    let mut backoff = Backoff::new(Duration::from_millis(500), Duration::from_secs(60));
    loop {
        let sending = app.outbox.sending.read().await;
        let attempt = AssertUnwindSafe(send(&account, &lane.recipient, &queued, may_have_arrived)).catch_unwind();
        let outcome = app.store.while_held(Box::pin(attempt)).await.unwrap_or_else(|_| {
            panics += 1;
            let error = if panics < TRIES_AT_A_PANIC { SendError::Unconfirmed } else { SendError::Refused };
            Err(error("sending it panicked".into()))
        });
        let wait = match outcome {
            Ok((address, message)) => {
                tick_off(&app, &account, &lane, &queued, Ok((&address, &message))).await;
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
                tick_off(&app, &account, &lane, &queued, Err(&refusal)).await;
                return Ok(Next::Again);
            }
            Err(SendError::RetryAfter(wait)) => wait,
            Err(error) => {
                may_have_arrived |= matches!(error, SendError::Unconfirmed(_));
                warn!("a message for {} will be sent again: {error}", account.title());
                backoff.fail()
            }
        };
        drop(sending);
        sleep(wait).await;
        // `/stop` may have dropped it meanwhile.
        if app.store.read().await.next_in_lane(&lane).await?.is_none_or(|next| next.id != queued.id) {
            return Ok(Next::Again);
        }
    }
}

async fn send(
    account: &Account,
    to: &Recipient,
    Queued { id, at, parcel }: &Queued,
    may_have_arrived: bool,
) -> Result<(Address, MessageId), SendError> {
    let outgoing = Outgoing {
        address: account.address_of(to).await?,
        body: parcel.body.clone(),
        reply_to: parcel.reply_to.clone(),
        buttons: parcel.buttons.clone(),
        replaces: parcel.replaces.clone(),
        interaction: parcel.interaction.clone(),
        // The time keeps it apart from the same id in an earlier database.
        nonce: format!("{:x}-{id:x}", at.timestamp_millis()),
        unconfirmed_since: may_have_arrived.then_some(*at),
    };
    let message = account.platform.send(&outgoing).await?;
    Ok((outgoing.address, message))
}

/// Does not give up, since the part would then be sent again.
async fn tick_off(
    app: &Arc<App>,
    account: &Account,
    lane: &Lane,
    queued: &Queued,
    receipt: Result<(&Address, &MessageId), &SendError>,
) {
    let record = || async {
        let mut change = app.change().await?;
        match receipt {
            Ok(sent) => change.db.tick_off(queued.id, Ok(sent)).await?,
            Err(refusal) => change.record_refusal(account, lane, queued, refusal).await?,
        }
        change.commit().await
    };
    while let Err(error) = record().await {
        error!("cannot record a delivery: {error:#}");
        sleep(Duration::from_secs(1)).await;
    }
    app.outbox.ticked_off.notify_waiters();
    if let Body::File { path, .. } = &queued.parcel.body {
        _ = tokio::fs::remove_file(path).await;
    }
}

impl Change<'_> {
    async fn record_refusal(
        &mut self,
        account: &Account,
        lane: &Lane,
        queued: &Queued,
        refusal: &SendError,
    ) -> Result<()> {
        let reason = if let SendError::Refused(reason) = refusal { reason.to_string() } else { refusal.to_string() };
        let (reason, voice) = (secrets::scrub(&reason), self.app.voice);
        self.db.tick_off(queued.id, Err(&reason)).await?;
        if let Some(run) = queued.parcel.run {
            self.fail_run(run, &reason).await?;
        }
        if let Body::File { name, .. } = &queued.parcel.body {
            let notice = voice.not_delivered(&plain(name), &plain(&reason));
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
