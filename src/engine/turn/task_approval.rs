//! "Allow for this task": one yes for the rest of a turn's sandboxed commands.
//!
//! The owner gave it for what the turn had read until then. So new outside text ends it, unless those commands
//! printed that text.

use chrono::Utc;
use pinchbot_base::provenance::Source;
use pinchbot_store::{PendingAction, Progress, TaskApproval};

use crate::trust;

/// Notes that the owner has answered this action with "Allow for this task".
pub(super) fn begin(progress: &mut Progress, action: &PendingAction) {
    let since = progress.task_approval.map_or_else(Utc::now, |earlier| earlier.since);
    let command = trust::command_for_task(action);
    progress.task_approval = command.map(|it| TaskApproval { since, has_network: it.asks_for_network() });
}

/// To be called for all that enters the turn's history, except the output of the task's own commands.
pub(super) fn note_input(progress: &mut Progress, source: Source) {
    let approval = progress.task_approval;
    progress.task_approval = match source {
        Source::Trusted => approval,
        // A marked file is often one that the task has written, but it may hold a page that was saved earlier.
        Source::Exposed => approval.map(|it| TaskApproval { has_network: false, ..it }),
        Source::Outside => None,
    };
}
