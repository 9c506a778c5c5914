//! Each session's worker: it opens a turn for the oldest waiting message, for as long as there is one.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Error, Result};
use chrono::{TimeDelta, Utc};
use pinchbot_base::{
    home::Lock,
    scope::{SessionKey, SessionKind},
};
use pinchbot_store::{Attempt, BackgroundRun, Claim, MessageStatus, Task, Waiting};
use tokio::{sync::Semaphore, task::yield_now, time::sleep};
use tracing::{Instrument, Span, error_span};

use super::{
    Halt, Opened, Turn,
    corrections::correct_history,
    crashes::{self, CrashGuard},
    ending,
    forget_sender::forget_sender,
    run,
    slots::{self, ModelSlots},
    threads::move_to_thread,
};
use crate::{
    account::AccountKind,
    app::App,
    context::{TurnContext, TurnKind},
    gate,
    history::History,
    notice::plain,
    outbox,
    queues::{Next, Pokes, WorkQueue},
    sessions,
    tools::Toolset,
    worker::Worker,
};

/// A paused session is looked at this often, since a node may die between storing work and announcing it.
const MAX_PAUSE_AMONG_NODES: Duration = Duration::from_secs(30);

/// Runs the turns of every session, within the limits on how many run at once.
pub struct Turns {
    app: Arc<App>,
    /// For all turns but the owner's own. A node claims a session only when it has a permit for it.
    permits: Semaphore,
    slots: Arc<ModelSlots>,
    crashes: CrashGuard,
    /// The terminal chat is another process, and shares an agent's main session with the running bot. A claim is kept
    /// while its turn waits, so that the other cannot write into the middle of it.
    claims: Mutex<HashMap<SessionKey, SessionClaim>>,
}

impl Turns {
    pub fn new(app: Arc<App>) -> Self {
        let settings = &app.config.settings;
        let all_are_local =
            app.agents.iter().all(|agent| app.models.get(&agent.models[0]).is_ok_and(|it| it.is_local()));
        Self {
            permits: slots::semaphore(settings, all_are_local),
            slots: Arc::new(ModelSlots::new(settings)),
            crashes: CrashGuard::default(),
            claims: Mutex::default(),
            app,
        }
    }

    /// Lets the turns under way end or come to rest, and begins no other.
    pub async fn close(&self) {
        self.crashes.close().await;
    }
}

impl Worker for Turns {
    type Key = SessionKey;

    fn app(&self) -> &App {
        &self.app
    }

    fn queue(&self) -> &WorkQueue<SessionKey> {
        &self.app.queues.sessions
    }

    fn span(session: &SessionKey) -> Span {
        error_span!(parent: None, "session", session = session.as_str())
    }

    async fn work_once(&self, session: &SessionKey, pokes: Pokes) -> Result<Next> {
        work(self, session, pokes).await
    }

    async fn give_up(&self, session: &SessionKey, why: &Error) -> Result<Next> {
        let app = &self.app;
        let apologised = app.wait_out("tell a chat of a failure", || apologise(app, session)).await;
        let mut change = app.change().await?;
        let id = match apologised {
            Ok(id) => id,
            // Reading the message, or answering it, may be the very thing that fails.
            Err(_) => change.db.set_oldest_aside(session).await?,
        };
        let why = plain(&format!("{why:#}"));
        if let Some(id) = id
            && change.db.is_news(&format!("given up {why}"), TimeDelta::hours(1)).await?
        {
            outbox::tell_owner_of(&mut change, None, None, app.owners_language(None).message_given_up(id, &why))
                .await?;
        }
        change.commit().await?;
        Ok(if id.is_some() { Next::Again } else { Next::Retire })
    }
}

/// The right to run a session's turns.
struct SessionClaim {
    _against_nodes: Claim,
    _against_terminal: Option<Lock>,
}

impl SessionClaim {
    async fn take(app: &App, session: &SessionKey) -> Result<Option<Self>> {
        let Some(node_claim) = app.store.claim(session.as_str()).await? else { return Ok(None) };
        if session.kind() != SessionKind::Main || session.is_private_topic() || app.store.is_shared() {
            return Ok(Some(Self { _against_nodes: node_claim, _against_terminal: None }));
        }
        let lock = app.config.home.try_lock(&format!("session-{}", session.agent()))?;
        Ok(lock.map(|lock| Self { _against_nodes: node_claim, _against_terminal: Some(lock) }))
    }
}

/// Sets the session's oldest message aside, tells its chat, and returns its id.
async fn apologise(app: &Arc<App>, session: &SessionKey) -> Result<Option<i64>> {
    let Some((lead, _)) = next_in(app, session).await? else { return Ok(None) };
    let mut change = app.change().await?;
    if sessions::settle(&mut change, &lead, MessageStatus::SetAside).await? && lead.awaits_an_answer() {
        let language = app.senders_language(&lead.account, &lead.envelope.trusted.sender);
        sessions::post_for(&mut change, &lead, language.step_failed()).await?;
    }
    change.commit().await.map(|()| Some(lead.id))
}

