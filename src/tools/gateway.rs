//! `gateway`: the assistant's way to its own config, restart and update. All but reading waits for the owner.

use pinchbot_base::mask::masked;
use std::{fs, process::Stdio, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::{
    home::{Home, replace_file},
    secrets,
};
use pinchbot_model::ToolSpec;
use pinchbot_store::PendingAction;
use serde::Deserialize;
use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};
use tokio::{process::Command, time::timeout};

use super::{Caller, Output};
use crate::{
    app::App,
    config::{self, edit},
    startup::Startup,
    terminal,
};

const UPDATE_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// The arguments of the `gateway` tool.
#[derive(Deserialize)]
pub struct Arguments {
    action: String,
    #[serde(default)]
    raw: Value,
}

pub fn spec() -> ToolSpec {
    ToolSpec::new(
        "gateway",
        "Pinchbot itself, only when asked. raw is JSON5: for config.patch what to merge (null removes), for config.apply all of it.",
        json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["config.get", "config.patch", "config.apply", "restart", "update.run"]},
                "raw": {"type": "string"},
            },
            "required": ["action"],
        }),
    )
}

pub fn run(caller: &Caller<'_>, Arguments { action, raw }: Arguments) -> Result<Output> {
    let config = &caller.app.config;
    let home = &caller.app.config.home;
    let before = home.config_text()?;
    let given = || raw.as_str().map_or(Ok(raw.clone()), json5::from_str).context("raw is not JSON5");
    let after = match action.as_str() {
        "config.get" => return Ok(Output::Text(masked(&config::parse(&before)?).to_string())),
        "restart" | "update.run" if caller.context.platform == terminal::CONNECTOR.name => {
            bail!("this terminal chat is not the running bot; ask in a direct chat")
        }
        "restart" => return Ok(Output::Needs(PendingAction::Restart)),
        "update.run" => {
            let command = config.settings.tools.gateway.update_command.clone();
            return Ok(Output::Needs(PendingAction::Update(
                command.context("tools.gateway.updateCommand is not set")?,
            )));
        }
        "config.patch" => edit::merge_patch(&before, &with_secrets(given()?, &config::parse(&before)?))?,
        "config.apply" => edit::set(&before, &[], &with_secrets(given()?, &config::parse(&before)?))?,
        _ => bail!("the action is config.get, config.patch, config.apply, restart or update.run"),
    };
    ensure!(after != before, "the config says that already");
    let checked = Startup::try_out(home, &after).and_then(|tried| {
        ensure!(tried.config.warnings.len() <= config.warnings.len(), "{}", tried.config.warnings.join("\n"));
        Ok(())
    });
    // A complaint may quote the value of a variable.
    let diff = TextDiff::from_lines(&before, &after);
    let mut added = diff.iter_all_changes().filter(|line| line.tag() == ChangeTag::Insert);
    if checked.is_err() && added.any(|line| line.value().contains("${")) {
        bail!("the config would not start; since the change names a variable, the reason is not shown");
    }
    checked.map(|()| Output::Needs(PendingAction::Configure { before, after }))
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
pub fn configure(app: &App, before: &str, after: &str) -> Result<Output> {
    let home = &app.config.home;
    ensure!(home.config_text()? == before, "the config has changed in the meantime");
    replace_file(&home.config_before_trial(), &json!([before, after]).to_string())?;
    replace_file(&home.config(), after)?;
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

pub fn restart(app: &App) -> Result<Output> {
    let home = &app.config.home;
    Startup::try_out(home, &home.config_text()?).context("it would not start again with the config as it now is")?;
    app.restart.notify_one();
    Ok(Output::Text("Pinchbot restarts when this turn has ended.".into()))
}

pub async fn update(app: &App, line: &str) -> Result<Output> {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(app.config.home.path()).stdin(Stdio::null()).kill_on_drop(true);
    secrets::keep_from(&mut command);
    let output = timeout(UPDATE_TIMEOUT, command.output()).await.context("the update took too long")??;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "the update failed with {}:\n{said}", output.status);
    restart(app).context("it is updated, but not restarted")?;
    Ok(Output::Text(format!("{said}\nUpdated. Pinchbot restarts when this turn has ended.")))
}
