//! Tells a person's edit from the other updates to a message, such as a link preview or a pin.
//!
//! Each update carries the time of the last edit, however old, so an edit is a time that was not seen before.

use std::collections::BTreeSet;

use chrono::{DateTime, TimeDelta, Utc};
use serenity::all::{MessageId, UserId};

use crate::wire::Message;

const MAX_REMEMBERED_EDITS: usize = 1024;
/// How far our clock may be ahead of Discord's.
const CLOCK_SKEW: TimeDelta = TimeDelta::minutes(1);

/// The edits that have been seen lately.
pub(crate) struct Edits {
    /// Edits up to this time are not new.
    cutoff: DateTime<Utc>,
    seen: BTreeSet<(DateTime<Utc>, MessageId)>,
}

impl Edits {
    pub fn since(start: DateTime<Utc>) -> Self {
        Self { cutoff: start - CLOCK_SKEW, seen: BTreeSet::new() }
    }

    pub fn is_new(&mut self, update: &Message, bot: UserId) -> bool {
        let edited = update.edited_timestamp.filter(|at| *at > self.cutoff && !update.is_by(bot));
        let is_new = edited.is_some_and(|at| self.seen.insert((at, update.id)));
        if self.seen.len() > MAX_REMEMBERED_EDITS {
            self.cutoff = self.seen.pop_first().map_or(self.cutoff, |(at, _)| at);
        }
        is_new
    }
}
