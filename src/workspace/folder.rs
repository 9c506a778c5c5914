//! One folder that no path can leave. The kernel enforces that as each file is opened, so links cannot race it.

use std::{
    io::{Read, Write},
    path::{Component, Path, PathBuf},
};

use cap_std::{
    ambient_authority,
    fs::{Dir, MetadataExt},
};

use super::{Content, FileError};
use crate::text;

/// Whether a file may be reached through a link, or have a second name, inside its folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    Follow,
    Refuse,
}

pub(super) struct Folder {
    dir: Dir,
    links: Links,
    largest_file: u64,
}

/// The path with `.` and `..` worked out, unless it is absolute or climbs out.
pub(super) fn inside(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}

impl Folder {
    pub fn open(root: &Path, links: Links, largest_file: u64) -> Result<Self, FileError> {
        Ok(Self { dir: Dir::open_ambient_dir(root, ambient_authority())?, links, largest_file })
    }

    /// Where the path really leads, whether or not its end exists yet.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, FileError> {
        let Some(existing) = path.ancestors().find(|ancestor| self.dir.symlink_metadata(ancestor).is_ok()) else {
            return Ok(path.to_owned());
        };
        let mut real = inside(&self.dir.canonicalize(existing)?).ok_or(FileError::Outside)?;
        real.extend(path.iter().skip(existing.iter().count()));
        if self.links == Links::Refuse && real != path { Err(FileError::Link) } else { Ok(real) }
    }

    pub fn read(&self, path: &Path) -> Result<Content, FileError> {
        let path = Path::new(".").join(self.resolve(path)?);
        // Looked at before it is opened, since opening a pipe would wait for ever.
        let metadata = self.dir.metadata(&path)?;
        if metadata.is_dir() {
            return self.list(&path);
        } else if !metadata.is_file() {
            return Err(FileError::NotAFile);
        } else if self.links == Links::Refuse && metadata.nlink() > 1 {
            return Err(FileError::Link);
        }
        self.check_size(metadata.len())?;
        let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or_default());
        self.dir.open(&path)?.read_to_end(&mut bytes)?;
        Ok(Content::Text(text::decode(&bytes)?))
    }

    fn list(&self, path: &Path) -> Result<Content, FileError> {
        let mut names = Vec::new();
        for entry in self.dir.read_dir(path)? {
            let entry = entry?;
            let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
            names.push(format!("{}{slash}", entry.file_name().to_string_lossy()));
        }
        names.sort();
        Ok(Content::Listing(names))
    }

    /// By temporary file and rename, so that a crash leaves the old text or the new.
    pub fn write(&self, path: &Path, text: &str) -> Result<(), FileError> {
        self.check_size(text.len() as u64)?;
        let path = Path::new(".").join(self.resolve(path)?);
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Err(FileError::NotAFile) };
        self.dir.create_dir_all(parent)?;
        let parent = self.dir.open_dir(parent)?;
        let temporary = format!(".pinchbot-{:016x}.tmp", fastrand::u64(..));
        let replace = || {
            let mut file = parent.create(&temporary)?;
            if let Ok(old) = parent.metadata(name) {
                file.set_permissions(old.permissions())?;
            }
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
            parent.rename(&temporary, &parent, name)?;
            parent.open(".")?.sync_all()
        };
        Ok(replace().inspect_err(|_| _ = parent.remove_file(&temporary))?)
    }

    pub fn remove(&self, path: &Path) -> Result<(), FileError> {
        Ok(self.dir.remove_file(path)?)
    }

    pub fn check_size(&self, bytes: u64) -> Result<(), FileError> {
        if bytes > self.largest_file { Err(FileError::TooLarge(self.largest_file)) } else { Ok(()) }
    }
}
