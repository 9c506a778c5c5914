//! Runs as many shards as Discord asks for, each with its own connection, intake and cursors.
//!
//! It starts with one shard, which learns when it identifies whether more are needed. A new count moves servers between
//! shards, so all shards start again and catch up as after a restart.

use std::time::Instant;

use futures::future::{join_all, select_all};
use pinchbot_common::{Fatal, Inbox};
use tokio::sync::{OnceCell, mpsc};

use crate::{
    client::Discord,
    gateway, intake,
    shard::{Halt, Shard, ShardCount, ShardPlan},
};

/// How many events a shard reads ahead while the inbox is busy, so that a command among them is deferred in time. Each
/// takes about a kilobyte.
const READ_AHEAD: usize = 1280;
/// This is enough for 640,000 servers.
const MAX_SHARDS: u32 = 256;

pub(crate) async fn run(discord: &Discord, inbox: &dyn Inbox) -> Fatal {
    let mut size = ShardCount::ONE;
    let mut not_before = Instant::now();
    let announced = OnceCell::new();
    while size.shards <= MAX_SHARDS {
        let plan = ShardPlan::new(size, not_before);
        let (gateways, intakes): (Vec<_>, Vec<_>) = (0..size.shards)
            .map(|id| {
                let shard = Shard { id, count: size.shards };
                let (sender, receiver) = mpsc::channel(READ_AHEAD);
                let gateway = Box::pin(gateway::run(discord, &plan, shard, sender, inbox));
                (gateway, intake::run(discord, shard, receiver, inbox, &announced))
            })
            .unzip();
        // Dropping the other gateways lets each intake hand over what it has, and end.
        let first_halt = async { select_all(gateways).await.0 };
        size = match tokio::join!(first_halt, join_all(intakes)).0 {
            Halt::Fatal(fatal) => return fatal,
            Halt::Reshard(size) => size,
        };
        not_before = plan.into_next_identify(not_before);
        tracing::info!(shards = size.shards, "Discord asks for several connections");
    }
    Fatal::Other(format!("Discord asks for more than {MAX_SHARDS} connections"))
}
