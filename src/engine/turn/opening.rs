//! Begins a turn, or takes one up where it was left.

use anyhow::Result;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_model::Message;
use pinchbot_store::{BackgroundRun, Hold, InternalMessage, MessageStatus, QueueMode, Task};
use pinchbot_workspace::LoadProblem;

use super::{
    Halt, Turn, answer, approved,
    attachments::{self, is_of_one_album},
    compact_command,
    ending::{self, MAX_PARKING_WAIT},
    exposure, input,
    model::TurnModel,
    queue, reset, saving, skill_command, stream,
    tool_calls::TurnTools,
};
use crate::{
    agent_loop::{self, Ending, Limits},
    config::Warning,
    outbox, presence,
    tools::Visits,
};

const BACKLOG: &str = "[What follows was written while you were offline. Answer it all at once and briefly, and skip what is out of date.]";

pub(super) async fn run(turn: &mut Turn) -> Result<(), Halt> {
    let outcome = proceed(turn).await;
    Box::pin(saving::save_charges(turn)).await?;
    outcome
}

async fn proceed(turn: &mut Turn) -> Result<(), Halt> {
    if turn.lead.ticket.subagent().is_some_and(|it| it.deadline <= Utc::now()) {
        return Err(Halt::OutOfTime);
    }
    // Progress is void if this process died and another has used the history since.
    let progress = turn.lead.progress.take().filter(|progress| progress.history == turn.history.bounds());
    if progress.is_none() && queue::is_over_limit(turn, Some(turn.lead.id)).await? {
        return turn_away(turn).await;
    }
    let is_awaited =
        matches!(turn.lead.ticket.task, Task::Answer(_) | Task::Skill { .. } | Task::Reset { then_answer: true });
    let is_waiting_on = progress.as_ref().is_some_and(|progress| progress.hold.is_some());
    let mut typing =
        turn.address().filter(|_| is_awaited && !is_waiting_on).map(|it| presence::Typing::start(&turn.account, &it));
    match (progress, turn.lead.ticket.task.clone()) {
        (_, Task::Compact { focus }) => return compact_command::compact_on_request(turn, &focus).await,
        (_, Task::Reset { then_answer: false }) => return reset::reset_on_request(turn).await,
        (Some(progress), _) => {
            turn.visits = Visits::new(progress.visits.clone());
            turn.progress = progress;
        }
        (None, task) => {
            if let Task::Internal(InternalMessage::Approved(code)) = &task
                && !approved::take_late_answer(turn, code).await?
            {
                return ending::end(turn, MessageStatus::Command, None).await;
            }
            if !begin(turn, &task).await? {
                return answer::answer_without_model(turn).await;
            }
        }
    }
    match turn.progress.hold.take() {
        Some(Hold::RetryAt(_)) if turn.untaken().any(|next| matches!(next.ticket.task, Task::Reset { .. })) => {
            return ending::end(turn, MessageStatus::Stopped, None).await;
        }
        Some(Hold::RetryAt(time)) => unpark(turn, time).await?,
        Some(Hold::Approval(code)) => approved::take_answer(turn, &code).await?,
        None => turn.history.interrupt_open_calls(),
    }
    if let Some(address) = turn.address().filter(|_| is_awaited) {
        typing.get_or_insert_with(|| presence::Typing::start(&turn.account, &address));
        turn.stream = stream::start_stream(turn, address);
    }
    run_agent_loop(turn).await
}

async fn turn_away(turn: &mut Turn) -> Result<(), Halt> {
    let topic = format!("too fast {} {}", turn.account.name, turn.lead.envelope.trusted.sender.id);
    let notice = turn.app.language.too_fast(turn.app.config.settings.limits.guest_turns_per_minute);
    let is_news = turn.app.is_news(&topic, TimeDelta::minutes(1)).await?;
    ending::end(turn, MessageStatus::OverLimit, is_news.then(|| notice.into())).await
}

async fn run_agent_loop(turn: &mut Turn) -> Result<(), Halt> {
    if let Some(output) = skill_command::dispatch_skill(turn).await? {
        return ending::end(turn, MessageStatus::Command, Some(output.into())).await;
    }
    let prompt = exposure::open_prompt(turn).await?;
    report_file_troubles(turn, &prompt.troubles).await?;
    let configured = &turn.app.config.settings.limits;
    let limits =
        Limits { model_calls: configured.model_calls_per_turn, tool_calls_per_step: configured.tool_calls_per_step };
    let language = turn.app.language;
    let mut tools = TurnTools(turn.tools.clone());
    let notice = match agent_loop::run(turn, &mut TurnModel::new(prompt), &mut tools, limits).await? {
        Ending::Answer(completion) => return answer::answer(turn, *completion).await,
        Ending::ModelFailed(failure) => return ending::fail(turn, &failure).await,
        Ending::GoingInCircles => language.going_in_circles(),
        Ending::TooManySteps => language.too_many_steps(limits.model_calls),
        Ending::CallsCutShort => language.calls_cut_short(),
    };
    ending::end(turn, MessageStatus::Failed, Some(notice.into())).await
}

