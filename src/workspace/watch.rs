//! Remembers every path that a result was worked out from, to tell cheaply whether the result still holds.

use std::{
    collections::HashMap,
    fs::Metadata,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use chrono::{DateTime, TimeDelta, Utc};

/// File times move in ticks, so a second edit this soon after the first may leave the same stamp.
pub const TICK: TimeDelta = TimeDelta::milliseconds(25);

#[derive(Default)]
pub struct Watch {
    seen: HashMap<PathBuf, Option<Stamp>>,
    too_fresh_to_tell: bool,
}

#[derive(PartialEq, Eq)]
struct Stamp {
    file: (u64, u64),
    bytes: u64,
    /// Unlike the time of modification, no copy or editor can set this back.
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
    /// Call it before reading the path, so that an edit during the read shows as a change.
    pub fn look(&mut self, path: &Path) -> Option<Metadata> {
        let metadata = path.metadata().ok();
        let stamp = metadata.as_ref().map(Stamp::of);
        self.too_fresh_to_tell |= stamp.as_ref().is_some_and(|stamp| is_unsettled(stamp.changed, Utc::now()));
        self.seen.entry(path.to_owned()).or_insert(stamp);
        metadata
    }

    pub fn is_unchanged(&self) -> bool {
        !self.too_fresh_to_tell
            && self.seen.iter().all(|(path, stamp)| path.metadata().ok().as_ref().map(Stamp::of) == *stamp)
    }
}
