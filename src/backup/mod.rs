//! A backup is a zip file: `backup.json`, the home folder under `home/`, and each workspace that lies elsewhere under
//! `outside/NUMBER/`.

mod layout;
mod pack;
mod paths;
mod relocate;
mod rewriter;
mod scan;
mod scratch;
mod swap;
mod unpack;
mod writer;

use std::{
    io::{self, Read, Write},
    path::{Component, Path, PathBuf},
};

use chrono::{DateTime, Utc};
use pinchbot_base::{env::Env, home::Home};
use serde::{Deserialize, Serialize};

use self::layout::NamedWorkspace;

pub use self::{pack::pack, unpack::Unpacked};

const MANIFEST: &str = "backup.json";
const FORMAT: u32 = 1;
const HOME: &str = "home";
const OUTSIDE: &str = "outside";
/// How the names of archives, of folders for work in progress, and of what a restore has put aside begin.
const ARCHIVE_PREFIX: &str = "pinchbot-backup-";
const SCRATCH_PREFIX: &str = ".backup-";
const KEPT_PREFIX: &str = "before-restore-";
const DATABASE_COPY: &str = "copy.db";
const BYTES_BETWEEN_REPORTS: u64 = 1 << 20;

/// The contents of `backup.json`.
#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    format: u32,
    made_at: DateTime<Utc>,
    home: PathBuf,
    /// The same folder as `home`, with every link resolved.
    real_home: Option<PathBuf>,
    /// What `~` stood for.
    user_home: Option<PathBuf>,
    outside: Vec<NamedWorkspace>,
    /// Sentences that name what could not be packed.
    #[serde(default)]
    skipped: Vec<String>,
}

/// A callback that is given the bytes done so far, and the total.
type OnProgress<'a> = &'a mut dyn FnMut(u64, u64);

/// Copies bytes, and reports the running total.
struct ProgressCounter<'a> {
    done: u64,
    total: u64,
    on_progress: OnProgress<'a>,
}

impl ProgressCounter<'_> {
    fn copy(&mut self, from: &mut impl Read, to: &mut impl Write) -> io::Result<()> {
        while let bytes @ 1.. = io::copy(&mut from.take(BYTES_BETWEEN_REPORTS), to)? {
            self.done += bytes;
            (self.on_progress)(self.done, self.total);
        }
        Ok(())
    }
}

fn is_on_postgres(home: &Home) -> bool {
    Env::load(home).unwrap_or_default().get("DATABASE_URL").is_some()
}

/// Whether the path is relative and has no `..` in it.
fn is_plain_relative(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Whether this name at the top of the home folder is one that is neither packed nor moved aside.
fn is_left_alone(name: &str) -> bool {
    name.ends_with(".lock")
        || name == "lost+found"
        || [ARCHIVE_PREFIX, SCRATCH_PREFIX, KEPT_PREFIX].iter().any(|it| name.starts_with(it))
}

/// Whether this is the database's file, or one of its journal files.
fn is_database(home: &Home, path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().starts_with(home.database().as_os_str().as_encoded_bytes())
}

fn timestamp() -> String {
    Utc::now().format("%Y%m%d-%H%M%S").to_string()
}
