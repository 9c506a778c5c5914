//! The manual, compiled in so that the assistant can read about itself.

use std::path::Path;

use pinchbot_workspace::{Content, FileError};

/// Where the `read` tool finds it. No folder of a user's is likely to have this name.
pub const FOLDER: &str = "@manual";

macro_rules! pages {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../docs/", $name)))),*] };
}

const PAGES: &[(&str, &str)] = pages![
    "access.md",
    "admins.md",
    "agents.md",
    "chatting.md",
    "commands.md",
    "configuration.md",
    "getting-started.md",
    "guides.md",
    "install.md",
    "console.md",
    "mcp.md",
    "media.md",
    "memory-search.md",
    "memory.md",
    "models.md",
    "nodes.md",
    "openclaw.md",
    "operations.md",
    "outside-text.md",
    "platforms.md",
    "reliability.md",
    "schedule.md",
    "security.md",
    "settings.md",
    "shell.md",
    "tools.md",
    "usage.md",
    "skills.md",
    "web.md",
    "webhooks.md",
    "workspace.md"
];

/// `None` if the path is not in the manual's folder.
pub fn read(path: &Path) -> Option<Result<Content, FileError>> {
    let page = path.strip_prefix(FOLDER).ok()?;
    if page.as_os_str().is_empty() {
        return Some(Ok(Content::Listing(PAGES.iter().map(|(name, _)| (*name).to_owned()).collect())));
    }
    let text =
        PAGES.iter().find(|(name, _)| page == Path::new(name)).map(|(_, text)| Content::Text((*text).to_owned()));
    Some(text.ok_or(FileError::Missing))
}
