//! Unpacks and checks all of an archive in scratch folders, before anything is touched.
//!
//! The archive never chooses a place. A workspace goes back outside the home folder only if the present config has it
//! there too.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result, bail, ensure};
use cap_std::{
    ambient_authority,
    fs::{Dir, DirBuilder, DirBuilderExt, OpenOptions, OpenOptionsExt},
};
use chrono::{DateTime, NaiveDate, Utc};
use tempfile::TempDir;
use zip::{ZipArchive, read::ZipFile};

use super::{
    FORMAT, HOME, MANIFEST, Manifest, Meter, Named, OUTSIDE, SCRATCH, Watcher, is_plain, named_workspaces, stays,
};
use crate::{
    config::{self, Config, edit},
    home::{Home, replace_file, scratch_folder},
    startup::CONNECTORS,
    store::Store,
    text,
};

/// Of the manifest, or of a link's target.
const LONGEST_TEXT: u64 = 1 << 20;

type Archive = ZipArchive<BufReader<File>>;

pub struct Unpacked {
    manifest: Manifest,
    pub(super) home: Home,
    /// What the home folder is to hold.
    pub(super) staged: TempDir,
    /// Each workspace that goes back to its place, and the folder beside that place which holds it.
    pub(super) outside: Vec<(PathBuf, TempDir)>,
    pub(super) notes: Vec<String>,
}

impl Unpacked {
    pub async fn read(archive: &Path, home: &Home, watcher: Watcher<'_>) -> Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(archive)?)).context("it is not a whole zip file")?;
        let (manifest, all) = (manifest(&mut zip)?, zip.decompressed_size().unwrap_or_default());
        let disk = rustix::fs::statvfs(home.path())?;
        let free = u128::from(disk.f_bavail) * u128::from(disk.f_frsize);
        ensure!(all <= free, "the disk has no room for its {} MB", all >> 20);

        let (staged, mut outside, mut moved) = (scratch_folder(home.path(), SCRATCH)?, Vec::new(), Vec::new());
        let home_folder = Dir::open_ambient_dir(staged.path(), ambient_authority())?;
        let mut folders = vec![(PathBuf::from(HOME), home_folder.try_clone()?)];
        let present = Config::load(home, CONNECTORS).map(|config| named_workspaces(&config)).unwrap_or_default();
        for (index, named) in manifest.outside.iter().enumerate() {
            let place = real(home.resolve(&named.path)?);
            let is_agreed = present.iter().any(|it| home.resolve(&it.path).is_ok_and(|it| real(it) == place))
                && !real(home.path().into()).starts_with(&place);
            let beside = place.parent().filter(|_| is_agreed).and_then(|parent| scratch_folder(parent, SCRATCH).ok());
            let folder = if let Some(beside) = beside {
                let folder = Dir::open_ambient_dir(beside.path(), ambient_authority())?;
                outside.push((place, beside));
                folder
            } else {
                let is_free = |name: &String| !zip.file_names().any(|it| it.starts_with(&format!("{HOME}/{name}/")));
                let mut names = (1..).map(|number| format!("workspace-restored-{number}"));
                let name = names.find(|name| is_free(name) && !home_folder.exists(name)).unwrap_or_default();
                home_folder.create_dir_with(&name, &private_folder())?;
                let folder = home_folder.open_dir(&name)?;
                moved.push((named, name));
                folder
            };
            folders.push((Path::new(OUTSIDE).join(index.to_string()), folder));
        }

        let mut meter = Meter { done: 0, all: all.try_into()?, watcher };
        // Links come last, so that nothing is written through one.
        for links in [false, true] {
            for index in 0..zip.len() {
                let mut entry = zip.by_index(index)?;
                let name = entry.name().to_owned();
                if name != MANIFEST && entry.is_symlink() == links {
                    extract(&mut entry, &folders, &mut meter).with_context(|| format!("cannot unpack {name:?}"))?;
                }
            }
        }
        let notes = settle(staged.path(), home, &manifest.home, &moved).await?;
        Ok(Self { manifest, home: home.clone(), staged, outside, notes })
    }

