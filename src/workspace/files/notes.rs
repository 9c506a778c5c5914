//! Which files are a scope's memory.
//!
//! The owner's are MEMORY.md, memory.md and the Markdown under `memory/` and the extra paths. A room's are the Markdown
//! files of its folder. A room's search also covers the documents that it has received.

use std::{
    cmp::Reverse,
    ffi::OsStr,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use cap_std::{
    ambient_authority,
    fs::{Dir, Metadata, MetadataExt},
};
use chrono::{DateTime, Utc};
use pinchbot_base::{hash, scope::Scope, text::Blocks};

use super::{FileError, Files, RECEIVED, Workspace, folder::inside, watch::is_unsettled};

pub const ROOM_NOTE: &str = "ROOM.md";

const MAIN: &str = "MEMORY.md";
const MAIN_IN_LOWER_CASE: &str = "memory.md";
const FOLDER: &str = "memory";
const MAX_NOTES_CHECKED: usize = 200;
/// Received files of these kinds are searched. The text of a PDF or an office document is kept beside it as `.txt`.
const TEXT_EXTENSIONS: [&str; 12] =
    ["txt", "md", "csv", "tsv", "json", "yaml", "yml", "log", "ics", "vcf", "srt", "vtt"];
const MAX_ROOM_FOLDERS: usize = 50;

/// A file that the memory search covers.
pub struct Note {
    pub path: String,
    /// This value differs from note to note, and changes whenever the text may have changed.
    pub stamp: u64,
}

impl Workspace {
    /// Counts more files and folders as the owner's notes. One outside the workspace is passed over with a warning.
    pub fn with_extra_notes(mut self, paths: &[PathBuf]) -> Self {
        for path in paths {
            match self.relative(path) {
                Some(path) => self.extra_notes.push(path),
                None => tracing::warn!("memorySearch.extraPaths: {} is outside the workspace", path.display()),
            }
        }
        self
    }

    fn relative(&self, path: &Path) -> Option<PathBuf> {
        inside(path.strip_prefix(&self.root).unwrap_or(path))
    }

    fn note_roots(&self) -> impl Iterator<Item = &Path> {
        let usual = [MAIN, MAIN_IN_LOWER_CASE, FOLDER].into_iter().map(Path::new);
        usual.chain(self.extra_notes.iter().map(PathBuf::as_path))
    }
}

impl Files<'_> {
    /// Whether the path names one of the scope's notes. Reading the file may still be refused.
    pub fn is_note(&self, path: &Path) -> bool {
        match self.scope {
            Scope::Private => self.workspace.relative(path).is_some_and(|path| {
                is_markdown(&path) && self.workspace.note_roots().any(|root| path.starts_with(root))
            }),
            Scope::Shared(_) => inside(path).is_some_and(|path| self.is_rooms_note(&path) || is_received_text(&path)),
        }
    }

    /// In a room, the name of a shared file leads to the owner's workspace.
    fn is_rooms_note(&self, path: &Path) -> bool {
        is_markdown(path) && !path.starts_with(RECEIVED) && self.workspace.shared_as(path).is_none()
    }

    /// Lists what a room's search covers: ROOM.md, its other notes, and then its received documents, newest first.
    pub(crate) fn room_texts(&self, with_notes: bool) -> Vec<String> {
        let Ok(top) = self.existing_own_folder() else { return Vec::new() };
        let mut files = top.files_within(MAX_ROOM_FOLDERS);
        files.retain(|(path, _)| is_received_text(path) || (with_notes && self.is_rooms_note(path)));
        files.sort_by_key(|(path, changed)| {
            (path != Path::new(ROOM_NOTE), path.starts_with(RECEIVED), Reverse(*changed))
        });
        files.into_iter().filter_map(|(path, _)| path.into_os_string().into_string().ok()).collect()
    }

    /// Opens a file that may be too large to hold at once. Also returns its size in bytes.
    pub(crate) fn read_in_blocks(&self, path: &Path) -> Result<(Blocks<File>, u64), FileError> {
        let (folder, path) = self.folder_of(path)?;
        let file = folder.open_file(&path)?;
        let bytes = file.metadata()?.len();
        folder.check_size(bytes)?;
        Ok((Blocks::new(file)?, bytes))
    }

    /// Lists the files that are in no prompt and cannot be read, each with the reason. Only recent notes are tried.
    pub fn unreadable_notes(&self) -> Vec<(String, String)> {
        let mut names: Vec<_> = self.owner_notes().unwrap_or_default().into_iter().map(|note| note.path).collect();
        names.sort_unstable_by(|a, b| b.cmp(a));
        names.truncate(MAX_NOTES_CHECKED);
        names.push(if *self.scope == Scope::Private { "BOOT.md" } else { ROOM_NOTE }.to_owned());
        let read = |name: &str| -> Result<(), FileError> {
            let (mut blocks, _) = self.read_in_blocks(Path::new(name))?;
            Ok(blocks.try_for_each(|block| block.map(drop))?)
        };
        let why = |name: &str| read(name).err().filter(|error| !matches!(error, FileError::Missing));
        names.into_iter().filter_map(|name| why(&name).map(|why| (name, why.to_string()))).collect()
    }

    /// Lists the owner's notes without opening any. For a room the list is empty.
    pub(crate) fn owner_notes(&self) -> io::Result<Vec<Note>> {
        if *self.scope != Scope::Private {
            return Ok(Vec::new());
        }
        let top = match Dir::open_ambient_dir(&self.workspace.root, ambient_authority()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            top => top?,
        };
        let mut walk = Walk { top, began: Utc::now(), folders: Vec::new(), notes: Vec::new() };
        // On a disk that ignores case, the two spellings are one file.
        let inode = |name| walk.top.metadata(name).ok().map(|metadata| metadata.ino());
        let duplicate = (inode(MAIN) == inode(MAIN_IN_LOWER_CASE)).then_some(Path::new(MAIN_IN_LOWER_CASE));
        for root in self.workspace.note_roots().filter(|root| Some(*root) != duplicate) {
            if let Ok(metadata) = walk.top.metadata(Path::new(".").join(root)) {
                walk.visit(root.to_owned(), &metadata);
            }
        }
        while let Some(folder) = walk.folders.pop() {
            if let Err(error) = walk.enter(&folder) {
                tracing::warn!("memory search skips the folder {}: {error}", folder.display());
            }
        }
        // An extra path may overlap another.
        walk.notes.sort_unstable_by_key(|note| note.stamp);
        walk.notes.dedup_by_key(|note| note.stamp);
        Ok(walk.notes)
    }
}

