//! Each session's worker: it opens a turn for the oldest waiting message, for as long as there is one.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Error, Result};
use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_base::{
    home::Lock,
    scope::{Scope, SessionKey},
};
use pinchbot_store::{Attempt, BackgroundRun, Claim, MessageStatus, Waiting};
use tokio::{
    sync::{RwLock, Semaphore, SemaphorePermit},
    task::yield_now,
    time::sleep,
};
use tracing::{Instrument, Span, error_span};

use super::{Halt, History, Opened, Turn, TurnContext, presence::Acks, strikes, threads::move_to_thread};
use crate::{
    app::{App, News, Next, Pokes, Work, Workers},
    config::Settings,
    gate::BotTalk,
    notice::plain,
    terminal,
};

/// A node may die between storing something and telling the others of it.
const MAX_PAUSE_AMONG_NODES: Duration = Duration::from_secs(30);

/// The sessions' workers, and the limits on how many turns run at once.
pub struct Turns {
    pub sessions: Workers<SessionKey>,
    pub acks: Acks,
    /// For all turns but the owner's own. A node claims a session only when it has a place for it.
    places: Semaphore,
    /// Shared by every turn, but for one that is tried alone.
    pub(super) turn_lock: RwLock<()>,
    pub(super) suspects: strikes::Suspects,
    pub(super) opened_at: DateTime<Utc>,
    pub bot_talk: BotTalk,
    /// One for every hosted model together, and one for the local ones.
    model_slots: [Semaphore; 2],
    /// The terminal chat is another process, and shares an agent's main session with the running bot. A claim is kept
    /// while its turn waits, so that the other cannot write into the middle of it.
    claims: Mutex<HashMap<SessionKey, Held>>,
}

/// The right to run a session's turns.
struct Held {
    _against_nodes: Claim,
    _against_terminal: Option<Lock>,
}

impl Held {
    /// `main_of` is the agent whose main session it is.
    async fn take(app: &App, session: &SessionKey, main_of: Option<&String>) -> Result<Option<Self>> {
        let lock = main_of
            .filter(|_| !app.store.is_shared())
            .map(|agent| app.config.home.try_lock(&format!("session-{agent}")));
        let (Some(claim), lock @ (None | Some(Some(_)))) =
            (app.store.claim(session.as_str()).await?, lock.transpose()?)
        else {
            return Ok(None);
        };
        Ok(Some(Self { _against_nodes: claim, _against_terminal: lock.flatten() }))
    }
}

impl Turns {
    /// `is_local` is whether every agent's model is.
    pub fn new(settings: &Settings, is_local: bool) -> Self {
        let slots = |is_local| settings.agents.defaults.max_concurrent(is_local).min(Semaphore::MAX_PERMITS);
        Self {
            sessions: Workers::default(),
            acks: Acks::default(),
            places: Semaphore::new(slots(is_local)),
            turn_lock: RwLock::default(),
            suspects: strikes::Suspects::default(),
            opened_at: Utc::now(),
            bot_talk: BotTalk::new(settings.limits.bot_rounds),
            model_slots: [false, true].map(|is_local| Semaphore::new(slots(is_local))),
            claims: Mutex::default(),
        }
    }

    /// Lets the turns under way come to an end or to rest, and begins no other.
    pub async fn close(&self) {
        std::mem::forget(self.turn_lock.write().await);
    }

    /// The owner's own chat needs none at a hosted model, so no flood can keep it waiting.
    pub(super) async fn model_slot(&self, context: &TurnContext, lead: &Waiting) -> Option<SemaphorePermit<'_>> {
        let is_local = context.models.primary().is_local();
        if !is_local && context.scope == Scope::Private && lead.ticket.background.is_none() {
            return None;
        }
        self.model_slots[usize::from(is_local)].acquire().await.ok()
    }
}

impl App {
    pub fn wake_session(self: &Arc<Self>, session: SessionKey) {
        self.tell_peers(|| News::Session(session.clone()));
        self.look_at_session(session);
    }

    pub fn look_at_session(self: &Arc<Self>, session: SessionKey) {
        // A beat gives way to whoever writes.
        self.turns.sessions.poke_if_there(&session.background("beat"));
        self.turns.sessions.poke(self, session);
    }
}

impl Work for SessionKey {
    fn span(&self) -> Span {
        error_span!(parent: None, "session", session = self.as_str())
    }
    fn step(&self, app: &Arc<App>, pokes: Pokes) -> impl Future<Output = Result<Next>> + Send {
        work(app.clone(), self.clone(), pokes)
    }

    async fn give_up(&self, app: &Arc<App>, why: &Error) -> Result<Next> {
        let apologised = app.wait_out("tell a chat of a failure", || apologise(app, self)).await;
        let mut change = app.change().await?;
        let id = match apologised {
            Ok(id) => id,
            // Reading the message, or answering it, may be the very thing that fails.
            Err(_) => change.db.set_oldest_aside(self).await?,
        };
        let why = plain(&format!("{why:#}"));
        if let Some(id) = id
            && change.db.is_news(&format!("given up {why}"), TimeDelta::hours(1)).await?
        {
            change.tell_owner_of(None, None, app.language.message_given_up(id, &why)).await?;
        }
        change.commit().await?;
        Ok(if id.is_some() { Next::Again } else { Next::Retire })
    }
}

