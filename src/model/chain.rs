//! Asks a model and its fallbacks until one answers.
//!
//! Retries here take seconds. Longer outages are the caller's to sit out, with the turn parked on disk.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use chrono::{DateTime, Utc};
use tokio::time::Instant;
use tracing::Instrument;

use crate::{Class, Completion, Failure, Meter, Model, Request};

/// How long a failed model is asked last, unless it said when to come back.
const DOWN_FOR: Duration = Duration::from_secs(60);
const DOWN_AT_MOST: Duration = Duration::from_secs(600);

/// How hard one model is tried.
struct Effort {
    pauses: &'static [Duration],
    /// No retry starts later than this after the first try did.
    within: Duration,
}

const LAST_RESORT: Effort = Effort {
    pauses: &[Duration::from_millis(200), Duration::from_millis(500), Duration::from_millis(1200)],
    within: Duration::from_secs(15),
};
const WITH_FALLBACK: Effort = Effort { pauses: &[Duration::from_millis(200)], within: Duration::from_secs(2) };
const ONCE: Effort = Effort { pauses: &[], within: Duration::ZERO };

/// A model and its fallbacks.
#[derive(Clone, Debug)]
pub struct Chain {
    primary: Model,
    fallbacks: Vec<Model>,
    may_retry: bool,
}

impl Chain {
    pub fn new(primary: Model, mut fallbacks: Vec<Model>) -> Self {
        fallbacks.retain(|fallback| fallback.reference() != primary.reference());
        Self { primary, fallbacks, may_retry: true }
    }

    /// Each model is then tried once, so no time is spent waiting.
    pub fn stop_retrying(&mut self) {
        self.may_retry = false;
    }

    pub fn primary(&self) -> &Model {
        &self.primary
    }

    /// # Errors
    /// An overflow at once, for the caller to shrink the request. Otherwise, when every model has failed,
    /// the first failure that can pass, or else the first model's.
    pub async fn complete(&self, request: &Request<'_>, meter: &Meter) -> Result<Completion, Failure> {
        let models = std::iter::once(&self.primary).chain(&self.fallbacks);
        let (down, up): (Vec<_>, Vec<_>) = models.enumerate().partition(|(_, model)| model.health().is_down());
        let mut failures = Vec::new();
        for (tried, (rank, model)) in up.iter().chain(&down).enumerate() {
            let usual = if tried + 1 < up.len() { WITH_FALLBACK } else { LAST_RESORT };
            let effort = if self.may_retry { usual } else { ONCE };
            let span = tracing::error_span!("model", model = model.reference());
            match persist(model, request, meter, effort).instrument(span).await {
                Ok(completion) => {
                    model.health().note_answer();
                    return Ok(completion);
                }
                Err(failure) if failure.class == Class::Overflow => return Err(failure),
                Err(failure) => {
                    // The provider's own words may quote a private chat.
                    tracing::warn!("{} {}", failure.model, failure.class.in_words());
                    tracing::debug!("{failure}");
                    model.health().set(down_for(failure.class));
                    failures.push((rank, failure));
                }
            }
        }
        let most_useful = failures.into_iter().min_by_key(|(rank, failure)| (!failure.class.can_pass(), *rank));
        Err(most_useful.expect("the primary was tried").1)
    }
}

async fn persist(model: &Model, request: &Request<'_>, meter: &Meter, effort: Effort) -> Result<Completion, Failure> {
    let start = Instant::now();
    let mut pauses = effort.pauses.iter();
    let mut was_empty = false;
    loop {
        let failure = match model.complete_on(meter, request).await {
            Ok(completion) => return Ok(completion),
            Err(failure) => failure,
        };
        if failure.class == Class::Empty && !was_empty {
            was_empty = true;
            continue;
        }
        let pause = match (failure.class, pauses.next()) {
            (Class::RateLimited(Some(asked)), Some(pause)) => asked.max(*pause),
            // Spread out, so that turns that failed together do not come back together.
            (class, Some(pause)) if class.can_pass() => pause.mul_f64(0.75 + fastrand::f64() / 2.0),
            _ => return Err(failure),
        };
        if pause > effort.within.saturating_sub(start.elapsed()) {
            return Err(failure);
        }
        tracing::debug!(?pause, "retrying: {failure}");
        tokio::time::sleep(pause).await;
    }
}

fn down_for(class: Class) -> Option<Duration> {
    match class {
        Class::RateLimited(Some(asked)) => Some(asked.min(DOWN_AT_MOST)),
        Class::RateLimited(None) | Class::Unavailable | Class::NoCredit | Class::BadKey => Some(DOWN_FOR),
        // These say more about the request than about the model.
        Class::Overflow | Class::Empty | Class::OutputLimit | Class::Other => None,
    }
}

/// How a model has fared lately. It lives with the model, so every chain knows.
#[derive(Default)]
pub(super) struct Health(Mutex<Fared>);

#[derive(Default)]
struct Fared {
    down_until: Option<Instant>,
    answered_at: Option<DateTime<Utc>>,
}

impl Health {
    fn lock(&self) -> MutexGuard<'_, Fared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_down(&self) -> bool {
        self.lock().down_until.is_some_and(|until| Instant::now() < until)
    }

    fn set(&self, down_for: Option<Duration>) {
        self.lock().down_until = down_for.map(|time| Instant::now() + time);
    }

    fn note_answer(&self) {
        *self.lock() = Fared { down_until: None, answered_at: Some(Utc::now()) };
    }

    pub fn answered_at(&self) -> Option<DateTime<Utc>> {
        self.lock().answered_at
    }
}
