//! The queries, a file for each table. Each is in SQL that SQLite and PostgreSQL both accept.

mod approvals;
mod backfills;
mod beats;
mod budgets;
mod calls;
mod catch_ups;
mod console;
mod corrections;
mod cursors;
mod forget;
mod forget_person;
mod gaps;
mod grants;
mod health;
mod heard;
mod history;
mod import;
mod inbox;
mod inbox_changes;
mod job_results;
mod jobs;
mod looks;
mod moderations;
mod names;
mod notices;
mod open_questions;
mod outages;
mod outbox;
mod outside_marks;
mod paces;
mod permits;
mod person_traces;
mod polls;
mod prune;
mod queues;
mod record;
mod record_changes;
mod record_index;
mod revisions;
mod room_lines;
mod sessions;
mod spending;
mod stretches;
mod strikes;
mod turns;
mod usage;
mod watches;

pub use self::{
    corrections::{Correction, CorrectionKind},
    heard::{Filter, Heard},
    history::StoredHistory,
    job_results::JobResult,
    moderations::{ModerationRequest, ModerationState, moderation_in_words},
    open_questions::OpenQuestion,
    outside_marks::OutsideMark,
    person_traces::PersonTraces,
    queues::Queue,
    revisions::Revision,
    strikes::Attempt,
    watches::WatchState,
};
pub(super) use self::{grants::apply_rows, outages::read_outages};
