//! The queries, a file for each table. Each is in SQL that SQLite and PostgreSQL both accept.

mod approvals;
mod backfills;
mod beats;
mod budgets;
mod catch_ups;
mod console;
mod corrections;
mod cursors;
mod forget;
mod gaps;
mod grants;
mod health;
mod heard;
mod history;
mod import;
mod inbox;
mod inbox_changes;
mod jobs;
mod names;
mod notices;
mod open_questions;
mod outbox;
mod outside_marks;
mod paces;
mod permits;
mod polls;
mod prune;
mod queues;
mod record;
mod record_changes;
mod record_index;
mod revisions;
mod sessions;
mod spending;
mod stretches;
mod strikes;
mod turns;
mod usage;

pub(super) use self::grants::apply_rows;
pub use self::{
    corrections::Correction,
    heard::{Filter, Heard},
    history::StoredHistory,
    open_questions::OpenQuestion,
    outside_marks::OutsideMark,
    queues::Queue,
    revisions::Revision,
    strikes::Attempt,
};
