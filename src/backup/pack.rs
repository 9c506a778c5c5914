//! Writes an archive. It gets its name only when it is whole.

use std::{
    fs::{self, File, Metadata},
    io::{self, BufWriter, ErrorKind, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Datelike, Timelike, Utc};
use rustix::fs::OFlags;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    ARCHIVE, FORMAT, HOME, MANIFEST, Manifest, Meter, OUTSIDE, SCRATCH, Watcher, is_database, is_plain,
    named_workspaces, stamp, stays,
};
use crate::{
    config::Config,
    home::{Home, scratch_folder},
    store::{Location, Store},
};

const NOT_POSTGRES: &str = "The database is on PostgreSQL, and is not in it. Back that up with pg_dump.";
const COMPRESSION_LEVEL: i64 = 3;
/// Far below the 4 GiB at which a file needs ZIP64, since it may grow while it is read.
const LARGE_FILE: u64 = 1 << 30;

pub struct Packed {
    pub archive: PathBuf,
    pub files: usize,
    /// What was left out.
    pub notes: Vec<String>,
}

struct Item {
    name: String,
    path: PathBuf,
    metadata: Metadata,
}

struct Survey<'a> {
    home: &'a Home,
    workspaces: Vec<PathBuf>,
    items: Vec<Item>,
    notes: Vec<String>,
}

/// `to` is a new file, or a folder for it.
pub async fn pack(config: &Config, to: &Path, watcher: Watcher<'_>) -> Result<Packed> {
    let (home, to) = (&config.home, path::absolute(to)?);
    let archive = if to.is_dir() { to.join(format!("{ARCHIVE}{}.zip", stamp())) } else { to };
    ensure!(archive.symlink_metadata().is_err(), "{} exists, and is not overwritten", archive.display());
    let cannot_write = || format!("cannot write {}", archive.display());
    let folder = archive.parent().unwrap_or(&archive).canonicalize().with_context(cannot_write)?;

    let mut survey = Survey { home, workspaces: Vec::new(), items: Vec::new(), notes: Vec::new() };
    let mut outside = Vec::new();
    for named in named_workspaces(config) {
        let root = home.resolve(&named.path)?;
        if !root.strip_prefix(home.path()).is_ok_and(is_plain) && root.is_dir() {
            outside.push(named);
        }
        survey.workspaces.push(root);
    }
    let agents = &config.settings.agents.list;
    let usual = agents.iter().map(|agent| format!("workspace-{}", agent.id));
    survey.workspaces.extend(usual.chain(["workspace".into(), "rooms".into()]).map(|name| home.path().join(name)));
    let rooms = agents.iter().map(|agent| home.rooms_of(&agent.id));
    let mut readable = survey.workspaces.iter().cloned().chain(rooms);
    let is_readable = readable.any(|root| root.canonicalize().is_ok_and(|root| folder.starts_with(root)));
    ensure!(!is_readable, "the assistant could read it in {}; name another folder", folder.display());

    // First, so that every picture and unsent file that it knows of is found afterwards.
    let scratch = scratch_folder(home.path(), SCRATCH)?;
    if home.database().exists() {
        let copy = scratch.path().join("copy.db");
        Store::copy_file(&home.database(), &copy).await.context("cannot copy the database")?;
        survey.add(format!("{HOME}/{}", home.database().file_name().unwrap_or_default().display()), copy)?;
    } else if matches!(config.database()?, Location::Server(_)) {
        survey.notes.push(NOT_POSTGRES.into());
    }
    survey.add_contents(HOME, home.path())?;
    for (index, named) in outside.iter().enumerate() {
        survey.add(format!("{OUTSIDE}/{index}"), home.resolve(&named.path)?)?;
    }

    let file = tempfile::Builder::new().prefix(SCRATCH).tempfile_in(&folder).with_context(cannot_write)?;
    let manifest = Manifest { format: FORMAT, made_at: Utc::now(), home: home.path().into(), outside };
    write_archive(file.as_file(), &manifest, &survey.items, watcher)?;
    file.as_file().sync_all().with_context(cannot_write)?;
    file.persist_noclobber(&archive).with_context(cannot_write)?;
    let files = survey.items.iter().filter(|item| item.metadata.is_file()).count();
    Ok(Packed { archive, files, notes: survey.notes })
}

