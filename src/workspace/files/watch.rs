//! Remembers every path that a result was computed from, to tell cheaply whether the result is still valid.

use std::{
    collections::HashMap,
    fs::Metadata,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use chrono::{DateTime, TimeDelta, Utc};

/// File times move in ticks, so a second edit this soon after the first may leave the same stamp.
pub(crate) const TICK: TimeDelta = TimeDelta::milliseconds(25);

/// The paths that a result depends on, each as it was then.
#[derive(Default)]
pub struct Watch {
    seen: HashMap<PathBuf, Option<Stamp>>,
    is_uncacheable: bool,
}

/// A cached result that is computed again only when a path that it depends on has changed.
pub struct Watched<T>(Mutex<Option<(Watch, T)>>);

impl<T> Default for Watched<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Watched<T> {
    pub fn get(&self, compute: impl FnOnce(&mut Watch) -> T) -> T {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, result)) = last.as_ref().filter(|(watch, _)| watch.is_unchanged()) {
            return result.clone();
        }
        let mut watch = Watch::default();
        let result = compute(&mut watch);
        *last = (!watch.is_uncacheable).then(|| (watch, result.clone()));
        result
    }
}

#[derive(PartialEq, Eq)]
struct Stamp {
    file: (u64, u64),
    bytes: u64,
    /// This is the `ctime`. Unlike the time of modification, no copy or editor can set it back.
    changed: (i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        let changed = (metadata.ctime(), metadata.ctime_nsec());
        Self { file: (metadata.dev(), metadata.ino()), bytes: metadata.len(), changed }
    }
}

/// Whether a file that changed at this time could have changed again since `looked_at`, and still show the same.
pub(super) fn is_unsettled((seconds, nanoseconds): (i64, i64), looked_at: DateTime<Utc>) -> bool {
    // Some disks keep only whole seconds, or every other one.
    let tick = if nanoseconds == 0 { TimeDelta::seconds(2) } else { TICK };
    let changed = DateTime::from_timestamp(seconds, nanoseconds.try_into().unwrap_or_default());
    changed.is_some_and(|changed| changed > looked_at - tick && changed < Utc::now() + tick)
}

impl Watch {
    /// Adds a path to the watch. Call it before reading the path, so that an edit during the read shows as a change.
    pub fn add(&mut self, path: &Path) -> Option<Metadata> {
        let metadata = path.metadata().ok();
        let stamp = metadata.as_ref().map(Stamp::of);
        self.is_uncacheable |= stamp.as_ref().is_some_and(|stamp| is_unsettled(stamp.changed, Utc::now()));
        self.seen.entry(path.to_owned()).or_insert(stamp);
        metadata
    }

    /// Keeps the result out of the cache, for example after a read that may work next time.
    pub(crate) fn skip_cache(&mut self) {
        self.is_uncacheable = true;
    }

    fn is_unchanged(&self) -> bool {
        self.seen.iter().all(|(path, stamp)| path.metadata().ok().as_ref().map(Stamp::of) == *stamp)
    }
}
