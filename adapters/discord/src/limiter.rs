//! Keeps requests under Discord's limits: those it announces for a route in a channel, and 50 a second overall.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use reqwest::header::HeaderMap;

const SECOND: Duration = Duration::from_secs(1);

/// A kind of request, and the channel or server that it goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bucket(pub &'static str, pub u64);

/// Whether a request goes before others that wait.
#[derive(Clone, Copy, Debug)]
pub enum Priority {
    /// Someone is waiting for it.
    Front,
    /// Reactions, typing and catching up, which must leave room for answers.
    Aside,
}

impl Priority {
    fn per_second(self) -> usize {
        match self {
            Self::Front => 50,
            Self::Aside => 25,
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
pub struct Limiter {
    windows: HashMap<Bucket, Window>,
    last_second: VecDeque<Instant>,
    all_paused_until: Option<Instant>,
}

impl Limiter {
    /// Counts a request, or tells when to ask again.
    pub fn admit(&mut self, bucket: Bucket, priority: Priority, now: Instant) -> Result<(), Instant> {
        while self.last_second.pop_front_if(|at| *at + SECOND <= now).is_some() {}
        let crowded = self.crowded_until(priority);
        let window = self.windows.get_mut(&bucket);
        let spent = window.as_ref().filter(|window| window.remaining == 0).map(|window| window.ends);
        if let Some(later) = crowded.max(spent).max(self.all_paused_until).filter(|at| *at > now) {
            return Err(later);
        }
        if let Some(window) = window {
            if window.ends <= now {
                // A guess, so that all who waited do not go at once. The next response corrects it.
                window.remaining = window.limit;
                window.ends = now + window.length;
            }
            window.remaining = window.remaining.saturating_sub(1);
        }
        self.last_second.push_back(now);
        Ok(())
    }

    /// Whether a request could go now, and leave room for one that matters more.
    pub fn has_spare(&self, bucket: Bucket, now: Instant) -> bool {
        let crowded = self.crowded_until(Priority::Aside);
        let scarce = self.windows.get(&bucket).filter(|window| window.remaining < 2).map(|window| window.ends);
        crowded.max(scarce).max(self.all_paused_until).is_none_or(|at| at <= now)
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

    fn crowded_until(&self, priority: Priority) -> Option<Instant> {
        self.last_second.iter().nth_back(priority.per_second() - 1).map(|at| *at + SECOND)
    }

    fn set(&mut self, bucket: Bucket, window: Window, now: Instant) {
        if self.windows.len() == self.windows.capacity() {
            self.windows.retain(|_, window| window.ends > now);
        }
        self.windows.insert(bucket, window);
    }
}

pub fn header<T: std::str::FromStr>(headers: &HeaderMap, name: &str) -> Option<T> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

/// A wait that a server asked for, a day at most.
pub fn seconds(count: f64) -> Option<Duration> {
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
        assert_eq!(admitted(Priority::Aside, now), 25);
        assert_eq!(admitted(Priority::Front, now), 25);
        assert_eq!(admitted(Priority::Front, now + SECOND / 2), 0);
        assert_eq!(admitted(Priority::Front, now + SECOND), 50);
    }

    #[test]
    fn a_pause_holds_one_bucket_or_all() {
        let mut limiter = Limiter::default();
        let now = Instant::now();
        let paused = Bucket("send", 1);
        let other = Bucket("send", 2);
        limiter.pause(paused, SECOND * 3, now);
        assert_eq!(limiter.admit(paused, Priority::Front, now), Err(now + SECOND * 3));
        assert_eq!(limiter.admit(other, Priority::Front, now), Ok(()));
        limiter.pause_all(SECOND, now);
        assert_eq!(limiter.admit(other, Priority::Front, now), Err(now + SECOND));
        assert_eq!(limiter.admit(paused, Priority::Front, now + SECOND * 3), Ok(()));
    }

    #[test]
    fn an_absurd_wait_is_capped_or_ignored() {
        let waits = [0.25, 1e300, -1.0, f64::NAN].map(seconds);
        assert_eq!(waits, [Some(SECOND / 4), Some(SECOND * 86_400), None, None]);
    }
}
