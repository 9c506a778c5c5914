//! The conversations whose chatter a listening bot has yet to look at. A restart forgets them, which costs one look.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;
use pinchbot_store::Origin;

/// For each conversation, when to look, and its latest message.
#[derive(Default)]
pub struct Lulls(Mutex<HashMap<SessionKey, (DateTime<Utc>, Origin)>>);

impl Lulls {
    /// Takes the place of the conversation's earlier time. Returns whether the look is now due sooner.
    pub fn look_at(&self, time: DateTime<Utc>, origin: Origin) -> bool {
        self.entries().insert(origin.session.clone(), (time, origin)).is_none_or(|(before, _)| time < before)
    }

    pub fn take_due(&self, now: DateTime<Utc>) -> Vec<Origin> {
        self.entries().extract_if(|_, (time, _)| *time <= now).map(|(_, (_, origin))| origin).collect()
    }

    pub fn next_time(&self) -> Option<DateTime<Utc>> {
        self.entries().values().map(|(time, _)| *time).min()
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<SessionKey, (DateTime<Utc>, Origin)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
