//! Keeps within Telegram's rate limits. A message waits for a free slot, and a preview uses only spare slots.

use std::{
    hash::Hash,
    sync::atomic::AtomicBool,
    time::{Duration, Instant},
};

use pinchbot_common::{Address, Pace, Pacer};
use teloxide::types::ChatId;

use crate::{ids, timing::Timing};

/// Telegram's Bot FAQ allows about one message a second in a chat, and short bursts.
const CHAT_PACE: Pace = Pace { interval: Duration::from_secs(1), burst: 8 };
/// Telegram allows twenty messages a minute in a group, the burst included.
const GROUP_PACE: Pace = Pace { interval: Duration::from_secs(5), burst: 8 };
/// Telegram allows thirty messages a second in all.
const OVERALL_PACE: Pace = Pace { interval: Duration::from_millis(34), burst: 30 };

/// The rate limits for each chat and for the whole bot.
pub(crate) struct Pacing {
    chats: Allowance<ChatId>,
    groups: Allowance<ChatId>,
    overall: Allowance<()>,
}

impl Pacing {
    pub fn new() -> Self {
        let chats = Allowance::new(CHAT_PACE);
        let groups = Allowance::new(GROUP_PACE);
        Self { chats, groups, overall: Allowance::new(OVERALL_PACE) }
    }

    /// The overall slot is reserved last, so that a chat which must wait does not hold up the others.
    pub async fn wait_for_slot(&self, chat: ChatId) {
        pause(self.allowance(chat).reserve(chat, Instant::now())).await;
        pause(self.overall.reserve((), Instant::now())).await;
    }

    /// Reserves a slot only if enough are left for real messages.
    pub fn spare(&self, chat: ChatId, now: Instant) -> bool {
        self.allowance(chat).spare(chat, now) && self.overall.spare((), now)
    }

    /// A group's limit is stricter in every way, so the limit for chats need not be applied too.
    fn allowance(&self, chat: ChatId) -> &Allowance<ChatId> {
        if ids::is_group(chat) { &self.groups } else { &self.chats }
    }
}

/// Limits how often previews are updated, and remembers whether the server supports drafts.
pub(crate) struct Previews {
    pub drafts: Pacer<Address>,
    pub edits: Pacer<Address>,
    pub server_lacks_drafts: AtomicBool,
}

impl Previews {
    pub fn new(timing: &Timing) -> Self {
        let pacer = |interval| Pacer::new(Pace { interval, burst: 1 });
        let drafts = pacer(timing.between_drafts);
        let edits = pacer(timing.between_edits);
        Self { drafts, edits, server_lacks_drafts: AtomicBool::new(false) }
    }
}

/// One rate limit, tracked twice. `half` has half the burst, so it runs out for previews while `whole` still has slots
/// for messages.
struct Allowance<K> {
    whole: Pacer<K>,
    half: Pacer<K>,
}

impl<K: Copy + Eq + Hash> Allowance<K> {
    fn new(pace: Pace) -> Self {
        Self { whole: Pacer::new(pace), half: Pacer::new(Pace { burst: pace.burst / 2, ..pace }) }
    }

    fn reserve(&self, key: K, now: Instant) -> Duration {
        self.half.reserve(key, now);
        self.whole.reserve(key, now)
    }

    fn spare(&self, key: K, now: Instant) -> bool {
        self.half.admit(key, now) && self.whole.admit(key, now)
    }
}

/// Even a sleep of zero would last until the timer's next tick.
async fn pause(wait: Duration) {
    if !wait.is_zero() {
        tokio::time::sleep(wait).await;
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_flooded_chat_holds_up_no_other() {
        let pacing = Pacing::new();
        let goes_at_once = |chat| pacing.wait_for_slot(ChatId(chat)).now_or_never().is_some();
        assert!((0..5).all(|_| goes_at_once(-1)));
        assert!((0..100).filter(|_| goes_at_once(-1)).count() < 10);
        assert!((1..=20).all(goes_at_once));
    }

    #[tokio::test]
    async fn twenty_five_chats_go_at_once_but_a_thousand_do_not() {
        let pacing = Pacing::new();
        let goes_at_once = |chat| pacing.wait_for_slot(ChatId(chat)).now_or_never().is_some();
        assert!((1..=25).all(goes_at_once));
        assert!(!(26..=1000).all(goes_at_once));
    }

    #[test]
    fn a_group_gets_twenty_messages_in_a_minute_and_a_person_more() {
        let pacing = Pacing::new();
        let now = Instant::now();
        let wait = |chat| pacing.allowance(chat).reserve(chat, now);
        let in_a_minute = |chat| (0..100).filter(|_| wait(ChatId(chat)).as_secs() <= 60).count();
        assert_eq!((in_a_minute(-1), in_a_minute(1)), (20, 68));
    }

    #[test]
    fn a_minute_of_previews_leaves_room_for_four_messages() {
        let pacing = Pacing::new();
        let start = Instant::now();
        let group = ChatId(-1);
        let at = |second| start + Duration::from_secs(second);
        assert_eq!((0..=60).step_by(3).filter(|&second| pacing.spare(group, at(second))).count(), 16);
        assert!((0..4).all(|_| pacing.groups.reserve(group, at(60)).is_zero()));
        assert!(!pacing.spare(group, at(70)));
    }
}
