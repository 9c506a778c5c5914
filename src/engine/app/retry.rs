//! How long failed work is tried again. Only an outage of the database or its disk is waited out, and the owner hears
//! of that. Any other fault gets a few tries.

use std::{panic::AssertUnwindSafe, time::Duration};

use anyhow::{Error, Result, anyhow};
use futures::FutureExt;
use pinchbot_common::Backoff;
use pinchbot_store::is_an_outage;
use tokio::time::{Instant, sleep};
use tracing::error;

use super::{ALARM_DELAY, App};

const MAX_TRIES: u32 = 5;

/// Marks an error whose work has had all its tries, so that the work around it is not tried again.
#[derive(Debug, thiserror::Error)]
#[error("it was tried {MAX_TRIES} times")]
struct OutOfTries;

/// The failures of one piece of work since it last succeeded.
pub struct Retry {
    backoff: Backoff,
    outage_since: Option<Instant>,
    faults: u32,
}

impl Default for Retry {
    fn default() -> Self {
        Self {
            backoff: Backoff::new(Duration::from_millis(200), Duration::from_secs(5)),
            outage_since: None,
            faults: 0,
        }
    }
}

impl Retry {
    /// Counts a failure, and returns the wait before the next try. `None` if there is to be none.
    pub async fn after(&mut self, app: &App, purpose: &str, error: &Error) -> Option<Duration> {
        error!("cannot {purpose}: {error:#}");
        if error.is::<OutOfTries>() {
            return None;
        }
        if !is_an_outage(error) {
            self.faults += 1;
        } else if self.outage_since.get_or_insert_with(Instant::now).elapsed() > ALARM_DELAY {
            app.raise_alarm(error).await;
        }
        (self.faults < MAX_TRIES).then(|| self.backoff.fail())
    }

    /// Counts a failure, and returns when it is time for the next try. If there is to be none, the error is passed on.
    pub async fn wait(&mut self, app: &App, purpose: &str, error: Error) -> Result<()> {
        let Some(wait) = Box::pin(self.after(app, purpose, &error)).await else {
            return Err(error.context(OutOfTries));
        };
        sleep(wait).await;
        Ok(())
    }
}

impl App {
    /// Repeats the attempt for as long as an outage fails it. Any other error, or a panic, is returned at once.
    pub async fn wait_out<T, F>(&self, purpose: &str, attempt: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let mut retry = Retry::default();
        loop {
            match catch_panic(attempt()).await {
                Err(error) if is_an_outage(&error) => {
                    sleep(retry.after(self, purpose, &error).await.unwrap_or_default()).await;
                }
                outcome => return outcome.inspect_err(|error| error!("cannot {purpose}: {error:#}")),
            }
        }
    }
}

pub fn catch_panic<T>(work: impl Future<Output = Result<T>>) -> impl Future<Output = Result<T>> {
    AssertUnwindSafe(work).catch_unwind().map(|outcome| outcome.unwrap_or_else(|_| Err(anyhow!("it panicked"))))
}
