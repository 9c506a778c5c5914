//! A command whose arguments have placeholders such as `{{OutputPath}}`, and one run of it in a scratch folder.

use std::{
    collections::BTreeMap,
    env, fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::Stdio,
    sync::LazyLock,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use pinchbot_base::{home::scratch_folder, secrets, text};
use regex::{Captures, Regex};
use secrecy::{ExposeSecret, SecretString};
use tempfile::TempDir;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Child,
    sync::Semaphore,
    time::timeout,
};

use crate::program::{clean_command, start_watchdog};

/// Five minutes of speech are about 30 MB as WAV.
const MAX_OUTPUT_BYTES: u64 = 50 << 20;
const MAX_COMPLAINT_BYTES: u64 = 1 << 20;
const MAX_SHOWN_COMPLAINT_LENGTH: usize = 300;

/// Each run loads a model, so a burst of voice notes must not start a program for each.
static RUNNING: Semaphore = Semaphore::const_new(2);
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{\s*([A-Za-z]+)\s*\}\}").expect("the pattern is sound"));

/// A program with its arguments, as the config gives them.
#[derive(Debug)]
pub(super) struct Template {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub env: BTreeMap<String, SecretString>,
    /// Where it works, if not in the scratch folder.
    pub cwd: Option<PathBuf>,
    pub time_limit: Duration,
}

impl Template {
    pub fn new(program: PathBuf, args: Vec<String>, time_limit: Duration) -> Self {
        Self { program, args, env: BTreeMap::new(), cwd: None, time_limit }
    }

    /// The program's name, without its folder.
    pub fn name(&self) -> &str {
        self.program.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub fn has(&self, placeholder: &str) -> bool {
        self.args.iter().any(|argument| holds(argument, placeholder))
    }

    /// Fails if the arguments have a placeholder that is not among these.
    pub fn ensure_only(&self, known: &[&str]) -> Result<()> {
        let is_unknown = |name: &&str| !known.iter().any(|it| it.eq_ignore_ascii_case(name));
        match self.args.iter().flat_map(|argument| placeholders(argument)).find(is_unknown) {
            Some(name) => bail!("there is no placeholder {{{{{name}}}}}; there are {}", known.join(", ")),
            None => Ok(()),
        }
    }

    /// Returns the program's standard output. `values` fill the placeholders, and are not searched for more of them.
    pub async fn run(&self, scratch: &Scratch, values: &[(&str, &str)], input: &str) -> Result<Vec<u8>> {
        let value_of = |found: &Captures| {
            values.iter().find(|(name, _)| name.eq_ignore_ascii_case(&found[1])).map_or("", |(_, value)| value)
        };
        let mut command = clean_command(&self.program);
        command.args(self.args.iter().map(|argument| PLACEHOLDER.replace_all(argument, value_of).into_owned()));
        command.envs(self.env.iter().map(|(name, value)| (name, value.expose_secret())));
        command.current_dir(self.cwd.as_deref().unwrap_or(scratch.0.path()));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);

        let _permit = RUNNING.acquire().await;
        let (_watchdog, group) = start_watchdog()?;
        let name = self.name();
        let child = command.process_group(group).spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!("{} was not found", self.program.display()),
            _ => anyhow!("{name} cannot be run: {error}"),
        })?;
        let outcome = timeout(self.time_limit, finish(child, input)).await;
        let outcome = outcome.map_err(|_| anyhow!("{name} did not finish in {:?}", self.time_limit))?;
        outcome.with_context(|| format!("{name} failed"))
    }
}

pub(super) fn holds(argument: &str, placeholder: &str) -> bool {
    placeholders(argument).any(|name| name.eq_ignore_ascii_case(placeholder))
}

pub(super) fn without_placeholders(argument: &str) -> String {
    PLACEHOLDER.replace_all(argument, "").into_owned()
}

fn placeholders(argument: &str) -> impl Iterator<Item = &str> {
    PLACEHOLDER.captures_iter(argument).filter_map(|found| Some(found.get(1)?.as_str()))
}

async fn finish(mut child: Child, input: &str) -> Result<Vec<u8>> {
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), stderr) = pipes.context("it has no pipes")?;
    let write = async move {
        // A program may end without reading its input.
        _ = stdin.write_all(input.as_bytes()).await;
        Ok(())
    };
    let ((), output, complaints) =
        tokio::try_join!(write, read_up_to(stdout, MAX_OUTPUT_BYTES), read_up_to(stderr, MAX_COMPLAINT_BYTES))?;
    let status = child.wait().await?;
    ensure!(status.success(), "{}", last_line(&complaints).unwrap_or_else(|| status.to_string()));
    Ok(output)
}

async fn read_up_to(source: impl AsyncRead + Unpin, max: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(max + 1).read_to_end(&mut bytes).await?;
    ensure!(bytes.len() as u64 <= max, "it wrote more than {} MB", max >> 20);
    Ok(bytes)
}

pub(super) async fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_up_to(tokio::fs::File::open(path).await?, MAX_OUTPUT_BYTES).await
}

/// Programs log their progress first, and say last why they gave up.
fn last_line(complaints: &[u8]) -> Option<String> {
    let complaints = String::from_utf8_lossy(complaints);
    let line = complaints.lines().map(str::trim).rfind(|line| !line.is_empty())?;
    Some(text::clip(&secrets::scrub(line), MAX_SHOWN_COMPLAINT_LENGTH).into_owned())
}

/// A private folder for the files of one run. It is removed when it is dropped.
pub(super) struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        scratch_folder(&env::temp_dir(), "pinchbot-speech").map(Self).context("cannot make a scratch folder")
    }

    pub fn folder(&self) -> String {
        self.0.path().display().to_string()
    }

    pub fn file(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Finds a file that a program has left here.
    pub fn find(&self, is_wanted: impl Fn(&Path) -> bool) -> io::Result<Option<PathBuf>> {
        Ok(fs::read_dir(self.0.path())?.flatten().map(|entry| entry.path()).find(|path| is_wanted(path)))
    }
}
