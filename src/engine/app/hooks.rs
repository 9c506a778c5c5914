//! The owner's own commands, run at certain moments. Only the config sets them, and none can hold anything up.
//!
//! What happened comes as JSON on standard input, so no chat's text is ever part of a command line.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use pinchbot_base::secrets;
use serde_json::Value;
use tokio::{io::AsyncWriteExt, process::Command, sync::Semaphore, time::timeout};
use tracing::warn;

use super::App;

static QUEUED_HOOKS: Semaphore = Semaphore::const_new(1000);
static RUNNING_HOOKS: Semaphore = Semaphore::const_new(4);

/// When a hook runs.
#[derive(Clone, Copy, Debug)]
pub enum HookEvent {
    Start,
    Reset,
    Compaction,
    MessageSent,
}

impl App {
    /// `details` is a JSON object, made only if there is a hook.
    pub fn run_hook(&self, event: HookEvent, details: impl FnOnce() -> Value) {
        let hooks = &self.config.settings.hooks;
        let (name, line) = match event {
            HookEvent::Start => ("start", &hooks.start),
            HookEvent::Reset => ("reset", &hooks.reset),
            HookEvent::Compaction => ("compaction", &hooks.compaction),
            HookEvent::MessageSent => ("messageSent", &hooks.message_sent),
        };
        let Some(line) = line else { return };
        let Ok(admitted) = QUEUED_HOOKS.try_acquire() else {
            return warn!("hooks.{name} is skipped: too many hooks are waiting");
        };

        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.config.home.path()).env("PINCHBOT_EVENT", name);
        secrets::remove_from_env(&mut command);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).kill_on_drop(true);
        let mut details = details();
        details["event"] = name.into();
        let limit = hooks.timeout();
        tokio::spawn(async move {
            let _permits = (admitted, RUNNING_HOOKS.acquire().await);
            if let Err(error) = timeout(limit, run(command, details)).await.context("it took too long").flatten() {
                warn!("hooks.{name} failed: {error:#}");
            }
        });
    }
}

async fn run(mut command: Command, details: Value) -> Result<()> {
    let mut child = command.spawn()?;
    if let Some(mut input) = child.stdin.take() {
        // A hook need not read its input, so a failed write is no error.
        _ = input.write_all(format!("{details}\n").as_bytes()).await;
    }
    let status = child.wait().await?;
    ensure!(status.success(), "{status}");
    Ok(())
}
