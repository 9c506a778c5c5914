//! How Discord divides a bot among connections, and the state that those connections share.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Instant,
};

use pinchbot_common::{Fatal, Inbox};
use serenity::all::{BotGateway, GuildId};
use tokio::sync::{Mutex, MutexGuard};

/// The timestamp in a Discord id starts at this bit.
const TIMESTAMP_SHIFT: u32 = 22;

/// One of the connections among which Discord divides a bot's servers.
#[derive(Clone, Copy)]
pub(crate) struct Shard {
    pub id: u32,
    pub count: u32,
}

impl Shard {
    /// Whether this shard gets the server's events. Discord assigns servers by the timestamp in their ids, and direct
    /// chats go to the first shard.
    pub fn receives(self, server: Option<GuildId>) -> bool {
        server.map_or(0, |server| (server.get() >> TIMESTAMP_SHIFT) % u64::from(self.count)) == u64::from(self.id)
    }
}

/// Why a shard has stopped, and with it all the others.
pub(crate) enum Halt {
    Fatal(Fatal),
    Reshard(ShardCount),
}

/// How many shards run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShardCount {
    pub shards: u32,
    /// How many shards may identify at once.
    buckets: u32,
}

impl ShardCount {
    pub const ONE: Self = Self { shards: 1, buckets: 1 };

    pub fn grown(self) -> Self {
        Self { shards: self.shards + 1, ..self }
    }

    /// Adopts Discord's recommendation. The count never shrinks, since Discord may have refused the one that it
    /// recommends.
    pub fn with_recommendation(self, gateway: &BotGateway) -> Self {
        let shards = self.shards.max(gateway.shards);
        let buckets = u32::try_from(gateway.session_start_limit.max_concurrency).unwrap_or(shards);
        Self { shards, buckets: buckets.clamp(1, shards) }
    }
}

/// The state that all running shards share.
pub(crate) struct ShardPlan {
    pub size: ShardCount,
    /// For each shard, whether it is failing.
    failing: Vec<AtomicBool>,
    /// For each bucket, the earliest time of its next identify.
    buckets: Vec<Mutex<Instant>>,
}

impl ShardPlan {
    /// No shard identifies before `not_before`.
    pub fn new(size: ShardCount, not_before: Instant) -> Self {
        let failing = (0..size.shards).map(|_| AtomicBool::default()).collect();
        let buckets = (0..size.buckets).map(|_| Mutex::new(not_before)).collect();
        Self { size, failing, buckets }
    }

    /// Returns the time from which every bucket may identify again, if that is after `earliest`.
    pub fn into_next_identify(self, earliest: Instant) -> Instant {
        self.buckets.into_iter().map(Mutex::into_inner).fold(earliest, Instant::max)
    }

    /// Reports a shard's state to the inbox. The connection counts as healthy only if every shard is.
    pub fn report(&self, inbox: &dyn Inbox, shard: Shard, problem: Option<&str>) {
        self.failing[shard.id as usize].store(problem.is_some(), Relaxed);
        if problem.is_some() || !self.failing.iter().any(|is_failing| is_failing.load(Relaxed)) {
            inbox.report(problem);
        }
    }

    /// Waits until no other shard of the same bucket is identifying. The guard holds the earliest time for the next
    /// identify.
    pub async fn identify_slot(&self, shard: Shard) -> MutexGuard<'_, Instant> {
        self.buckets[shard.id as usize % self.buckets.len()].lock().await
    }
}
