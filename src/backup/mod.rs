//! A backup is a zip file: `backup.json`, the home folder under `home/`, and each workspace that lies elsewhere under
//! `outside/NUMBER/`.

mod layout;
mod pack;
mod paths;
mod place;
mod scratch;
mod settle;
mod survey;
mod unpack;
mod writer;

use std::{
    io::{self, Read, Write},
    path::{Component, Path, PathBuf},
};

use chrono::{DateTime, Utc};
use layout::Named;
pub use pack::pack;
use serde::{Deserialize, Serialize};
pub use unpack::Unpacked;

use pinchbot_base::{env::Env, home::Home};

const MANIFEST: &str = "backup.json";
const FORMAT: u32 = 1;
const HOME: &str = "home";
const OUTSIDE: &str = "outside";
/// How the names of archives, of folders for work in progress, and of what a restore has put aside begin.
const ARCHIVE: &str = "pinchbot-backup-";
const SCRATCH: &str = ".backup-";
const KEPT: &str = "before-restore-";
const DATABASE_COPY: &str = "copy.db";
const BYTES_BETWEEN_REPORTS: u64 = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    format: u32,
    made_at: DateTime<Utc>,
    home: PathBuf,
    /// `home` with no link in it.
    real_home: Option<PathBuf>,
    /// What `~` stood for.
    user_home: Option<PathBuf>,
    outside: Vec<Named>,
    /// Sentences that name what could not be packed.
    #[serde(default)]
    skipped: Vec<String>,
}

/// Is told the bytes that are done, and those in all.
type Watcher<'a> = &'a mut dyn FnMut(u64, u64);

struct Meter<'a> {
    done: u64,
    all: u64,
    watcher: Watcher<'a>,
}

impl Meter<'_> {
    fn copy(&mut self, from: &mut impl Read, to: &mut impl Write) -> io::Result<()> {
        while let bytes @ 1.. = io::copy(&mut from.take(BYTES_BETWEEN_REPORTS), to)? {
            self.done += bytes;
            (self.watcher)(self.done, self.all);
        }
        Ok(())
    }
}

fn is_on_postgres(home: &Home) -> bool {
    Env::load(home).unwrap_or_default().get("DATABASE_URL").is_some()
}

/// Whether it only leads down from where it starts.
fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// What lies at the top of the home folder, and is neither packed nor moved aside.
fn stays(name: &str) -> bool {
    name.ends_with(".lock") || name == "lost+found" || [ARCHIVE, SCRATCH, KEPT].iter().any(|it| name.starts_with(it))
}

/// SQLite's file, or one that goes with it.
fn is_database(home: &Home, path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().starts_with(home.database().as_os_str().as_encoded_bytes())
}

fn stamp() -> String {
    Utc::now().format("%Y%m%d-%H%M%S").to_string()
}