struct Walk {
    top: Dir,
    began: DateTime<Utc>,
    folders: Vec<PathBuf>,
    notes: Vec<Note>,
}

impl Walk {
    fn enter(&mut self, folder: &Path) -> io::Result<()> {
        for entry in self.top.read_dir(Path::new(".").join(folder))? {
            let entry = entry?;
            let name = entry.file_name();
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            }
            let path = folder.join(name);
            // A link to a folder is not followed, since it may make a loop.
            let metadata = entry.metadata().ok().and_then(|metadata| {
                if metadata.is_symlink() {
                    self.top.metadata(&path).ok().filter(Metadata::is_file)
                } else {
                    Some(metadata)
                }
            });
            if let Some(metadata) = metadata {
                self.visit(path, &metadata);
            }
        }
        Ok(())
    }

    fn visit(&mut self, path: PathBuf, metadata: &Metadata) {
        if metadata.is_dir() {
            self.folders.push(path);
        } else if is_markdown(&path)
            && let Ok(path) = path.into_os_string().into_string()
        {
            self.notes.push(Note { stamp: self.stamp(&path, metadata), path });
        }
    }

    fn stamp(&self, path: &str, metadata: &Metadata) -> u64 {
        let changed = DateTime::from_timestamp(metadata.ctime(), metadata.ctime_nsec() as u32).unwrap_or_default();
        // A second edit within the same tick would leave the times as they are, so such a stamp must not last.
        let unsettled = is_unsettled((metadata.ctime(), metadata.ctime_nsec()), self.began).then_some(self.began);
        let facts = (path, metadata.ino(), metadata.len(), metadata.mtime(), changed, unsettled);
        hash::of(facts).cast_unsigned()
    }
}

fn is_received_text(path: &Path) -> bool {
    let is_text = |extension: &OsStr| TEXT_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
    path.starts_with(RECEIVED) && path.extension().is_some_and(is_text)
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}
