//! One folder that no path can leave. The kernel enforces that as each file is opened, so links cannot race it.

use std::{
    borrow::Cow,
    collections::VecDeque,
    ffi::OsStr,
    fs::File,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    time::SystemTime,
};

use cap_std::{
    ambient_authority,
    fs::{Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt},
};
use pinchbot_base::{encoding, text};
use rustix::fs::{Mode, OFlags, openat};

use super::{Content, FileError};

/// Whether a file may be reached through a link, or have a second name, inside its folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    Follow,
    Refuse,
}

/// An open folder whose files can be read and written.
pub(super) struct Folder {
    dir: Dir,
    links: Links,
    max_file_bytes: u64,
}

/// Normalizes `.` and `..` in a path. Returns `None` if it is absolute or leads out of the folder.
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
    pub fn open(root: &Path, links: Links, max_file_bytes: u64) -> Result<Self, FileError> {
        Ok(Self { dir: Dir::open_ambient_dir(root, ambient_authority())?, links, max_file_bytes })
    }

    /// Returns where the path really leads, even if its last parts do not exist yet.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, FileError> {
        let Some(existing) = path.ancestors().find(|ancestor| self.dir.symlink_metadata(ancestor).is_ok()) else {
            return Ok(path.to_owned());
        };
        let mut real = inside(&self.dir.canonicalize(existing)?).ok_or(FileError::Outside)?;
        real.extend(path.iter().skip(existing.iter().count()));
        if self.links == Links::Refuse && real != path { Err(FileError::Link) } else { Ok(real) }
    }

    pub fn read(&self, path: &Path) -> Result<Content, FileError> {
        let real = Path::new(".").join(self.resolve(path)?);
        let metadata = self.dir.metadata(&real)?;
        if metadata.is_dir() {
            return self.list(&real);
        }
        // An empty file with a zero date is the sandbox's placeholder for a protected file that is missing.
        if metadata.len() == 0 && metadata.mtime() == 0 {
            return Err(FileError::Missing);
        }
        Ok(Content::Text(text::decode(&self.bytes_of(self.open_checked(&real, &metadata)?)?)?))
    }

    fn bytes_of(&self, mut file: File) -> Result<Vec<u8>, FileError> {
        self.check_size(file.metadata()?.len())?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn open_file(&self, path: &Path) -> Result<File, FileError> {
        let real = Path::new(".").join(self.resolve(path)?);
        self.open_checked(&real, &self.dir.metadata(&real)?)
    }

    /// Opens a file whose metadata has been read first, since opening a pipe would block for ever.
    fn open_checked(&self, real: &Path, metadata: &Metadata) -> Result<File, FileError> {
        if !metadata.is_file() {
            Err(FileError::NotAFile)
        } else if self.links == Links::Refuse && metadata.nlink() > 1 {
            Err(FileError::Link)
        } else {
            // A command may have replaced the file with a pipe since, so the open must not block.
            let nonblocking = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
            Ok(self.dir.open_with(real, OpenOptions::new().read(true).custom_flags(nonblocking))?.into_std())
        }
    }

    /// Lists the ordinary files in a folder with their sizes, newest first.
    pub fn newest_first(&self, path: &Path) -> Result<Vec<(PathBuf, u64)>, FileError> {
        let mut files = Vec::new();
        for entry in self.dir.read_dir(path)? {
            let (name, metadata) = entry.and_then(|entry| Ok((entry.file_name(), entry.metadata()?)))?;
            files.extend(metadata.is_file().then_some((metadata.modified()?, path.join(name), metadata.len())));
        }
        files.sort();
        Ok(files.into_iter().rev().map(|(_, path, bytes)| (path, bytes)).collect())
    }

    /// Lists the ordinary files here and below, each with when it was changed. It passes over links and hidden files.
    pub fn files_within(&self, max_folders: usize) -> Vec<(PathBuf, SystemTime)> {
        let mut files = Vec::new();
        let mut folders = VecDeque::from([PathBuf::new()]);
        for _ in 0..max_folders {
            let Some(folder) = folders.pop_front() else { break };
            for entry in self.dir.read_dir(Path::new(".").join(&folder)).into_iter().flatten().flatten() {
                let name = entry.file_name();
                match entry.metadata() {
                    _ if name.as_encoded_bytes().starts_with(b".") => {}
                    Ok(it) if it.is_dir() => folders.push_back(folder.join(name)),
                    Ok(it) if it.is_file() => files.extend(it.modified().map(|at| (folder.join(name), at.into_std()))),
                    _ => {}
                }
            }
        }
        files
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

    /// The bytes that a file would have with this text. One that exists keeps its encoding.
    pub fn encode<'a>(&self, path: &Path, text: &'a str) -> Result<Cow<'a, [u8]>, FileError> {
        let old = match self.open_file(path) {
            Err(FileError::Missing) => Vec::new(),
            file => self.bytes_of(file?)?,
        };
        let bytes = encoding::encode_like(&old, text)?;
        self.check_size(bytes.len() as u64)?;
        Ok(bytes)
    }

    pub fn write(&self, path: &Path, text: &str) -> Result<(), FileError> {
        self.write_from(path, &*self.encode(path, text)?)
    }

    /// Writes a temporary file and renames it, so that a crash leaves the old content or the new. The path has been
    /// resolved and no link is followed, so a command that makes a link meanwhile cannot redirect the write.
    pub fn write_from(&self, path: &Path, mut content: impl Read) -> Result<(), FileError> {
        let (parent, name) = self.parent_of(path)?;
        let temporary = format!(".pinchbot-{:016x}.tmp", fastrand::u64(..));
        let mut replace = || {
            let mut file = parent.create(&temporary)?;
            if let Ok(old) = parent.metadata(name) {
                file.set_permissions(old.permissions())?;
            }
            io::copy(&mut content, &mut file)?;
            file.sync_all()?;
            parent.rename(&temporary, &parent, name)?;
            parent.open(".")?.sync_all()
        };
        Ok(replace().inspect_err(|_| _ = parent.remove_file(&temporary))?)
    }

    pub fn remove(&self, path: &Path) -> Result<(), FileError> {
        let (parent, name) = self.parent_of(path)?;
        Ok(parent.remove_file(name)?)
    }

    /// Opens the parent folder of a path, and creates any folders that are missing.
    fn parent_of<'p>(&self, path: &'p Path) -> Result<(Dir, &'p OsStr), FileError> {
        let name = path.file_name().ok_or(FileError::NotAFile)?;
        let mut parent = self.dir.try_clone()?;
        for step in inside(path.parent().unwrap_or(path)).ok_or(FileError::Outside)?.iter() {
            _ = parent.create_dir(step);
            let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            parent = openat(&parent, step, flags, Mode::empty()).map_err(io::Error::from)?.into();
        }
        Ok((parent, name))
    }

    pub fn check_size(&self, bytes: u64) -> Result<(), FileError> {
        if bytes > self.max_file_bytes { Err(FileError::TooLarge(self.max_file_bytes)) } else { Ok(()) }
    }
}
