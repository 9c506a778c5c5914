//! `gateway`: the assistant's way to its own config, restart and update. All but reading waits for the owner.

use std::{process::Stdio, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{process::Command, time::timeout};

use super::{Caller, Deed, Output};
use crate::{
    app::App,
    config::{self, edit},
    model::ToolSpec,
    secrets,
    startup::Startup,
    text,
};

const TIME_TO_UPDATE: Duration = Duration::from_secs(30 * 60);

#[derive(Deserialize)]
pub struct Arguments {
    action: String,
    #[serde(default)]
    raw: Value,
}

pub fn spec() -> ToolSpec {
    ToolSpec {
        name: "gateway".into(),
        description: "Pinchbot itself, only when asked. raw is JSON5: for config.patch what to merge (null removes), for config.apply all of it.".into(),
        parameters: json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": ["config.get", "config.patch", "config.apply", "restart", "update.run"]},
                "raw": {"type": "string"},
            },
            "required": ["action"],
        }),
    }
}

pub fn run(caller: &Caller<'_>, Arguments { action, raw }: Arguments) -> Result<Output> {
    let (config, home) = (&caller.app.config, &caller.app.config.home);
    let before = text::read_if_present(&home.config())?.unwrap_or_default();
    let given = || raw.as_str().map_or(Ok(raw.clone()), json5::from_str).context("raw is not JSON5");
    let after = match action.as_str() {
        "config.get" => return Ok(Output::Text(edit::masked(&config::parse(&before)?).to_string())),
        "restart" => return Ok(Output::Needs(Deed::Restart)),
        "update.run" => {
            let command = config.settings.tools.gateway.update_command.clone();
            return Ok(Output::Needs(Deed::Update(command.context("tools.gateway.updateCommand is not set")?)));
        }
        "config.patch" => edit::merge_patch(&before, &given()?)?,
        "config.apply" => edit::set(&before, &[], &with_secrets(given()?, &config::parse(&before)?))?,
        _ => bail!("the action is config.get, config.patch, config.apply, restart or update.run"),
    };
    ensure!(after != before, "the config says that already");
    let warnings = Startup::try_out(home, &after)?.config.warnings;
    ensure!(warnings.len() <= config.warnings.len(), "{}", warnings.join("\n"));
    Ok(Output::Needs(Deed::Configure { before, after }))
}

/// What comes back as it was shown, masked, keeps its real value.
fn with_secrets(given: Value, real: &Value) -> Value {
    fn restore(given: &mut Value, shown: &Value, real: &Value) {
        match given {
            _ if given == shown => given.clone_from(real),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, it)| restore(it, &shown[key], &real[key])),
            Value::Array(items) => items.iter_mut().enumerate().for_each(|(at, it)| restore(it, &shown[at], &real[at])),
            _ => {}
        }
    }
    let mut given = given;
    restore(&mut given, &edit::masked(real), real);
    given
}

/// The running bot notices the new file, tries it, and puts the old one back if it fails.
pub fn configure(app: &App, before: &str, after: &str) -> Result<Output> {
    let home = &app.config.home;
    let now = text::read_if_present(&home.config())?.unwrap_or_default();
    ensure!(now == before, "the config has changed in the meantime");
    crate::home::replace_file(&home.config_before_trial(), before)?;
    crate::home::replace_file(&home.config(), after)?;
    Ok(Output::Text("Saved. It takes effect when this turn has ended, and is taken back if it does not work.".into()))
}

pub fn restart(app: &App) -> Output {
    app.restart.notify_one();
    Output::Text("Pinchbot restarts when this turn has ended.".into())
}

pub async fn update(app: &App, line: &str) -> Result<Output> {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(app.config.home.path()).stdin(Stdio::null()).kill_on_drop(true);
    secrets::keep_from(&mut command);
    let output = timeout(TIME_TO_UPDATE, command.output()).await.context("the update took too long")??;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "the update failed with {}:\n{said}", output.status);
    app.restart.notify_one();
    Ok(Output::Text(format!("{said}\nUpdated. Pinchbot restarts when this turn has ended.")))
}
