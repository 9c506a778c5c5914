//! Syncs SQLite's write-ahead log, apart from the commits that add to it.
//!
//! SQLite would do that within each commit, and hold up the thread meanwhile. This way a turn can begin while its message
//! is on its way to the disk, and every commit that is made during one sync shares the next.

use std::{
    fs::File,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use anyhow::{Context, Result};
use tokio::{
    sync::{Mutex, SetOnce},
    task::spawn_blocking,
};

use super::NotSaved;

pub(super) struct Wal {
    file: File,
    commits: AtomicU64,
    /// How many commits are on disk. `None` at first, since the last process may have died before a sync.
    synced: Arc<Mutex<Option<u64>>>,
    /// After a failed sync the next may report success without having written anything, so none is believed again.
    failure: SetOnce<NotSaved>,
}

impl Wal {
    /// The database must be open, which keeps its log from being replaced.
    pub fn of(database: &Path) -> Result<Arc<Self>> {
        let mut path = database.canonicalize()?.into_os_string();
        path.push("-wal");
        let file = File::open(&path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Arc::new(Self { file, commits: AtomicU64::new(0), synced: Arc::default(), failure: SetOnce::new() }))
    }

    pub fn count_commit(&self) {
        self.commits.fetch_add(1, Relaxed);
    }

    /// Returns when every commit so far is on disk.
    pub async fn sync(self: &Arc<Self>) -> Result<()> {
        let wanted = Some(self.commits.load(Relaxed));
        let mut synced = self.synced.clone().lock_owned().await;
        if *synced < wanted {
            let wal = self.clone();
            let covered = self.commits.load(Relaxed);
            // The outcome is noted on that thread, since the caller may be dropped meanwhile.
            let syncing = spawn_blocking(move || {
                match wal.file.sync_data() {
                    Ok(()) => *synced = Some(covered),
                    Err(error) => {
                        _ = wal.failure.set(NotSaved(format!("the disk has failed to keep a write: {error}")))
                    }
                }
                // Handed back, so that callers go on in the order in which they came.
                synced
            });
            drop(syncing.await?);
        }
        self.failure.get().map_or(Ok(()), |failure| Err(failure.clone().into()))
    }

    pub async fn failed(&self) -> anyhow::Error {
        self.failure.wait().await.clone().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn beside_a_log(make_log: impl FnOnce(&Path) -> std::io::Result<()>) -> Arc<Wal> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("real.db"), "").unwrap();
        std::os::unix::fs::symlink("real.db", folder.path().join("link.db")).unwrap();
        make_log(&folder.path().join("real.db-wal")).unwrap();
        Wal::of(&folder.path().join("link.db")).unwrap()
    }

    #[tokio::test]
    async fn a_sync_does_not_vouch_for_a_commit_that_was_made_during_it() {
        let wal = beside_a_log(|log| std::fs::write(log, ""));
        let (synced, ()) = tokio::join!(biased; wal.sync(), async { wal.count_commit() });
        synced.unwrap();
        assert_eq!(*wal.synced.lock().await, Some(0));
        wal.sync().await.unwrap();
        assert_eq!(*wal.synced.lock().await, Some(1));
    }

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn a_failed_sync_is_reported_and_ends_the_use_of_the_database() {
        let wal = beside_a_log(|log| std::os::unix::fs::symlink("/dev/null", log));
        assert!(crate::store::is_database_error(&wal.sync().await.unwrap_err()));
        assert!(wal.failed().await.to_string().contains("the disk has failed"));
    }
}
