//! Runs a turn, from its start or from where it was left.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_base::text;
use pinchbot_common::reply;
use pinchbot_model::FailureClass;
use pinchbot_store::{BackgroundRun, Hold, InternalMessage, MessageStatus, Task};
use pinchbot_workspace::{LoadProblem, WrittenZone};

use super::{
    Halt, Turn, answer, begin::begin, catch_up, compact_command, ending, exposure, look, model::TurnModel,
    model_failure, owner_decision, pause, queue, reset, saving, silence, skill_command, stream, tool_calls::TurnTools,
    upkeep,
};
use crate::{
    agent_loop::{self, Ending, Limits},
    calls,
    config::Warning,
    outbox, presence,
    tools::Visits,
};

pub(super) async fn run(turn: &mut Turn) -> Result<(), Halt> {
    let outcome = begin_or_resume(turn).await;
    Box::pin(saving::save_charges(turn)).await?;
    outcome
}

async fn begin_or_resume(turn: &mut Turn) -> Result<(), Halt> {
    if turn.lead.ticket.subagent().is_some_and(|it| it.deadline <= Utc::now()) {
        return Err(Halt::OutOfTime);
    }
    // Progress is void if this process died and another has used the history since.
    let progress = turn.lead.progress.take().filter(|progress| progress.history == turn.history.bounds());
    if progress.is_none() && queue::is_over_limit(turn, Some(turn.lead.id)).await? {
        return turn_away(turn).await;
    }
    if turn.lead.is_a_call() {
        // A restart forgets the wait that began when the call arrived.
        calls::post_placeholder_later(&turn.app, &turn.account, turn.lead.id, turn.lead.received_at);
    }
    let shows_typing = !turn.lead.is_a_call()
        && matches!(
            turn.lead.ticket.task,
            Task::Answer(_) | Task::Skill { .. } | Task::CatchUp { .. } | Task::Reset { then_answer: true }
        );
    let is_on_hold = progress.as_ref().is_some_and(|progress| progress.hold.is_some());
    let mut typing = turn
        .address()
        .filter(|_| shows_typing && !is_on_hold && !turn.is_unasked())
        .map(|it| presence::Typing::start(&turn.account, &it));
    match (progress, turn.lead.ticket.task.clone()) {
        (_, Task::Compact { focus }) => return compact_command::compact_on_request(turn, &focus).await,
        (progress, Task::CatchUp { since }) => return Box::pin(catch_up::catch_up(turn, progress, &since)).await,
        (_, Task::Reset { then_answer: false }) => return reset::reset_on_request(turn).await,
        (progress, Task::Internal(InternalMessage::Summarise)) => {
            turn.progress = progress.unwrap_or_default();
            return Box::pin(pause::summarise_idle_chat(turn)).await;
        }
        (progress, _) if matches!(turn.lead.ticket.background, Some(BackgroundRun::Upkeep)) => {
            turn.progress = progress.unwrap_or_default();
            return Box::pin(upkeep::run(turn)).await;
        }
        (Some(progress), _) => {
            turn.visits = Visits::new(progress.visits.clone());
            turn.progress = progress;
        }
        (None, task) => {
            if turn.is_a_look() && Box::pin(look::end_if_not_worthwhile(turn)).await? {
                return Ok(());
            }
            if let Task::Internal(InternalMessage::Approved(code)) = &task
                && !owner_decision::run_late_approval(turn, code).await?
            {
                return ending::end(turn, MessageStatus::Command, None).await;
            }
            if !begin(turn, &task).await? {
                return answer::answer_without_model(turn).await;
            }
        }
    }
    let reset_is_waiting = turn.untaken().any(|next| matches!(next.ticket.task, Task::Reset { .. }));
    match turn.progress.hold.take() {
        // `/new` does not wait for a model that is down.
        Some(Hold::RetryAt(_)) if reset_is_waiting => return ending::end(turn, MessageStatus::Stopped, None).await,
        Some(Hold::RetryAt(time)) => model_failure::unpark(turn, time).await?,
        Some(Hold::Approval(code)) => owner_decision::resume_with_decision(turn, &code).await?,
        None => turn.history.interrupt_open_calls(),
    }
    if let Some(address) = turn.address().filter(|_| shows_typing) {
        if !turn.is_unasked() {
            typing.get_or_insert_with(|| presence::Typing::start(&turn.account, &address));
        }
        turn.stream = stream::start_stream(turn, address);
    }
    run_agent_loop(turn).await
}

