//! How far the owner's answers "always" and "for this task" reach.

use pinchbot_host::shell::PreparedCommand;
use pinchbot_store::{PendingAction, Trust};

/// What is stored if the owner answers "always". `None` if the action needs a yes every time.
pub fn for_action(action: &PendingAction) -> Option<Trust> {
    match action {
        PendingAction::Command { command, program } if command.asks_for_network() => {
            with_network(command, program.as_deref())
        }
        PendingAction::Command { command, program } => {
            program.clone().map(Trust::Program).or_else(|| command.script().cloned().map(Trust::Script))
        }
        PendingAction::McpCall { name, .. } => Some(Trust::Tool(name.clone())),
        PendingAction::Visit { host, .. } if !host.is_empty() => Some(Trust::Host(host.clone())),
        PendingAction::Picture { call, .. } => Some(Trust::Tool(call.name.clone())),
        _ => None,
    }
}

/// The "always" that lets a command's program or script keep the network in an exposed turn.
pub fn with_network(command: &PreparedCommand, program: Option<&str>) -> Option<Trust> {
    let program = program.map(|path| Trust::OnlineProgram(path.to_owned()));
    program.or_else(|| command.script().cloned().map(Trust::OnlineScript))
}

/// The action's command, if a yes to it can cover the rest of its task. Only one in the sandbox can.
pub fn command_for_task(action: &PendingAction) -> Option<&PreparedCommand> {
    match action {
        PendingAction::Command { command, .. } if !command.is_unconfined() => Some(command),
        _ => None,
    }
}