impl Survey<'_> {
    fn add(&mut self, name: String, path: PathBuf) -> Result<()> {
        // The owner made these links. One that a command made in a workspace could lead anywhere, so it stays a link.
        let is_followed = path.parent() == Some(self.home.path()) || self.workspaces.contains(&path);
        let path = if is_followed { path.canonicalize().unwrap_or(path) } else { path };
        let metadata =
            unless_gone(path.symlink_metadata()).with_context(|| format!("cannot read {}", path.display()))?;
        let Some(metadata) = metadata.filter(|it| it.is_file() || it.is_dir() || it.is_symlink()) else {
            return Ok(());
        };
        let is_folder = metadata.is_dir();
        self.items.push(Item { name: name.clone(), path: path.clone(), metadata });
        if is_folder { self.add_contents(&name, &path) } else { Ok(()) }
    }

    fn add_contents(&mut self, name: &str, folder: &Path) -> Result<()> {
        let entries = unless_gone(fs::read_dir(folder)).with_context(|| format!("cannot read {}", folder.display()))?;
        for entry in entries.into_iter().flatten() {
            let entry = entry?;
            match entry.file_name().to_str() {
                Some(own) if self.is_left_out(name, own) => {}
                Some(own) => self.add(format!("{name}/{own}"), entry.path())?,
                None => self.notes.push(format!("{} is left out, since its name is not text.", entry.path().display())),
            }
        }
        Ok(())
    }

    /// An agent's search index is made again, and its browser's profile is of use to this machine alone.
    fn is_left_out(&self, parent: &str, own: &str) -> bool {
        match parent.split('/').collect::<Vec<_>>()[..] {
            [HOME] => stays(own) || is_database(self.home, &self.home.path().join(own)),
            [HOME, "agents", _] => own == "browser" || own.starts_with("index.db"),
            _ => false,
        }
    }
}

fn write_archive(file: &File, manifest: &Manifest, items: &[Item], watcher: Watcher) -> Result<()> {
    let mut zip = ZipWriter::new(BufWriter::new(file));
    zip.start_file(MANIFEST, SimpleFileOptions::default().unix_permissions(0o600))?;
    serde_json::to_writer(&mut zip, manifest)?;
    let all = items.iter().filter(|item| item.metadata.is_file()).map(|item| item.metadata.len()).sum();
    let mut meter = Meter { done: 0, all, watcher };
    for item in items {
        write(&mut zip, item, &mut meter).with_context(|| format!("cannot pack {}", item.path.display()))?;
    }
    Ok(zip.finish()?.flush()?)
}

fn write(zip: &mut ZipWriter<BufWriter<&File>>, Item { name, path, metadata }: &Item, meter: &mut Meter) -> Result<()> {
    let options = SimpleFileOptions::default().last_modified_time(zip_time(metadata.modified()?.into()));
    let options = options.unix_permissions(metadata.permissions().mode() & 0o700);
    if metadata.is_dir() {
        zip.add_directory(name, options)?;
    } else if metadata.is_symlink() {
        if let Some(target) = unless_gone(path.read_link())? {
            zip.add_symlink(name, target.to_string_lossy(), options)?;
        }
    } else {
        // It may have become a link or a pipe since it was seen.
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        if let Some(mut file) = unless_gone(File::options().read(true).custom_flags(flags).open(path))? {
            let options = options.compression_level(Some(COMPRESSION_LEVEL)).large_file(metadata.len() > LARGE_FILE);
            zip.start_file(name, options)?;
            meter.copy(&mut file, zip)?;
        }
    }
    Ok(())
}

/// The format's earliest for a time that it cannot hold.
fn zip_time(at: DateTime<Utc>) -> zip::DateTime {
    let [month, day, hour, minute, second] =
        [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(|it| it as u8);
    zip::DateTime::from_date_and_time(at.year() as u16, month, day, hour, minute, second).unwrap_or_default()
}

/// The running bot may remove a file at any moment.
fn unless_gone<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
