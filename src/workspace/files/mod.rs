//! The Markdown files that make the assistant. They open only through [`Workspace::files`], which takes a [`Scope`].

mod changes;
mod diff;
mod fields;
mod folder;
mod from_file;
mod identity;
mod inject;
mod interview;
mod labels;
mod notes;
mod revision;
mod room_edits;
mod scoped;
mod template;
#[cfg(test)]
mod tests;
mod transfer;
pub mod watch;
mod zone;

use std::path::{Path, PathBuf};

use pinchbot_base::scope::Scope;

pub use self::{
    diff::diff,
    from_file::FromFile,
    identity::Identity,
    inject::{Injected, LoadProblem, Mode, PROMPT_FILES, SizeLimits},
    notes::{Note, ROOM_NOTE},
    revision::Splice,
    scoped::{Content, Edit, FileError, Files},
    template::TemplateLanguage,
    transfer::{PRIVATE_PICTURES, RECEIVED, remove_where},
    zone::{WrittenZone, zone_described_as},
};

/// The files whose text the bot acts on with no one asking.
pub const TASK_FILES: [&str; 3] = ["HEARTBEAT.md", "BOOT.md", interview::BOOTSTRAP];
const ALWAYS_SHARED: [&str; 4] = ["AGENTS.md", "SOUL.md", "SHIELD.md", "IDENTITY.md"];

/// The folders that a workspace uses.
#[derive(Default)]
pub struct WorkspacePaths {
    pub root: PathBuf,
    pub rooms: PathBuf,
    pub state: PathBuf,
}

/// One agent's files, and its rooms' folders.
pub struct Workspace {
    root: PathBuf,
    rooms: PathBuf,
    /// The folder for Pinchbot's own state about the workspace. No tool can reach it.
    state: PathBuf,
    /// The files that rooms may read.
    shared: Vec<PathBuf>,
    /// Files and folders that are the owner's notes, besides the usual ones.
    extra_notes: Vec<PathBuf>,
    max_file_bytes: u64,
    cache: inject::FileCache,
    pub skips_interview: bool,
    /// Other machines write to it, and a network disk may take a minute to show that in a file's time.
    pub is_on_many_nodes: bool,
}

impl Workspace {
    /// The error is the entry of `also_shared` that can never be shared.
    pub fn new(
        WorkspacePaths { root, rooms, state }: WorkspacePaths,
        also_shared: &[String],
        max_file_bytes: u64,
    ) -> Result<Self, String> {
        let mut shared: Vec<PathBuf> = ALWAYS_SHARED.map(PathBuf::from).into();
        for name in also_shared {
            let path = folder::inside(Path::new(name))
                .filter(|path| path.file_name().is_some() && !is_memory(path) && folded(path) != "bootstrap.md");
            let path = path.ok_or(name)?;
            if !shared.iter().any(|known| folded(known) == folded(&path)) {
                shared.push(path);
            }
        }
        Ok(Self {
            root,
            rooms,
            state,
            shared,
            extra_notes: Vec::new(),
            max_file_bytes,
            cache: inject::FileCache::default(),
            skips_interview: false,
            is_on_many_nodes: false,
        })
    }

    pub fn files<'a>(&'a self, scope: &'a Scope) -> Files<'a> {
        Files::new(self, scope)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn shared(&self) -> &[PathBuf] {
        &self.shared
    }

    pub fn rooms(&self) -> &Path {
        &self.rooms
    }

    /// The folder for pictures, with a subfolder for each scope.
    pub fn pictures(&self) -> PathBuf {
        self.state.join("pictures")
    }

    /// The shared file that this path names on a disk that ignores case.
    fn shared_as(&self, path: &Path) -> Option<&Path> {
        let path = folded(path);
        self.shared.iter().map(PathBuf::as_path).find(|shared| folded(shared) == path)
    }
}

fn is_memory(path: &Path) -> bool {
    let path = folded(path);
    path == "memory.md" || Path::new(&path).starts_with("memory")
}

/// Folds a path's case. It goes through upper case first, so that letters such as `ſ` fold as the disk folds them.
fn folded(path: &Path) -> String {
    path.to_string_lossy().to_uppercase().to_lowercase()
}
