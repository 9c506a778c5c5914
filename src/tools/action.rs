//! What a tool does only with the owner's yes. It is stored whole, so what is done is exactly what they were shown.

use anyhow::{Result, ensure};
use pinchbot_store::PendingAction;

use super::{Caller, Output, Tool, contained, cron, exec, gateway, plugins, web};

pub async fn carry_out(action: PendingAction, caller: &Caller<'_>) -> Result<Output> {
    let tool = match &action {
        PendingAction::Command { .. } => Tool::Exec.name(),
        PendingAction::OnNode(_) => Tool::Nodes.name(),
        PendingAction::Visit { call, .. } | PendingAction::JobChange { call, .. } => &call.name,
        PendingAction::McpCall { name, .. } => name,
        PendingAction::Configure { .. } | PendingAction::Restart | PendingAction::Update(_) => Tool::Gateway.name(),
    };
    let context = caller.context;
    let is_offered =
        context.tools.iter().any(|it| it.name() == tool) || context.plugins.iter().any(|it| it.name == tool);
    ensure!(is_offered, "that tool has been taken away meanwhile");
    caller.app.store.still_held().await;
    contained(async {
        match action {
            PendingAction::Command { order, .. } => exec::carry_out(caller, order).await,
            PendingAction::McpCall { name, arguments } => Ok(plugins::carry_out(caller, &name, arguments).await),
            PendingAction::JobChange { call, .. } => cron::carry_out(caller, &call).await,
            PendingAction::OnNode(arguments) => exec::on_node(caller, &arguments).await,
            PendingAction::Visit { call, url, host, reason, .. } => {
                web::carry_out(caller, &call, &url, &host, reason).await
            }
            PendingAction::Configure { before, after } => gateway::configure(caller.app, &before, &after),
            PendingAction::Restart => gateway::restart(caller.app),
            PendingAction::Update(command) => gateway::update(caller.app, &command).await,
        }
    })
    .await
}
