//! What the assistant changed after reading outside text, and the marks that this leaves.

use std::path::PathBuf;

use pinchbot_base::text::{self, Limit};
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
    changed_while_exposed(file: &str, revision: i64) =
        "I changed {file}, in a conversation that holds strangers' text. `pinchbot workspace undo {revision}` takes that back.",
        "我修改了 {file}，而这段对话里有外部内容。运行 `pinchbot workspace undo {revision}` 可以撤销。";
    diff_is_cut(revision: i64) = "**This is only a part.** `pinchbot workspace log {revision}` shows all of it.",
        "**这只是一部分。**运行 `pinchbot workspace log {revision}` 可以查看全部。";
    added_job_while_exposed(id: i64) =
        "I added job {id}, in a conversation that holds strangers' text. `pinchbot cron remove {id}` takes that back.",
        "我添加了任务 {id}，而这段对话里有外部内容。运行 `pinchbot cron remove {id}` 可以撤销。";
    changed_job_while_exposed(id: i64) =
        "I changed job {id}, in a conversation that holds strangers' text. To take that back, set it as it was with `pinchbot cron`.",
        "我修改了任务 {id}，而这段对话里有外部内容。如需撤销，请用 `pinchbot cron` 按原样设置。";
    nothing_is_marked() = "Nothing is marked.", "没有带标记的内容。";
    marks_heading() = "I wrote these after reading strangers' text, so I stay wary whenever I read them:",
        "以下内容是我读过外部内容之后写的，所以每次读到它们我都会保持警惕：";
    marked_job(id: i64) = "job {id}", "任务 {id}";
    marked_changes(numbers: &str) = "changes {numbers}", "修改 {numbers}";
    marked_workspace() = "the whole workspace, until a command has ended", "整个工作区，直到一条命令结束";
    more_marks(count: usize) = "and {count} more", "另有 {count} 项";
    how_to_clear_marks() = "Look them over, then send `/marks clear` with a path, a job's number or `all`.",
        "检查无误后，发送 `/marks clear`，后面跟路径、任务编号或 `all`。";
    marks_cleared() = "Cleared. This conversation may still hold strangers' text, and /new starts without it.",
        "已清除。当前对话可能仍含有外部内容，发送 /new 可以重新开始。";
    no_such_mark() = "That has no mark. /marks lists what has one.", "它没有标记。发送 /marks 查看列表。";
}

impl Language {
    pub fn exposed_edit(self, edit: &Edit, revision: i64) -> String {
        let file = escape(&visible(&edit.path.to_string_lossy()));
        let diff = edit.diff();
        let cut = text::head_and_tail(&diff, Limit::Characters(MAX_DIFF_CHARACTERS));
        let shown = code_block("diff", &visible(cut.as_ref().unwrap_or(&diff)));
        let mut paragraphs = vec![self.changed_while_exposed(&file, revision), shown];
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
