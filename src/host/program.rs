//! Starts a program that the config names. It gets none of the bot's secrets, and does not outlive the bot.

use std::{
    env,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result};
use pinchbot_base::home::Home;
use tokio::process::{Child, Command};

/// The variables that a program inherits. No proxy variable is among them, since those often hold a password.
const INHERITED: &str = "PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LANGUAGE LC_ALL LC_CTYPE XDG_CACHE_HOME \
    XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR SSL_CERT_DIR SSL_CERT_FILE NODE_EXTRA_CA_CERTS npm_config_cache \
    UV_CACHE_DIR";

/// This script leads the program's process group, and kills the group once its own input closes. The kernel closes that
/// input however the bot ends. The sleeps let a program exit on its own first.
const WATCHDOG: &str = "trap '' TERM; read _; sleep 1; kill -s TERM 0; sleep 2; kill -s KILL 0";

/// A bare name is left to be looked up on `PATH`, and a relative path starts in the home folder.
pub(crate) fn locate(command: &str, home: &Home) -> Result<PathBuf> {
    if command.contains('/') { home.resolve(Path::new(command)) } else { Ok(command.into()) }
}

pub(crate) fn clean_command(program: &Path) -> Command {
    let inherited = INHERITED.split(' ').filter_map(|name| Some((name, env::var_os(name)?)));
    let mut command = Command::new(program);
    command.env_clear().envs(inherited).stdin(Stdio::piped());
    command
}

/// Returns the watchdog and its process group. All in that group are killed once the watchdog is awaited or dropped.
pub(crate) fn start_watchdog() -> Result<(Child, i32)> {
    let mut watchdog = clean_command(Path::new("/bin/sh"));
    watchdog.args(["-c", WATCHDOG]).stdout(Stdio::null()).stderr(Stdio::null());
    let watchdog = watchdog.process_group(0).spawn().context("cannot run /bin/sh")?;
    let group = watchdog.id().and_then(|id| i32::try_from(id).ok()).context("/bin/sh stopped")?;
    Ok((watchdog, group))
}
