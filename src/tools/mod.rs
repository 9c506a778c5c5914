//! What the model can do. A tool gets the files of its turn's scope and nothing else.
//!
//! A tool that is unknown, refused or failing is a result for the model to read, and the turn goes on.

mod cron;
mod edit;
mod memory;
mod message;
mod patch;
mod policy;
mod read;
mod sessions;
mod subagents;
mod write;

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
pub use policy::{Policy, Profile};
use serde::de::DeserializeOwned;
use tokio::task::spawn_blocking;

use crate::{
    app::{App, Change},
    model::{ToolCall, ToolSpec, estimate_tokens},
    scope::{Scope, SessionKey},
    store::{Origin, Request, Ticket},
    turn::Situation,
    workspace::Edit,
};

/// Sessions could otherwise keep each other going for ever.
const MOST_HOPS: u8 = 5;

macro_rules! tools {
    ($($tool:ident $group:literal $spec:path;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Tool { $($tool),* }

        impl Tool {
            /// Always offered in this order, since providers cache the prompt from its first byte.
            pub const ALL: &[Self] = &[$(Self::$tool),*];

            fn group(self) -> &'static str {
                match self { $(Self::$tool => $group),* }
            }

            fn make_spec(self) -> ToolSpec {
                match self { $(Self::$tool => $spec()),* }
            }
        }
    };
}

tools! {
    AgentsList "agents" subagents::agents_spec;
    Cron "automation" cron::spec;
    Edit "fs" edit::spec;
    MemoryGet "memory" memory::get_spec;
    MemorySearch "memory" memory::search_spec;
    Message "messaging" message::spec;
    Read "fs" read::spec;
    SessionStatus "sessions" sessions::status_spec;
    SessionsHistory "sessions" sessions::history_spec;
    SessionsList "sessions" sessions::list_spec;
    SessionsSend "sessions" sessions::send_spec;
    SessionsSpawn "sessions" subagents::spawn_spec;
    Subagents "sessions" subagents::manage_spec;
    Write "fs" write::spec;
}

/// Each tool's spec, with what it takes of a model's window.
static SPECS: LazyLock<Vec<(ToolSpec, usize)>> = LazyLock::new(|| {
    let tokens = |spec: &ToolSpec| estimate_tokens(&format!("{} {} {}", spec.name, spec.description, spec.parameters));
    Tool::ALL.iter().map(|tool| tool.make_spec()).map(|spec| (spec.clone(), tokens(&spec))).collect()
});

impl Tool {
    pub fn spec(self) -> &'static ToolSpec {
        &SPECS[self as usize].0
    }

    pub fn spec_for(self, scope: &Scope) -> ToolSpec {
        let mut spec = self.spec().clone();
        if self == Self::Message && *scope == Scope::Private {
            message::widen(&mut spec);
        }
        spec
    }

    pub fn tokens(self) -> usize {
        SPECS[self as usize].1
    }

    pub fn is_for_memory(self) -> bool {
        self.group() == "memory"
    }

    pub fn is_for_files(self) -> bool {
        self.group() == "fs"
    }

    pub fn is_for_sessions(self) -> bool {
        matches!(self.group(), "sessions" | "agents")
    }
}

/// The turn that calls a tool.
pub struct Caller<'a> {
    pub app: &'a Arc<App>,
    pub situation: &'a Arc<Situation>,
    pub session: &'a SessionKey,
    pub ticket: &'a Ticket,
    /// It answers a message, and is no errand.
    pub is_asked: bool,
    /// What it sets in motion inherits this.
    pub origin: Origin,
}

impl Caller<'_> {
    fn next_hop(&self) -> Result<u8> {
        ensure!(self.ticket.hops < MOST_HOPS, "this has gone on long enough with no person writing; report and stop");
        Ok(self.ticket.hops + 1)
    }
}

pub enum Output {
    Text(String),
    /// With the fingerprints of what went to the chat, which the answer need not repeat.
    Sent(String, Vec<i64>),
    /// Planned, and not yet made.
    Edit(Edit),
    /// It is done if the owner says yes.
    Ask(Request),
}

pub async fn run(caller: &Caller<'_>, call: &ToolCall) -> Result<Output> {
    let situation = caller.situation;
    match situation.tools.iter().find(|tool| tool.spec().name == call.name).context("there is no such tool")? {
        Tool::Edit => {
            on_disk(situation, call, |it, arguments| edit::plan(it.files(), arguments)).await.map(Output::Edit)
        }
        Tool::MemoryGet => on_disk(situation, call, |it, get| memory::get(it.files(), get, it.tool_output_bytes))
            .await
            .map(Output::Text),
        Tool::MemorySearch => memory::search(situation, arguments(call)?).await.map(Output::Text),
        Tool::Message => message::run(caller, arguments(call)?).await,
        Tool::Read => on_disk(situation, call, read::run).await.map(Output::Text),
        Tool::Write => {
            on_disk(situation, call, |it, arguments| write::plan(it.files(), arguments)).await.map(Output::Edit)
        }
        tool => {
            let mut change = caller.app.change().await?;
            let outcome = in_database(&mut change, *tool, caller, call).await;
            change.finish(outcome).await
        }
    }
}

async fn in_database(change: &mut Change<'_>, tool: Tool, caller: &Caller<'_>, call: &ToolCall) -> Result<Output> {
    Ok(Output::Text(match tool {
        Tool::AgentsList => subagents::agents(change, caller),
        Tool::Cron => cron::run(change, caller, arguments(call)?).await?,
        Tool::SessionsHistory => sessions::history(change, caller, arguments(call)?).await?,
        Tool::SessionsList => sessions::list(change, caller, arguments(call)?).await?,
        Tool::SessionsSend => return sessions::send(change, caller, arguments(call)?).await,
        Tool::SessionsSpawn => subagents::spawn(change, caller, arguments(call)?).await?,
        Tool::Subagents => subagents::manage(change, caller, arguments(call)?).await?,
        _ => sessions::status(change, caller).await?,
    }))
}

async fn on_disk<A: DeserializeOwned + Send + 'static, T: Send + 'static>(
    situation: &Arc<Situation>,
    call: &ToolCall,
    work: fn(&Situation, A) -> Result<T>,
) -> Result<T> {
    let (situation, arguments) = (situation.clone(), arguments(call)?);
    spawn_blocking(move || work(&situation, arguments)).await.context("the tool crashed")?
}

fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T> {
    let json = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    serde_json::from_str(json).context("the arguments do not fit the tool's schema")
}
