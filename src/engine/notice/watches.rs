//! What a watch has found, and the questions about watches and jobs for another chat.

use std::path::Path;

use pinchbot_base::{
    secrets,
    text::{self, Limit},
};
use pinchbot_common::markdown::{code_block, escape};
use pinchbot_store::{Job, OutputChange};

use super::{
    Language,
    actions::{visible, without_hidden},
    plain,
};

/// Of a longer output, only the lines that differ are sent.
const MAX_WHOLE_LINES: usize = 10;
/// An output of this length, with its heading, fits one message on Discord.
const MAX_SHOWN_LENGTH: usize = 1700;
const MAX_SUBJECT_LENGTH: usize = 80;

notices! {
    area = "watches";

    watch_changed(id: i64, subject: &str);
    watch_is_empty(id: i64, subject: &str);
    watch_fails(id: i64, subject: &str);
    watch_works_again(id: i64);
    watch_is_offline(id: i64, subject: &str, file: &str);
    ask_to_watch();
    ask_to_watch_for(room: &str);
    ask_to_set_job_in(chat: &str);
}

impl Language {
    /// The output stands in a code block, where it can hide no link and ping no one.
    pub fn watch_change(self, job: &Job, output: &OutputChange) -> String {
        let subject = subject(job);
        if output.new.is_empty() {
            return self.watch_is_empty(job.id, &subject);
        }
        let is_short = output.new.lines().count() <= MAX_WHOLE_LINES && output.new.len() <= MAX_SHOWN_LENGTH;
        let block =
            if is_short || output.old.is_empty() { shown("", &output.new) } else { shown("diff", &output.diff()) };
        format!("{}\n\n{block}", self.watch_changed(job.id, &subject))
    }

    pub fn watch_failure(self, job: &Job, why: &str) -> String {
        format!("{}\n\n{}", self.watch_fails(job.id, &subject(job)), shown("", why))
    }

    pub fn watch_kept_offline(self, job: &Job, marked: &Path) -> String {
        self.watch_is_offline(job.id, &subject(job), &escape(&visible(&marked.to_string_lossy())))
    }

    /// `chat` is the room that asks, or the chat that the job is to go to.
    pub(super) fn ask_about_job(self, runs_command: bool, is_for_another_chat: bool, chat: Option<&str>) -> String {
        let elsewhere = chat.filter(|_| is_for_another_chat).map(|chat| self.ask_to_set_job_in(chat));
        let command =
            runs_command.then(|| chat.map_or_else(|| self.ask_to_watch(), |room| self.ask_to_watch_for(room)));
        let questions: Vec<_> = elsewhere.into_iter().chain(command).collect();
        if questions.is_empty() { self.ask_to_change_job() } else { questions.join(" ") }
    }
}

/// The job's name, or else what it watches.
fn subject(job: &Job) -> String {
    let subject = job.plan.name.as_deref().or(job.plan.payload.watch().map(|watch| watch.as_str())).unwrap_or_default();
    let subject = secrets::scrub(subject).replace('\n', " ");
    plain(&text::clip(&without_hidden(&subject), MAX_SUBJECT_LENGTH))
}

fn shown(syntax: &str, text: &str) -> String {
    code_block(syntax, &text::cut_to_fit(text, Limit::Characters(MAX_SHOWN_LENGTH)))
}
