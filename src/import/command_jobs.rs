//! OpenClaw's command jobs, which become watches.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use shell_words::{join, quote};

use super::tree::{items, text_of};

/// One line for the shell, with the job's folder, variables and input. A job that reported to no one prints nothing.
pub fn command_line(payload: &Value, is_silent: bool) -> Result<String> {
    let words: Option<Vec<_>> = items(&payload["argv"]).iter().map(Value::as_str).collect();
    let words = words.filter(|words| !words.is_empty()).context("its command is not a list of words")?;
    // A variable may hold a secret, and the text of a job is shown in lists and to the model.
    ensure!(
        payload["env"].as_object().is_none_or(|variables| variables.is_empty()),
        "its command has variables of its own; list them in sandbox.passEnv, and set it with `pinchbot cron add --watch`"
    );

    let folder = text_of(&payload["cwd"]).map(|folder| format!("cd {} || exit; ", quote(&folder)));
    let input = payload["input"].as_str().map(|input| format!("printf %s {} | ", quote(input)));
    let command = match words[..] {
        // This is how OpenClaw stores a line for the shell.
        ["sh", "-lc", line] if input.is_none() && !is_silent => line.to_owned(),
        ["sh", "-lc", line] => join(["sh", "-c", line]),
        _ => join(words),
    };
    let silence = if is_silent { " >/dev/null 2>&1" } else { "" };
    Ok(format!("{}{}{command}{silence}", folder.unwrap_or_default(), input.unwrap_or_default()))
}

pub fn what_differs(payload: &Value) -> String {
    let time = payload["timeoutSeconds"].as_u64().map_or("ten minutes".into(), |seconds| format!("{seconds} seconds"));
    format!(
        "it is now a watch, so its output is sent only when that changes. It runs in the sandbox, where the workspace \
        is read-only and other folders need sandbox.readable or sandbox.writable. It had {time}, and now has \
        limits.watchSeconds"
    )
}
