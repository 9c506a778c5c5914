//! Asks the model for a turn's next step, within the model's window and the turn's budget.

use std::sync::Arc;

use anyhow::Result;
use pinchbot_model::Watcher;
use pinchbot_store::{QueueMode, Steering};

use super::{
    Halt, Turn,
    allowance::Allowance,
    budget, compaction, input, interrupt, model_failure, over_budget, pieces, queue, record,
    refusals::{self, Attempts},
    request::{self, Answer},
    saving, tool_results, written_calls,
};
use crate::{agent_loop::Model, history, prompt::Prompt};

/// The model, as the agent loop is handed it.
pub(super) struct TurnModel {
    prompt: Arc<Prompt>,
    allowance: Allowance,
}

impl TurnModel {
    pub fn new(prompt: Arc<Prompt>) -> Self {
        Self { allowance: Allowance::of(&prompt), prompt }
    }
}

impl Model<Turn> for TurnModel {
    async fn ask(&mut self, turn: &mut Turn) -> Result<Answer, Halt> {
        if turn.progress.model_calls > 0 && takes_all(turn) {
            let_sender_steer(turn).await?;
        }
        let mut answer = ask_within(turn, &self.prompt, &mut self.allowance).await?;
        if let Ok(completion) = &mut answer {
            written_calls::recover(turn, &mut completion.assistant);
            show_reasoning(turn, &completion.reasoning);
        }
        Ok(answer)
    }
}

/// Whether all that the sender writes joins their running turn. Otherwise only the forwards to a comment do.
fn takes_all(turn: &Turn) -> bool {
    matches!(turn.context.queue_mode, QueueMode::Steer | QueueMode::Interrupt)
}

/// Adds to the turn what its sender has written meanwhile.
async fn let_sender_steer(turn: &mut Turn) -> Result<(), Halt> {
    queue::refresh_queue(turn).await?;
    let before = Steering {
        own_messages: turn.history.end() - turn.progress.start,
        joined: turn.progress.joined.len(),
        remarks: turn.progress.remarks.len(),
        heard_through: turn.history.positions.heard_through,
        room_memory: turn.history.positions.room_memory,
    };
    let ids = if takes_all(turn) {
        queue::join(turn, queue::is_from_same_sender)
    } else {
        let mut ids = queue::join(turn, pieces::is_late_forward);
        ids.extend(pieces::join(turn).await?);
        ids
    };
    if ids.is_empty() {
        return Ok(());
    }
    turn.progress.steering.get_or_insert(before);
    input::add_messages(turn, &ids).await.map(drop)
}

fn show_reasoning(turn: &mut Turn, reasoning: &str) {
    if turn.shows_reasoning() && !reasoning.trim().is_empty() {
        let quoted = reasoning.trim().lines().map(|line| format!("> {line}\n")).collect();
        turn.asides.push(tool_results::caller(turn).with_made_up_links_shown(quoted));
    }
}

/// Compacts the history when it must, and asks again with less after a refusal.
async fn ask_within(turn: &mut Turn, prompt: &Prompt, allowance: &mut Allowance) -> Result<Answer, Halt> {
    let mut attempts = Attempts::default();
    loop {
        let is_full = turn.history.tokens() > allowance.for_next_request(turn);
        if is_full && !allowance.has_failed_to_compact && !attempts.is_guessing {
            Box::pin(compaction::make_space(turn, prompt, allowance)).await?;
        }
        let Outcome::Done(answer, size) = ask_once(turn, prompt, allowance.for_next_request(turn)).await? else {
            continue;
        };
        let mut failure = match *answer {
            Ok(completion) => {
                refusals::forget_failures(turn);
                if attempts.is_guessing {
                    Box::pin(compaction::compact_or_leave_out(turn, prompt, allowance, attempts.is_blamed)).await?;
                }
                return Ok(Ok(completion));
            }
            Err(failure) => failure,
        };
        if !Box::pin(refusals::prepare_next_attempt(turn, prompt, &mut attempts, &mut failure, size, allowance)).await?
        {
            return Ok(Err(failure));
        }
        model_failure::log_failure(turn, &failure);
    }
}

/// What has come of one request.
enum Outcome {
    /// With the tokens of the history that was sent.
    Done(Box<Answer>, usize),
    /// The request is to be made anew.
    Again,
}

async fn ask_once(turn: &mut Turn, prompt: &Prompt, max_tokens: usize) -> Result<Outcome, Halt> {
    if let Some((budget, name)) = budget::exhausted_budget(turn).await? {
        return over_budget::refuse_over_budget(turn, budget, &name).await.and(Err(Halt::Stopped));
    }
    let messages = history::fit(turn.history.messages(), max_tokens, turn.history.index(turn.progress.start));
    let size = history::size(&messages);
    let steers = if turn.context.queue_mode == QueueMode::Interrupt {
        queue::is_from_same_sender
    } else {
        pieces::is_late_forward
    };
    let may_be_steered = turn.progress.model_calls + 1 < turn.app.config.settings.limits.model_calls_per_turn;
    let watcher = |text: &str| turn.stream.iter().for_each(|stream| stream.show(text));
    watcher("");
    let used_picture_model = request::models_for_pictures(turn).is_some();
    let asking = request::send_request(
        turn,
        prompt,
        &prompt.tools,
        &messages,
        turn.stream.as_ref().map(|_| &watcher as Watcher),
    );
    let outcome = interrupt::unless_stopped_or_steered(turn, asking, may_be_steered.then_some(steers)).await;
    budget::read_meter(turn, turn.cause());
    let Some(answer) = outcome? else {
        turn.progress.model_calls += 1;
        saving::save_charges(turn).await?;
        return let_sender_steer(turn).await.map(|()| Outcome::Again);
    };
    record::note_request(turn, &answer, max_tokens);
    let pictures_withheld = answer.as_ref().is_ok_and(|completion| completion.pictures_withheld);
    // The model has only now turned out to take no pictures, and another one does.
    if pictures_withheld && !used_picture_model && request::models_for_pictures(turn).is_some() {
        return Ok(Outcome::Again);
    }
    Ok(Outcome::Done(Box::new(answer), size))
}
