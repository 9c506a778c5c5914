//! Runs the tool calls of a step, and saves each result before anything else happens.

use std::sync::Arc;

use anyhow::Result;
use futures::future::join_all;
use pinchbot_base::provenance::Provenance;
use pinchbot_host::tool_search;
use pinchbot_model::{Message, ToolCall};

use super::{Halt, Turn, ask_owner, budget, file_changes, interrupt, job_input, saving, stretch_summary, tool_results};
use crate::{
    agent_loop::{Effect, Tools},
    tools::{self, Output, Toolset},
};

const NO_BUDGET_FOR_SUBAGENTS: &str = "not run: today's budget for subagents and jobs is used up";
const NO_BUDGET_FOR_PICTURES: &str = "not run: today's budget is used up";
const BEFORE_PICTURES: &str = "[the pictures in those results]";

/// The tools, as the agent loop is handed them.
pub(super) struct TurnTools(pub Arc<Toolset>);

impl Tools<Turn> for TurnTools {
    fn effect(&self, call: &ToolCall) -> Effect {
        self.0.effect(call)
    }

    async fn run(&mut self, turn: &mut Turn, calls: &[ToolCall]) -> Result<(), Halt> {
        if let [call] = calls
            && let Some(why) = why_unaffordable(turn, call).await?
        {
            turn.history.answer_open_call(Err(why.into()), Provenance::default());
            return saving::save(turn).await;
        }
        let running = join_all(calls.iter().map(|call| tool_results::run_tool(turn, call)));
        let outputs = if calls.iter().any(|call| self.0.may_take_long(call)) {
            interrupt::unless_stopped(turn, running).await
        } else {
            Ok(running.await)
        };
        turn.spending.read_picture_meter(turn.cause());
        for (call, output) in calls.iter().zip(outputs?) {
            take_output(turn, call, output).await?;
        }
        Ok(())
    }

    fn finish_step(&mut self, turn: &mut Turn) {
        turn.public_chats.take();
        *turn.pictures_read.get_mut() = 0;
        job_input::show_last_result_once_exposed(turn);
        if turn.progress.pictures.is_empty() {
            return;
        }
        turn.history.push(Message::User { text: BEFORE_PICTURES.into() });
        for picture in std::mem::take(&mut turn.progress.pictures) {
            turn.history.push(Message::Picture(picture));
        }
    }
}

/// These calls cost money of their own, and one step may hold many of them.
async fn why_unaffordable(turn: &Turn, call: &ToolCall) -> Result<Option<&'static str>> {
    let name = tool_search::meant(call).name.clone();
    Ok(if name == tools::SESSIONS_SPAWN.name {
        budget::is_unattended_budget_exhausted(turn).await?.then_some(NO_BUDGET_FOR_SUBAGENTS)
    } else if name == tools::IMAGE_GENERATE.name {
        budget::exhausted_budget(turn).await?.map(|_| NO_BUDGET_FOR_PICTURES)
    } else {
        None
    })
}

pub(super) async fn take_output(turn: &mut Turn, call: &ToolCall, output: Result<Output>) -> Result<(), Halt> {
    match output {
        Ok(Output::Edits(edits)) => return file_changes::make_edits(turn, call, edits).await,
        Ok(Output::AskThenApply(request)) => return ask_owner::ask_owner(turn, call, request).await,
        Ok(Output::AskThenRun(action)) => return ask_owner::ask_to_run(turn, call, action).await,
        Ok(Output::Summarise(reader, stretch)) => {
            let (text, provenance) = Box::pin(stretch_summary::as_tool_result(turn, &reader, &stretch)).await?;
            tool_results::take_result_from(turn, call, Ok(text), provenance);
        }
        Ok(Output::UnderTaskApproval(text, source)) => tool_results::take_output_of_task(turn, call, text, source),
        Ok(output) => {
            let (text, provenance) = tool_results::unpack(turn, output);
            tool_results::take_result_from(turn, call, Ok(text), provenance);
        }
        Err(error) => tool_results::take_result(turn, call, Err(error)),
    }
    saving::save(turn).await
}
