//! The agent loop: ask the model, run the tools that it calls, and ask again.
//!
//! It knows no chat, database or provider. It is handed its model, its tools and a place to save its steps.
//!
//! Every tool call gets exactly one result before the model is asked again, since providers refuse any other history.
//! A step is saved before its tools begin, so after a crash a call is reported as interrupted and never run twice.

mod repeats;
#[cfg(test)]
mod tests;

use pinchbot_base::provenance::Provenance;
use pinchbot_model::{Completion, Failure, Message, ToolCall};
use pinchbot_store::Progress;

use crate::history::History;

const MAX_PARALLEL_CALLS: usize = 8;
const MAX_CUT_STEPS: u8 = 3;
const CUT_OFF: &str = "not run: your output reached its length limit and was cut off. Do it in smaller pieces";

/// The steps of one turn, and the place where they are saved.
pub trait TurnState {
    /// Why the turn must stop or wait. The loop passes it on.
    type Error;

    fn history(&mut self) -> &mut History;

    fn progress(&mut self) -> &mut Progress;

    async fn save(&mut self) -> Result<(), Self::Error>;
}

/// Answers a history.
pub trait Model<S: TurnState> {
    /// The inner error is the model's own, once it has been tried as often as is worth it.
    async fn ask(&mut self, steps: &mut S) -> Result<Result<Completion, Failure>, S::Error>;
}

/// Runs the calls that a model makes.
pub trait Tools<S: TurnState> {
    fn effect(&self, call: &ToolCall) -> Effect;

    /// Runs the calls side by side. It adds one result for each to the history, in order, and saves it.
    async fn run(&mut self, steps: &mut S, calls: &[ToolCall]) -> Result<(), S::Error>;

    /// Called once every call has its result, when other messages may be added to the history again.
    fn finish_step(&mut self, _steps: &mut S) {}
}

/// What a call does, which decides how it is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It changes nothing, so it may run beside other such calls.
    Reads,
    /// It runs alone. A model that keeps making the same call is refused.
    Changes,
    /// It runs alone, and making the same call often is its ordinary use, as in polling a command.
    ChangesRepeatedly,
}

/// The bounds on one turn.
#[derive(Clone, Copy)]
pub struct Limits {
    pub model_calls: u32,
    pub tool_calls_per_step: usize,
}

/// Why the loop has ended.
pub enum Ending {
    /// The model called no more tools. These words are not in the history yet.
    Answer(Box<Completion>),
    ModelFailed(Failure),
    /// Its steps have stopped bringing anything new.
    GoingInCircles,
    TooManySteps,
    /// Its tool calls keep being cut off at the output limit.
    CallsCutShort,
}

/// Goes on from wherever the history stands, so it takes up an interrupted turn as well as a new one.
pub async fn run<S: TurnState>(
    steps: &mut S,
    model: &mut impl Model<S>,
    tools: &mut impl Tools<S>,
    limits: Limits,
) -> Result<Ending, S::Error> {
    loop {
        run_open_calls(steps, tools, limits.tool_calls_per_step.max(1)).await?;
        tools.finish_step(steps);

        let start = steps.progress().start;
        let own = steps.history().since(start);
        let has_results = matches!(own.last(), Some(Message::ToolResult { .. }));
        match repeats::steps_without_progress(own) {
            repeats::WARN_AT if has_results => steps.history().push(Message::User { text: repeats::WARNING.into() }),
            repeats::STOP_AT.. => return Ok(Ending::GoingInCircles),
            _ => {}
        }
        if steps.progress().model_calls >= limits.model_calls {
            return Ok(Ending::TooManySteps);
        }

        let completion = match model.ask(steps).await? {
            Ok(completion) => completion,
            Err(failure) => return Ok(Ending::ModelFailed(failure)),
        };
        steps.progress().model_calls += 1;
        if completion.assistant.calls.is_empty() {
            return Ok(Ending::Answer(Box::new(completion)));
        }

        steps.history().push(Message::Assistant(completion.assistant));
        if completion.cut_short.is_some() {
            steps.progress().setbacks.cut_steps += 1;
            steps.history().fail_open_calls(CUT_OFF);
        }
        if steps.progress().setbacks.cut_steps >= MAX_CUT_STEPS {
            return Ok(Ending::CallsCutShort);
        }
        steps.save().await?;
    }
}

/// Calls that only read run side by side. Any other runs alone, and in its place.
async fn run_open_calls<S: TurnState>(
    steps: &mut S,
    tools: &mut impl Tools<S>,
    max_calls: usize,
) -> Result<(), S::Error> {
    loop {
        let start = steps.progress().start;
        let history = steps.history();
        let open = history.open_calls();
        let Some(first) = open.first() else { return Ok(()) };
        let allowed = max_calls.saturating_sub(history.answered_calls());
        if allowed == 0 {
            history.fail_open_calls(&format!("not run: a step takes {max_calls} calls"));
            return steps.save().await;
        }
        let has_effects = |call: &ToolCall| tools.effect(call) != Effect::Reads;
        if tools.effect(first) == Effect::Changes
            && repeats::times_made(history.since(start), open, has_effects) >= repeats::MAX_REPEATS
        {
            history.answer_open_call(Err(repeats::REFUSAL.into()), Provenance::default());
            steps.save().await?;
            continue;
        }
        let reading = open.iter().take_while(|call| !has_effects(call)).count();
        let calls = open[..reading.clamp(1, MAX_PARALLEL_CALLS.min(allowed))].to_vec();
        tools.run(steps, &calls).await?;
    }
}
