//! What the model can do. A tool gets the files of its turn's scope and nothing else.
//!
//! A tool that is unknown, refused or failing is a result for the model to read, and the turn goes on.

mod edit;
mod memory;
mod policy;
mod read;
mod write;

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
pub use policy::Policy;
use serde::de::DeserializeOwned;
use tokio::task::spawn_blocking;

use crate::{
    model::{ToolCall, ToolSpec, estimate_tokens},
    turn::Situation,
    workspace::Edit,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Edit,
    MemoryGet,
    MemorySearch,
    Read,
    Write,
}

pub enum Output {
    Text(String),
    /// Planned, and not yet made.
    Edit(Edit),
}

/// Each tool's spec, with what it takes of a model's window.
static SPECS: LazyLock<[(ToolSpec, usize); Tool::ALL.len()]> = LazyLock::new(|| {
    Tool::ALL.map(|tool| {
        let spec = match tool {
            Tool::Edit => edit::spec(),
            Tool::MemoryGet => memory::get_spec(),
            Tool::MemorySearch => memory::search_spec(),
            Tool::Read => read::spec(),
            Tool::Write => write::spec(),
        };
        let tokens = estimate_tokens(&format!("{} {} {}", spec.name, spec.description, spec.parameters));
        (spec, tokens)
    })
});

impl Tool {
    /// As declared, and always offered in this order, since providers cache the prompt from its first byte.
    pub const ALL: [Self; 5] = [Self::Edit, Self::MemoryGet, Self::MemorySearch, Self::Read, Self::Write];

    pub fn spec(self) -> &'static ToolSpec {
        &SPECS[self as usize].0
    }

    pub fn tokens(self) -> usize {
        SPECS[self as usize].1
    }

    pub fn is_for_memory(self) -> bool {
        self.group() == "memory"
    }

    fn group(self) -> &'static str {
        match self {
            Self::Edit | Self::Read | Self::Write => "fs",
            Self::MemoryGet | Self::MemorySearch => "memory",
        }
    }
}

pub async fn run(situation: &Arc<Situation>, call: &ToolCall) -> Result<Output> {
    let tool = situation.tools.iter().find(|tool| tool.spec().name == call.name).context("there is no such tool")?;
    match tool {
        Tool::Edit => {
            on_disk(situation, call, |it, arguments| edit::plan(it.files(), arguments)).await.map(Output::Edit)
        }
        Tool::MemoryGet => on_disk(situation, call, |it, get| memory::get(it.files(), get, it.tool_output_bytes))
            .await
            .map(Output::Text),
        Tool::MemorySearch => memory::search(situation, arguments(call)?).await.map(Output::Text),
        Tool::Read => on_disk(situation, call, read::run).await.map(Output::Text),
        Tool::Write => {
            on_disk(situation, call, |it, arguments| write::plan(it.files(), arguments)).await.map(Output::Edit)
        }
    }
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
