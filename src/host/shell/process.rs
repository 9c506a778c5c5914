//! The `process` tool: a session's background jobs.

use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::{Shell, output::with_status};

const MAX_POLL: Duration = Duration::from_secs(120);

/// The arguments of the `process` tool.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    action: Action,
    #[serde(alias = "id")]
    session_id: Option<String>,
    data: Option<String>,
    eof: Option<bool>,
    /// Lines of the log to skip.
    offset: Option<usize>,
    limit: Option<usize>,
    /// Milliseconds for a poll to wait for the end.
    timeout: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    List,
    Poll,
    Log,
    Write,
    Kill,
    Remove,
}

impl Shell {
    /// Whether the call could show no output but that of a sandboxed command that was started since then.
    pub fn shows_only_commands_since(&self, owner: &str, arguments: &Arguments, since: DateTime<Utc>) -> bool {
        let job = arguments.session_id.as_deref().and_then(|id| self.find(owner, id).ok());
        job.is_none_or(|job| job.confined_to.is_some() && job.started_at >= since)
    }

    pub async fn process(&self, owner: &str, arguments: Arguments) -> Result<String> {
        let job = || self.find(owner, arguments.session_id.as_deref().context("this action needs a sessionId")?);
        Ok(match arguments.action {
            Action::List => {
                let own: Vec<_> =
                    self.jobs().iter().filter(|job| job.owner == owner).map(|job| job.summary()).collect();
                if own.is_empty() { "No jobs.".into() } else { own.join("\n") }
            }
            Action::Poll => {
                let job = job()?;
                job.wait(Duration::from_millis(arguments.timeout.unwrap_or_default()).min(MAX_POLL)).await;
                // The status is read first. Otherwise a job could print and end in between, and its last output would
                // be missed.
                let status = job.status();
                with_status(&job.take_unread(), &status)
            }
            Action::Log => {
                let job = job()?;
                let output = job.output();
                let lines = output.split_inclusive('\n').skip(arguments.offset.unwrap_or_default());
                with_status(&lines.take(arguments.limit.unwrap_or(usize::MAX)).collect::<String>(), &job.status())
            }
            Action::Write => {
                job()?.write(arguments.data.as_deref().unwrap_or_default(), arguments.eof == Some(true)).await?;
                "Written.".into()
            }
            Action::Kill => {
                let job = job()?;
                job.kill().await.after(&job.take_unread())
            }
            Action::Remove => {
                let job = job()?;
                job.kill().await;
                self.forget(&job);
                "Removed.".into()
            }
        })
    }
}
