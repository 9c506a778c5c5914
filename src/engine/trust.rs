//! How far the owner's answer "always" reaches.

use pinchbot_store::{PendingAction, Trust};

/// What is stored if the owner answers "always". `None` if the action needs a yes every time.
pub fn for_action(action: &PendingAction) -> Option<Trust> {
    match action {
        PendingAction::Command { command, program } if command.asks_for_network() => {
            program.clone().map(Trust::OnlineProgram)
        }
        PendingAction::Command { program, .. } => program.clone().map(Trust::Program),
        PendingAction::McpCall { name, .. } => Some(Trust::Tool(name.clone())),
        PendingAction::Visit { host, .. } if !host.is_empty() => Some(Trust::Host(host.clone())),
        _ => None,
    }
}
