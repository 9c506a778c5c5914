//! Does what the owner has said yes to.

use anyhow::{Result, ensure};
use pinchbot_store::PendingAction;

use super::{Output, ToolContext, contained, cron, exec, gateway, image_generate, mcp_tools, web};

/// Runs exactly what the owner was shown.
pub async fn run_approved(action: PendingAction, context: &ToolContext<'_>) -> Result<Output> {
    let tool = match &action {
        PendingAction::Command { .. } => exec::EXEC.name,
        PendingAction::OnNode(_) => exec::NODES.name,
        PendingAction::Visit { call, .. } | PendingAction::JobChange { call, .. } => &call.name,
        PendingAction::McpCall { name, .. } => name,
        PendingAction::Picture { call, .. } => &call.name,
        PendingAction::Configure { .. } | PendingAction::Restart | PendingAction::Update(_) => gateway::GATEWAY.name,
    };
    let is_offered = context.tools.find(tool).is_some() || context.tools.mcp.iter().any(|it| it.name == tool);
    ensure!(is_offered, "that tool has been taken away meanwhile");

    contained(async {
        match action {
            PendingAction::Command { command, .. } => exec::run_approved(context, command).await,
            PendingAction::McpCall { name, arguments } => Ok(mcp_tools::call_server(context, &name, arguments).await),
            PendingAction::JobChange { call, target, asked_at, .. } => {
                cron::run_approved(context, &call, target.map(|target| *target), asked_at).await
            }
            PendingAction::OnNode(arguments) => exec::on_node(context, &arguments).await,
            PendingAction::Visit { call, url, host, reason, .. } => {
                web::run_approved(context, &call, &url, &host, reason).await
            }
            PendingAction::Configure { before, after } => gateway::configure(context, &before, &after).await,
            PendingAction::Picture { call, .. } => image_generate::run_approved(context, &call).await,
            PendingAction::Restart => gateway::restart(context),
            PendingAction::Update(command) => gateway::update(context, &command).await,
        }
    })
    .await
}
