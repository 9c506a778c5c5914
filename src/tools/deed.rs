//! What a tool does only with the owner's yes. It is stored whole, so what is done is exactly what they were shown.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Caller, Output, Tool, contained, exec, gateway, web};
use crate::{
    model::ToolCall,
    shell::{Order, nodes},
    store::Trust,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// With the program that "always" would cover.
    Command {
        order: Order,
        program: Option<String>,
    },
    OnNode(nodes::Arguments),
    /// Opening an address, or typing a text at one, could carry something private there.
    Visit {
        call: ToolCall,
        url: String,
        host: String,
        typed: Option<String>,
    },
    Configure {
        before: String,
        after: String,
    },
    Restart,
    /// By this command.
    Update(String),
}

impl Deed {
    /// What the answer "always" would let through from then on.
    pub fn lasting(&self) -> Option<Trust> {
        match self {
            Self::Command { program, .. } => program.clone().map(Trust::Program),
            Self::Visit { host, .. } if !host.is_empty() => Some(Trust::Host(host.clone())),
            _ => None,
        }
    }

    pub async fn carry_out(self, caller: &Caller<'_>) -> Result<Output> {
        let tool = match &self {
            Self::Command { .. } => Tool::Exec.name(),
            Self::OnNode(_) => Tool::Nodes.name(),
            Self::Visit { call, .. } => &call.name,
            Self::Configure { .. } | Self::Restart | Self::Update(_) => Tool::Gateway.name(),
        };
        ensure!(caller.situation.tools.iter().any(|it| it.name() == tool), "that tool has been taken away meanwhile");
        caller.app.store.still_held().await;
        contained(async {
            match self {
                Self::Command { order, .. } => exec::carry_out(caller, order).await,
                Self::OnNode(arguments) => exec::on_node(caller, &arguments).await,
                Self::Visit { call, host, typed: Some(_), .. } => web::type_at(caller, &call, &host).await,
                Self::Visit { call, .. } => web::visit(caller, &call).await,
                Self::Configure { before, after } => gateway::configure(caller.app, &before, &after),
                Self::Restart => gateway::restart(caller.app),
                Self::Update(command) => gateway::update(caller.app, &command).await,
            }
        })
        .await
    }
}
