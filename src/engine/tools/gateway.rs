//! `gateway`: the assistant's way to its own config, restart and update. All but reading waits for the owner.

use std::{fs, process::Stdio, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::{
    home::{Home, replace_file},
    mask::masked,
    secrets,
};
use pinchbot_store::PendingAction;
use serde::Deserialize;
use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};
use tokio::{process::Command, task::spawn_blocking, time::timeout};

use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, set_up_if};
use crate::{
    account::AccountKind,
    agent_loop::Effect,
    config::{self, edit},
    tool_policy::{Group, Reach},
};

const UPDATE_TIMEOUT: Duration = Duration::from_secs(30 * 60);

pub static GATEWAY: Tool = Tool {
    name: "gateway",
    description: "Pinchbot itself, only when asked. raw is JSON5: for config.patch what to merge (null removes), \
                  for config.apply all of it.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {
                "action": {
                    "type": "string",
                    "enum": ["config.get", "config.patch", "config.apply", "restart", "update.run"],
                },
                "raw": {"type": "string"},
            },
            "required": ["action"],
        })
    },
    group: Group::Automation,
    reach: Reach::BotsOwner,
    in_background: InBackground::Never,
    listed: Listed::Never,
    min_window: 0,
    check: |offer| set_up_if(offer.settings.tools.gateway.enabled, "tools.gateway.enabled"),
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| Box::pin(async move { run(context, arguments(call)?) }),
};

/// The arguments of the `gateway` tool.
#[derive(Deserialize)]
pub struct Arguments {
    action: String,
    #[serde(default)]
    raw: Value,
}

pub fn run(context: &ToolContext<'_>, Arguments { action, raw }: Arguments) -> Result<Output> {
    let config = &context.config;
    let home = &context.config.home;
    let before = home.config_text()?;
    let given = || raw.as_str().map_or(Ok(raw.clone()), json5::from_str).context("raw is not JSON5");
    let after = match action.as_str() {
        "config.get" => return Ok(Output::Text(masked(&config::parse(&before)?).to_string())),
        "restart" | "update.run" if context.turn.account_kind == AccountKind::TerminalChat => {
            bail!("this terminal chat is not the running bot; ask in a direct chat")
        }
        "restart" => return Ok(Output::AskThenRun(PendingAction::Restart)),
        "update.run" => {
            let command = config.settings.tools.gateway.update_command.clone();
            return Ok(Output::AskThenRun(PendingAction::Update(
                command.context("tools.gateway.updateCommand is not set")?,
            )));
        }
        "config.patch" => edit::merge_patch(&before, &with_secrets(given()?, &config::parse(&before)?))?,
        "config.apply" => edit::set(&before, &[], &with_secrets(given()?, &config::parse(&before)?))?,
        _ => bail!("the action is config.get, config.patch, config.apply, restart or update.run"),
    };
    ensure!(after != before, "the config says that already");
    let checked = context.try_config(&after).and_then(|tried| {
        ensure!(tried.config.warnings.len() <= config.warnings.len(), "{}", tried.config.warnings.join("\n"));
        Ok(())
    });
    // A complaint may quote the value of a variable.
    let diff = TextDiff::from_lines(&before, &after);
    let mut added = diff.iter_all_changes().filter(|line| line.tag() == ChangeTag::Insert);
    if checked.is_err() && added.any(|line| line.value().contains("${")) {
        bail!("the config would not start; since the change names a variable, the reason is not shown");
    }
    checked.map(|()| Output::AskThenRun(PendingAction::Configure { before, after }))
}

/// What comes back as it was shown, masked, keeps its real value.
fn with_secrets(mut given: Value, real: &Value) -> Value {
    fn restore(given: &mut Value, shown: &Value, real: &Value) {
        if given == shown {
            return given.clone_from(real);
        }
        match given {
            Value::Object(fields) => fields.iter_mut().for_each(|(key, it)| restore(it, &shown[key], &real[key])),
            Value::Array(items) => items.iter_mut().enumerate().for_each(|(at, it)| restore(it, &shown[at], &real[at])),
            _ => {}
        }
    }
    restore(&mut given, &masked(real), real);
    given
}

/// The running bot notices the new file, tries it, and puts the old one back if it fails.
pub async fn configure(context: &ToolContext<'_>, before: &str, after: &str) -> Result<Output> {
    let home = context.config.home.clone();
    ensure!(home.config_text()? == before, "the config has changed in the meantime");
    let trial = json!([before, after]).to_string();
    let after = after.to_owned();
    spawn_blocking(move || {
        replace_file(&home.config_before_trial(), &trial)?;
        replace_file(&home.config(), &after)
    })
    .await??;
    Ok(Output::Text("Saved. It takes effect when this turn has ended, and is taken back if it does not work.".into()))
}

/// Ends a config's trial. Returns the text that it replaced, if it was the assistant that wrote it.
pub fn end_trial(home: &Home, tried: &str) -> Option<String> {
    let [before, after]: [String; 2] = serde_json::from_slice(&fs::read(home.config_before_trial()).ok()?).ok()?;
    if after != tried {
        return None;
    }
    _ = fs::remove_file(home.config_before_trial());
    Some(before)
}

pub fn restart(context: &ToolContext<'_>) -> Result<Output> {
    let home = &context.config.home;
    context.try_config(&home.config_text()?).context("it would not start again with the config as it now is")?;
    context.restart();
    Ok(Output::Text("Pinchbot restarts when this turn has ended.".into()))
}

pub async fn update(context: &ToolContext<'_>, line: &str) -> Result<Output> {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(context.config.home.path()).stdin(Stdio::null()).kill_on_drop(true);
    secrets::remove_from_env(&mut command);
    let output = timeout(UPDATE_TIMEOUT, command.output()).await.context("the update took too long")??;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "the update failed with {}:\n{said}", output.status);
    restart(context).context("it is updated, but not restarted")?;
    Ok(Output::Text(format!("{said}\nUpdated. Pinchbot restarts when this turn has ended.")))
}
