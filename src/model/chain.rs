//! Asks a model and its fallbacks until one answers.
//!
//! Retries here take seconds. The caller waits out longer outages, with the turn saved in the database.

use std::time::Duration;

use tokio::time::Instant;
use tracing::Instrument;

use crate::{
    client::Model,
    failure::{Failure, FailureClass},
    message::{Completion, Request},
    meter::Meter,
};

/// How long a failed model moves to the end of the chain, unless its server named a time.
const DEFAULT_COOLDOWN: Duration = Duration::from_secs(60);
const MAX_COOLDOWN: Duration = Duration::from_secs(600);

/// A model that has written one bad tool call seldom writes another.
const RETRIES_AFTER_A_BAD_CALL: usize = 2;

/// How often one model is retried.
struct RetryPolicy {
    delays: &'static [Duration],
    /// No retry starts later than this after the first try did.
    within: Duration,
}

const LAST_RESORT: RetryPolicy = RetryPolicy {
    delays: &[Duration::from_millis(200), Duration::from_millis(500), Duration::from_millis(1200)],
    within: Duration::from_secs(15),
};
const WITH_FALLBACK: RetryPolicy =
    RetryPolicy { delays: &[Duration::from_millis(200)], within: Duration::from_secs(2) };
const ONCE: RetryPolicy = RetryPolicy { delays: &[], within: Duration::ZERO };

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

    /// From now on each model is tried once, so no time is spent waiting.
    pub fn stop_retrying(&mut self) {
        self.may_retry = false;
    }

    pub fn primary(&self) -> &Model {
        &self.primary
    }

    /// In the order in which they are tried.
    pub fn models(&self) -> impl Iterator<Item = &Model> {
        std::iter::once(&self.primary).chain(&self.fallbacks)
    }

    #[cfg(test)]
    pub async fn complete(&self, request: &Request<'_>, meter: &Meter) -> Result<Completion, Failure> {
        self.complete_noting(request, meter, |_| {}).await
    }

    /// `note` is given each model's failure, also when a fallback then answers.
    ///
    /// # Errors
    /// An overflow of the window is returned at once, so that the caller can shrink the request. Otherwise it fails
    /// only when every model has failed: with a failure that shrinking can mend, else one that waiting can, else the
    /// first model's.
    pub async fn complete_noting(
        &self,
        request: &Request<'_>,
        meter: &Meter,
        note: impl Fn(&Failure),
    ) -> Result<Completion, Failure> {
        let models = self.models();
        let (down, up): (Vec<_>, Vec<_>) = models.enumerate().partition(|(_, model)| model.health().is_down());
        let mut failures = Vec::new();
        for (tried, (rank, model)) in up.iter().chain(&down).enumerate() {
            let usual = if tried + 1 < up.len() { WITH_FALLBACK } else { LAST_RESORT };
            let policy = if self.may_retry { usual } else { ONCE };
            let span = tracing::error_span!("model", model = model.reference());
            match complete_with_retries(model, request, meter, policy).instrument(span).await {
                Ok(completion) => {
                    model.health().note_answer();
                    return Ok(completion);
                }
                Err(failure) if failure.class == FailureClass::Overflow && !failure.is_over_allowance => {
                    return Err(failure);
                }
                Err(failure) => {
                    // The provider's own words may quote a private chat.
                    tracing::warn!("{} {}", failure.model, failure.class.description());
                    tracing::debug!("{failure}");
                    model.health().set(cooldown(failure.class));
                    note(&failure);
                    failures.push((rank, failure));
                }
            }
        }
        let most_useful = failures
            .into_iter()
            .min_by_key(|(rank, failure)| (!failure.is_over_allowance, !failure.class.is_temporary(), *rank));
        Err(most_useful.expect("the primary was tried").1)
    }
}

async fn complete_with_retries(
    model: &Model,
    request: &Request<'_>,
    meter: &Meter,
    policy: RetryPolicy,
) -> Result<Completion, Failure> {
    let start = Instant::now();
    let mut bad_calls = 0;
    let mut delays = policy.delays.iter();
    let mut was_empty = false;
    loop {
        let failure = match model.complete_on(meter, request).await {
            Ok(completion) => return Ok(completion),
            Err(failure) => failure,
        };
        if failure.class == FailureClass::Empty && !was_empty {
            was_empty = true;
            continue;
        }
        if failure.class == FailureClass::BadCall && bad_calls < RETRIES_AFTER_A_BAD_CALL {
            bad_calls += 1;
            continue;
        }
        let delay = match (failure.class, delays.next()) {
            (FailureClass::RateLimited(Some(asked)), Some(delay)) => asked.max(*delay),
            // The jitter keeps turns that failed together from retrying together.
            (class, Some(delay)) if class.is_temporary() => delay.mul_f64(0.75 + fastrand::f64() / 2.0),
            _ => return Err(failure),
        };
        if delay > policy.within.saturating_sub(start.elapsed()) {
            return Err(failure);
        }
        tracing::debug!(?delay, "retrying: {failure}");
        tokio::time::sleep(delay).await;
    }
}

fn cooldown(class: FailureClass) -> Option<Duration> {
    match class {
        FailureClass::RateLimited(Some(asked)) => Some(asked.min(MAX_COOLDOWN)),
        FailureClass::RateLimited(None)
        | FailureClass::Unavailable
        | FailureClass::NoCredit
        | FailureClass::BadKey
        | FailureClass::NoSuchModel
        | FailureClass::WrongRegion
        | FailureClass::Untrusted => Some(DEFAULT_COOLDOWN),
        // These say more about the request than about the model.
        FailureClass::Overflow
        | FailureClass::Empty
        | FailureClass::OutputLimit
        | FailureClass::BadCall
        | FailureClass::Other => None,
    }
}