/// Tells the owner of each prompt file that was cut or could not be read.
async fn report_file_troubles(turn: &Turn, troubles: &[(String, LoadProblem)]) -> Result<()> {
    let app = &turn.app;
    let agent = &turn.context.agent;
    for (name, trouble) in troubles {
        let period = match (trouble, app.config.settings.agents.defaults.bootstrap_prompt_truncation_warning) {
            (LoadProblem::Cut, Warning::Off) => continue,
            (LoadProblem::Cut, Warning::Always) => TimeDelta::zero(),
            _ => TimeDelta::days(30),
        };
        let notice = app.language.file_trouble(name, trouble);
        let mut change = app.change().await?;
        if change.db.is_news(&format!("{} {notice}", agent.id), period).await? {
            outbox::tell_owner_of(&mut change, Some(agent), Some(&turn.account), notice).await?;
        }
        change.commit().await?;
    }
    Ok(())
}

/// Returns whether there is anything for a model to answer.
async fn begin(turn: &mut Turn, task: &Task) -> Result<bool, Halt> {
    turn.history.interrupt_open_calls();
    match task {
        Task::Internal(InternalMessage::Begin) => {
            turn.history.clear();
            // A heartbeat is shown the end of its chat.
            if let Some(BackgroundRun::Heartbeat(watched)) = &turn.lead.ticket.background
                && turn.app.store.read().await.session(watched).await?.is_exposed
            {
                turn.history.expose();
            }
        }
        Task::Internal(InternalMessage::Report(_) | InternalMessage::CommandEnded | InternalMessage::Relay) => {
            turn.visits.close()
        }
        Task::Internal(_) => {}
        Task::Reset { .. } => reset::reset(turn, turn.lead.id).await?,
        Task::Answer(_) | Task::Skill { .. } | Task::Compact { .. } => {
            if reset::is_stale(turn) {
                reset::reset(turn, turn.history.positions.heard_through).await?;
            }
        }
    }
    turn.progress.start = turn.history.end();
    turn.progress.heard_before = turn.history.positions.heard_through;
    let mut ids = vec![turn.lead.id];
    if turn.lead.envelope.trusted.album.is_some() {
        attachments::await_album(turn).await?;
        ids.extend(queue::join(turn, |turn, next| is_of_one_album(&turn.lead.envelope, &next.envelope)));
    }
    if matches!(task, Task::Answer(_)) && turn.lead.came_late() {
        // A platform hands over a backlog in batches, so the turn waits a moment for the rest.
        if Utc::now() - turn.lead.received_at < TimeDelta::seconds(1) {
            tokio::time::sleep(Duration::from_secs(1)).await;
            queue::refresh_queue(turn).await?;
        }
        ids.extend(queue::join(turn, |_, next| next.came_late()));
        turn.history.push(Message::User { text: BACKLOG.into() });
    }
    if turn.context.queue_mode != QueueMode::Followup && matches!(task, Task::Answer(_)) {
        ids.extend(queue::join(turn, queue::is_from_same_sender));
    }
    // After a crash the lead is tried without the others, since one of those may have caused it.
    if ids.len() > 1 && turn.app.store.read().await.strikes(turn.lead.id).await? > 0 {
        ids.truncate(1);
        turn.progress.joined.clear();
    }
    input::add_messages(turn, &ids).await
}

/// Whatever was written in the chat while the models were down joins the turn, and gives it a fresh hour.
async fn unpark(turn: &mut Turn, retry_at: DateTime<Utc>) -> Result<(), Halt> {
    // A turn that has run a tool cannot begin again, so a message that the provider refuses would take the rest with it.
    let has_taken_a_step = turn.history.since(turn.progress.start).iter().any(|it| matches!(it, Message::Assistant(_)));
    let ids = queue::join(turn, |_, _| !has_taken_a_step);
    if !ids.is_empty() {
        turn.progress.parked_since = None;
        return input::add_messages(turn, &ids).await.map(drop);
    }
    // No turn is parked for longer, so such a wait means that the clock has been set back.
    let Some(wait) = time_until(retry_at).filter(|wait| *wait <= MAX_PARKING_WAIT) else { return Ok(()) };
    if turn.untaken().next().is_some() {
        let mut change = turn.app.change().await?;
        ending::announce_parking(turn, &mut change).await?;
        change.commit().await?;
    }
    Err(Halt::Pause(wait))
}

fn time_until(time: DateTime<Utc>) -> Option<Duration> {
    (time - Utc::now()).to_std().ok()
}
