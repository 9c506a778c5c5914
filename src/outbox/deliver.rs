//! Sends each lane's parts in order, until the platform takes each or refuses it for good.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_common::{Backoff, MessageId, Outgoing, SendError};
use serde_json::json;
use tokio::{sync::RwLock, time::sleep};
use tracing::{error, warn};

use crate::{
    app::{Account, App, Moment, Next, Workers},
    secrets,
    store::{Lane, Queued, Recipient},
};

pub struct Outbox {
    pub lanes: Workers<Lane>,
    /// Shared from the start of a send until it is ticked off.
    sending: RwLock<()>,
    opened_at: DateTime<Utc>,
}

impl Default for Outbox {
    fn default() -> Self {
        Self { lanes: Workers::default(), sending: RwLock::default(), opened_at: Utc::now() }
    }
}

impl Outbox {
    /// Lets the sends under way finish, so that none is repeated after a restart, and begins no other.
    pub async fn close(&self) {
        std::mem::forget(self.sending.write().await);
    }
}

impl App {
    pub fn wake_lane(self: &Arc<Self>, lane: Lane) {
        let Some(account) = self.served(&lane.account).cloned() else { return };
        let app = self.clone();
        self.outbox.lanes.poke(lane.clone(), move |_| deliver_next(app.clone(), account.clone(), lane.clone()));
    }
}

async fn deliver_next(app: Arc<App>, account: Arc<Account>, lane: Lane) -> Result<Next> {
    let Some(queued) = app.store.read().await.next_in_lane(&lane).await? else { return Ok(Next::Retire) };
    // The process before this one may have died between sending a part and ticking it off.
    let mut may_have_arrived = queued.at < app.outbox.opened_at;
    let mut backoff = Backoff::new(Duration::from_millis(500), Duration::from_secs(60));
    loop {
        let sending = app.outbox.sending.read().await;
        let wait = match send(&account, &lane.recipient, &queued, may_have_arrived).await {
            Ok(message) => {
                let next = tick_off(&app, &queued, Ok(&message)).await;
                let text = &queued.parcel.part.markup;
                app.run_hook(
                    Moment::MessageSent,
                    || json!({"account": lane.account, "to": lane.recipient, "message": message, "text": text}),
                );
                return Ok(next);
            }
            Err(SendError::Refused(reason)) => {
                warn!("{} refused a message for {:?}: {reason}", account.title(), lane.recipient);
                return Ok(tick_off(&app, &queued, Err(&secrets::scrub(&reason.to_string()))).await);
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
    queued: &Queued,
    may_have_arrived: bool,
) -> Result<MessageId, SendError> {
    let address = match to {
        Recipient::Chat(address) => address.clone(),
        Recipient::Person(person) => account.platform.direct_chat(person).await?.into(),
    };
    let outgoing = Outgoing {
        address,
        body: pinchbot_common::Body::Text(queued.parcel.part.clone()),
        replaces: None,
        interaction: None,
        reply_to: queued.parcel.reply_to.clone(),
        buttons: Vec::from_iter(Some(queued.parcel.buttons.clone()).filter(|row| !row.is_empty())),
        // The time keeps it apart from the same id in an earlier database.
        nonce: format!("{:x}-{:x}", queued.at.timestamp_millis(), queued.id),
        unconfirmed_since: may_have_arrived.then_some(queued.at),
    };
    account.platform.send(&outgoing).await
}

/// Does not give up, since the part would then be sent again.
async fn tick_off(app: &Arc<App>, queued: &Queued, receipt: Result<&MessageId, &str>) -> Next {
    let record = async || {
        let mut change = app.change().await?;
        change.db.tick_off(queued.id, receipt).await?;
        if let (Some(run), Err(reason)) = (queued.parcel.run, receipt) {
            change.fail_run(run, reason).await?;
        }
        change.commit().await
    };
    while let Err(error) = record().await {
        error!("cannot record a delivery: {error:#}");
        sleep(Duration::from_secs(1)).await;
    }
    Next::Again
}
