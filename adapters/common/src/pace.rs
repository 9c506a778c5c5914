//! Works out how long to wait under a platform's rate limit, and after a failure.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

/// A rate limit: one request for each `interval`, after a first `burst` that need not wait.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub interval: Duration,
    pub burst: u32,
}

/// Applies a [`Pace`] to each key separately. Idle keys are forgotten.
#[derive(Debug)]
pub struct Pacer<K> {
    pace: Pace,
    idle_at: Mutex<HashMap<K, Instant>>,
}

impl<K: Eq + Hash> Pacer<K> {
    pub fn new(pace: Pace) -> Self {
        Self { pace, idle_at: Mutex::default() }
    }

    /// Reserves the next free slot, and returns the wait until it.
    pub fn reserve(&self, key: K, now: Instant) -> Duration {
        self.reserve_within(key, now, Duration::MAX)
    }

    /// Reserves a slot only if one is free now.
    pub fn admit(&self, key: K, now: Instant) -> bool {
        self.reserve_within(key, now, Duration::ZERO).is_zero()
    }

    fn reserve_within(&self, key: K, now: Instant, max_wait: Duration) -> Duration {
        let mut idle_at = self.idle_at.lock().unwrap_or_else(PoisonError::into_inner);
        if idle_at.len() == idle_at.capacity() {
            idle_at.retain(|_, at| *at > now);
        }
        let at = idle_at.entry(key).or_insert(now);
        let debt = at.saturating_duration_since(now) + self.pace.interval;
        let wait = debt.saturating_sub(self.pace.interval * self.pace.burst);
        if wait <= max_wait {
            *at = now + debt;
        }
        wait
    }
}

/// Delays that double up to a cap.
#[derive(Clone, Debug)]
pub struct Backoff {
    first: Duration,
    cap: Duration,
    failures: u32,
}

impl Backoff {
    pub const fn new(first: Duration, cap: Duration) -> Self {
        Self { first, cap, failures: 0 }
    }

    /// Counts a failure, and returns the wait before the next try.
    pub fn fail(&mut self) -> Duration {
        let wait = self.first.saturating_mul(2_u32.saturating_pow(self.failures));
        self.failures = self.failures.saturating_add(1);
        wait.min(self.cap)
    }

    pub fn failures(&self) -> u32 {
        self.failures
    }

    pub fn reset(&mut self) {
        self.failures = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn requests_after_the_burst_are_spaced() {
        let pacer = Pacer::new(Pace { interval: SECOND, burst: 2 });
        let now = Instant::now();
        assert_eq!([0; 4].map(|_| pacer.reserve("a", now).as_secs()), [0, 0, 1, 2]);
        assert_eq!(pacer.reserve("a", now + SECOND * 3), Duration::ZERO);
    }

    #[test]
    fn each_key_has_its_own_burst() {
        let pacer = Pacer::new(Pace { interval: SECOND, burst: 2 });
        let now = Instant::now();
        assert_eq!([0; 4].map(|_| pacer.reserve("a", now).as_secs()), [0, 0, 1, 2]);
        assert_eq!(pacer.reserve("b", now), Duration::ZERO);
    }

    #[test]
    fn a_refused_request_books_nothing() {
        let pacer = Pacer::new(Pace { interval: SECOND, burst: 1 });
        let now = Instant::now();
        assert_eq!([0; 3].map(|_| pacer.admit((), now)), [true, false, false]);
        assert!(pacer.admit((), now + SECOND));
    }

    #[test]
    fn delays_double_up_to_the_cap() {
        let mut backoff = Backoff::new(SECOND, SECOND * 5);
        assert_eq!([0; 5].map(|_| backoff.fail().as_secs()), [1, 2, 4, 5, 5]);
        backoff.reset();
        assert_eq!(backoff.fail(), SECOND);
    }
}
