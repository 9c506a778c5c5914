//! Names the switches in Discord's apps that let the bot do something. Discord's refusals do not say which is off.

use pinchbot_common::{Action, Body, Outgoing, SendError};

use crate::rest::{self, Failure};

pub(crate) const DELETE: &str = "Manage Messages";
pub(crate) const PIN: &str = "Pin Messages";
pub(crate) const READ_HISTORY: &str = "Read Message History";
pub(crate) const OPEN_THREAD: &str = "Create Public Threads";

pub(crate) const ROLE_ORDER_ADVICE: &str =
    "the bot's role is too low; drag it above that role, or that person's, in Server Settings > Roles";

pub(crate) fn advice(needed: &str) -> String {
    format!(
        "the bot lacks a permission; it needs {needed}, in Server Settings > Roles or in Edit Channel > Permissions"
    )
}

/// `None` if it takes no permission.
pub(crate) fn for_action(action: &Action) -> Option<&'static str> {
    match action {
        Action::React(_) => Some("Add Reactions and Read Message History"),
        Action::Delete => Some(DELETE),
        Action::Pin | Action::Unpin => Some(PIN),
        Action::Unreact(_) | Action::Edit(_) | Action::RemoveButtons | Action::ClosePoll => None,
    }
}

pub(crate) fn for_sending(outgoing: &Outgoing) -> String {
    let send = if outgoing.address.thread.is_some() { "Send Messages in Threads" } else { "Send Messages" };
    match outgoing.body {
        Body::Text(_) => send.to_owned(),
        Body::File { .. } => format!("{send} and Attach Files"),
        Body::Poll { .. } => format!("{send} and Create Polls"),
    }
}

pub(crate) fn is_to_blame(failure: &Failure) -> bool {
    matches!(failure, Failure::Refused { code: rest::MISSING_PERMISSIONS, .. })
}

/// Names what was needed, if the failure is for want of a permission.
pub(crate) fn explain(failure: Failure, needed: &str) -> SendError {
    if is_to_blame(&failure) { SendError::Forbidden(advice(needed)) } else { failure.into() }
}
