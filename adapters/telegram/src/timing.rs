//! The adapter's timeouts and intervals.

use std::time::Duration;

use pinchbot_common::Backoff;

pub(crate) const TIMING: Timing = Timing {
    poll: Duration::from_secs(30),
    poll_grace: Duration::from_secs(5),
    request: Duration::from_secs(20),
    first_retry: Duration::from_millis(250),
    max_retry: Duration::from_secs(10),
    between_drafts: Duration::from_secs(1),
    between_edits: Duration::from_secs(3),
};

/// The adapter's timeouts and intervals. Tests use shorter ones.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// How long Telegram may hold a poll, in whole seconds.
    pub poll: Duration,
    /// How much longer to wait before the connection counts as dead.
    pub poll_grace: Duration,
    /// The timeout for any other request. It must outlast the 10 s that teloxide sleeps before it reports a 5xx.
    pub request: Duration,
    pub first_retry: Duration,
    pub max_retry: Duration,
    pub between_drafts: Duration,
    /// The interval between edits of a preview that is a real message.
    pub between_edits: Duration,
}

impl Timing {
    pub fn backoff(&self) -> Backoff {
        Backoff::new(self.first_retry, self.max_retry)
    }
}
