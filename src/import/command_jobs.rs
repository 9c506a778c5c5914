//! OpenClaw's command jobs, which become watches.

use std::{env, path::Path};

use anyhow::{Context, Result};
use pinchbot_base::mask::{secrets_in_arguments, secrets_in_text};
use regex::{Captures, Regex};
use serde_json::Value;
use shell_words::{join, quote, split};

use super::{
    tree::{items, text_of},
    workspaces::Workspace,
};

/// A job's command as one line for the shell, with its folder, variables and input.
pub struct CommandLine {
    pub text: String,
    /// The names of the variables that are left out. They may hold secrets, and a job's text is shown to the model.
    pub left_out: Vec<String>,
    /// Its arguments or its input may hold a secret.
    pub may_hold_secret: bool,
}

/// A job that reported to no one prints nothing.
pub fn command_line(payload: &Value, is_silent: bool, workspaces: &[Workspace]) -> Result<CommandLine> {
    let moved = |text: &str| workspaces.iter().try_fold(text.to_owned(), |text, it| with_new_root(&text, it));
    let words: Option<Vec<_>> = items(&payload["argv"]).iter().map(Value::as_str).collect();
    let words = words.filter(|words| !words.is_empty()).context("its command is not a list of words")?;
    let words = words.into_iter().map(moved).collect::<Result<Vec<_>>>()?;

    let mut steps = Vec::new();
    if let Some(folder) = text_of(&payload["cwd"]) {
        steps.push(format!("cd {} || exit", quote(&moved(&folder)?)));
    }
    let mut left_out = Vec::new();
    for (name, value) in payload["env"].as_object().into_iter().flatten() {
        let assignment = format!("{name}={}", moved(value.as_str().context("one of its variables is not a text")?)?);
        if secrets_in_text(&assignment.replace('\n', " ")).is_empty() {
            steps.push(format!("export {}", quote(&assignment)));
        } else {
            left_out.push(name.clone());
        }
    }

    let input = payload["input"].as_str().map(|input| format!("printf %s {} | ", quote(input))).unwrap_or_default();
    let silence = if is_silent { " >/dev/null 2>&1" } else { "" };
    steps.push(match &words[..] {
        // This is how OpenClaw stores a line for the shell.
        [shell, flags, line] if shell == "sh" && flags == "-lc" && input.is_empty() && !is_silent => line.clone(),
        _ => format!("{input}{}{silence}", join(&words)),
    });
    // A word may itself be a line for a shell.
    let typed = words.iter().map(String::as_str).chain(payload["input"].as_str());
    let may_hold_secret = has_secret(&words) || typed.flat_map(split).any(|inner| has_secret(&inner));
    Ok(CommandLine { text: steps.join("; "), left_out, may_hold_secret })
}

fn has_secret(words: &[String]) -> bool {
    !secrets_in_arguments(words.iter().map(String::as_str)).is_empty()
}

/// Makes each path into the old workspace lead into its copy.
fn with_new_root(text: &str, workspace: &Workspace) -> Result<String> {
    let Some(old) = &workspace.source else { return Ok(text.to_owned()) };
    let escaped = |path: &Path| regex::escape(&path.to_string_lossy());
    let mut spellings = vec![escaped(old)];
    let from_home = env::home_dir().and_then(|home| old.strip_prefix(home).ok());
    spellings.extend(from_home.map(|rest| format!(r"(?:~|\$HOME)/{}", escaped(rest))));
    let pattern = Regex::new(&format!(r"(?:{})(?<next>$|[^\w.-])", spellings.join("|")))?;
    Ok(pattern.replace_all(text, |found: &Captures| format!("{}{}", workspace.root.display(), &found["next"])).into())
}

pub fn what_differs(payload: &Value) -> String {
    let time = payload["timeoutSeconds"].as_u64().map_or("ten minutes".into(), |seconds| format!("{seconds} seconds"));
    format!(
        "it is now a watch, so its output is sent only when that changes. It runs in the sandbox, where the workspace \
        is read-only and other folders need sandbox.readable or sandbox.writable. It had {time}, and now has \
        limits.watchSeconds"
    )
}
