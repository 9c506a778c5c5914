//! The record: what each chat showed. This module decides what goes into it, and keeps it in step with the chat.

mod backfill;
mod changes;
mod heard;
mod retention;
mod sent;
mod words;

pub use self::{
    backfill::backfill,
    changes::{
        add_transcript, follow_deletion, follow_edit, follow_our_edit, follow_votes, move_to_session, thread_opening,
    },
    heard::{heard, is_a_message},
    retention::prune,
    sent::{origin_at, recording_from, recording_in, sent},
};
