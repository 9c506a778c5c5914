//! Fetches channels and missed messages over REST, beside the live stream. Each channel has at most one fetch at a
//! time.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use serenity::all::{GuildId, UserId};
use tokio::{
    sync::Semaphore,
    task::{AbortHandle, JoinSet},
};

use crate::{
    limiter::Priority,
    rest::{Failure, PageStart, Rest},
    wire::{Channel, Location, Member, Message},
};

/// This limits the pages in memory and the open sockets. A fetch that a live message waits for is exempt.
const MAX_BACKGROUND_FETCHES: usize = 4;

/// What to fetch for a channel.
#[derive(Clone, Copy)]
pub(crate) enum Fetch {
    Channel,
    MessagesAfter(u64),
}

/// The result of a fetch.
pub(crate) enum Fetched {
    Channel(Channel),
    Page(Vec<Message>),
}

type Outcome = Result<Fetched, Failure>;
type Members = Mutex<HashMap<(GuildId, UserId), Member>>;

/// The fetches that are running for one shard.
pub(crate) struct Fetcher {
    runner: Runner,
    tasks: JoinSet<(Location, Outcome)>,
    current: HashMap<Location, AbortHandle>,
}

#[derive(Clone)]
struct Runner {
    rest: Arc<Rest>,
    bot: UserId,
    slots: Arc<Semaphore>,
    /// Members are cached only while fetches run, since their roles can change.
    members: Arc<Members>,
}

impl Fetcher {
    pub fn new(rest: Arc<Rest>, bot: UserId) -> Self {
        let runner =
            Runner { rest, bot, slots: Arc::new(Semaphore::new(MAX_BACKGROUND_FETCHES)), members: Arc::default() };
        Self { runner, tasks: JoinSet::new(), current: HashMap::new() }
    }

    /// Starts a fetch, and cancels the channel's earlier one.
    pub fn start(&mut self, location: Location, fetch: Fetch, priority: Priority, delay: Duration) {
        self.cancel(location);
        let runner = self.runner.clone();
        let task = self.tasks.spawn(async move {
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            let _slot = match priority {
                Priority::High => None,
                Priority::Low => runner.slots.acquire().await.ok(),
            };
            // The future is boxed, so that tasks which wait for a slot stay small.
            (location, Box::pin(runner.run(location, fetch, priority)).await)
        });
        self.current.insert(location, task);
    }

    pub fn cancel(&mut self, location: Location) {
        if let Some(task) = self.current.remove(&location) {
            task.abort();
        }
    }

    /// Returns the next fetch that finishes. It waits for ever if none is running.
    pub async fn next(&mut self) -> (Location, Outcome) {
        while let Some(finished) = self.tasks.join_next_with_id().await {
            match finished {
                Ok((id, (location, outcome))) if self.current.get(&location).is_some_and(|task| task.id() == id) => {
                    self.current.remove(&location);
                    return (location, outcome);
                }
                Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
                _ => {}
            }
        }
        *self.runner.members() = HashMap::new();
        std::future::pending().await
    }
}

impl Runner {
    async fn run(&self, location: Location, fetch: Fetch, priority: Priority) -> Outcome {
        let Fetch::MessagesAfter(position) = fetch else {
            return self.rest.channel(location.channel, priority).await.map(Fetched::Channel);
        };
        let mut page = self.rest.messages(location.channel, PageStart::After(position), priority).await?;
        // A message that is read over REST lacks its server and its sender's roles.
        for message in &mut page {
            message.guild_id = location.server;
            let sender = message.author.as_ref().filter(|author| author.id != self.bot && message.webhook_id.is_none());
            if let (Some(server), Some(sender)) = (location.server, sender) {
                message.member = self.member(server, sender.id, priority).await?;
            }
        }
        Ok(Fetched::Page(page))
    }

    async fn member(&self, server: GuildId, user: UserId, priority: Priority) -> Result<Member, Failure> {
        if let Some(member) = self.members().get(&(server, user)) {
            return Ok(member.clone());
        }
        let member = match self.rest.member(server, user, priority).await {
            // Someone who has left has no roles.
            Err(Failure::Refused { .. }) => Member::default(),
            other => other?,
        };
        self.members().insert((server, user), member.clone());
        Ok(member)
    }

    fn members(&self) -> std::sync::MutexGuard<'_, HashMap<(GuildId, UserId), Member>> {
        self.members.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
