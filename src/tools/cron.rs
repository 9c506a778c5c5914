//! `cron`: reminders and jobs, by the rules in `schedule`.

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Caller, Output, has_rooms};
use crate::{
    app::Change,
    model::ToolSpec,
    schedule::{Order, describe},
    store::Mission,
};

#[derive(Deserialize)]
pub struct Arguments {
    action: Action,
    #[serde(default, alias = "jobId")]
    id: Value,
    #[serde(flatten)]
    order: Order,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Add,
    #[serde(alias = "runs", alias = "status")]
    List,
    Update,
    Remove,
    Run,
}

pub fn spec() -> ToolSpec {
    let text = |description: &str| json!({"type": "string", "description": description});
    let plain = json!({"type": "string"});
    ToolSpec::new(
        "cron",
        "Reminders and jobs for this chat. add takes at, every or cron, and text or prompt.",
        json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["add", "list", "update", "remove", "run"]},
                "id": {"type": "integer"},
                "at": text("2027-03-01T09:00 or 20m"),
                "every": text("2h"),
                "cron": plain,
                "tz": plain,
                "text": text("Sent as it is"),
                "prompt": text("For you to run then"),
                "model": plain,
                "thinking": plain,
                "enabled": {"type": "boolean"},
            },
            "required": ["action"],
        }),
    )
}

pub async fn run(
    change: &mut Change<'_>,
    caller: &Caller<'_>,
    Arguments { action, id, order }: Arguments,
) -> Result<Output> {
    let order = Order { is_from_model: true, ..order };
    let (asker, now) = (&caller.origin, Utc::now());
    let id = id.as_i64().or_else(|| id.as_str()?.trim().parse().ok()).filter(|id| *id > 0);
    let needed = id.context("give the job's id, which list shows");
    let is_job = matches!(caller.ticket.mission, Some(Mission::Job { .. }));
    ensure!(
        !is_job || matches!(action, Action::List | Action::Remove),
        "a job cannot add, change or run jobs; do its work now"
    );
    // Guests write the words of their rooms' jobs.
    let (text, quotes_guests) = match action {
        Action::Add => (describe(&change.add_job(asker, &order, now).await?, asker), false),
        Action::List => (change.list_jobs(asker, id).await?, has_rooms(change).await?),
        Action::Update => {
            let job = change.update_job(asker, needed?, &order, now).await?;
            (describe(&job, asker), job.plan.origin.scope != asker.scope)
        }
        Action::Remove => {
            change.remove_job(asker, needed?).await?;
            ("Removed.".into(), false)
        }
        Action::Run => {
            change.run_job(asker, needed?, now).await?;
            ("Started. It delivers its own result.".into(), false)
        }
    };
    Ok(Output::text(text, quotes_guests))
}
