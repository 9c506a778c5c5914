//! Lists what goes into an archive. What cannot be read is left out and named, so no one file stops a backup.

use std::{
    fmt::Display,
    fs::{self, Metadata},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use pinchbot_base::{
    home::Home,
    text::{self, Limit},
};

use super::{HOME, is_database, scratch::is_scratch, stays};

/// More than a tool's path can have. Unpacking or removing a folder takes an open file for each level.
const MAX_DEPTH: usize = 300;
const MAX_SHOWN_PATH: Limit = Limit::Characters(400);

/// A file, folder or link, with its name in the archive.
pub(super) struct Item {
    pub name: String,
    pub path: PathBuf,
    pub metadata: Metadata,
}

/// A sentence for each thing that is not in the archive.
#[derive(Default)]
pub(super) struct Skipped(pub Vec<String>);

impl Skipped {
    pub fn add(&mut self, path: &Path, why: impl Display) {
        let path = path.display().to_string();
        let shown = text::head_and_tail(&path, MAX_SHOWN_PATH).unwrap_or(path).replace('\n', " ");
        self.0.push(format!("{shown} is not in the backup: {why}."));
    }

    /// The running bot may remove a file at any moment, so one that is gone is not named.
    pub fn unless_read<T>(&mut self, path: &Path, outcome: io::Result<T>) -> Option<T> {
        match outcome {
            Ok(value) => return Some(value),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => self.add(path, error),
        }
        None
    }
}

/// The walk through the home folder and the workspaces.
pub(super) struct Survey<'a> {
    pub home: &'a Home,
    pub workspaces: &'a [PathBuf],
    pub items: Vec<Item>,
    pub skipped: Skipped,
}

impl Survey<'_> {
    pub fn add(&mut self, name: String, path: PathBuf) {
        // The owner made these links. One that a command made in a workspace could lead anywhere, so it stays a link.
        let is_followed = path.parent() == Some(self.home.path()) || self.workspaces.contains(&path);
        let path = match is_followed.then(|| path.canonicalize()) {
            None => path,
            Some(Ok(real)) => real,
            Some(Err(error)) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return,
            Some(Err(error)) => return self.skipped.add(&path, error),
        };
        let Some(metadata) = self.skipped.unless_read(&path, path.symlink_metadata()) else { return };
        if metadata.is_file() || metadata.is_symlink() {
            self.items.push(Item { name, path, metadata });
        } else if metadata.is_dir() && name.split('/').count() > MAX_DEPTH {
            self.skipped.add(&path, format!("it lies more than {MAX_DEPTH} folders deep"));
        } else if metadata.is_dir()
            && let Some(entries) = self.skipped.unless_read(&path, list(&path))
        {
            self.items.push(Item { name: name.clone(), path, metadata });
            self.add_entries(&name, entries);
        }
    }

    pub fn add_entries(&mut self, folder_name: &str, entries: Vec<PathBuf>) {
        for path in entries {
            match path.file_name().and_then(|own| own.to_str()) {
                Some(own) if self.is_left_out(folder_name, own) => {}
                Some(own) => self.add(format!("{folder_name}/{own}"), path),
                None => self.skipped.add(&path, "its name is not text"),
            }
        }
    }

    /// An agent's search index is made again, and its browser's profile is of use to this machine alone.
    fn is_left_out(&self, parent: &str, own: &str) -> bool {
        match parent.split('/').collect::<Vec<_>>()[..] {
            [HOME] => stays(own) || is_database(self.home, &self.home.path().join(own)),
            [HOME, "agents", _] => own == "browser" || own.starts_with("index.db"),
            _ => is_scratch(own),
        }
    }
}

pub(super) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}