async fn turn_away(turn: &mut Turn) -> Result<(), Halt> {
    let topic = format!("too fast {} {}", turn.account.name, turn.lead.envelope.trusted.sender.id);
    let notice = turn.context.language.too_fast(turn.app.config.settings.limits.guest_turns_per_minute);
    let is_news = !turn.is_unasked() && turn.app.is_news(&topic, TimeDelta::minutes(1)).await?;
    ending::end(turn, MessageStatus::OverLimit, is_news.then(|| notice.into())).await
}

async fn run_agent_loop(turn: &mut Turn) -> Result<(), Halt> {
    if let Some(output) = skill_command::dispatch_skill(turn).await? {
        return ending::end(turn, MessageStatus::Command, Some(output.into())).await;
    }
    let prompt = exposure::open_prompt(turn).await?;
    report_file_troubles(turn, &prompt.troubles).await?;
    report_unknown_zone(turn).await?;
    pause::summarise_if_overdue(turn, &prompt).await?;
    let configured = &turn.app.config.settings.limits;
    let limits =
        Limits { model_calls: configured.model_calls_per_turn, tool_calls_per_step: configured.tool_calls_per_step };
    let language = turn.context.language;
    let notice = match run_past_silence(turn, &mut TurnModel::new(prompt.clone()), limits).await? {
        Ending::Answer(completion) => {
            answer::finish_with_reply(turn, *completion).await?;
            upkeep::start_if_due(turn, &prompt).await;
            return Ok(());
        }
        Ending::ModelFailed(failure) => return model_failure::fail(turn, &failure).await,
        Ending::GoingInCircles => language.going_in_circles(),
        Ending::TooManySteps => language.too_many_steps(limits.model_calls),
        Ending::CallsCutShort => language.calls_cut_short(),
    };
    ending::end(turn, MessageStatus::Failed, Some(notice.into())).await
}

/// Runs the loop, and goes on with it if the model falls silent after a tool while its answer is still awaited.
async fn run_past_silence(turn: &mut Turn, model: &mut TurnModel, limits: Limits) -> Result<Ending, Halt> {
    let mut tools = TurnTools(turn.tools.clone());
    let mut silent_step = None;
    loop {
        let empty = match (agent_loop::run(turn, model, &mut tools, limits).await?, silent_step) {
            (Ending::Answer(last), _) if reply::parse(&last.assistant.text).is_blank() => {
                if !silence::is_enough(turn) {
                    silence::remind(turn);
                    silent_step = Some(last);
                    continue;
                }
                last
            }
            (Ending::ModelFailed(failure), Some(empty))
                if failure.class == FailureClass::Empty && silence::has_outcome(turn) =>
            {
                empty
            }
            (ending, _) => return Ok(ending),
        };
        return Ok(Ending::Answer(Box::new(silence::with_remarks(turn, *empty))));
    }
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
        let notice = app.owners_language(Some(agent)).file_trouble(name, trouble);
        let mut change = app.change().await?;
        if change.db.is_news(&format!("{} {notice}", agent.id), period).await? {
            outbox::tell_owner_of(&mut change, Some(agent), Some(&turn.account), notice).await?;
        }
        change.commit().await?;
    }
    Ok(())
}

/// Tells the owner once of each value in USER.md that names no time zone.
async fn report_unknown_zone(turn: &Turn) -> Result<()> {
    let agent = &turn.context.agent;
    let WrittenZone::NotUnderstood(written) = agent.written_zone() else { return Ok(()) };
    let topic = format!("zone of {} {}", agent.id, text::fingerprint(&written));
    // A read waits for no writer, so the turns after the first are not held up.
    if !turn.app.store.read().would_be_news(&topic, outbox::NEVER_AGAIN).await? {
        return Ok(());
    }
    let mut change = turn.app.change().await?;
    if change.db.is_news(&topic, outbox::NEVER_AGAIN).await? {
        let notice = turn.app.owners_language(Some(agent)).zone_trouble(&written, turn.context.zone.name());
        outbox::tell_owner_of(&mut change, Some(agent), Some(&turn.account), notice).await?;
    }
    change.commit().await
}
