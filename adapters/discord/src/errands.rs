//! The REST work behind taking messages in. It runs beside the live stream, one errand at a time for each channel.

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
    rest::{Failure, Rest, Span},
    wire::{Channel, Member, Message, Place},
};

/// Bounds the pages in memory and the sockets open. An errand that a live message waits for needs no slot.
const SLOTS: usize = 4;

/// One piece of REST work for the intake.
#[derive(Clone, Copy)]
pub enum Errand {
    LookUp,
    ReadAfter(u64),
}

/// The result of such work.
pub enum Found {
    Channel(Channel),
    Page(Vec<Message>),
}

type Outcome = Result<Found, Failure>;
type Members = Mutex<HashMap<(GuildId, UserId), Member>>;

/// The queue of REST work for one intake.
pub struct Errands {
    runner: Runner,
    tasks: JoinSet<(Place, Outcome)>,
    current: HashMap<Place, AbortHandle>,
}

#[derive(Clone)]
struct Runner {
    rest: Arc<Rest>,
    bot: UserId,
    slots: Arc<Semaphore>,
    /// Kept only while errands run, since roles change.
    members: Arc<Members>,
}

impl Errands {
    pub fn new(rest: Arc<Rest>, bot: UserId) -> Self {
        let runner = Runner { rest, bot, slots: Arc::new(Semaphore::new(SLOTS)), members: Arc::default() };
        Self { runner, tasks: JoinSet::new(), current: HashMap::new() }
    }

    /// Replaces the place's earlier errand, whose outcome will never be seen.
    pub fn start(&mut self, place: Place, errand: Errand, priority: Priority, delay: Duration) {
        self.cancel(place);
        let runner = self.runner.clone();
        let task = self.tasks.spawn(async move {
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            let _slot = match priority {
                Priority::Front => None,
                Priority::Aside => runner.slots.acquire().await.ok(),
            };
            // Boxed, so that the errands that wait for a slot stay small.
            (place, Box::pin(runner.run(place, errand, priority)).await)
        });
        self.current.insert(place, task);
    }

    pub fn cancel(&mut self, place: Place) {
        if let Some(task) = self.current.remove(&place) {
            task.abort();
        }
    }

    /// Waits for ever if none is under way.
    pub async fn next(&mut self) -> (Place, Outcome) {
        while let Some(finished) = self.tasks.join_next_with_id().await {
            match finished {
                Ok((id, (place, outcome))) if self.current.get(&place).is_some_and(|task| task.id() == id) => {
                    self.current.remove(&place);
                    return (place, outcome);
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
    async fn run(&self, place: Place, errand: Errand, priority: Priority) -> Outcome {
        let Errand::ReadAfter(position) = errand else {
            return self.rest.channel(place.channel, priority).await.map(Found::Channel);
        };
        let mut page = self.rest.messages(place.channel, Span::After(position), priority).await?;
        // Read over REST, a message lacks its server and its sender's roles.
        for message in &mut page {
            message.guild_id = place.server;
            let sender = message.author.as_ref().filter(|author| author.id != self.bot && message.webhook_id.is_none());
            if let (Some(server), Some(sender)) = (place.server, sender) {
                message.member = self.member(server, sender.id, priority).await?;
            }
        }
        Ok(Found::Page(page))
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
