//! What the model can do. A tool gets the files of its turn's scope and nothing else.
//!
//! A tool that is unknown, refused or failing is a result for the model to read, and the turn goes on.

mod action;
mod caller;
mod canvas;
mod confinement;
mod context;
mod cron;
mod edit;
mod exec;
mod gateway;
mod history;
mod image_generate;
mod inputs;
mod keep;
mod mcp_tools;
mod memory;
mod memory_hits;
mod message;
mod moderate;
pub mod near_misses;
mod output;
mod patch;
mod pictures;
mod read;
mod remedy;
mod search;
mod sessions;
mod subagents;
mod tool;
mod toolset;
mod visits;
pub mod watch;
mod web;
mod write;

use std::panic::AssertUnwindSafe;

use anyhow::{Context, Result, anyhow};
use futures::FutureExt;
use pinchbot_common::reply::loose_json;
use pinchbot_host::tool_search;
use pinchbot_model::ToolCall;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::task::spawn_blocking;
use tracing::{Instrument, error_span};

use self::toolset::set_up_if;
use crate::context::TurnContext;

pub use self::{
    action::run_approved,
    caller::Caller,
    canvas::MAX_CANVAS_PAGES,
    context::ToolContext,
    cron::CRON,
    edit::EDIT,
    exec::EXEC,
    gateway::{GATEWAY, end_trial},
    image_generate::IMAGE_GENERATE,
    inputs::Inputs,
    memory::MEMORY_SEARCH,
    moderate::MODERATE,
    output::Output,
    read::READ,
    subagents::SESSIONS_SPAWN,
    tool::{InBackground, Listed, Tool},
    toolset::{Offer, Toolset, mcp_subject},
    visits::Visits,
    web::WEB_SEARCH,
    write::WRITE,
};

/// Every built-in tool. They are always offered in this order, since providers cache a prompt from its first byte.
pub static ALL: &[&Tool] = &[
    &subagents::AGENTS_LIST,
    &patch::APPLY_PATCH,
    &web::BROWSER,
    &canvas::CANVAS,
    &CRON,
    &EDIT,
    &EXEC,
    &GATEWAY,
    &IMAGE_GENERATE,
    &keep::KEEP,
    &memory::MEMORY_GET,
    &MEMORY_SEARCH,
    &message::MESSAGE,
    &MODERATE,
    &exec::NODES,
    &exec::PROCESS,
    &READ,
    &sessions::SESSION_STATUS,
    &history::SESSIONS_HISTORY,
    &sessions::SESSIONS_LIST,
    &sessions::SESSIONS_SEND,
    &SESSIONS_SPAWN,
    &subagents::SUBAGENTS,
    &web::WEB_FETCH,
    &WEB_SEARCH,
    &WRITE,
];

pub async fn run(context: &ToolContext<'_>, call: &ToolCall) -> Result<Output> {
    let call = &*tool_search::unwrap_call(call)?;
    if call.name == tool_search::SEARCH {
        return search::search(context, call);
    }
    let Some(tool) = context.tools.find(&call.name) else {
        return contained(mcp_tools::run(context, call)).instrument(error_span!("tool", tool = "other")).await;
    };
    contained((tool.run)(context, call)).instrument(error_span!("tool", tool = tool.name)).await
}

/// Makes an error of a panic.
async fn contained(work: impl Future<Output = Result<Output>>) -> Result<Output> {
    AssertUnwindSafe(Box::pin(work)).catch_unwind().await.unwrap_or_else(|_| Err(anyhow!("the tool crashed")))
}

/// Does work on files away from the runtime's thread.
async fn on_disk<A: DeserializeOwned + Send + 'static, T: Send + 'static>(
    context: &ToolContext<'_>,
    call: &ToolCall,
    work: impl FnOnce(&TurnContext, A) -> Result<T> + Send + 'static,
) -> Result<T> {
    let turn = context.turn.clone();
    let arguments = arguments(call)?;
    let outcome = spawn_blocking(move || work(&turn, arguments)).await.context("the tool crashed")?;
    outcome.map_err(|error| remedy::with_remedy(context, error))
}

fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T> {
    const MISFIT: &str = "the arguments do not fit the tool's schema";
    let json = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    let mut fields: Value = serde_json::from_str(json).context(MISFIT)?;
    loop {
        let error = match serde_path_to_error::deserialize(&fields) {
            Ok(arguments) => return Ok(arguments),
            Err(error) => error,
        };
        // Skills use fields that the schemas do not list, so a number or truth value may still be in quotes.
        let field = fields.get_mut(error.path().to_string());
        let unquoted = field.as_ref().and_then(|it| loose_json(it.as_str()?)).filter(|it| !it.is_string());
        let (field, unquoted) = field.zip(unquoted).ok_or(error).context(MISFIT)?;
        *field = unquoted;
    }
}

/// Models write an id as a number too, and with the `#` of its header.
fn id_in(value: &Value) -> Option<String> {
    let id = value.as_str().map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string))?;
    Some(id.trim().trim_start_matches('#').to_owned()).filter(|id| !id.is_empty())
}
