//! Finds what a command has changed in a workspace, and whether a file lies among such changes.

use std::{
    fs::{self, Metadata},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use chrono::{DateTime, TimeDelta, Utc};

use super::{Workspace, folded, folder::inside, transfer::RECEIVED};

/// The clock that dates files can be up to one tick behind.
const CLOCK_TICK: TimeDelta = TimeDelta::milliseconds(10);
/// Some disks keep no fractions of a second.
const COARSE_CLOCK_TICK: TimeDelta = TimeDelta::seconds(2);

impl Workspace {
    /// The names at the top of the workspace under which anything has changed. It goes no deeper, because renaming a
    /// folder leaves the dates of its files as they were.
    pub fn changed_since(&self, since: DateTime<Utc>) -> io::Result<Vec<PathBuf>> {
        let mut changed = Vec::new();
        for entry in fs::read_dir(&self.root)? {
            let entry = entry?;
            // Received files count as outside text anyway.
            if entry.file_name() != RECEIVED && holds_a_change(entry.path(), since) {
                changed.push(entry.file_name().into());
            }
        }
        Ok(changed)
    }

    /// Whether the file has changed, or anything in the folder.
    pub fn has_changed_since(&self, path: &Path, since: DateTime<Utc>) -> bool {
        holds_a_change(self.root.join(path), since)
    }

    /// Whether the file or folder is one of `paths`, lies in one, or holds one, by its name or through a link.
    pub fn is_among(&self, paths: &[PathBuf], path: &Path) -> bool {
        if paths.is_empty() {
            return false;
        }
        let real_root = self.root.canonicalize().unwrap_or_else(|_| self.root.clone());
        let real = self.root.join(path).canonicalize().ok();
        let by_link = real.as_deref().and_then(|real| inside(real.strip_prefix(&real_root).ok()?));
        let by_name = inside(path.strip_prefix(&self.root).unwrap_or(path));

        by_name.into_iter().chain(by_link).any(|name| {
            let name = PathBuf::from(folded(&name));
            paths
                .iter()
                .map(|listed| PathBuf::from(folded(listed)))
                .any(|it| name.starts_with(&it) || it.starts_with(&name))
        })
    }
}

/// Empty files and folders hold no text, and the sandbox makes some of its own.
fn holds_a_change(top: PathBuf, since: DateTime<Utc>) -> bool {
    let mut pending = vec![top];
    while let Some(path) = pending.pop() {
        let Ok(metadata) = path.symlink_metadata() else { continue };
        let mut is_empty = metadata.len() == 0;
        if metadata.is_dir()
            && let Ok(entries) = fs::read_dir(&path)
        {
            let before = pending.len();
            pending.extend(entries.flatten().map(|entry| entry.path()));
            is_empty = pending.len() == before;
        }
        if !is_empty && has_changed(&metadata, since) {
            return true;
        }
    }
    false
}

/// This uses the file's `ctime`, which no command can set.
fn has_changed(metadata: &Metadata, since: DateTime<Utc>) -> bool {
    let nanoseconds = u32::try_from(metadata.ctime_nsec()).unwrap_or_default();
    let tick = if nanoseconds == 0 { COARSE_CLOCK_TICK } else { CLOCK_TICK };
    DateTime::from_timestamp(metadata.ctime(), nanoseconds).is_none_or(|changed| changed >= since - tick)
}
