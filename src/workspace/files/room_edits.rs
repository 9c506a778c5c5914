//! Changes that the owner's chat plans in a room's folder. They have absolute paths, which no other edit has, and only
//! the room's own [`Files`] can make them.

use std::path::{Path, PathBuf};

use pinchbot_base::{
    home::create_private_folder,
    scope::{Room, Scope},
};

use super::{
    Edit, FileError, Files, Workspace,
    folder::{Folder, Links},
};

impl Workspace {
    /// The room in whose folder the owner's chat has planned this edit.
    pub fn room_of(&self, edit: &Edit) -> Option<Room> {
        self.split_edit(edit).map(|(room, _)| room)
    }

    /// The scope whose files an edit of the owner's changes, with the edit as that scope would have planned it.
    pub fn in_its_scope(&self, edit: &Edit) -> (Scope, Edit) {
        match self.split_edit(edit) {
            Some((room, path)) => (Scope::Shared(room), Edit { path, ..edit.clone() }),
            None => (Scope::Private, edit.clone()),
        }
    }

    fn split_edit(&self, edit: &Edit) -> Option<(Room, PathBuf)> {
        split_off_room(edit.path.strip_prefix(&self.rooms).ok().filter(|_| edit.path.is_absolute())?)
    }
}

impl Files<'_> {
    /// Lets the owner's chat plan changes in the rooms' folders too. The caller must ask the owner before making one.
    pub fn with_rooms(self) -> Self {
        Self { plans_in_rooms: true, ..self }
    }

    /// Opens the folder of all rooms, if this path in it names a file that its room could itself change.
    pub(super) fn folder_of_rooms(&self, path: &Path) -> Result<Folder, FileError> {
        let (_, in_room) = split_off_room(path).ok_or(FileError::ReadOnly)?;
        if self.workspace.shared_as(&in_room).is_some() {
            return Err(FileError::ReadOnly);
        }
        create_private_folder(&self.workspace.rooms)?;
        Folder::open(&self.workspace.rooms, Links::Refuse, self.workspace.max_file_bytes)
    }
}

/// `None` unless the path is a room's folder with something after it.
fn split_off_room(path: &Path) -> Option<(Room, PathBuf)> {
    let mut parts = path.iter();
    let room = Room::of_folder(parts.next()?.to_str()?)?;
    let rest: PathBuf = parts.collect();
    rest.file_name().is_some().then_some((room, rest))
}
