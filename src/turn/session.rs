//! Each session's worker: it opens a turn for the oldest waiting message, for as long as there is one.

use std::{
    collections::HashMap,
    num::NonZeroUsize,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::Result;
use chrono::Utc;
use tokio::{sync::Semaphore, time::sleep};

use super::{Halt, History, Situation, Turn, guests::Guests, presence::Acks, threads::move_to_thread};
use crate::{
    app::{App, Next, Persona, Pokes, Workers},
    config::Settings,
    gate::{BotTalk, Gate},
    home::Lock,
    scope::{Scope, SessionKey},
    store::{Fate, Grants, Origin, Preferences, Task, Waiting},
};

pub struct Turns {
    pub sessions: Workers<SessionKey>,
    pub acks: Acks,
    pub guests: Guests,
    pub bot_talk: BotTalk,
    /// One for every hosted model together, and one for the local ones.
    model_slots: [Semaphore; 2],
    /// The terminal chat is another process, and shares an agent's main session with the running bot. A claim is kept
    /// while its turn waits, so that the other cannot write into the middle of it.
    claims: Mutex<HashMap<SessionKey, Lock>>,
}

impl Turns {
    pub fn new(settings: &Settings) -> Self {
        let slots = |usual| settings.agents.defaults.max_concurrent.map_or(usual, NonZeroUsize::get);
        Self {
            sessions: Workers::default(),
            acks: Acks::default(),
            guests: Guests::new(settings.limits.guest_turns_per_minute),
            bot_talk: BotTalk::new(settings.limits.bot_rounds),
            model_slots: [256, 1].map(|usual| Semaphore::new(slots(usual).min(Semaphore::MAX_PERMITS))),
            claims: Mutex::default(),
        }
    }

    pub(super) fn model_slots(&self, situation: &Situation) -> &Semaphore {
        &self.model_slots[usize::from(situation.models.primary().is_local())]
    }
}

impl App {
    pub fn wake_session(self: &Arc<Self>, session: SessionKey) {
        let app = self.clone();
        self.turns.sessions.poke(session.clone(), move |pokes| work(app.clone(), session.clone(), pokes));
    }

    /// `None` if the message is no longer let in as it was: access may have changed while it waited.
    pub(super) fn situation_of(
        &self,
        waiting: &Waiting,
        grants: &Grants,
        preferences: Preferences,
    ) -> Result<Option<Situation>> {
        let (Some(account), Some(agent)) = (self.account(&waiting.account), self.agent(&waiting.ticket.agent)) else {
            return Ok(None);
        };
        let (persona, message) = (Persona::nobody(), &waiting.envelope.trusted);
        let gate =
            Gate { settings: &self.config.settings, models: &self.models, account, grants, agent, persona: &persona };
        let preferences = waiting.ticket.once.clone().or(preferences);
        gate.still_admits(message, &waiting.ticket)
            .then(|| {
                Ok(gate
                    .situation(message, &waiting.ticket.scope, preferences)?
                    .on(waiting.ticket.mission.as_ref(), gate.settings))
            })
            .transpose()
    }

    pub fn admits(&self, origin: &Origin, grants: &Grants) -> bool {
        self.account(&origin.account).zip(self.agent(&origin.agent)).is_some_and(|(account, agent)| {
            let gate = Gate {
                settings: &self.config.settings,
                models: &self.models,
                account,
                grants,
                agent,
                persona: &Persona::nobody(),
            };
            gate.still_admits(&origin.message, &origin.ticket(Task::Answer(None)))
        })
    }
}

async fn work(app: Arc<App>, session: SessionKey, pokes: Pokes) -> Result<Next> {
    let claims = || app.turns.claims.lock().unwrap_or_else(PoisonError::into_inner);
    let mut claim = claims().remove(&session);
    let mut queue = app.store.read().await.waiting(&session).await?;
    let Some(first) = queue.iter().position(|waiting| app.served(&waiting.account).is_some()) else {
        return Ok(Next::Retire);
    };
    let lead = queue.remove(first);
    if let Some(account) = app.served(&lead.account).filter(|_| lead.ticket.wants_thread) {
        return Box::pin(move_to_thread(&app, account, &session, &lead)).await.map(|()| Next::Again);
    }

    if claim.is_none() && session == Scope::Private.first_session(&lead.ticket.agent) {
        claim = app.config.home.try_lock(&format!("session-{}", lead.ticket.agent))?;
        if claim.is_none() {
            sleep(Duration::from_millis(200)).await;
            return Ok(Next::Again);
        }
    }
    let Some(mut turn) = open(&app, &session, lead, queue, pokes).await? else { return Ok(Next::Again) };
    // Boxed, so that a worker that only waits stays small.
    let outcome = match Box::pin(turn.run()).await {
        Err(Halt::OutOfTime) => Box::pin(turn.give_up()).await,
        outcome => outcome,
    };
    match outcome {
        Ok(()) | Err(Halt::Stopped | Halt::OutOfTime) => Ok(Next::Again),
        Err(Halt::Pause(pause)) => {
            claims().extend(claim.map(|claim| (session.clone(), claim)));
            let time_left =
                turn.lead.ticket.subagent().map(|it| (it.deadline - Utc::now()).to_std().unwrap_or_default());
            Ok(Next::Pause(time_left.map_or(pause, |left| left.min(pause))))
        }
        Err(Halt::Fault(error)) => Err(error),
    }
}

async fn open(
    app: &Arc<App>,
    session: &SessionKey,
    lead: Waiting,
    queue: Vec<Waiting>,
    pokes: Pokes,
) -> Result<Option<Turn>> {
    let mut db = app.store.read().await;
    let (row, grants) = (db.session(session).await?, db.grants().await?);
    let history = History::load(&mut db, session, &row).await?;
    drop(db);
    let Some((situation, account)) = app.situation_of(&lead, &grants, row.preferences)?.zip(app.served(&lead.account))
    else {
        let mut change = app.change().await?;
        change.settle(&lead, Fate::NotAllowed).await?;
        return change.commit().await.map(|()| None);
    };
    let situation = situation.with_plugins(&app.kit.mcp.tools().await);
    let (app, account, session, situation) = (app.clone(), account.clone(), session.clone(), Arc::new(situation));
    let (progress, asides, charges, spent, has_failed_to_compact, stream, screenshots) = Default::default();
    Ok(Some(Turn {
        app,
        account,
        situation,
        session,
        lead,
        queue,
        progress,
        history,
        pokes,
        asides,
        charges,
        spent,
        has_failed_to_compact,
        stream,
        screenshots,
        is_tainted: row.is_tainted,
        was_tainted: row.is_tainted,
    }))
}
