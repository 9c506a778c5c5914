//! Sends one request to the model.

use anyhow::Result;
use pinchbot_model::{Chain, Completion, Failure, Message, Request, ToolSpec, Watcher};

use super::Turn;
use crate::prompt::Prompt;

/// What a request comes to.
pub(super) type Answer = Result<Completion, Failure>;

/// The models that stand in for a turn with pictures, when its own is known not to see.
pub(super) fn models_for_pictures(turn: &Turn) -> Option<Chain> {
    let is_needed = !turn.context.models.primary().accepts_pictures() && turn.has_pictures();
    is_needed.then(|| turn.app.models.for_pictures(&turn.app.config.settings)).flatten()
}

pub(super) async fn send_request(
    turn: &Turn,
    prompt: &Prompt,
    tools: &[ToolSpec],
    messages: &[Message],
    watcher: Option<Watcher<'_>>,
) -> Answer {
    let context = &turn.context;
    let session = turn.session.as_str();
    let _slot = turn.slots.acquire(context).await;
    let thinking = context.thinking;
    let show_reasoning = turn.shows_reasoning();
    let stand_ins = models_for_pictures(turn);
    let request = Request { system: &prompt.system, tools, messages, session, thinking, show_reasoning, watcher };
    let models = stand_ins.as_ref().unwrap_or(&context.models);
    turn.app.store.while_held(Box::pin(models.complete(&request, &turn.spending.meter))).await
}
