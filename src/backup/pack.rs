//! Makes a backup. It needs no free space in the home folder, and the archive gets its name only when it is complete.

use std::{
    env, fs, io,
    path::{self, Path, PathBuf},
    thread,
};

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use pinchbot_base::home::Home;
use pinchbot_store::{CopyError, Store};
use tempfile::NamedTempFile;
use tokio::sync::oneshot;

use super::{
    ARCHIVE_PREFIX, DATABASE_COPY, FORMAT, HOME, Manifest, OUTSIDE, OnProgress, ProgressCounter, is_on_postgres,
    is_plain_relative,
    layout::{Layout, NamedWorkspace},
    scan::{Scanner, Skipped, list},
    scratch::{Scratch, remove_leftovers},
    timestamp,
    writer::Writer,
};

const NOT_POSTGRES: &str = "The database is on PostgreSQL, and is not in it. Back that up with pg_dump.";
/// Keeps the manifest small enough for a restore to read.
const MAX_SKIPPED_IN_MANIFEST: usize = 100;

/// A finished backup.
pub struct Packed {
    pub archive: PathBuf,
    pub files: usize,
    /// What was left out.
    pub notes: Vec<String>,
}

/// What the thread that writes the archive needs.
struct PackJob {
    home: Home,
    layout: Layout,
    /// The folders that the assistant works in, whether or not they exist.
    workspaces: Vec<PathBuf>,
    scratch: PathBuf,
    archive: PathBuf,
}

/// `to` is a new file, or a folder for it. Dropping the future removes what has been written so far.
pub async fn pack(home: &Home, to: &Path, mut on_progress: impl FnMut(u64, u64) + Send + 'static) -> Result<Packed> {
    let to = path::absolute(to)?;
    let archive = if to.is_dir() { to.join(format!("{ARCHIVE_PREFIX}{}.zip", timestamp())) } else { to };
    ensure!(archive.symlink_metadata().is_err(), "{} exists, and is not overwritten", archive.display());
    let folder = archive.parent().unwrap_or(&archive).canonicalize().with_context(|| cannot_write(&archive))?;

    let layout = Layout::read(home);
    let workspaces = workspaces(home, &layout);
    let rooms = layout.agent_ids.iter().map(|id| home.rooms_of(id));
    let mut readable = workspaces.iter().cloned().chain(rooms);
    let is_readable = readable.any(|root| root.canonicalize().is_ok_and(|root| folder.starts_with(root)));
    ensure!(!is_readable, "the assistant could read it in {}; name another folder", folder.display());

    remove_leftovers(home.path());
    let scratch = Scratch::new(&folder).with_context(|| cannot_write(&archive))?;
    let job = PackJob { home: home.clone(), layout, workspaces, scratch: scratch.path().to_owned(), archive };
    let (sender, outcome) = oneshot::channel();
    // This is a plain thread, because the runtime would wait for one of its own before the program could end.
    thread::spawn(move || {
        let packed = job.run(&mut on_progress);
        drop(on_progress);
        _ = sender.send(packed);
    });
    outcome.await?
}

fn workspaces(home: &Home, layout: &Layout) -> Vec<PathBuf> {
    let named = layout.workspaces.iter().filter_map(|named| home.resolve(&named.path).ok());
    let usual = layout.agent_ids.iter().map(|id| home.path().join(format!("workspace-{id}")));
    named.chain(usual).chain([home.path().join("workspace"), home.rooms()]).collect()
}

fn cannot_write(archive: &Path) -> String {
    format!("cannot write {}", archive.display())
}