async fn work(turns: &Turns, session: &SessionKey, pokes: Pokes) -> Result<Next> {
    let app = &turns.app;
    let claims = || turns.claims.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = claims().remove(session);
    let Some((lead, queue)) = next_in(app, session).await? else {
        drop(kept);
        return correct_if_needed(app, session).await.map(|()| Next::Retire);
    };

    let is_main = session.kind() == SessionKind::Main;
    // The owner's own messages never wait for a permit.
    let is_owners = is_main || (lead.ticket.from_owner && lead.ticket.background.is_none());
    let needs_permit = !is_owners && lead.ticket.task != Task::ForgetSender;
    // The queue may change during a wait for a permit, or on the node that has held the session.
    let must_reread_queue = app.store.is_shared() || (needs_permit && turns.permits.available_permits() == 0);
    let permit = if needs_permit { Some(turns.permits.acquire().await?) } else { None };
    let claim = if kept.is_some() { kept } else { SessionClaim::take(app, session).await? };
    let Some(claim) = claim else { return Ok(while_another_holds_it(app, &lead).await) };
    let next = if must_reread_queue { next_in(app, session).await? } else { Some((lead, queue)) };
    let Some((lead, queue)) = next else { return Ok(Next::Retire) };

    // A heartbeat waits for its chat to be answered. It does so here, since each attempt below is written to disk.
    if let Some(BackgroundRun::Heartbeat(watched)) = &lead.ticket.background
        && app.store.read().count_waiting(watched).await? > 0
    {
        return Ok(Next::Pause(Duration::from_secs(1)));
    }
    // Boxed, so that a worker that only waits stays small.
    let next = Box::pin(
        turns.crashes.watch(app, session, lead, |lead, attempt| take_turn(turns, session, lead, attempt, queue, pokes)),
    )
    .await;
    if is_main && matches!(next, Ok(Next::Pause(_))) {
        claims().insert(session.clone(), claim);
    }
    drop(permit);
    // Lets the answer be sent before this worker looks for more work.
    yield_now().await;
    match next {
        Ok(Next::Pause(pause)) if app.store.is_shared() => Ok(Next::Pause(pause.min(MAX_PAUSE_AMONG_NODES))),
        next => next,
    }
}

/// For a session with no turn to run. If another process holds it, that one does this when it lets go.
async fn correct_if_needed(app: &Arc<App>, session: &SessionKey) -> Result<()> {
    if app.store.read().corrections(session).await?.is_empty() {
        return Ok(());
    }
    match SessionClaim::take(app, session).await? {
        Some(_claim) => Box::pin(correct_history(app, session)).await,
        None => Ok(()),
    }
}

/// For a session that another process has claimed.
async fn while_another_holds_it(app: &App, lead: &Waiting) -> Next {
    // Another node hears of new messages too, and a sweep notices when it has gone. But a terminal chat keeps trying,
    // since it would show its prompt if it looked idle.
    if app.store.is_shared() && AccountKind::of(&lead.account) != AccountKind::TerminalChat {
        return Next::Retire;
    }
    sleep(Duration::from_millis(200)).await;
    Next::Again
}

/// The oldest waiting message that this process can answer, and the rest of the queue.
async fn next_in(app: &App, session: &SessionKey) -> Result<Option<(Waiting, Vec<Waiting>)>> {
    let mut queue = app.store.read().waiting(session).await?;
    let first = queue.iter().position(|waiting| app.served(&waiting.account).is_some());
    Ok(first.map(|first| (queue.remove(first), queue)))
}

async fn take_turn(
    turns: &Turns,
    session: &SessionKey,
    lead: Waiting,
    attempt: Attempt,
    queue: Vec<Waiting>,
    pokes: Pokes,
) -> Result<Next> {
    let app = &turns.app;
    if lead.ticket.task == Task::ForgetSender {
        return Box::pin(forget_sender(app, &lead)).await.map(|()| Next::Again);
    }
    if let Some(account) = app.served(&lead.account).filter(|_| lead.ticket.wants_thread) {
        return move_to_thread(app, account, session, &lead).await.map(|()| Next::Again);
    }
    let Some(opened) = load_turn(app, session, lead, attempt, queue).await? else { return Ok(Next::Again) };
    let mut turn = Turn::new(app.clone(), turns.slots.clone(), opened, pokes);
    let span = error_span!("turn", message_id = turn.lead.envelope.trusted.message.as_str());
    let outcome = match run::run(&mut turn).instrument(span).await {
        Err(Halt::OutOfTime) => ending::end_out_of_time(&mut turn).await,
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

async fn load_turn(
    app: &Arc<App>,
    session: &SessionKey,
    lead: Waiting,
    attempt: Attempt,
    mut queue: Vec<Waiting>,
) -> Result<Option<Opened>> {
    let db = app.store.read();
    let mut row = db.session(session).await?;
    if row.has_corrections {
        Box::pin(correct_history(app, session)).await?;
        row = db.session(session).await?;
    }
    if session.is_private_topic() {
        // A message here may quote what an exposed turn has said elsewhere in the chat.
        row.exposed_at = row.exposed_at.max(db.session(&session.chat()).await?.exposed_at);
    }
    let grants = db.grants().await?;
    let history = History::load(&db, session, &row).await?;
    drop(db);
    let gate = gate::gate_for(app, &lead.account, &lead.ticket.agent, &grants);
    let Some(gate) = gate.filter(|_| gate::still_admits(app, &lead, &grants)) else {
        let mut change = app.change().await?;
        sessions::settle(&mut change, &lead, MessageStatus::NotAllowed).await?;
        return change.commit().await.map(|()| None);
    };
    let ticket = &lead.ticket;
    let context =
        TurnContext::new(&gate, &lead.envelope.trusted, &ticket.scope, ticket.once.clone().or(row.preferences))?;
    let mut context = context.with_kind(TurnKind::of(ticket.background.as_ref(), gate.settings));
    let tools = Toolset::new(&context, gate.settings, &app.kit, &app.kit.mcp.tools().await);
    // A turn that may have crashed the bot is parked at its first failure. There it holds up no other turn.
    if crashes::is_suspect(attempt) {
        context.models.stop_retrying();
    }
    // A message whose sender is no longer let in must not join this turn. It is refused when its own turn comes.
    queue.retain(|waiting| gate::still_admits(app, waiting, &grants));
    Ok(Some(Opened { account: gate.account.clone(), context, tools, session: session.clone(), lead, queue, history }))
}
