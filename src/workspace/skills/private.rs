//! A room can be given all of a skill's files, so no skill may reach anything private, of any agent.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use pinchbot_base::home::Home;

/// The folders that no skill may expose, each with its description for error messages.
pub struct PrivateFolders {
    /// A skill may lie in these folders, but not contain them.
    parents: Vec<(PathBuf, &'static str)>,
    /// A skill may neither lie in these folders nor contain them.
    sealed: Vec<(PathBuf, &'static str)>,
    /// The workspace of another person's agent. Its commands could make links there, so none may lead out.
    fence: Option<PathBuf>,
}

impl PrivateFolders {
    /// It takes the ids and the workspaces of all agents.
    pub fn new(home: &Home, agents: &[&str], workspaces: &[PathBuf], fence: Option<&Path>) -> Self {
        let rooms = agents.iter().map(|id| home.rooms_of(id));
        let rooms = rooms.chain([home.rooms()]).map(|rooms| (rooms, "the rooms' folders"));
        let notes = workspaces.iter().map(|root| (root.join("memory"), "the workspace's memory/"));
        let parents = workspaces.iter().map(|root| (root.clone(), "the workspace"));
        Self {
            parents: parents.chain([(home.path().to_owned(), "Pinchbot's home")]).collect(),
            sealed: notes.chain(rooms).collect(),
            fence: fence.map(Path::to_owned),
        }
    }

    /// Fails if the skill would expose a private folder. `folder` is the canonical path of `found_at`.
    pub fn check(&self, found_at: &Path, folder: &Path) -> Result<()> {
        const FIX: &str = "give the skill a folder of its own";
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        for (private, what) in self.parents.iter().chain(&self.sealed) {
            ensure!(!real(private).starts_with(folder), "its folder holds {what}; {FIX}");
        }
        for (private, what) in &self.sealed {
            ensure!(!folder.starts_with(real(private)), "its folder lies in {what}; {FIX}");
        }
        let fence = self.fence.as_ref().filter(|fence| found_at.starts_with(fence));
        ensure!(
            fence.is_none_or(|fence| folder.starts_with(real(fence))),
            "it is a link out of another person's workspace; copy the skill there instead"
        );
        Ok(())
    }
}
