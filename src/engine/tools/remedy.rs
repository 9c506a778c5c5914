//! Tells the model how to go on after a file could not be used.

use anyhow::{Error, anyhow};
use pinchbot_base::scope::Scope;
use pinchbot_workspace::FileError;

use super::{Caller, EXEC};

pub(super) fn with_remedy(caller: &Caller<'_>, error: Error) -> Error {
    let is_private = caller.turn.scope == Scope::Private;
    let remedy = match error.downcast_ref() {
        Some(FileError::Missing) => "reading a folder lists its names",
        Some(FileError::Outside) if is_private && caller.tools.has(&EXEC) => {
            "exec can read a folder once your owner lists it in sandbox.readable"
        }
        Some(FileError::Outside) if is_private => "a path starts in your workspace",
        Some(FileError::Outside) => "a path starts in this chat's own folder",
        Some(FileError::ReadOnly) if !is_private => "ROOM.md can hold a note, and an admin can set /rules",
        _ => return error,
    };
    anyhow!("{error:#}; {remedy}")
}
