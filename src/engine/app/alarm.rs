//! Tells the owner that the database has failed. This one notice cannot go through the outbox, which is in it.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::Result;
use pinchbot_common::{Body, Outgoing, UserId};
use pinchbot_store::Recipient;
use tokio::time::{Instant, timeout};
use tracing::warn;

use super::App;
use crate::{
    app::Account,
    notice::{Language, plain},
};

/// The owner is told only of an outage that lasts this long, since a restart of the server is not worth a message.
pub const ALARM_DELAY: Duration = Duration::from_secs(5);
const ALARM_INTERVAL: Duration = Duration::from_secs(3600);

/// When the owner was last told.
#[derive(Default)]
pub struct Alarm(Mutex<Option<Instant>>);

/// A way to reach the owner that needs no database.
pub struct AlarmChannel {
    account: Arc<Account>,
    owner: UserId,
    language: Language,
}

impl App {
    pub fn alarm_channel(&self) -> Option<AlarmChannel> {
        let grants = self.store.read().known_grants();
        let (account, owner) = self.find_owner(None, None, &grants)?;
        Some(AlarmChannel { account: account.clone(), owner, language: self.owners_language(None) })
    }

    pub async fn raise_alarm(&self, why: &anyhow::Error) {
        let is_due = {
            let mut told_at = self.alarm.0.lock().unwrap_or_else(PoisonError::into_inner);
            told_at.take_if(|at| at.elapsed() > ALARM_INTERVAL);
            let is_due = told_at.is_none();
            told_at.get_or_insert_with(Instant::now);
            is_due
        };
        if is_due && let Some(alarm_channel) = self.alarm_channel() {
            alarm_channel.call(why).await;
        }
    }
}

impl AlarmChannel {
    pub async fn call(&self, why: &anyhow::Error) {
        let notice = self.language.store_failing(&plain(&format!("{why:#}")));
        if !matches!(timeout(Duration::from_secs(10), self.send(&notice)).await, Ok(Ok(()))) {
            warn!("cannot tell the owner that the database has failed");
        }
    }

    async fn send(&self, markdown: &str) -> Result<()> {
        let address = self.account.address_of(&Recipient::Person(self.owner.clone())).await?;
        for part in self.account.platform.render(markdown) {
            let outgoing = Outgoing {
                address: address.clone(),
                body: Body::Text(part),
                reply_to: None,
                ping: None,
                buttons: Vec::new(),
                replaces: None,
                interaction: None,
                nonce: format!("{:x}", fastrand::u64(..)),
                unconfirmed_since: None,
            };
            self.account.platform.send(&outgoing).await?;
        }
        Ok(())
    }
}
