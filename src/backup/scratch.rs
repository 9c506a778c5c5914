//! Folders for work in progress. Each is locked while it is in use, so one that a killed process left can be removed.

use std::{
    fs::{self, DirEntry, File, TryLockError},
    io,
    os::unix::fs::FileExt,
    path::Path,
};

use pinchbot_base::home::scratch_folder;
use tempfile::TempDir;

use super::{DATABASE_COPY, MANIFEST, SCRATCH_PREFIX};

/// No person would choose this name, which matters because a folder that has it gets deleted.
const PREFIX: &str = ".backup-pinchbot-scratch-";
const MAX_TRIES: usize = 3;
/// Where the name of its first entry stands in a zip file.
const FIRST_NAME_OFFSET: u64 = 30;

/// A private folder, which is deleted when it is dropped.
pub(super) struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    /// Makes a scratch folder in `parent`, after removing those that earlier runs left there.
    pub fn new(parent: &Path) -> io::Result<Self> {
        remove_leftovers(parent);
        // Another process may take it for a leftover in the moment before it is locked.
        for _ in 0..MAX_TRIES {
            let folder = scratch_folder(parent, PREFIX)?;
            if let Ok(lock) = File::open(folder.path())
                && !matches!(lock.try_lock(), Err(TryLockError::WouldBlock))
                && folder.path().exists()
            {
                return Ok(Self { folder, _lock: lock });
            }
        }
        Err(io::Error::other("another process keeps removing the scratch folder"))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub(super) fn is_scratch(name: &str) -> bool {
    name.starts_with(PREFIX)
}

/// Removes the scratch files of earlier runs, and ignores any that cannot be removed.
pub(super) fn remove_leftovers(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        _ = remove_if_left_over(&entry);
    }
}

/// Version 0.1 gave its scratch files a name that a person might use too, so those are known by their contents.
fn remove_if_left_over(entry: &DirEntry) -> io::Result<()> {
    let name = entry.file_name().to_string_lossy().into_owned();
    if !name.starts_with(SCRATCH_PREFIX) {
        return Ok(());
    }
    let kind = entry.file_type()?;
    let path = entry.path();
    if kind.is_dir() && (is_scratch(&name) || holds_only_a_database_copy(&path)?) {
        let lock = File::open(&path)?;
        lock.try_lock()?;
        fs::remove_dir_all(&path)?;
    } else if kind.is_file() && is_half_an_archive(&path)? {
        fs::remove_file(&path)?;
    }
    Ok(())
}

fn holds_only_a_database_copy(folder: &Path) -> io::Result<bool> {
    let entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    let is_copy = |entry: &DirEntry| entry.file_name().to_string_lossy().starts_with(DATABASE_COPY);
    Ok(!entries.is_empty() && entries.iter().all(is_copy))
}

fn is_half_an_archive(path: &Path) -> io::Result<bool> {
    let file = File::open(path)?;
    let mut first_name = [0; MANIFEST.len()];
    file.read_exact_at(&mut first_name, FIRST_NAME_OFFSET)?;
    Ok(first_name == MANIFEST.as_bytes() && zip::ZipArchive::new(file).is_err())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_in_use_is_no_leftover() {
        let parent = tempfile::tempdir().unwrap();
        let first = Scratch::new(parent.path()).unwrap();
        let second = Scratch::new(parent.path()).unwrap();
        assert!(first.path().exists() && second.path().exists());
    }

    #[test]
    fn the_first_releases_leftovers_go_and_a_persons_files_stay() {
        let parent = tempfile::tempdir().unwrap();
        let half_an_archive = format!("{}backup.json and then some", "-".repeat(30));
        let files = [
            (".backup-aB3dE9/copy.db", "rows", false),
            (".backup-Zz81Qp", half_an_archive.as_str(), false),
            (".backup-config/notes.txt", "mine", true),
            (".backup-202701", "a list of the things that I have backed up so far", true),
        ];
        for (name, content, _) in files {
            let path = parent.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        remove_leftovers(parent.path());
        for (name, _, stays) in files {
            assert_eq!(parent.path().join(name).exists(), stays, "{name}");
        }
    }
}
