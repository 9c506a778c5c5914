//! Remembers which models have failed lately, so that a chain asks them last.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use chrono::{DateTime, Utc};
use tokio::time::Instant;

/// Whether a model has failed or answered lately. The model holds it, so all chains share it.
#[derive(Default)]
pub(super) struct Health(Mutex<State>);

#[derive(Default)]
struct State {
    down_until: Option<Instant>,
    answered_at: Option<DateTime<Utc>>,
}

impl Health {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_down(&self) -> bool {
        self.lock().down_until.is_some_and(|until| Instant::now() < until)
    }

    pub fn set(&self, cooldown: Option<Duration>) {
        self.lock().down_until = cooldown.map(|time| Instant::now() + time);
    }

    pub fn note_answer(&self) {
        *self.lock() = State { down_until: None, answered_at: Some(Utc::now()) };
    }

    pub fn answered_at(&self) -> Option<DateTime<Utc>> {
        self.lock().answered_at
    }
}
