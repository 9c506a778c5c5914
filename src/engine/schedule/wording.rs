//! A job in words, for a list or for the owner's approval.

use pinchbot_base::{clock, scope::Scope, text};
use pinchbot_store::{Job, Notify, Origin, Payload, WatchState};
use serde_json::json;

const MAX_QUOTE_LENGTH: usize = 200;

/// Describes a job on one line, with all that was typed in quotes.
pub fn describe(job: &Job, asker: &Origin) -> String {
    let plan = &job.plan;
    let mut parts = vec![format!("Job {}", job.id)];
    parts.extend(plan.name.as_deref().map(|name| quoted(name, MAX_QUOTE_LENGTH)));
    parts.push(plan.rule.describe(plan.zone));
    parts.push(next_run(job));
    if let Scope::Shared(room) = &plan.origin.scope
        && asker.scope == Scope::Private
    {
        parts.push(format!("in {room}"));
    }
    match &plan.notify {
        Notify::NoOne => {}
        Notify::InChat(ping) => parts.push(format!("pings only id {}", ping.person)),
        Notify::Privately(ping) => parts.push(format!("goes privately to id {}", ping.person)),
    }
    parts.extend(quoted_fields(&plan.payload, MAX_QUOTE_LENGTH));
    parts.join(", ")
}

/// Describes a job with nothing cut. It is one line, so that a diff shows all of the job and not only what differs.
pub fn describe_in_full(job: &Job) -> String {
    let plan = &job.plan;
    let mut parts = vec![plan.rule.describe(plan.zone), next_run(job)];
    parts.extend(plan.name.as_ref().map(|name| format!("name {}", json!(name))));
    if let Some(prompt) = plan.payload.prompt() {
        parts.extend(prompt.model.as_ref().map(|model| format!("model {model}")));
        parts.extend(prompt.thinking.map(|level| format!("thinking {level}")));
    }
    parts.extend(quoted_fields(&plan.payload, usize::MAX));
    parts.join(", ") + "\n"
}

/// The reason for a failure is outside text.
pub(super) fn last_check(job: &Job, state: &WatchState) -> String {
    let Some(at) = state.checked_at.map(|at| clock::local(at, job.plan.zone)) else { return "Not checked yet".into() };
    match &state.failure {
        Some(why) => format!("Last checked {at}, which failed: {}", json!(why)),
        None => format!("Last checked {at}"),
    }
}

fn next_run(job: &Job) -> String {
    match job.next_at {
        Some(next) => format!("next {}", clock::local(next, job.plan.zone)),
        None if job.is_paused => "paused".into(),
        None => "done".into(),
    }
}

fn quoted_fields(payload: &Payload, max_length: usize) -> impl Iterator<Item = String> {
    let fields = [
        ("text", payload.text()),
        ("watch", payload.watch().map(|watch| watch.as_str())),
        ("prompt", payload.prompt().map(|prompt| prompt.text.as_str())),
    ];
    fields.into_iter().filter_map(move |(name, typed)| Some(format!("{name} {}", quoted(typed?, max_length))))
}

fn quoted(typed: &str, max_length: usize) -> String {
    json!(text::clip(typed, max_length)).to_string()
}
