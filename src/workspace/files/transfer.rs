//! Files of any kind that come from a chat or go to one. None is held in memory.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use pinchbot_base::{home::create_private_folder, scope::Scope};

use super::{FileError, Files};

/// The folder for received files, in a workspace or in a room's folder.
pub const RECEIVED: &str = "received";
/// Files in a folder below `received/` do not expire, and still count as what others wrote.
const KEPT: &str = "received/keep";
/// The private chat's folder among an agent's pictures.
pub const PRIVATE_PICTURES: &str = "main";

impl Files<'_> {
    /// Saves a received file, and returns its path in the scope. A room's oldest files are removed once they exceed
    /// `max_bytes` in all.
    pub fn save_received(&self, name: &str, content: impl Read, max_bytes: u64) -> Result<PathBuf, FileError> {
        let path = Path::new(RECEIVED).join(name);
        let folder = self.own_folder()?;
        folder.write_from(&path, content)?;
        if *self.scope != Scope::Private {
            let mut total = 0;
            for (name, bytes) in folder.newest_first(Path::new(RECEIVED))? {
                total += bytes;
                if total > max_bytes.max(bytes) {
                    folder.remove(&name)?;
                }
            }
        }
        Ok(path)
    }

    /// Saves a file where it does not expire, and returns its path in the scope. It replaces no file.
    pub fn keep(&self, name: &str, content: impl Read) -> Result<PathBuf, FileError> {
        let path = Path::new(KEPT).join(name);
        let folder = self.own_folder()?;
        match folder.open_file(&path) {
            Err(FileError::Missing) => folder.write_from(&path, content).map(|()| path),
            other => other.and(Err(FileError::Taken)),
        }
    }

    /// Says why a file may be missing from `received/`, so that it is asked for again and not searched for.
    pub fn explain_missing(&self, path: &Path, error: FileError) -> FileError {
        let is_a_rooms = self.is_from_rooms(path) && path.parent().is_some_and(|folder| folder.ends_with(RECEIVED));
        match error {
            FileError::Missing if is_a_rooms || self.was_received(path) => FileError::Expired,
            other => other,
        }
    }

    /// Where the pictures that the model was shown are kept, which no tool reaches.
    pub fn picture_folder(&self) -> PathBuf {
        self.workspace.pictures().join(match self.scope {
            Scope::Private => PRIVATE_PICTURES.to_owned(),
            Scope::Shared(room) => room.to_string(),
        })
    }

    pub fn save_picture(&self, bytes: &[u8], max_bytes: u64) -> io::Result<PathBuf> {
        let folder = self.picture_folder();
        create_private_folder(&folder)?;
        let mut total = 0;
        remove_where(&folder, |_, size| {
            total += size;
            total > max_bytes
        });
        let path = folder.join(format!("{:032x}", fastrand::u128(..)));
        fs::write(&path, bytes).map(|()| path)
    }

    /// Opens any ordinary file that the scope may read.
    pub fn open(&self, path: &Path) -> Result<File, FileError> {
        let file = self.folder_of(path).and_then(|(folder, path)| folder.open_file(&path));
        file.map_err(|error| self.explain_missing(path, error))
    }
}

/// Removes the unwanted files of a folder, going from the newest to the oldest. A file that cannot be removed is
/// skipped.
pub fn remove_where(folder: &Path, mut is_unwanted: impl FnMut(SystemTime, u64) -> bool) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter_map(|entry| entry.metadata().and_then(|it| Ok((it.modified()?, it.len(), entry.path()))).ok())
        .collect();
    files.sort();
    for (changed, size, path) in files.into_iter().rev() {
        if is_unwanted(changed, size) {
            _ = fs::remove_file(path);
        }
    }
}
