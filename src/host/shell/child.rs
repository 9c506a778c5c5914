//! The process that watches over one command: this same program, under a hidden subcommand.
//!
//! Its input and output are the command's. Its standard error is a socket to the bot, on which it says why it could
//! not go on. When that closes, however the bot ended, it kills the command and all that the command started.

use std::{
    env,
    io::{self, Write},
    os::{
        fd::AsFd,
        unix::{
            net,
            process::{CommandExt, ExitStatusExt},
        },
    },
    path::{Path, PathBuf},
    process::{Command, ExitCode, ExitStatus, Stdio},
};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process_group, setrlimit, setsid};
use serde::{Deserialize, Serialize};
use tokio::{io::AsyncReadExt, net::UnixStream};

use super::{
    Access, Confinement,
    sandbox::{self, Layout, Placeholders},
};

/// The plan is passed in this variable, because any user could read it in an argument.
const PLAN_VARIABLE: &str = "PINCHBOT_PLAN";
/// Linux's limit on one variable.
const MAX_PLAN_LENGTH: usize = 127 * 1024;
/// What a command may know of the bot's own environment.
const INHERITED_VARIABLES: [&str; 5] = ["LANG", "LC_ALL", "LOGNAME", "TZ", "USER"];

/// The arguments of the hidden `sandbox` subcommand.
#[derive(clap::Args)]
pub struct Options {
    stage: Stage,
}

/// Which role the child process has.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Stage {
    Watch,
    /// The first process inside the sandbox.
    #[cfg(target_os = "linux")]
    Init,
}

/// What the child process is to run, and how.
#[derive(Deserialize, Serialize)]
pub(super) struct ChildPlan {
    pub confinement: Confinement,
    pub is_confined: bool,
    pub words: Vec<String>,
    pub takes_input: bool,
    pub workdir: Option<PathBuf>,
    pub path: Vec<PathBuf>,
    /// The user's home folder, for a command outside the sandbox.
    pub home: Option<PathBuf>,
}

impl ChildPlan {
    pub fn new(mut confinement: Confinement, path: &[PathBuf], words: Vec<String>) -> Self {
        for (name, value) in INHERITED_VARIABLES.into_iter().filter_map(|name| Some((name, env::var(name).ok()?))) {
            confinement.variables.entry(name.into()).or_insert(value);
        }
        let path = path.to_vec();
        let home = env::home_dir();
        Self { confinement, is_confined: true, words, takes_input: false, workdir: None, path, home }
    }

    /// Builds the command, after the words of `wrapper`. In a sandbox its home is its temporary folder, so that no
    /// program takes its settings from a file that the assistant wrote.
    pub fn command(&self, wrapper: &[String], sandbox: Option<(&Layout, &Path)>) -> Result<Command> {
        let mut words = wrapper.iter().chain(&self.words);
        let mut command = Command::new(words.next().context("there is no command")?);
        let path = self.path.iter().filter(|folder| sandbox.is_none_or(|(layout, _)| layout.leads_inside(folder)));
        command.args(words).env_clear().env("PATH", env::join_paths(path)?).env("TERM", "dumb");
        command.env("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });
        match sandbox {
            Some((_, temporary)) => command.env("HOME", temporary).env("TMPDIR", temporary),
            None => command.envs(self.home.iter().map(|home| ("HOME", home))),
        };
        let start = match sandbox {
            Some((_, temporary)) if self.confinement.access == Access::None => temporary,
            _ => &self.confinement.folder,
        };
        command.envs(&self.confinement.variables).current_dir(self.workdir_in(start)?);
        // This opens /dev/null anew, so that it is the sandbox's read-only one and not the host's.
        command.stdin(if self.takes_input { Stdio::inherit() } else { Stdio::null() });
        command.stderr(io::stdout().as_fd().try_clone_to_owned()?);
        Ok(command)
    }

    /// Resolves the working folder. Every failure gives the same message, so that it reveals nothing of what lies
    /// outside.
    fn workdir_in(&self, folder: &Path) -> Result<PathBuf> {
        let folder = folder.canonicalize().context("this chat's folder cannot be opened")?;
        let wanted = folder.join(self.workdir.as_deref().unwrap_or(Path::new("."))).canonicalize().ok();
        wanted.filter(|it| it.starts_with(&folder) && it.is_dir()).context("workdir is not a folder inside your own")
    }
}

pub(super) fn in_shell(line: &str) -> Vec<String> {
    // Models write for bash. `-p` keeps it from reading any start-up file.
    let shell: &[&str] = if Path::new("/bin/bash").exists() { &["/bin/bash", "-p"] } else { &["/bin/sh"] };
    shell.iter().chain(&["-c", "--", line]).map(|word| (*word).to_owned()).collect()
}

/// On Linux this stays the running program, even when an upgrade has replaced its file.
pub(crate) fn own_program() -> PathBuf {
    if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { env::current_exe().unwrap_or_default() }
}

pub(super) fn command(program: &Path, stage: Stage, plan: &ChildPlan) -> Result<Command> {
    let mut command = Command::new(program);
    let plan = serde_json::to_string(plan)?;
    ensure!(plan.len() <= MAX_PLAN_LENGTH, "the command and its variables are too long");
    let stage = clap::ValueEnum::to_possible_value(&stage).context("no such stage")?;
    command.args(["sandbox", stage.get_name()]).env_clear().env(PLAN_VARIABLE, plan);
    Ok(command)
}

/// Returns the exit code as a shell reports it.
pub(super) fn code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).and_then(|it| it.try_into().ok()).unwrap_or(u8::MAX)
}

/// The entry point of the child process.
pub fn main(&Options { stage }: &Options) -> ExitCode {
    let run = || {
        let plan =
            serde_json::from_str(&env::var(PLAN_VARIABLE).context("this subcommand is for Pinchbot's own use")?)?;
        match stage {
            Stage::Watch => watch(&plan),
            #[cfg(target_os = "linux")]
            Stage::Init => sandbox::init(&plan),
        }
    };
    ExitCode::from(run().unwrap_or_else(|error| {
        _ = write!(io::stderr(), "{error:#}");
        1
    }))
}

fn watch(plan: &ChildPlan) -> Result<u8> {
    // A new session detaches from the bot's terminal, which a command could otherwise type into.
    setsid()?;
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    #[cfg(target_os = "linux")]
    sandbox::close_inherited_files()?;
    if !plan.is_confined {
        return supervise(plan.command(&[], None)?);
    }
    plan.confinement.limits.limit_file_size();
    let _placeholders = Placeholders::make(&plan.confinement)?;
    sandbox::run(plan)
}

/// Runs the command until it ends or the bot closes the socket, and then kills its process group.
pub(super) fn supervise(mut command: Command) -> Result<u8> {
    command.process_group(0);
    // No thread can be started once Linux has been asked for a new namespace of processes.
    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        let lifeline = net::UnixStream::from(io::stderr().as_fd().try_clone_to_owned()?);
        lifeline.set_nonblocking(true)?;
        let mut lifeline = UnixStream::from_std(lifeline)?;
        let mut child = tokio::process::Command::from(command).spawn().context("the command could not be started")?;
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)).context("the command has no id")?;
        tokio::select! {
            _ = child.wait() => {}
            _ = lifeline.read_u8() => drop(child.start_kill()),
        }
        _ = kill_process_group(group, Signal::KILL);
        Ok(code(child.wait().await?))
    })
}
