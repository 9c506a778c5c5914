//! Runs as many shards as Discord asks for, each with its own connection, intake and cursors.
//!
//! It starts with one, which learns of any need for more as it identifies. A new count moves servers between shards,
//! so all start over, and catch up as after a restart.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Instant,
};

use futures::future::{join_all, select_all};
use pinchbot_common::{Fatal, Inbox};
use serenity::all::{BotGateway, GuildId};
use tokio::sync::{Mutex, MutexGuard, OnceCell, mpsc};

use crate::{Discord, gateway, intake};

/// The events that a shard reads ahead while the inbox is busy, so that a command among them is deferred in time.
/// Each holds about a kilobyte.
const READ_AHEAD: usize = 1280;
/// Enough for 640,000 servers.
const MAX_SHARDS: u32 = 256;
/// In an id.
const BITS_BELOW_TIME: u32 = 22;

/// One of the connections among which Discord divides a bot's servers.
#[derive(Clone, Copy)]
pub struct Shard {
    pub id: u32,
    pub count: u32,
}

impl Shard {
    /// Discord deals servers out by the time in their ids. Direct chats go to the first shard.
    pub fn hears(self, server: Option<GuildId>) -> bool {
        server.map_or(0, |server| (server.get() >> BITS_BELOW_TIME) % u64::from(self.count)) == u64::from(self.id)
    }
}

/// Why a shard has stopped, and with it all the others.
pub enum Halt {
    Fatal(Fatal),
    Reshard(Size),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Size {
    shards: u32,
    /// How many may identify at once.
    buckets: u32,
}

impl Size {
    pub fn grown(self) -> Self {
        Self { shards: self.shards + 1, ..self }
    }

    /// It never shrinks, since Discord may have refused the count that it recommends.
    pub fn advised_by(self, gateway: &BotGateway) -> Self {
        let shards = self.shards.max(gateway.shards);
        let buckets = u32::try_from(gateway.session_start_limit.max_concurrency).unwrap_or(shards);
        Self { shards, buckets: buckets.clamp(1, shards) }
    }
}

pub struct ShardPlan {
    pub size: Size,
    /// For each shard, whether it is failing.
    failing: Vec<AtomicBool>,
    /// For each bucket, the earliest time of its next identify.
    buckets: Vec<Mutex<Instant>>,
}

impl ShardPlan {
    /// All is well only when it is with every shard.
    pub fn report(&self, inbox: &dyn Inbox, shard: Shard, trouble: Option<&str>) {
        self.failing[shard.id as usize].store(trouble.is_some(), Relaxed);
        if trouble.is_some() || !self.failing.iter().any(|is_failing| is_failing.load(Relaxed)) {
            inbox.report(trouble);
        }
    }

    pub async fn turn(&self, shard: Shard) -> MutexGuard<'_, Instant> {
        self.buckets[shard.id as usize % self.buckets.len()].lock().await
    }
}

pub async fn run(discord: &Discord, inbox: &dyn Inbox) -> Fatal {
    let mut size = Size { shards: 1, buckets: 1 };
    let mut not_before = Instant::now();
    let introduced = OnceCell::new();
    while size.shards <= MAX_SHARDS {
        let failing = (0..size.shards).map(|_| AtomicBool::default()).collect();
        let plan = ShardPlan { size, failing, buckets: (0..size.buckets).map(|_| Mutex::new(not_before)).collect() };
        let (gateways, intakes): (Vec<_>, Vec<_>) = (0..size.shards)
            .map(|id| {
                let shard = Shard { id, count: size.shards };
                let (sender, receiver) = mpsc::channel(READ_AHEAD);
                let gateway = Box::pin(gateway::run(discord, &plan, shard, sender, inbox));
                (gateway, intake::run(discord, shard, receiver, inbox, &introduced))
            })
            .unzip();
        // Dropping the other gateways lets each intake hand over what it has, and end.
        let first_halt = async { select_all(gateways).await.0 };
        size = match tokio::join!(first_halt, join_all(intakes)).0 {
            Halt::Fatal(fatal) => return fatal,
            Halt::Reshard(size) => size,
        };
        not_before = plan.buckets.into_iter().map(Mutex::into_inner).fold(not_before, Instant::max);
        tracing::info!(shards = size.shards, "Discord asks for several connections");
    }
    Fatal::Other(format!("Discord asks for more than {MAX_SHARDS} connections"))
}
