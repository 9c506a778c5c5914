//! Changes to a workspace: each is recorded so that it can be undone, and marked if outside text may be in it.

mod command_watch;
mod days_note;
mod marks;
mod room_lines;
mod write;

pub use self::{
    command_watch::{CommandWatch, narrow_abandoned_marks, watch_command},
    days_note::add_to_days_note,
    marks::{clear_marks, is_marked, list_marks, marked_paths},
    room_lines::{erase_lines, note_lines},
    write::{Author, lapse_approvals, report_write, write, write_all},
};
