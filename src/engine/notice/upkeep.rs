//! What the owner is told of the upkeep of MEMORY.md, and of taking it back.

use pinchbot_workspace::Edit;

use super::Language;

/// A diff of this length, with its heading, fits one message on Telegram.
const MAX_DIFF_CHARACTERS: usize = 3000;

notices! {
    area = "upkeep";

    memory_shortened(before: usize, after: usize, archive: &str, revision: i64);
    upkeep_failed(days: i64);
    undo_button();
    change_undone();
    change_not_undone(revision: i64);
    change_expired();
}

impl Language {
    pub fn upkeep_report(self, edit: &Edit, archive: &str, revision: i64) -> String {
        let before = edit.before.as_deref().unwrap_or_default().chars().count();
        let heading = self.memory_shortened(before, edit.after.chars().count(), archive, revision);
        format!("{heading}\n\n{}", self.diff_of(edit, revision, MAX_DIFF_CHARACTERS))
    }
}
