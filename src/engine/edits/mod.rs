//! Changes to a workspace: each is recorded so that it can be undone, and marked if outside text may be in it.

mod command_watch;
mod days_note;
mod dropped_lines;
mod marks;
mod room_lines;
mod undo;
mod upkeep;
mod write;

pub use self::{
    command_watch::{CommandWatch, narrow_abandoned_marks, watch_command},
    days_note::add_to_days_note,
    marks::{
        clear_jobs_mark, clear_marks, file_marks, is_marked, list_marks, marked_jobs, marked_paths,
        marks_of_changes_since,
    },
    room_lines::{erase_lines, note_lines},
    undo::undo,
    upkeep::{ARCHIVE, MEMORY, Trim, UPKEEP_PAUSE, is_upkeep_paused, pause_upkeep},
    write::{
        Author, lapse_approvals, lapse_approvals_in_workspace, mark_early, remove_early_marks, report_write, write,
        write_all,
    },
};
