//! Changes to what waits in a session, for whoever needs them: a turn, a command, a tool or a job.

mod internal;
mod settle;
mod subagents;
mod threads;

pub use self::{
    internal::{MAX_HOPS, note_forwarded, note_posted, note_sent_unasked, send_internal},
    settle::{delete_later, post_for, settle, stop, take_preview},
    subagents::{describe_subagents, running_subagents, steer_subagent, stop_subagents, subagents_in_chat},
    threads::admits_a_thread,
};
