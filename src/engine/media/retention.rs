//! How long received files and pictures are kept, and how much of them.
//!
//! All rooms share one allowance. Each private chat has its own, so a guest never pushes out the owner's files.

use std::{
    cmp::Reverse,
    collections::HashMap,
    fs::{self, File},
    io,
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
    time::SystemTime,
};

use cap_std::{ambient_authority, fs::Dir};
use pinchbot_base::{
    home::Home,
    scope::{Room, Scope},
};
use pinchbot_common::MessageId;
use pinchbot_workspace::{PRIVATE_PICTURES, RECEIVED};

use super::{picture_files::MADE_PREFIX, receive::name_prefix};
use crate::{agent::Agent, config::Config};

/// Which files are too old to keep.
#[derive(Clone, Copy)]
pub struct Expiry {
    pub before: SystemTime,
    /// Only pictures expire, and not the files in `received/`.
    pub keeps_received: bool,
}

/// Deletes what has expired, and then what is over the limit.
pub(super) fn expire(config: &Config, agents: &[Arc<Agent>], expiry: Expiry) -> io::Result<()> {
    let max_bytes = config.settings.limits.received_total_bytes;
    for agent in agents {
        fit(without_expired(private_files(agent), expiry), max_bytes);
    }
    let rooms = without_expired(room_files(&config.home), expiry);
    let total = RoomsTotal::lock(&config.home);
    // A full disk may refuse the lock file, and deleting is then all the more urgent.
    let left = fit(rooms, max_bytes);
    total?.set(left)
}

/// Keeps the limit after a chat has stored this many more bytes.
pub(super) fn count_arrival(config: &Config, agent: &Agent, scope: &Scope, bytes: u64) -> io::Result<()> {
    let max_bytes = config.settings.limits.received_total_bytes;
    if *scope == Scope::Private {
        fit(private_files(agent), max_bytes);
        return Ok(());
    }
    let total = RoomsTotal::lock(&config.home)?;
    let within_limit = total.get().map(|known| known.saturating_add(bytes)).filter(|sum| *sum <= max_bytes);
    total.set(within_limit.unwrap_or_else(|| fit(room_files(&config.home), max_bytes)))
}

/// Deletes what the agent's private chat received, and nothing else in its workspace.
pub fn erase_private_files(agent: &Agent) -> io::Result<()> {
    private_files(agent).iter().try_for_each(StoredFile::delete)
}

/// Deletes what these messages brought into a room's `received/`.
pub fn erase_files_of(agent: &Agent, room: Room, messages: &[MessageId]) -> io::Result<()> {
    let prefixes: Vec<_> = messages.iter().map(name_prefix).collect();
    let is_theirs = |file: &&StoredFile| prefixes.iter().any(|prefix| file.has_prefix(prefix));
    let folder = agent.workspace.files(&Scope::Shared(room)).own_root();
    files_in(&folder, RECEIVED).iter().filter(is_theirs).try_for_each(StoredFile::delete)
}

/// Deletes the pictures that a room's model has been shown, or has had made, since this time.
pub fn erase_pictures_since(agent: &Agent, room: Room, since: SystemTime) -> io::Result<()> {
    let scope = Scope::Shared(room);
    let files = agent.workspace.files(&scope);
    let mut pictures = files_in(&files.picture_folder(), ".");
    pictures.extend(files_in(&files.own_root(), RECEIVED).into_iter().filter(|file| file.has_prefix(MADE_PREFIX)));
    pictures.iter().filter(|file| file.changed >= since).try_for_each(StoredFile::delete)
}

/// The bytes that all rooms held when they were last counted, plus what has arrived since.
///
/// It spares an arrival from walking every room. It is a locked file, so that all processes and nodes share it.
struct RoomsTotal(File);

impl RoomsTotal {
    fn lock(home: &Home) -> io::Result<Self> {
        let path = home.lock_file("received");
        let file = File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
        file.lock()?;
        Ok(Self(file))
    }

    /// `None` until the rooms have been counted.
    fn get(&self) -> Option<u64> {
        let mut bytes = [0; size_of::<u64>()];
        self.0.read_exact_at(&mut bytes, 0).ok()?;
        Some(u64::from_le_bytes(bytes))
    }

    fn set(self, total: u64) -> io::Result<()> {
        self.0.write_all_at(&total.to_le_bytes(), 0)
    }
}