    pub fn made_at(&self) -> DateTime<Utc> {
        self.manifest.made_at
    }
}

fn real(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

fn private_folder() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.recursive(true).mode(0o700);
    builder
}

fn manifest(zip: &mut Archive) -> Result<Manifest> {
    const NOT_OURS: &str = "it is not a backup of Pinchbot's";
    let entry = zip.by_name(MANIFEST).ok().context(NOT_OURS)?;
    let json: serde_json::Value = serde_json::from_reader(entry.take(LONGEST_TEXT)).context(NOT_OURS)?;
    ensure!(json["format"].as_u64() <= Some(FORMAT.into()), "a newer Pinchbot made it; upgrade this one");
    serde_json::from_value(json).context(NOT_OURS)
}

fn extract(entry: &mut ZipFile<BufReader<File>>, folders: &[(PathBuf, Dir)], meter: &mut Meter) -> Result<()> {
    let name = PathBuf::from(entry.name());
    let place = folders.iter().find_map(|(start, folder)| Some((start, folder, name.strip_prefix(start).ok()?)));
    let Some((start, folder, path)) = place.filter(|_| is_plain(&name)) else {
        bail!("it leads outside the backup's folders")
    };
    let top = path.iter().next().unwrap_or_default().to_string_lossy();
    ensure!(start != HOME || !stays(&top), "no backup holds that");
    let parent = if entry.is_dir() { Some(path) } else { path.parent() };
    if let Some(parent) = parent.filter(|parent| !parent.as_os_str().is_empty()) {
        folder.create_dir_with(parent, &private_folder())?;
    }
    if entry.is_symlink() {
        let target = io::read_to_string(entry.take(LONGEST_TEXT))?;
        // The config, the database and the folders that the bot writes to are packed as what they are.
        if start != HOME || path.iter().count() > 1 {
            folder.symlink_contents(target, path)?;
        }
    } else if !entry.is_dir() {
        let (runnable, size) = (entry.unix_mode().unwrap_or_default() & 0o100, entry.size());
        let mode = 0o600 | runnable;
        let mut file = folder.open_with(path, OpenOptions::new().write(true).create_new(true).mode(mode))?.into_std();
        // One byte more, since the checksum is compared only at the end.
        meter.copy(&mut entry.take(size.saturating_add(1)), &mut file)?;
        ensure!(file.metadata()?.len() == size, "its size is not as stated");
        if let Some(time) = entry.last_modified().and_then(system_time) {
            file.set_modified(time)?;
        }
        file.sync_all()?;
    }
    Ok(())
}

fn system_time(at: zip::DateTime) -> Option<SystemTime> {
    let day = NaiveDate::from_ymd_opt(at.year().into(), at.month().into(), at.day().into())?;
    Some(day.and_hms_opt(at.hour().into(), at.minute().into(), at.second().into())?.and_utc().into())
}

/// Checks the database and the config, and fits them to their new place. Returns what the owner should know.
async fn settle(staged: &Path, home: &Home, old_home: &Path, moved: &[(&Named, String)]) -> Result<Vec<String>> {
    let [database, config] = [home.database(), home.config()].map(|it| staged.join(it.file_name().unwrap_or_default()));
    if database.exists() {
        Store::adopt_file(&database, old_home, home.path()).await.context("its database is not fit for use")?;
    }
    let (mut written, mut notes) = (text::read_if_present(&config)?.unwrap_or_default(), Vec::new());
    config::parse(&written)?;
    for (Named { key, path }, name) in moved {
        written = edit::set(&written, key, &name.as_str().into())?;
        replace_file(&config, &written)?;
        let (was, is) = (path.display(), home.path().join(name));
        notes.push(format!(
            "The workspace that was in {was} is now in {}, and {} says so.",
            is.display(),
            key.join(".")
        ));
    }
    Ok(notes)
}
