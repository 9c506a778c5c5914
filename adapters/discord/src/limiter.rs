//! Keeps requests under Discord's limits: those it announces for a route in a channel, and 50 a second overall.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use reqwest::header::HeaderMap;

const SECOND: Duration = Duration::from_secs(1);

/// A kind of request, and the channel or server that it goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bucket(pub &'static str, pub u64);

/// Whether a request goes before others that wait.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Priority {
    /// Someone is waiting for the request.
    High,
    /// Reactions, typing and catching up may use only half of the limit, so that answers are not held up.
    Low,
}

impl Priority {
    fn per_second(self) -> usize {
        match self {
            Self::High => 50,
            Self::Low => 25,
        }
    }
}

struct Window {
    limit: u32,
    remaining: u32,
    length: Duration,
    ends: Instant,
}

/// The rate limits that hold at present.
#[derive(Default)]
pub(crate) struct Limiter {
    windows: HashMap<Bucket, Window>,
    last_second: VecDeque<Instant>,
    all_paused_until: Option<Instant>,
}

impl Limiter {
    /// Counts a request if it may go now, or else returns when to ask again.
    pub fn admit(&mut self, bucket: Bucket, priority: Priority, now: Instant) -> Result<(), Instant> {
        while self.last_second.pop_front_if(|at| *at + SECOND <= now).is_some() {}
        let global = self.globally_limited_until(priority);
        let window = self.windows.get_mut(&bucket);
        let exhausted = window.as_ref().filter(|window| window.remaining == 0).map(|window| window.ends);
        if let Some(later) = global.max(exhausted).max(self.all_paused_until).filter(|at| *at > now) {
            return Err(later);
        }
        if let Some(window) = window {
            if window.ends <= now {
                // The new window is a guess, which keeps all waiting requests from going at once. The next response
                // corrects it.
                window.remaining = window.limit;
                window.ends = now + window.length;
            }
            window.remaining = window.remaining.saturating_sub(1);
        }
        self.last_second.push_back(now);
        Ok(())
    }

    /// Whether a request could go now and still leave a slot for a more important one.
    pub fn has_spare(&self, bucket: Bucket, now: Instant) -> bool {
        let global = self.globally_limited_until(Priority::Low);
        let scarce = self.windows.get(&bucket).filter(|window| window.remaining < 2).map(|window| window.ends);
        global.max(scarce).max(self.all_paused_until).is_none_or(|at| at <= now)
    }

    pub fn learn(&mut self, bucket: Bucket, headers: &HeaderMap, now: Instant) {
        let announced = || {
            let length = seconds(header(headers, "x-ratelimit-reset-after")?)?;
            let mut remaining: u32 = header(headers, "x-ratelimit-remaining")?;
            let limit = header(headers, "x-ratelimit-limit")?;
            // Requests that are still under way are in our count and not yet in Discord's.
            if let Some(ours) = self.windows.get(&bucket).filter(|window| window.ends > now) {
                remaining = remaining.min(ours.remaining);
            }
            Some(Window { limit, remaining, length, ends: now + length })
        };
        if let Some(window) = announced() {
            self.set(bucket, window, now);
        }
    }

    pub fn pause(&mut self, bucket: Bucket, wait: Duration, now: Instant) {
        self.set(bucket, Window { limit: 1, remaining: 0, length: Duration::ZERO, ends: now + wait }, now);
    }

    pub fn pause_all(&mut self, wait: Duration, now: Instant) {
        self.all_paused_until = self.all_paused_until.max(Some(now + wait));
    }

    fn globally_limited_until(&self, priority: Priority) -> Option<Instant> {
        self.last_second.iter().nth_back(priority.per_second() - 1).map(|at| *at + SECOND)
    }

    fn set(&mut self, bucket: Bucket, window: Window, now: Instant) {
        if self.windows.len() == self.windows.capacity() {
            self.windows.retain(|_, window| window.ends > now);
        }
        self.windows.insert(bucket, window);
    }
}

pub(crate) fn header<T: std::str::FromStr>(headers: &HeaderMap, name: &str) -> Option<T> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

/// Converts a wait that the server asked for, and caps it at a day.
pub(crate) fn seconds(count: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(count.min(86_400.0)).ok().filter(|_| !count.is_nan())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fifty_go_in_a_second_and_side_work_leaves_half_for_answers() {
        let mut limiter = Limiter::default();
        let now = Instant::now();
        let mut admitted =
            |priority, at| (0..99).filter(|&n| limiter.admit(Bucket("", n), priority, at).is_ok()).count();
        assert_eq!(admitted(Priority::Low, now), 25);
        assert_eq!(admitted(Priority::High, now), 25);
        assert_eq!(admitted(Priority::High, now + SECOND / 2), 0);
        assert_eq!(admitted(Priority::High, now + SECOND), 50);
    }

    #[test]
    fn a_pause_holds_one_bucket_or_all() {
        let mut limiter = Limiter::default();
        let now = Instant::now();
        let paused = Bucket("send", 1);
        let other = Bucket("send", 2);
        limiter.pause(paused, SECOND * 3, now);
        assert_eq!(limiter.admit(paused, Priority::High, now), Err(now + SECOND * 3));
        assert_eq!(limiter.admit(other, Priority::High, now), Ok(()));
        limiter.pause_all(SECOND, now);
        assert_eq!(limiter.admit(other, Priority::High, now), Err(now + SECOND));
        assert_eq!(limiter.admit(paused, Priority::High, now + SECOND * 3), Ok(()));
    }

    #[test]
    fn an_absurd_wait_is_capped_or_ignored() {
        let waits = [0.25, 1e300, -1.0, f64::NAN].map(seconds);
        assert_eq!(waits, [Some(SECOND / 4), Some(SECOND * 86_400), None, None]);
    }
}
