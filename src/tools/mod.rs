//! What the model can do. A tool gets the files of its turn's scope and nothing else.
//!
//! A tool that is unknown, refused or failing is a result for the model to read, and the turn goes on.

mod action;
mod caller;
mod canvas;
mod confinement;
mod cron;
mod edit;
mod exec;
mod gateway;
mod kit;
mod memory;
mod message;
mod offer;
mod patch;
mod plugins;
mod policy;
mod provenance;
mod read;
mod sessions;
mod subagents;
mod table;
mod visits;
mod web;
mod write;

use std::{panic::AssertUnwindSafe, sync::Arc};

use pinchbot_store::PendingAction;

pub use action::carry_out;
use anyhow::{Context, Result, anyhow, bail};
pub use caller::Caller;

use futures::FutureExt;
pub use gateway::end_trial;
pub use kit::Toolkit;
pub use offer::{Offering, plugin_subject, specs};

pub use policy::{Entry, Layer, Policies, Policy, Profile, Withheld};
pub use provenance::Inputs;
use serde::de::DeserializeOwned;
pub use table::Tool;
use tokio::task::spawn_blocking;
use tracing::{Instrument, error_span};

pub use visits::Visits;

use pinchbot_base::provenance::{Provenance, Source};
use pinchbot_model::{Picture, ToolCall};
use pinchbot_store::Request;
use pinchbot_workspace::Edit;

use crate::{app::Change, turn::TurnContext};

/// Sessions could otherwise keep each other going for ever.
const MAX_HOPS: u8 = 5;

/// What a tool hands back to its turn.
pub enum Output {
    /// Code wrote it. It may repeat the model's words, so it vouches for no address.
    Text(String),
    /// It was read from somewhere.
    Sourced(String, Provenance),
    /// From outside, and shown after the step's results.
    Picture(String, Picture),
    /// With the fingerprints of what went to the chat, which the answer need not repeat.
    Sent(String, Vec<i64>),
    /// Planned, and not yet made. All of them are, or none.
    Edits(Vec<Edit>),
    /// It is done if the owner says yes.
    Ask(Request),
    /// The same, for what takes time or has a result.
    Needs(PendingAction),
}

impl Output {
    /// It vouches for no address.
    fn written_by(source: Source, text: String) -> Self {
        Self::Sourced(text, Provenance::of(source))
    }
}

/// Whether calls to it change nothing, and so may run side by side.
pub fn only_reads(context: &TurnContext, call: &ToolCall) -> bool {
    find(context, call).map_or_else(|| plugins::only_reads(context, call), Tool::only_reads)
}

/// Whether making the same call many times is its ordinary use, as in polling a command or turning a page.
pub fn is_meant_to_repeat(context: &TurnContext, call: &ToolCall) -> bool {
    matches!(find(context, call), Some(Tool::Process | Tool::Browser))
}

/// Whether it may be dropped halfway. Work in the database or on a file is short, and is not.
pub fn may_take_long(context: &TurnContext, call: &ToolCall) -> bool {
    find(context, call).is_none_or(Tool::may_take_long)
}

fn find(context: &TurnContext, call: &ToolCall) -> Option<Tool> {
    let name = if call.name == "bash" { "exec" } else { &call.name };
    context.tools.iter().copied().find(|tool| tool.name() == name)
}

pub async fn run(caller: &Caller<'_>, call: &ToolCall) -> Result<Output> {
    caller.app.store.still_held().await;
    let span = error_span!("tool", tool = find(caller.context, call).map_or("other", Tool::name));
    contained(dispatch(caller, call)).instrument(span).await
}

async fn contained(work: impl Future<Output = Result<Output>>) -> Result<Output> {
    AssertUnwindSafe(Box::pin(work)).catch_unwind().await.unwrap_or_else(|_| Err(anyhow!("the tool crashed")))
}

async fn dispatch(caller: &Caller<'_>, call: &ToolCall) -> Result<Output> {
    let context = caller.context;
    let one_edit = |edit| Output::Edits(vec![edit]);
    let Some(tool) = find(context, call) else { return plugins::run(caller, call).await };
    match tool {
        Tool::ApplyPatch => on_disk(context, call, |it, patch| patch::plan(it.files(), patch)).await.map(Output::Edits),
        Tool::Browser => web::browse(caller, call).await,
        Tool::Edit => on_disk(context, call, |it, edit| edit::plan(it.files(), edit)).await.map(one_edit),
        Tool::Exec => exec::run(caller, arguments(call)?).await,
        Tool::Gateway => gateway::run(caller, arguments(call)?),
        Tool::MemoryGet => {
            let (text, path) =
                on_disk(context, call, |it, get| memory::get(it.files(), get, it.tool_output_bytes)).await?;
            caller.text_from_files(text, vec![path]).await
        }
        Tool::MemorySearch => memory::search(caller, arguments(call)?).await,
        Tool::Message => message::run(caller, arguments(call)?).await,
        Tool::Nodes => exec::ask_about_node(caller, arguments(call)?),
        Tool::Process => exec::process(caller, arguments(call)?).await,
        Tool::Read => on_disk(context, call, read::run).await?.into_output(caller).await,
        Tool::WebFetch => web::fetch(caller, call).await,
        Tool::WebSearch => web::search(caller, arguments(call)?).await,
        Tool::Write => on_disk(context, call, |it, write| write::plan(it.files(), write)).await.map(one_edit),
        tool => {
            let mut change = caller.app.change().await?;
            let outcome = in_database(&mut change, tool, caller, call).await;
            change.finish(outcome).await
        }
    }
}

async fn in_database(change: &mut Change<'_>, tool: Tool, caller: &Caller<'_>, call: &ToolCall) -> Result<Output> {
    match tool {
        Tool::AgentsList => Ok(Output::Text(subagents::agents(change, caller))),
        Tool::Canvas => canvas::run(change, caller, arguments(call)?).await.map(Output::Text),
        Tool::Cron => cron::run(change, caller, call).await,
        Tool::SessionStatus => sessions::status(change, caller).await.map(Output::Text),
        Tool::SessionsHistory => sessions::history(change, caller, arguments(call)?).await,
        Tool::SessionsList => sessions::list(change, caller, arguments(call)?).await,
        Tool::SessionsSend => sessions::send(change, caller, arguments(call)?).await,
        Tool::SessionsSpawn => subagents::spawn(change, caller, arguments(call)?).await.map(Output::Text),
        Tool::Subagents => subagents::manage(change, caller, arguments(call)?).await,
        _ => bail!("there is no such tool"),
    }
}

async fn on_disk<A: DeserializeOwned + Send + 'static, T: Send + 'static>(
    context: &Arc<TurnContext>,
    call: &ToolCall,
    work: fn(&TurnContext, A) -> Result<T>,
) -> Result<T> {
    let context = context.clone();
    let arguments = arguments(call)?;
    spawn_blocking(move || work(&context, arguments)).await.context("the tool crashed")?
}

fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T> {
    let json = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    serde_json::from_str(json).context("the arguments do not fit the tool's schema")
}
