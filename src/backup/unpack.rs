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
use pinchbot_base::home::Home;
use pinchbot_store::Store;
use rustix::fs::FileType;
use zip::{ZipArchive, read::ZipFile};

use super::{
    FORMAT, HOME, MANIFEST, Manifest, OUTSIDE, OnProgress, ProgressCounter, is_left_alone, is_plain_relative,
    layout::Layout,
    relocate::relocate,
    scratch::{Scratch, remove_leftovers},
};

/// The most that is read of the manifest or of a link's target.
const MAX_TEXT_LENGTH: u64 = 1 << 20;

type Archive = ZipArchive<BufReader<File>>;

/// A backup that has been unpacked and checked, and is not yet in place.
pub struct Unpacked {
    manifest: Manifest,
    pub(super) home: Home,
    /// What the home folder is to hold.
    pub(super) staged: Scratch,
    /// Each workspace that goes back to its place, and the folder beside that place which holds it.
    pub(super) outside: Vec<(PathBuf, Scratch)>,
    pub(super) notes: Vec<String>,
}

impl Unpacked {
    pub async fn read(archive: &Path, home: &Home, on_progress: OnProgress<'_>) -> Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(File::open(archive)?)).context("it is not a whole zip file")?;
        let manifest = manifest(&mut zip)?;
        let total = zip.decompressed_size().unwrap_or_default();
        remove_leftovers(home.path());
        let disk = rustix::fs::statvfs(home.path())?;
        let free = u128::from(disk.f_bavail) * u128::from(disk.f_frsize);
        ensure!(total <= free, "the disk has no room for its {} MB", total >> 20);

        let staged = Scratch::new(home.path())?;
        let mut outside = Vec::new();
        let mut moved = Vec::new();
        let home_folder = Dir::open_ambient_dir(staged.path(), ambient_authority())?;
        let mut folders = vec![(PathBuf::from(HOME), home_folder.try_clone()?)];
        let present = Layout::read(home).workspaces;
        for (index, named) in manifest.outside.iter().enumerate() {
            let place = real(home.resolve(&named.path)?);
            let is_in_present_config =
                present.iter().any(|it| home.resolve(&it.path).is_ok_and(|it| real(it) == place))
                    && !real(home.path().into()).starts_with(&place);
            let beside = place.parent().filter(|_| is_in_present_config).and_then(|parent| Scratch::new(parent).ok());
            let folder = if let Some(beside) = beside {
                let folder = Dir::open_ambient_dir(beside.path(), ambient_authority())?;
                outside.push((place, beside));
                folder
            } else {
                let is_free =
                    |name: &String| !zip.file_names().flatten().any(|it| it.starts_with(&format!("{HOME}/{name}/")));
                let mut names = (1..).map(|number| format!("workspace-restored-{number}"));
                let name = names.find(|name| is_free(name) && !home_folder.exists(name)).unwrap_or_default();
                home_folder.create_dir_with(&name, &private_folder())?;
                let folder = home_folder.open_dir(&name)?;
                moved.push((named, name));
                folder
            };
            folders.push((Path::new(OUTSIDE).join(index.to_string()), folder));
        }

        let mut progress = ProgressCounter { done: 0, total: total.try_into()?, on_progress };
        // Links come last, so that nothing is written through one.
        for links in [false, true] {
            for index in 0..zip.len() {
                let mut entry = zip.by_index(index)?;
                let name = entry.name()?.into_owned();
                if name != MANIFEST && entry.is_symlink() == links {
                    let extracted = extract(&mut entry, &folders, &manifest.home, home, &mut progress);
                    extracted.with_context(|| format!("cannot unpack {name:?}"))?;
                }
            }
        }
        let staged_home = Home::at(staged.path());
        if staged_home.database().exists() {
            let adopted = Store::adopt_file(&staged_home.database(), &manifest.home, home.path()).await;
            adopted.context("its database is not fit for use")?;
        }
        let notes = [relocate(&staged_home, home, &manifest, &moved)?, manifest.skipped.clone()].concat();
        Ok(Self { manifest, home: home.clone(), staged, outside, notes })
    }

    pub fn made_at(&self) -> DateTime<Utc> {
        self.manifest.made_at
    }

    /// Sentences that name what the backup could not take.
    pub fn skipped(&self) -> &[String] {
        &self.manifest.skipped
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
    let json: serde_json::Value = serde_json::from_reader(entry.take(MAX_TEXT_LENGTH)).context(NOT_OURS)?;
    ensure!(json["format"].as_u64() <= Some(FORMAT.into()), "a newer Pinchbot made it; upgrade this one");
    serde_json::from_value(json).context(NOT_OURS)
}

fn extract(
    entry: &mut ZipFile<BufReader<File>>,
    folders: &[(PathBuf, Dir)],
    old_home: &Path,
    home: &Home,
    progress: &mut ProgressCounter,
) -> Result<()> {
    let name = PathBuf::from(entry.name()?.as_ref());
    let place = folders.iter().find_map(|(start, folder)| Some((start, folder, name.strip_prefix(start).ok()?)));
    let Some((start, folder, path)) = place.filter(|_| is_plain_relative(&name)) else {
        bail!("it leads outside the backup's folders")
    };
    let top = path.iter().next().unwrap_or_default().to_string_lossy();
    ensure!(start != HOME || !is_left_alone(&top), "no backup holds that");
    // The zip crate's `is_dir` would also take a file whose name ends in a backslash for a folder.
    let kind = entry.unix_mode().map(|mode| FileType::from_raw_mode(mode as _));
    let is_folder = entry.name()?.ends_with('/') || kind == Some(FileType::Directory);
    let parent = if is_folder { Some(path) } else { path.parent() };
    if let Some(parent) = parent.filter(|parent| !parent.as_os_str().is_empty()) {
        folder.create_dir_with(parent, &private_folder())?;
    }
    if entry.is_symlink() {
        let written = PathBuf::from(io::read_to_string(entry.take(MAX_TEXT_LENGTH))?);
        let target = written.strip_prefix(old_home).map_or(written.clone(), |inside| home.path().join(inside));
        // A backup never has a link at the top of the home folder, since packing follows those. Any such link is
        // ignored.
        if start != HOME || path.iter().count() > 1 {
            // The new path may be too long for a link.
            folder.symlink_contents(target, path).or_else(|_| folder.symlink_contents(written, path))?;
        }
    } else if !is_folder {
        let executable_bit = entry.unix_mode().unwrap_or_default() & 0o100;
        let size = entry.size();
        let mode = 0o600 | executable_bit;
        let mut file = folder.open_with(path, OpenOptions::new().write(true).create_new(true).mode(mode))?.into_std();
        // Ask for one byte more than the size, since the checksum is compared only at the end of the entry.
        progress.copy(&mut entry.take(size.saturating_add(1)), &mut file)?;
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
