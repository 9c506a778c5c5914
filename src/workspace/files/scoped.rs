//! The files that exist for one [`Scope`].
//!
//! The owner has the workspace, and may read the rooms' folders. A room has its own folder, and may read the shared
//! files. Nothing else exists for it, and it is shown no link, so no private file can reach it under another name.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use pinchbot_base::{home::create_private_folder, scope::Scope};
use serde::{Deserialize, Serialize};

use super::{
    Workspace, folded,
    folder::{Folder, Links, inside},
    transfer::RECEIVED,
    watch::Watch,
};

/// This is far below what systems allow, so that a file can still be reached from a longer home path or in a backup.
const MAX_PATH_BYTES: usize = 512;

/// Why a file cannot be used. No message holds a path of the host, since a room may read it.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("there is no such file")]
    Missing,
    #[error(
        "there is no such file; a received file expires when it is old or space runs short, and must be sent again"
    )]
    Expired,
    #[error("that is outside the files that this chat may use")]
    Outside,
    #[error("that file is read-only in this chat")]
    ReadOnly,
    #[error("it is a link, and shared chats are not shown links")]
    Link,
    #[error("it is not an ordinary file")]
    NotAFile,
    #[error("it is over the limit of {0} bytes for a file")]
    TooLarge(u64),
    #[error("a path has at most {MAX_PATH_BYTES} bytes")]
    LongPath,
    #[error("the file has changed in the meantime")]
    Changed,
    #[error("a file has that name already")]
    Taken,
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            // This is how cap-std reports a path that leads out of the folder.
            io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => Self::Outside,
            _ => Self::Io(error),
        }
    }
}

/// What a path holds: a file's text or a folder's names.
#[derive(Debug, PartialEq, Eq)]
pub enum Content {
    Text(String),
    Listing(Vec<String>),
}

/// A change to one file, which can be shown before it is made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: String,
    /// The file is deleted, and `after` is empty.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removes: bool,
}

impl Edit {
    pub fn changes_nothing(&self) -> bool {
        !self.removes && self.before.as_ref() == Some(&self.after)
    }

    /// Whether the edit is to this file, ignoring case.
    pub fn is_of(&self, name: &str) -> bool {
        folded(&self.path) == folded(Path::new(name))
    }

    /// Whether the edit is to this file, or to a file in this folder.
    pub fn is_under(&self, name: &str) -> bool {
        Path::new(&folded(&self.path)).starts_with(folded(Path::new(name)))
    }

    pub fn diff(&self) -> String {
        super::diff(self.before.as_deref().unwrap_or_default(), &self.after)
    }
}

/// A workspace as one scope may see it.
#[derive(Clone, Copy)]
pub struct Files<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) scope: &'a Scope,
    pub(super) plans_in_rooms: bool,
}

/// Where a path leads.
enum Place {
    /// A path in the folder that the scope may change.
    Own(PathBuf),
    /// A workspace file, seen from a room.
    SharedFile(PathBuf),
    /// A path in the rooms' folders, seen by the owner.
    Rooms(PathBuf),
}

impl<'a> Files<'a> {
    pub(super) fn new(workspace: &'a Workspace, scope: &'a Scope) -> Self {
        Self { workspace, scope, plans_in_rooms: false }
    }

    pub fn read(&self, path: &Path) -> Result<Content, FileError> {
        let (folder, path) = self.folder_of(path)?;
        folder.read(&path)
    }

    /// The folder in which a path is read, and the path within that.
    pub(super) fn folder_of(&self, path: &Path) -> Result<(Folder, PathBuf), FileError> {
        let open = |root| Folder::open(root, Links::Refuse, self.workspace.max_file_bytes);
        Ok(match self.locate(path)? {
            Place::Own(path) if path.as_os_str().is_empty() => (self.own_folder()?, path),
            Place::Own(path) => (self.existing_own_folder()?, path),
            Place::SharedFile(path) => (open(&self.workspace.root)?, path),
            Place::Rooms(path) => (open(&self.workspace.rooms)?, path),
        })
    }

