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

use super::{HOME, is_database, is_left_alone, scratch::is_scratch};

/// No tool can make a path this deep. Unpacking or removing a folder takes an open file for each level.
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
        let shown = text::cut_to_fit(path, MAX_SHOWN_PATH).replace('\n', " ");
        self.0.push(format!("{shown} is not in the backup: {why}."));
    }

    /// Returns the value, or notes why the file is skipped. One that has gone is not noted, since the bot may delete
    /// files.
    pub fn ok_or_note<T>(&mut self, path: &Path, outcome: io::Result<T>) -> Option<T> {
        match outcome {
            Ok(value) => return Some(value),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => self.add(path, error),
        }
        None
    }
}

/// The walk through the home folder and the workspaces.
pub(super) struct Scanner<'a> {
    pub home: &'a Home,
    pub workspaces: &'a [PathBuf],
    pub items: Vec<Item>,
    pub skipped: Skipped,
}

impl Scanner<'_> {
    pub fn add(&mut self, name: String, path: PathBuf) {
        // Only links that the owner made are followed. One that a command made in a workspace could lead anywhere.
        let is_followed = path.parent() == Some(self.home.path()) || self.workspaces.contains(&path);
        let path = match is_followed.then(|| path.canonicalize()) {
            None => path,
            Some(Ok(real)) => real,
            Some(Err(error)) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return,
            Some(Err(error)) => return self.skipped.add(&path, error),
        };
        let Some(metadata) = self.skipped.ok_or_note(&path, path.symlink_metadata()) else { return };
        if metadata.is_file() || metadata.is_symlink() {
            self.items.push(Item { name, path, metadata });
        } else if metadata.is_dir() && name.split('/').count() > MAX_DEPTH {
            self.skipped.add(&path, format!("it lies more than {MAX_DEPTH} folders deep"));
        } else if metadata.is_dir()
            && let Some(entries) = self.skipped.ok_or_note(&path, list(&path))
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

    /// An agent's search index can be rebuilt, and its browser profile is of use only on this machine.
    fn is_left_out(&self, parent: &str, own: &str) -> bool {
        match parent.split('/').collect::<Vec<_>>()[..] {
            [HOME] => is_left_alone(own) || is_database(self.home, &self.home.path().join(own)),
            [HOME, "agents", _] => own == "browser" || own.starts_with("index.db"),
            _ => is_scratch(own),
        }
    }
}

pub(super) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}
