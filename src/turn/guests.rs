//! How often each guest has had the bot work in the last minute.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use pinchbot_common::UserId;

const WINDOW: Duration = Duration::from_secs(60);

pub struct Guests {
    most: usize,
    recent: Mutex<HashMap<(String, UserId), VecDeque<Instant>>>,
}

impl Guests {
    pub fn new(most: usize) -> Self {
        Self { most, recent: Mutex::default() }
    }

    /// Counts one more, unless the guest is at the limit.
    pub fn admit(&self, account: &str, guest: &UserId) -> bool {
        self.admit_at(account, guest, Instant::now())
    }

    fn admit_at(&self, account: &str, guest: &UserId, now: Instant) -> bool {
        let is_recent = |time: &Instant| now.duration_since(*time) < WINDOW;
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if recent.len() == recent.capacity() {
            recent.retain(|_, times| times.back().is_some_and(is_recent));
        }
        let times = recent.entry((account.to_owned(), guest.clone())).or_default();
        times.retain(is_recent);
        let has_room = times.len() < self.most;
        times.extend(has_room.then_some(now));
        has_room
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_guest_has_so_many_in_any_minute() {
        let (guests, start) = (Guests::new(2), Instant::now());
        let at = |guest, second| guests.admit_at("chat", &UserId::new(guest), start + Duration::from_secs(second));
        assert_eq!(
            [at(1, 0), at(1, 30), at(1, 59), at(2, 59), at(1, 60), at(1, 61)],
            [true, true, false, true, true, false]
        );
    }
}
