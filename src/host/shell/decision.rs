//! Whether a command runs, waits for the owner or is refused. Nothing here touches the machine.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Arguments, ElevatedConfig, ExecConfig, Plain, Script,
    config::{Ask, Security},
};

pub(super) const NOT_IN_A_ROOM: &str = "a shared chat's commands run only in a sandbox";
pub(super) const DENIED: &str = "commands are switched off (tools.exec.security)";
const MAX_COMMAND_LENGTH: usize = 32 * 1024;

/// What is known of a command and the machine, besides the config.
pub(crate) struct Facts<'a> {
    /// The command, if it is one trusted program with plain arguments.
    pub plain: Option<Plain>,
    /// The programs that the owner has answered "always" for.
    pub always: &'a [String],
    pub has_sandbox: bool,
    pub is_room: bool,
}

/// Whether a command runs, waits for the owner or is refused.
#[derive(Debug)]
pub enum Decision {
    Run(PreparedCommand),
    Ask { prepared: PreparedCommand, program_to_remember: Option<String> },
    Refuse(&'static str),
}

/// A command and how it is to run. It can be stored while the owner thinks, and holds none of the bot's secrets.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct PreparedCommand {
    pub(super) arguments: Arguments,
    /// A pre-approved command runs as this, with no shell.
    pub(super) plain: Option<Plain>,
    /// The skill's script that it runs, if "always" can cover that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) script: Option<Box<Script>>,
    pub(super) is_confined: bool,
    pub(super) timeout: Duration,
    /// How long the call waits before the command goes to the background.
    #[serde(rename = "patience")]
    pub(super) foreground_time: Duration,
}

impl PreparedCommand {
    /// The owner must be shown `command`, `workdir` and `env`.
    pub fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    /// Its full path, if the command runs unasked because this program is approved.
    pub fn approved_program(&self) -> Option<&str> {
        self.plain.as_ref().map(|plain| plain.program.as_str())
    }

    pub fn script(&self) -> Option<&Script> {
        self.script.as_deref()
    }

    pub fn asks_for_network(&self) -> bool {
        self.arguments.network == Some(true)
    }

    pub fn is_unconfined(&self) -> bool {
        !self.is_confined
    }
}

pub(crate) fn decide(exec: &ExecConfig, elevated: &ElevatedConfig, facts: Facts, arguments: Arguments) -> Decision {
    let security = exec.security.unwrap_or_default();
    let ask = exec.ask.unwrap_or_default();
    let is_elevated = arguments.elevated == Some(true);
    let is_confined = facts.has_sandbox && !is_elevated;
    let mut variables = arguments.env.iter().flatten().peekable();
    // A variable such as LD_PRELOAD makes any program run another.
    let plain = facts.plain.filter(|_| variables.peek().is_none());
    let is_listed = plain.as_ref().is_some_and(|plain| {
        facts.always.contains(&plain.program) || exec.allowlist.iter().flatten().any(|entry| plain.is(&entry.0))
    });
    let is_allowed = is_listed || security == Security::Full;

    if security == Security::Deny {
        return Decision::Refuse(DENIED);
    }
    if let Some(invalid_reason) = invalid_reason(&arguments.command) {
        return Decision::Refuse(invalid_reason);
    }
    if variables.any(|(name, value)| !is_variable(name) || value.contains('\0')) {
        return Decision::Refuse("env takes names of letters, digits and _, and values with no NUL");
    }
    if facts.is_room && !is_confined {
        return Decision::Refuse(NOT_IN_A_ROOM);
    }
    if is_elevated && !elevated.is_enabled() {
        return Decision::Refuse("leaving the sandbox is switched off (tools.elevated)");
    }
    if !is_allowed && ask == Ask::Off {
        return Decision::Refuse("only programs in tools.exec.allowlist may run, one at a time, with plain arguments");
    }

    let prepared = PreparedCommand {
        timeout: Duration::from_secs(exec.seconds(arguments.timeout).into()),
        foreground_time: Duration::from_millis(exec.yield_ms(arguments.yield_ms).into()),
        arguments,
        plain: None,
        script: None,
        is_confined,
    };
    if !is_confined || ask == Ask::Always {
        Decision::Ask { prepared, program_to_remember: None }
    } else if security == Security::Full {
        Decision::Run(prepared)
    } else if is_listed {
        Decision::Run(PreparedCommand { plain, ..prepared })
    } else {
        // A command from a room never becomes a lasting rule, since a guest may have talked the model into it.
        Decision::Ask { prepared, program_to_remember: plain.filter(|_| !facts.is_room).map(|plain| plain.program) }
    }
}

pub(super) fn invalid_reason(command: &str) -> Option<&'static str> {
    if command.trim().is_empty() {
        Some("the command is empty")
    } else if command.len() > MAX_COMMAND_LENGTH {
        Some("the command is over 32 KB; write it to a file and run that")
    } else {
        command.contains('\0').then_some("a command cannot hold a NUL")
    }
}

fn is_variable(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
