//! One node sends for each account, so that its pace holds across nodes.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_store::Claim;
use tokio::time::sleep;
use tracing::error;

use crate::app::{Account, App};

/// The accounts that this process sends for, and since when.
pub(super) type Duties = Mutex<HashMap<String, (DateTime<Utc>, Claim)>>;

impl App {
    /// Returns once this process is the one that sends for the account, which it then stays.
    pub async fn take_duty(self: &Arc<Self>, account: &Account) {
        let claim = loop {
            match self.store.claim(&account.duty()).await {
                Ok(Some(claim)) => break claim,
                _ => sleep(Duration::from_millis(500)).await,
            }
        };
        // Another node's clock may be ahead.
        let since = Utc::now() + TimeDelta::seconds(if self.store.is_shared() { 10 } else { 0 });
        self.outbox.duties.lock().unwrap_or_else(PoisonError::into_inner).insert(account.name.clone(), (since, claim));
        self.look_at_everything().await.unwrap_or_else(|error| error!("cannot look for work: {error:#}"));
    }

    pub fn on_duty_since(&self, account: &str) -> Option<DateTime<Utc>> {
        self.outbox.duties.lock().unwrap_or_else(PoisonError::into_inner).get(account).map(|(since, _)| *since)
    }
}