/// A received file or a picture.
struct StoredFile {
    /// A command may have made links in this folder, so no path is followed out of it.
    root: Rc<Path>,
    path: PathBuf,
    changed: SystemTime,
    bytes: u64,
}

impl StoredFile {
    fn has_prefix(&self, prefix: &str) -> bool {
        self.path.file_name().unwrap_or_default().to_string_lossy().starts_with(prefix)
    }

    fn delete(&self) -> io::Result<()> {
        let outcome = Dir::open_ambient_dir(&self.root, ambient_authority()).and_then(|it| it.remove_file(&self.path));
        match outcome {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

/// What cannot be deleted stays in the list, and is tried again next time.
fn without_expired(mut files: Vec<StoredFile>, expiry: Expiry) -> Vec<StoredFile> {
    let is_kept =
        |file: &StoredFile| file.changed >= expiry.before || (expiry.keeps_received && file.path.starts_with(RECEIVED));
    files.retain(|file| is_kept(file) || file.delete().is_err());
    files
}

/// Past the limit, deletes files until a tenth of it is free, so that the next arrivals need no new count.
///
/// Returns the bytes that are left.
fn fit(files: Vec<StoredFile>, max_bytes: u64) -> u64 {
    let mut total = files.iter().map(|file| file.bytes).fold(0, u64::saturating_add);
    if total <= max_bytes {
        return total;
    }
    let target = max_bytes - max_bytes / 10;
    for file in in_order_of_deletion(files) {
        if total > target && file.delete().is_ok() {
            total = total.saturating_sub(file.bytes);
        }
    }
    total
}

/// Always the oldest file of the fullest folder, so that a flood in one room does not empty the others.
///
/// The newest file of all is left out, since a turn is about to use it.
fn in_order_of_deletion(mut files: Vec<StoredFile>) -> impl Iterator<Item = StoredFile> {
    files.sort_by_key(|file| Reverse(file.changed));
    let mut folder_bytes = HashMap::<Rc<Path>, u64>::new();
    let mut ranked = Vec::new();
    for file in files {
        let with_newer_files = folder_bytes.entry(file.root.clone()).or_default();
        *with_newer_files = with_newer_files.saturating_add(file.bytes);
        ranked.push((*with_newer_files, file));
    }
    let mut ranked: Vec<_> = ranked.into_iter().skip(1).collect();
    ranked.sort_by_key(|(bytes, file)| (Reverse(*bytes), file.changed));
    ranked.into_iter().map(|(_, file)| file)
}

fn private_files(agent: &Agent) -> Vec<StoredFile> {
    let mut files = files_in(agent.workspace.root(), RECEIVED);
    files.extend(files_in(&agent.workspace.files(&Scope::Private).picture_folder(), "."));
    files
}

/// It goes by the folders, so it also finds rooms that are denied and agents that the config no longer has.
fn room_files(home: &Home) -> Vec<StoredFile> {
    let mut rooms = entries(&home.rooms());
    let mut pictures = Vec::new();
    for agent in home.agents_with_folders() {
        rooms.extend(entries(&home.rooms_of(&agent)));
        pictures.extend(entries(&home.pictures_of(&agent)));
    }
    pictures.retain(|folder| !folder.ends_with(PRIVATE_PICTURES));
    let received = rooms.iter().flat_map(|room| files_in(room, RECEIVED));
    received.chain(pictures.iter().flat_map(|folder| files_in(folder, "."))).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The ordinary files directly in `root/folder`. A folder that is missing, unreadable or a link has none.
fn files_in(root: &Path, folder: &str) -> Vec<StoredFile> {
    let Ok(dir) = Dir::open_ambient_dir(root, ambient_authority()) else { return Vec::new() };
    if !dir.symlink_metadata(folder).is_ok_and(|metadata| metadata.is_dir()) {
        return Vec::new();
    }
    let root = Rc::<Path>::from(root);
    let listing = dir.read_dir(folder).into_iter().flatten().flatten();
    listing
        .filter_map(|entry| {
            let metadata = entry.metadata().ok().filter(|metadata| metadata.is_file())?;
            let path = Path::new(folder).join(entry.file_name());
            let changed = metadata.modified().ok()?.into_std();
            Some(StoredFile { root: root.clone(), path, changed, bytes: metadata.len() })
        })
        .collect()
}
