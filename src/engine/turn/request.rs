//! Sends one request to the model.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_model::{Chain, Completion, Failure, Message, Request, ToolSpec, Watcher};
use pinchbot_store::{BackgroundRun, Waiting};

use super::Turn;
use crate::{context::TurnContext, history::History, prompt::Prompt, why::failure_to_show};

/// A provider's long cache lasts an hour, and a run may be a little late.
const LONG_CACHE_LIFETIME: TimeDelta = TimeDelta::minutes(58);

/// What a request comes to.
pub(super) type Answer = Result<Completion, Failure>;

/// The models that stand in for a turn with pictures, when its own is known not to see.
pub(super) fn models_for_pictures(turn: &Turn) -> Option<Chain> {
    let is_needed = !turn.context.models.primary().accepts_pictures() && turn.has_pictures();
    is_needed.then(|| turn.app.models.for_pictures(&turn.app.config.settings)).flatten()
}

/// Whether the same prompt will be sent again while a long cache lasts. Only then does its higher price pay off.
pub(super) fn recurs_within_the_hour(lead: &Waiting, context: &TurnContext, history: &History) -> bool {
    let interval = match &lead.ticket.background {
        Some(BackgroundRun::Heartbeat(_)) => context.agent.heartbeat.as_ref().map(|it| it.every().delta()),
        // A cron rule has no one interval, so the time since the last run stands for it.
        Some(BackgroundRun::Job { .. }) => Some(Utc::now() - history.active_at),
        _ => None,
    };
    interval.is_some_and(|interval| interval <= LONG_CACHE_LIFETIME)
}

/// Asks for the turn's next step.
pub(super) async fn send_request(
    turn: &Turn,
    prompt: &Prompt,
    tools: &[ToolSpec],
    messages: &[Message],
    watcher: Option<Watcher<'_>>,
) -> Answer {
    let stand_ins = models_for_pictures(turn);
    let request = Request { watcher, ..request_for(turn, prompt, tools, messages) };
    send_to(turn, stand_ins.as_ref().unwrap_or(&turn.context.models), &request).await
}

pub(super) fn request_for<'a>(
    turn: &'a Turn,
    prompt: &'a Prompt,
    tools: &'a [ToolSpec],
    messages: &'a [Message],
) -> Request<'a> {
    Request {
        system: &prompt.system,
        tools,
        messages,
        session: turn.session.as_str(),
        thinking: turn.context.thinking,
        show_reasoning: turn.shows_reasoning(),
        long_cache: turn.wants_long_cache,
        watcher: None,
    }
}

pub(super) async fn send_to(turn: &Turn, models: &Chain, request: &Request<'_>) -> Answer {
    let _slot = turn.slots.acquire(&turn.context, models).await;
    let app = &turn.app;
    let note =
        |failure: &Failure| app.health.models.note_failure(&failure_to_show(&app.agents, &turn.session, failure));
    let answer = app.store.while_held(Box::pin(models.complete_noting(request, &turn.spending.meter, note))).await;
    answer.inspect(|completion| app.health.models.note_answer(&completion.model))
}