/// Sets the session's oldest message aside, tells its chat, and returns its id.
async fn apologise(app: &Arc<App>, session: &SessionKey) -> Result<Option<i64>> {
    let Some((lead, _)) = next_in(app, session).await? else { return Ok(None) };
    let mut change = app.change().await?;
    if change.settle(&lead, MessageStatus::SetAside).await? && !lead.is_internal() {
        change.post_for(&lead, app.language.step_failed()).await?;
    }
    change.commit().await.map(|()| Some(lead.id))
}

async fn work(app: Arc<App>, session: SessionKey, pokes: Pokes) -> Result<Next> {
    let claims = || app.turns.claims.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = claims().remove(&session);
    let Some((lead, queue)) = next_in(&app, &session).await? else { return Ok(Next::Retire) };

    // The owner's own words wait for no one's.
    let is_main = session == Scope::Private.first_session(&lead.ticket.agent);
    let is_owners = is_main || (lead.ticket.from_owner && lead.ticket.background.is_none());
    let mut place = None;
    let mut may_be_stale = app.store.is_shared();
    if !is_owners {
        may_be_stale |= app.turns.places.available_permits() == 0;
        place = Some(app.turns.places.acquire().await?);
    }
    let held = match kept {
        Some(held) => held,
        None => match Held::take(&app, &session, is_main.then_some(&lead.ticket.agent)).await? {
            Some(held) => held,
            // Its holder hears of new messages too, and a sweep notices when it has gone. The terminal chat
            // must not look idle meanwhile.
            None if app.store.is_shared() && !lead.account.starts_with(terminal::CONNECTOR.name) => {
                return Ok(Next::Retire);
            }
            None => {
                sleep(Duration::from_millis(200)).await;
                return Ok(Next::Again);
            }
        },
    };
    let next = if may_be_stale { next_in(&app, &session).await? } else { Some((lead, queue)) };
    let Some((lead, queue)) = next else { return Ok(Next::Retire) };

    // A beat waits for its chat. That is no try at it, of which each would be written down.
    if let Some(BackgroundRun::Beat(watched)) = &lead.ticket.background
        && app.store.read().await.count_waiting(watched).await? > 0
    {
        return Ok(Next::Pause(Duration::from_secs(1)));
    }
    // Boxed, so that a worker that only waits stays small.
    let next =
        Box::pin(strikes::watch(&app, lead, |lead, attempt| take_turn(&app, &session, lead, attempt, queue, pokes)))
            .await;
    if is_main && matches!(next, Ok(Next::Pause(_))) {
        claims().insert(session.clone(), held);
    }
    drop(place);
    // The outbox gets the database for the answer before this worker looks for more.
    yield_now().await;
    match next {
        Ok(Next::Pause(pause)) if app.store.is_shared() => Ok(Next::Pause(pause.min(MAX_PAUSE_AMONG_NODES))),
        next => next,
    }
}

/// The oldest waiting message that this process can answer, and the rest of the queue.
async fn next_in(app: &App, session: &SessionKey) -> Result<Option<(Waiting, Vec<Waiting>)>> {
    let mut queue = app.store.read().await.waiting(session).await?;
    let first = queue.iter().position(|waiting| app.served(&waiting.account).is_some());
    Ok(first.map(|first| (queue.remove(first), queue)))
}

async fn take_turn(
    app: &Arc<App>,
    session: &SessionKey,
    lead: Waiting,
    attempt: Attempt,
    queue: Vec<Waiting>,
    pokes: Pokes,
) -> Result<Next> {
    if let Some(account) = app.served(&lead.account).filter(|_| lead.ticket.wants_thread) {
        return move_to_thread(app, account, session, &lead).await.map(|()| Next::Again);
    }
    let Some(mut turn) = open(app, session, lead, attempt, queue, pokes).await? else { return Ok(Next::Again) };
    let span = error_span!("turn", message_id = turn.lead.envelope.trusted.message.as_str());
    let outcome = match turn.run().instrument(span).await {
        Err(Halt::OutOfTime) => turn.give_up().await,
        outcome => outcome,
    };
    match outcome {
        Ok(()) | Err(Halt::Stopped | Halt::OutOfTime) => Ok(Next::Again),
        Err(Halt::Pause(pause)) => {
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
    attempt: Attempt,
    mut queue: Vec<Waiting>,
    pokes: Pokes,
) -> Result<Option<Turn>> {
    let db = app.store.read().await;
    let row = db.session(session).await?;
    let grants = db.grants().await?;
    let history = History::load(&db, session, &row).await?;
    drop(db);
    let Some((context, account)) = app.context_of(&lead, &grants, row.preferences)?.zip(app.served(&lead.account))
    else {
        let mut change = app.change().await?;
        change.settle(&lead, MessageStatus::NotAllowed).await?;
        return change.commit().await.map(|()| None);
    };
    let mut context = context.with_plugins(&app.kit.mcp.tools().await);
    // It is parked instead, where it holds up no other turn and cannot be blamed for another crash.
    if attempt.is_suspect() {
        context.models.stop_retrying();
    }
    // A message whose sender is no longer let in must not join this turn. It is refused when its own turn comes.
    queue.retain(|waiting| app.still_admits(waiting, &grants));
    let opened = Opened { context, session: session.clone(), lead, queue, history };
    Ok(Some(Turn::new(app.clone(), account.clone(), opened, pokes)))
}
