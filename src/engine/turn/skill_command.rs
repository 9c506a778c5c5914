//! Runs the tool of a skill that has `command-dispatch: tool`, with no model.

use anyhow::Result;
use pinchbot_base::provenance::Source;
use pinchbot_common::markdown::code_block;
use pinchbot_model::{Message, ToolCall};
use pinchbot_store::Task;
use serde_json::json;

use super::{Halt, Turn, interrupt, saving, tool_results};
use crate::{history::INTERRUPTED, tools::Output};

/// A skill with `command-dispatch: tool` goes straight to that tool, with no model.
pub(super) async fn dispatch_skill(turn: &mut Turn) -> Result<Option<String>, Halt> {
    let Task::Skill { name, input } = &turn.lead.ticket.task else { return Ok(None) };
    let skill_set = turn.context.agent.skills.skill_set();
    let skill = skill_set.eligible(turn.context.skills()).find(|skill| skill.name == *name);
    let Some((skill, tool)) = skill.and_then(|skill| Some((skill, skill.tool.clone()?))) else { return Ok(None) };
    // The input also stands in for the one argument that reading and searching need.
    let arguments =
        json!({"command": input, "commandName": skill.command, "skillName": name, "query": input, "path": input});
    let call = ToolCall { id: name.clone(), name: tool, arguments: arguments.to_string() };
    // It is on disk that the tool has begun, so that a crash does not run it twice.
    if turn.progress.model_calls > 0 {
        return Ok(None);
    }
    let before_note = turn.history.end();
    turn.progress.model_calls = 1;
    turn.history.push(Message::User { text: format!("[That command's tool was {INTERRUPTED}.]") });
    saving::save(turn).await?;
    let output = interrupt::unless_stopped(turn, Box::pin(tool_results::run_tool(turn, &call))).await?;
    turn.history.withdraw(before_note);
    let output = match output {
        // The model takes it from here, and its call will be put to the owner.
        Ok(Output::AskThenRun(_)) => return Ok(None),
        Ok(Output::Text(text)) => text,
        Ok(Output::Sourced(text, provenance)) => {
            // The chat is shown it, and a later message may quote it.
            if provenance.source != Source::Trusted {
                turn.history.expose();
            }
            text
        }
        Ok(Output::Pictures(text, pictures)) => {
            turn.history.expose();
            if pictures.is_empty() { text } else { format!("{text}\n[a command shows no pictures]") }
        }
        Ok(_) => format!("{}: a command cannot do that", call.name),
        Err(error) => format!("{}: {error:#}", call.name),
    };
    turn.history.withdraw(turn.progress.start);
    turn.history.positions.room_memory = 0;
    turn.history.positions.heard_through = turn.progress.heard_before;
    Ok(Some(code_block("", &tool_results::scrub_and_clip(turn, &output))))
}
