//! What a tool does only with the owner's yes. It is stored whole, so what is done is exactly what they were shown.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use serde_json::Value;

use super::{Caller, Output, Tool, VisitReason, contained, cron, exec, gateway, plugins, web};
use crate::{
    model::ToolCall,
    shell::{PreparedCommand, nodes},
    store::Trust,
};

/// What a tool will do once the owner says yes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PendingAction {
    /// With the program that "always" would cover.
    Command {
        order: PreparedCommand,
        program: Option<String>,
    },
    OnNode(nodes::Arguments),
    /// Opening an address, or typing a text at one, could carry something private there.
    Visit {
        call: ToolCall,
        url: String,
        host: String,
        typed: Option<String>,
        #[serde(default)]
        reason: VisitReason,
    },
    McpCall {
        name: String,
        arguments: Value,
    },
    /// A call to `cron` that adds, changes or removes a prompt job, with the diff that describes it.
    JobChange {
        call: ToolCall,
        diff: String,
    },
    Configure {
        before: String,
        after: String,
    },
    Restart,
    /// By this command.
    Update(String),
}

impl PendingAction {
    /// What the answer "always" would let through from then on.
    pub fn lasting(&self) -> Option<Trust> {
        match self {
            Self::Command { order, program } if order.asks_for_network() => program.clone().map(Trust::OnlineProgram),
            Self::Command { program, .. } => program.clone().map(Trust::Program),
            Self::McpCall { name, .. } => Some(Trust::Tool(name.clone())),
            Self::Visit { host, .. } if !host.is_empty() => Some(Trust::Host(host.clone())),
            _ => None,
        }
    }

    /// Whether what it does depends on files in the workspace, which the owner may have read before saying yes.
    pub fn depends_on_files(&self) -> bool {
        matches!(self, Self::Command { .. } | Self::Update(_))
    }

    pub async fn carry_out(self, caller: &Caller<'_>) -> Result<Output> {
        let tool = match &self {
            Self::Command { .. } => Tool::Exec.name(),
            Self::OnNode(_) => Tool::Nodes.name(),
            Self::Visit { call, .. } | Self::JobChange { call, .. } => &call.name,
            Self::McpCall { name, .. } => name,
            Self::Configure { .. } | Self::Restart | Self::Update(_) => Tool::Gateway.name(),
        };
        let context = caller.context;
        let is_offered =
            context.tools.iter().any(|it| it.name() == tool) || context.plugins.iter().any(|it| it.name == tool);
        ensure!(is_offered, "that tool has been taken away meanwhile");
        caller.app.store.still_held().await;
        contained(async {
            match self {
                Self::Command { order, .. } => exec::carry_out(caller, order).await,
                Self::McpCall { name, arguments } => Ok(plugins::carry_out(caller, &name, arguments).await),
                Self::JobChange { call, .. } => cron::carry_out(caller, &call).await,
                Self::OnNode(arguments) => exec::on_node(caller, &arguments).await,
                Self::Visit { call, url, host, reason, .. } => web::carry_out(caller, &call, &url, &host, reason).await,
                Self::Configure { before, after } => gateway::configure(caller.app, &before, &after),
                Self::Restart => gateway::restart(caller.app),
                Self::Update(command) => gateway::update(caller.app, &command).await,
            }
        })
        .await
    }
}
