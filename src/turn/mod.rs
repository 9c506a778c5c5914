//! Answers what waits in each session: one turn at a time in a session, and sessions side by side.
//!
//! A turn keeps nothing that matters in memory. It saves each step, and when it must wait (for a model that is down,
//! or for the owner) it lets go and is opened again from the database, just as after a crash.

mod ending;
mod guests;
pub mod header;
mod history;
mod opening;
mod presence;
mod prompt;
mod steps;

use std::{num::NonZeroUsize, sync::Arc, time::Duration};

use anyhow::Result;
use guests::Guests;
use history::History;
use pinchbot_common::UserId;
use presence::Acks;
pub use presence::ack_emoji;
pub use prompt::{Audience, Prompt};
use tokio::sync::Semaphore;

use crate::{
    app::{Account, Agent, App, Change, Next, Pokes, Workers},
    config::Settings,
    scope::{Scope, SessionKey},
    store::{Fate, Progress, Waiting},
};

pub struct Turns {
    pub sessions: Workers<SessionKey>,
    pub acks: Acks,
    pub guests: Guests,
    model_slots: Semaphore,
}

impl Turns {
    pub fn new(settings: &Settings, agent: &Agent) -> Self {
        let usual = if agent.models.primary().is_local() { 1 } else { 256 };
        let slots = settings.agents.defaults.max_concurrent.map_or(usual, NonZeroUsize::get);
        Self {
            sessions: Workers::default(),
            acks: Acks::default(),
            guests: Guests::new(settings.limits.guest_turns_per_minute),
            model_slots: Semaphore::new(slots.min(Semaphore::MAX_PERMITS)),
        }
    }
}

struct Turn {
    app: Arc<App>,
    account: Arc<Account>,
    session: SessionKey,
    /// The message that began the turn.
    lead: Waiting,
    /// The rest of the session's queue. The turn has taken those up to `progress.through`.
    queue: Vec<Waiting>,
    progress: Progress,
    history: History,
    pokes: Pokes,
}

/// Why a turn lets go before it has ended.
enum Halt {
    Pause(Duration),
    Stopped,
    Fault(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Fault(error)
    }
}

impl App {
    pub fn wake_session(self: &Arc<Self>, session: SessionKey) {
        let app = self.clone();
        self.turns.sessions.poke(session.clone(), move |pokes| next_turn(app.clone(), session.clone(), pokes));
    }
}

async fn next_turn(app: Arc<App>, session: SessionKey, pokes: Pokes) -> Result<Next> {
    let mut queue = app.store.read().await.waiting(&session).await?;
    queue.retain(|waiting| app.served(&waiting.account).is_some());
    let Some(account) = queue.first().and_then(|lead| app.served(&lead.account)).cloned() else {
        return Ok(Next::Retire);
    };
    let lead = queue.remove(0);

    // The terminal chat is another process, and shares the main session with the running bot.
    let _claim = match lead.ticket.scope {
        Scope::Shared(_) => None,
        Scope::Private => match app.config.home.try_lock("session")? {
            None => return Ok(Next::Pause(Duration::from_millis(200))),
            claim => claim,
        },
    };
    let history = History::load(&mut *app.store.read().await, &session).await?;
    let mut turn = Turn { app, account, session, lead, queue, progress: Progress::default(), history, pokes };
    match turn.run().await {
        Ok(()) | Err(Halt::Stopped) => Ok(Next::Again),
        Err(Halt::Pause(pause)) => Ok(Next::Pause(pause)),
        Err(Halt::Fault(error)) => Err(error),
    }
}

impl Turn {
    /// The messages that this turn answers.
    fn taken(&self) -> impl Iterator<Item = &Waiting> {
        std::iter::once(&self.lead).chain(self.queue.iter().take_while(|it| it.id <= self.progress.through))
    }

    fn next_in_queue(&self) -> Option<&Waiting> {
        self.queue.iter().find(|waiting| waiting.id > self.progress.through)
    }

    /// Adds the turn's new steps to a change, unless the turn has been stopped.
    async fn record(&mut self, change: &mut Change<'_>) -> Result<bool> {
        self.progress.history_end = self.history.end();
        let is_live = change.db.save_progress(self.lead.id, &self.progress).await?;
        if is_live {
            self.history.save(&mut change.db, &self.session).await?;
        }
        Ok(is_live)
    }

    async fn save(&mut self) -> Result<(), Halt> {
        let app = self.app.clone();
        let mut change = app.change().await?;
        let is_live = self.record(&mut change).await?;
        change.commit().await?;
        if is_live { Ok(()) } else { Err(Halt::Stopped) }
    }
}

impl Change<'_> {
    /// Drops a session's waiting messages, or one sender's. A turn that is answering them ends at once.
    pub async fn stop(&mut self, session: &SessionKey, only: Option<&UserId>) -> Result<bool> {
        let mut queue = self.db.waiting(session).await?;
        queue.retain(|waiting| only.is_none_or(|sender| waiting.envelope.trusted.sender.id == *sender));
        for waiting in &queue {
            self.settle(waiting, Fate::Stopped).await?;
        }
        let session = session.clone();
        self.afterwards(|app| app.wake_session(session));
        Ok(!queue.is_empty())
    }

    /// The one way in which a message stops waiting. `false` if it had stopped already.
    async fn settle(&mut self, waiting: &Waiting, fate: Fate) -> Result<bool> {
        let was_waiting = self.db.settle(waiting.id, fate).await?;
        if was_waiting {
            presence::settle_ack(self, waiting, fate);
        }
        Ok(was_waiting)
    }
}