    /// Reads a text file, or returns `None` if there is none.
    pub fn read_text(&self, path: &Path) -> Result<Option<String>, FileError> {
        match self.read(path) {
            Ok(Content::Text(text)) => Ok(Some(text)),
            Ok(Content::Listing(_)) => Err(FileError::NotAFile),
            Err(FileError::Missing) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Reads a file of the workspace itself, and adds it to `watch`. A room can read only shared files this way.
    pub(super) fn read_watching(&self, path: &Path, watch: &mut Watch) -> Result<Option<String>, FileError> {
        let as_shared = self.workspace.shared_as(path).filter(|_| *self.scope != Scope::Private);
        watch.add(&self.workspace.root.join(as_shared.unwrap_or(path)));
        self.read_text(path).inspect_err(|_| watch.skip_cache())
    }

    /// Reads a file in the folder of a skill that this scope has been offered.
    pub fn read_in_skill(&self, folder: &Path, path: &Path) -> Result<Content, FileError> {
        Folder::open(folder, self.links(), self.workspace.max_file_bytes)?
            .read(&inside(path).ok_or(FileError::Outside)?)
    }

    /// Whether the path leads to what people other than this scope's wrote.
    pub fn is_from_rooms(&self, path: &Path) -> bool {
        matches!(self.locate(path), Ok(Place::Rooms(_)))
    }

    pub fn was_received(&self, path: &Path) -> bool {
        matches!(self.locate(path), Ok(Place::Own(path)) if Path::new(&folded(&path)).starts_with(RECEIVED))
    }

    /// Prepares an edit from the file's present text, without making it. A file that cannot be read is never replaced.
    pub fn plan<E: From<FileError>>(
        &self,
        path: &Path,
        change: impl FnOnce(Option<&str>) -> Result<String, E>,
    ) -> Result<Edit, E> {
        let (folder, in_folder, prefix) = match self.locate(path)? {
            Place::Own(path) => (self.own_folder()?, path, Path::new("")),
            Place::Rooms(path) if self.plans_in_rooms => (self.folder_of_rooms(&path)?, path, self.workspace.rooms()),
            _ => return Err(FileError::ReadOnly.into()),
        };
        let in_folder = folder.resolve(&in_folder)?;
        let path = prefix.join(&in_folder);
        if path.as_os_str().len() > MAX_PATH_BYTES {
            return Err(FileError::LongPath.into());
        }
        let before = self.read_text(&path)?;
        let after = change(before.as_deref())?;
        // A text that could not be saved is refused now, before anyone is asked about it.
        folder.encode(&in_folder, &after)?;
        Ok(Edit { path, before, after, removes: false })
    }

    /// Plans to add a paragraph at the end of a file.
    pub fn plan_append(&self, path: &Path, paragraph: &str) -> Result<Edit, FileError> {
        self.plan(path, |before| {
            let before = before.unwrap_or_default();
            let gap = match before.strip_suffix('\n') {
                None if before.is_empty() => "",
                None => "\n\n",
                Some(rest) if rest.ends_with('\n') => "",
                Some(_) => "\n",
            };
            Ok(format!("{before}{gap}{paragraph}\n"))
        })
    }

    pub fn remove(&self, path: &Path) -> Result<(), FileError> {
        let Place::Own(path) = self.locate(path)? else { return Err(FileError::ReadOnly) };
        self.own_folder()?.remove(&path)
    }

    /// Deletes the pictures that were shown, and a room's folder. The owner's workspace is never deleted.
    pub fn erase(&self) -> io::Result<()> {
        let room = (*self.scope != Scope::Private).then(|| self.own_root());
        room.into_iter().chain([self.picture_folder()]).try_for_each(|folder| match fs::remove_dir_all(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        })
    }

    /// Whether rooms would see the change.
    pub fn is_shared(&self, edit: &Edit) -> bool {
        self.workspace.shared.iter().any(|name| self.changes(edit, name))
    }

    /// Whether the edit is to the file of this name, or to the file that it is a link to.
    pub fn changes(&self, edit: &Edit, name: &Path) -> bool {
        let target = self.existing_own_folder().and_then(|folder| folder.resolve(name));
        folded(name) == folded(&edit.path) || target.is_ok_and(|target| folded(&target) == folded(&edit.path))
    }

    /// Makes a planned change, if the file is as it was. Making it a second time changes nothing.
    pub fn apply(&self, edit: &Edit) -> Result<(), FileError> {
        if !self.is_due(edit)? {
            return Ok(());
        }
        let folder = self.own_folder()?;
        if edit.removes { folder.remove(&edit.path) } else { folder.write(&edit.path, &edit.after) }
    }

    /// Whether the edit still has to be made. It fails if the file has changed in another way.
    pub fn is_due(&self, edit: &Edit) -> Result<bool, FileError> {
        let now = self.plan(&edit.path, |_| Ok::<_, FileError>(String::new()))?;
        if now.before.as_ref() == Some(&edit.after).filter(|_| !edit.removes) {
            Ok(false)
        } else if now.before == edit.before && now.path == edit.path {
            Ok(true)
        } else {
            Err(FileError::Changed)
        }
    }

    fn locate(&self, path: &Path) -> Result<Place, FileError> {
        let within = |root: &Path| inside(path.strip_prefix(root).ok()?);
        let place = match self.scope {
            Scope::Private => (inside(path).or_else(|| within(&self.workspace.root)).map(Place::Own))
                .or_else(|| within(&self.workspace.rooms).map(Place::Rooms)),
            Scope::Shared(_) => inside(path).map(|path| match self.workspace.shared_as(&path) {
                Some(shared) => Place::SharedFile(shared.to_owned()),
                None => Place::Own(path),
            }),
        };
        place.ok_or(FileError::Outside)
    }

    pub(super) fn own_folder(&self) -> Result<Folder, FileError> {
        create_private_folder(&self.own_root())?;
        self.existing_own_folder()
    }

    pub(super) fn existing_own_folder(&self) -> Result<Folder, FileError> {
        Folder::open(&self.own_root(), self.links(), self.workspace.max_file_bytes)
    }

    fn links(&self) -> Links {
        if *self.scope == Scope::Private { Links::Follow } else { Links::Refuse }
    }

    pub fn own_root(&self) -> PathBuf {
        match self.scope {
            Scope::Private => self.workspace.root.clone(),
            Scope::Shared(room) => self.workspace.rooms.join(room.to_string()),
        }
    }
}
