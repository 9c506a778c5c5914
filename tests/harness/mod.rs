//! Runs the real binary in a home of its own, against the fakes.
//!
//! The child inherits no variable, and both API roots point at loopback whatever a test sets, so nothing can reach a
//! real service or the developer's own home.
//!
//! ```ignore
//! let bot = Bot::builder().config(json!({"messages": {"responsePrefix": "auto"}})).start().await;
//! let requests = bot.turn(bot.owner(Telegram), "hello").await;
//! ```
#![allow(dead_code, unused_imports, reason = "each target that includes this uses a part of it")]
#![allow(clippy::unwrap_used, reason = "a harness that cannot go on should fail its test")]

mod builder;
mod calls;
pub mod console;
pub mod database;
mod mcp;
pub mod media;
mod node;
mod pauses;
mod postgres;
mod process;
mod programs;
mod pty;
mod talk;
pub mod webhooks;
pub mod workspace;

use std::{
    collections::BTreeMap,
    env, fs,
    io::{self, Write},
    path::PathBuf,
    process::{Command, ExitStatus},
};

pub use builder::{Builder, MODEL};
pub use calls::Call;
pub use database::Database;
pub use node::Node;
use pinchbot_fakes::{discord::Discord, model::FakeModel, telegram::Telegram};
pub use postgres::Postgres;
pub use process::Output;
use process::{Log, Process};
pub use pty::Terminal;
use rustix::process::Signal;
use serde_json::Value;
pub use talk::{OWNER, Platform, Seat, cue, fresh_group, fresh_person};
use tempfile::TempDir;

pub struct Bot {
    /// This field is dropped first, so that the child is dead before its home is removed.
    process: Option<Process>,
    pub telegram: Telegram,
    pub discord: Discord,
    pub model: FakeModel,
    platforms: Vec<Platform>,
    config: Value,
    env: BTreeMap<String, String>,
    log: Log,
    folder: TempDir,
    database: Option<Database>,
}

/// A test that this machine cannot run passes and says so, except where every test must run.
#[expect(clippy::explicit_write, reason = "a passing test hides what `eprintln!` writes")]
pub fn leave_out(why: &str) {
    assert!(env::var_os("PINCHBOT_TEST_ALL").is_none_or(|all| all != "1"), "{why}");
    writeln!(io::stderr(), "left out {}: {why}", std::thread::current().name().unwrap_or_default()).unwrap();
}

/// Whether this machine can confine a process: with `sandbox-exec` on macOS, and with namespaces elsewhere.
///
/// It does not ask the product, because a broken sandbox would then leave its own tests out.
pub fn machine_allows_a_sandbox() -> bool {
    let trial: &[&str] = if cfg!(target_os = "macos") {
        &["sandbox-exec", "-p", "(version 1) (allow default)", "true"]
    } else {
        &["unshare", "--map-root-user", "--mount", "--net", "--pid", "--fork", "--mount-proc", "true"]
    };
    Command::new(trial[0]).args(&trial[1..]).output().is_ok_and(|it| it.status.success())
}

/// The binary under test. It is the one just built, unless `PINCHBOT_BIN` names another.
pub fn binary() -> PathBuf {
    let program = env::var_os("PINCHBOT_BIN").unwrap_or_else(|| env!("CARGO_BIN_EXE_pinchbot").into());
    std::path::absolute(program).unwrap()
}

/// The process.
impl Bot {
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Starts the binary with no subcommand, and waits for nothing. The log begins anew.
    pub fn spawn(&mut self) {
        assert!(self.process.is_none(), "the bot is running");
        self.log.next_run();
        self.process = Some(Process::spawn(self.command(&[]), &self.log));
    }

    /// Returns once every platform is connected.
    pub async fn start(&mut self) {
        self.spawn();
        for platform in &self.platforms {
            self.wait_for_log(&format!("{platform:?}: connected")).await;
        }
    }

    /// As [`Bot::start`], from a shell that runs `script` first.
    pub async fn start_after(&mut self, script: &str) {
        let usual = self.command(&[]);
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("{script}; exec \"$0\"")]).arg(usual.get_program()).current_dir(self.folder.path());
        shell.env_clear().envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
        self.process = Some(Process::spawn(shell, &self.log));
        self.wait_for_log("connected").await;
    }

    /// Ends the bot with SIGKILL.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Sends SIGTERM and waits for the bot to end.
    pub async fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait_for_exit().await
    }

    pub fn signal(&self, signal: Signal) {
        self.process.as_ref().expect("the bot is running").signal(signal);
    }

    /// Stops the bot in good order, if it is running, and starts it.
    pub async fn restart(&mut self) {
        if self.process.is_some() {
            assert!(self.stop().await.success());
        }
        self.start().await;
    }

    pub async fn wait_for_exit(&mut self) -> ExitStatus {
        self.log.wait_for_end().await;
        self.process.take().expect("the bot was started").wait()
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().expect("the bot is running").pid()
    }

    /// Both output streams of the latest run.
    pub fn log(&self) -> String {
        self.log.text()
    }

    /// Waits for a line of the latest run that contains `text`, and returns the first such line.
    pub async fn wait_for_log(&self, text: &str) -> String {
        self.log.wait_for(text).await
    }

    /// Runs a command to its end in the bot's home, whether or not the bot is running.
    pub async fn cli(&self, arguments: &[&str]) -> Output {
        self.cli_with_input(arguments, "").await
    }

    pub async fn cli_with_input(&self, arguments: &[&str], stdin: &str) -> Output {
        Output::of(self.command(arguments), stdin).await
    }

    /// Takes effect at the next start or command.
    pub fn set_env(&mut self, name: &str, value: &str) {
        self.env.insert(name.into(), value.into());
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).current_dir(self.folder.path()).env_clear().envs(&self.env);
        command.env("HOME", self.folder.path()).env("PINCHBOT_HOME", self.path(""));
        command
    }
}

/// The home folder. Paths start there: `workspace/SOUL.md`.
impl Bot {
    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join("home").join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The files at any depth whose bytes contain `text`.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let mut unseen = vec![self.path("")];
        let mut found = Vec::new();
        while let Some(path) = unseen.pop() {
            if path.is_dir() {
                unseen.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
                continue;
            }
            match fs::read(&path) {
                // SQLite removes its log when the last connection closes.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                bytes => found.extend(String::from_utf8_lossy(&bytes.unwrap()).contains(text).then_some(path)),
            }
        }
        found
    }

    /// Merges `overrides` into the config file, where `null` removes a key. A running bot reloads it.
    pub fn configure(&mut self, overrides: Value) {
        merge(&mut self.config, overrides);
        self.config["channels"]["telegram"]["apiRoot"] = self.telegram.url().into();
        self.config["channels"]["discord"]["apiRoot"] = self.discord.url().into();
        self.write("pinchbot.json", format!("{:#}", self.config));
    }
}

impl Drop for Bot {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the bot's log ---\n{}", self.log.all_runs());
        }
    }
}

pub fn merge(base: &mut Value, overrides: Value) {
    let Value::Object(fields) = overrides else { return *base = overrides };
    if !base.is_object() {
        *base = Value::Object(Default::default());
    }
    for (key, value) in fields {
        match value {
            Value::Null => drop(base.as_object_mut().unwrap().remove(&key)),
            value => merge(&mut base[key], value),
        }
    }
}

/// Polls until the condition holds. Use it for state that gives no signal when it changes.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let looking = async {
        while !holds().await {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(pinchbot_fakes::TEST_TIMEOUT, looking)
        .await
        .unwrap_or_else(|_| panic!("gave up waiting for {what}"));
}
