//! Empty files that stand where a protected one is missing, since only what exists can be made read-only.
//!
//! Commands in one folder share them, and the last to end takes them away. A placeholder is known by its date, so one
//! that a power cut left behind goes after the next command.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result, ensure};

use super::{Confinement, Layout, layout::Rule};

/// The empty files that one command needs. Dropping it removes those that no other command uses.
pub(crate) struct Placeholders {
    /// The folder, locked by every command that runs in it.
    lock: Option<File>,
    guarded: Vec<PathBuf>,
}

impl Placeholders {
    pub fn make(confinement: &Confinement) -> Result<Self> {
        // If the folder cannot be locked, the placeholders are never removed.
        let lock = File::open(&confinement.folder).ok().filter(|folder| folder.lock_shared().is_ok());
        let layout = Layout::of(confinement)?;
        let is_guarded =
            |path: &Path, rule: &Rule| matches!(rule, Rule::Read | Rule::Hide) && layout.is_among_writable(path);
        let guarded = layout.rules.iter().filter(|(path, rule)| is_guarded(path, rule)).map(|(path, _)| path.clone());
        let made = Self { lock, guarded: guarded.collect() };
        for path in &layout.missing {
            place(path).context("a missing file cannot be protected")?;
        }
        for path in &made.guarded {
            let name = path.file_name().unwrap_or_default().display();
            let has_hard_link = path.metadata().is_ok_and(|file| file.is_file() && file.nlink() > 1);
            ensure!(
                !has_hard_link,
                "{name} has a hard link, so it cannot be protected; the owner can replace it by a copy"
            );
        }
        Ok(made)
    }
}

fn place(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    match File::create_new(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => file?.set_modified(SystemTime::UNIX_EPOCH),
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        if self.lock.as_ref().is_some_and(|lock| lock.unlock().is_ok() && lock.try_lock().is_ok()) {
            let is_placeholder = |file: fs::Metadata| file.is_file() && file.len() == 0 && file.mtime() == 0;
            for path in self.guarded.iter().filter(|path| path.symlink_metadata().is_ok_and(is_placeholder)) {
                _ = fs::remove_file(path);
            }
        }
    }
}
