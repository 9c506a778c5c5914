//! What the assistant changed after reading outside text, and the marks that this leaves.

use std::path::PathBuf;

use pinchbot_base::{
    secrets,
    text::{self, Limit},
};
use pinchbot_common::markdown::{code_block, escape};
use pinchbot_workspace::Edit;
use serde::Serialize;

use super::{Language, actions::visible};

const MAX_DIFF_CHARACTERS: usize = 8000;
const MAX_MARKS_LISTED: usize = 30;
const MAX_CHANGES_LISTED: usize = 5;

/// Something that carries a mark, as the owner is shown it.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Marked {
    /// With the numbers of its marked changes, newest first. The path is empty while a command runs.
    File {
        path: PathBuf,
        changes: Vec<i64>,
    },
    Job {
        id: i64,
    },
}

notices! {
    area = "marks";

    changed_while_exposed(file: &str, revision: i64);
    diff_is_cut(revision: i64);
    added_job_while_exposed(id: i64);
    changed_job_while_exposed(id: i64);
    nothing_is_marked();
    marks_heading();
    marked_job(id: i64);
    marked_changes(numbers: &str);
    marked_workspace();
    more_marks(count: usize);
    how_to_clear_marks();
    marks_cleared();
    no_such_mark();
}

impl Language {
    pub fn exposed_edit(self, edit: &Edit, revision: i64) -> String {
        let file = escape(&visible(&edit.path.to_string_lossy()));
        format!(
            "{}\n\n{}",
            self.changed_while_exposed(&file, revision),
            self.diff_of(edit, revision, MAX_DIFF_CHARACTERS)
        )
    }

    /// If it is cut, it says where to see the rest.
    pub(super) fn diff_of(self, edit: &Edit, revision: i64, max_characters: usize) -> String {
        // A secret that has been cut would go unrecognised.
        let diff = secrets::scrub(&edit.diff()).into_owned();
        let cut = text::head_and_tail(&diff, Limit::Characters(max_characters));
        let mut paragraphs = vec![code_block("diff", &visible(cut.as_ref().unwrap_or(&diff)))];
        paragraphs.extend(cut.map(|_| self.diff_is_cut(revision)));
        paragraphs.join("\n\n")
    }

    pub fn exposed_job_change(self, id: i64, is_new: bool, diff: &str) -> String {
        let notice = if is_new { self.added_job_while_exposed(id) } else { self.changed_job_while_exposed(id) };
        format!("{notice}\n\n{}", code_block("diff", &visible(diff)))
    }

    pub fn marks(self, marked: &[Marked]) -> String {
        if marked.is_empty() {
            return self.nothing_is_marked();
        }
        let mut lines: Vec<_> = marked.iter().take(MAX_MARKS_LISTED).map(|it| escape(&self.marked(it))).collect();
        if marked.len() > lines.len() {
            lines.push(self.more_marks(marked.len() - lines.len()));
        }
        format!("{}\n\n- {}\n\n{}", self.marks_heading(), lines.join("\n- "), self.how_to_clear_marks())
    }

    /// As plain text.
    pub fn marked(self, marked: &Marked) -> String {
        let (path, changes) = match marked {
            Marked::Job { id } => return self.marked_job(*id),
            Marked::File { path, .. } if path.as_os_str().is_empty() => return self.marked_workspace(),
            Marked::File { path, changes } => (visible(&path.to_string_lossy()), changes),
        };
        let mut numbers: Vec<_> = changes.iter().take(MAX_CHANGES_LISTED).map(i64::to_string).collect();
        if changes.len() > numbers.len() {
            numbers.push(self.more_marks(changes.len() - numbers.len()));
        }
        if numbers.is_empty() { path } else { format!("{path} ({})", self.marked_changes(&numbers.join(", "))) }
    }
}