impl PackJob {
    fn run(self, on_progress: OnProgress) -> Result<Packed> {
        let home = &self.home;
        let mut scanner =
            Scanner { home, workspaces: &self.workspaces, items: Vec::new(), skipped: Skipped::default() };
        // The database is copied first, so that the scan afterwards finds every picture and unsent file that it refers
        // to.
        if home.database().symlink_metadata().is_ok() {
            let name = format!("{HOME}/{}", home.database().file_name().unwrap_or_default().display());
            match self.copy_database() {
                Ok(copy) => scanner.add(name, copy),
                Err(CopyError::Unreadable(why)) => scanner.skipped.add(&home.database(), why),
                Err(CopyError::Failed(error)) => return Err(error.context("cannot copy the database")),
            }
        }
        scanner.add_entries(HOME, list(home.path()).with_context(|| format!("cannot read {}", home.path().display()))?);
        let outside = add_outside_workspaces(&mut scanner, self.layout.workspaces);

        let file = NamedTempFile::new_in(&self.scratch).with_context(|| cannot_write(&self.archive))?;
        let total = scanner.items.iter().filter(|item| item.metadata.is_file()).map(|item| item.metadata.len()).sum();
        let mut writer = Writer::new(file.as_file(), ProgressCounter { done: 0, total, on_progress }, scanner.skipped);
        for item in &scanner.items {
            writer.add(item).with_context(|| cannot_write(&self.archive))?;
        }
        let manifest = Manifest {
            format: FORMAT,
            made_at: Utc::now(),
            home: home.path().into(),
            real_home: home.path().canonicalize().ok().filter(|path| path.to_str().is_some()),
            user_home: env::home_dir().filter(|path| path.to_str().is_some()),
            outside,
            skipped: shortened(&writer.skipped.0),
        };
        let files = writer.files;
        let Skipped(mut notes) = writer.finish(&manifest).with_context(|| cannot_write(&self.archive))?;
        file.as_file().sync_all().with_context(|| cannot_write(&self.archive))?;
        file.persist_noclobber(&self.archive).with_context(|| cannot_write(&self.archive))?;

        if !home.database().exists() && is_on_postgres(home) {
            notes.push(NOT_POSTGRES.into());
        }
        if let Some(error) = self.layout.error {
            notes.push(format!(
                "The config is broken, so a workspace outside the home folder may be missing: {error:#}"
            ));
        }
        Ok(Packed { archive: self.archive, files, notes })
    }

    fn copy_database(&self) -> Result<PathBuf, CopyError> {
        let copy = self.scratch.join(DATABASE_COPY);
        let outcome = Store::copy_file(&self.home.database(), &copy);
        if outcome.is_ok() || self.home.has_running_bot() {
            return outcome.map(|()| copy);
        }
        // Even to read a closed database, SQLite makes a file beside it. A full or read-only disk refuses that.
        let source = self.scratch.join("source.db");
        let database = self.home.database().canonicalize().map_err(CopyError::unreadable)?;
        for ending in ["", "-wal"] {
            let mut from = database.clone().into_os_string();
            let mut to = source.clone().into_os_string();
            from.push(ending);
            to.push(ending);
            match fs::File::open(from) {
                Ok(mut from) => _ = io::copy(&mut from, &mut fs::File::create(to)?)?,
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(CopyError::unreadable(error)),
            }
        }
        _ = fs::remove_file(&copy);
        Store::copy_file(&source, &copy)?;
        fs::remove_file(&source)?;
        Ok(copy)
    }
}

/// Adds the workspaces that lie outside the home folder, and returns those that could be read.
fn add_outside_workspaces(scanner: &mut Scanner, workspaces: Vec<NamedWorkspace>) -> Vec<NamedWorkspace> {
    let mut added = Vec::new();
    for named in workspaces {
        let root = scanner.home.resolve(&named.path).unwrap_or_else(|_| named.path.clone());
        if root.strip_prefix(scanner.home.path()).is_ok_and(is_plain_relative) {
            continue;
        }
        // A restore would put an empty folder in the place of one that is listed and could not be read.
        if let Err(error) = fs::read_dir(&root) {
            scanner.skipped.add(&root, error);
            continue;
        }
        scanner.add(format!("{OUTSIDE}/{}", added.len()), root);
        added.push(named);
    }
    added
}

fn shortened(skipped: &[String]) -> Vec<String> {
    let (named, more) = skipped.split_at(skipped.len().min(MAX_SKIPPED_IN_MANIFEST));
    let more = (!more.is_empty()).then(|| format!("{} more files or folders are not in the backup.", more.len()));
    named.iter().cloned().chain(more).collect()
}
