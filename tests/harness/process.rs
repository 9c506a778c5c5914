//! Child processes, none of which outlives its handle.

use std::{
    io::{self, BufRead, BufReader},
    process::{Child, Command, ExitStatus, Stdio},
    thread,
};

use pinchbot_fakes::{TEST_TIMEOUT, Watched};
use rustix::process::{Pid, Signal, kill_process};
use tokio::{io::AsyncWriteExt, time::timeout};

pub(super) struct Process(Child);

impl Process {
    pub fn spawn(mut command: Command, log: &Log) -> Self {
        let (reader, writer) = io::pipe().unwrap();
        let child = command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let run = log.latest.clone();
        thread::spawn(move || {
            for line in BufReader::new(reader).lines().map_while(Result::ok) {
                run.change(|run| run.text.extend([&line, "\n"]));
            }
            run.change(|run| run.has_ended = true);
        });
        Self(child)
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn wait(mut self) -> ExitStatus {
        self.0.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[derive(Default)]
struct Run {
    text: String,
    has_ended: bool,
}

#[derive(Default)]
pub(super) struct Log {
    earlier: String,
    latest: Watched<Run>,
}

impl Log {
    pub fn next_run(&mut self) {
        *self = Self { earlier: self.all_runs(), latest: Watched::default() };
    }

    pub fn text(&self) -> String {
        self.latest.read(|run| run.text.clone())
    }

    pub fn all_runs(&self) -> String {
        format!("{}\n{}", self.earlier, self.text())
    }

    pub async fn wait_for(&self, text: &str) -> String {
        let outcome = self.latest.until(text, |run| {
            let line = run.text.lines().find(|line| line.contains(text)).map(str::to_owned);
            (line.is_some() || run.has_ended).then_some(line)
        });
        outcome.await.unwrap_or_else(|| panic!("the bot ended without logging {text:?}"))
    }

    pub async fn wait_for_count(&self, text: &str, count: usize) {
        self.latest.until(text, |run| (run.text.matches(text).count() >= count).then_some(())).await;
    }

    pub fn has_ended(&self) -> bool {
        self.latest.read(|run| run.has_ended)
    }

    pub async fn wait_for_end(&self) {
        self.latest.until("the bot to end", |run| run.has_ended.then_some(())).await;
    }
}

/// How a command ended.
#[derive(Debug)]
#[must_use]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub async fn of(command: Command, input: &str) -> Self {
        let mut command = tokio::process::Command::from(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // A command may end without reading.
        let typing = async move { _ = stdin.write_all(input.as_bytes()).await };
        let ((), output) = tokio::join!(typing, timeout(TEST_TIMEOUT, child.wait_with_output()));
        let output = output.expect("the command ends").unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert!(self.status.success(), "{self:#?}");
        self.stdout
    }

    /// The standard error of a command that must have failed, and not by a panic.
    #[track_caller]
    pub fn failure(self) -> String {
        assert_eq!(self.status.code(), Some(1), "{self:#?}");
        self.stderr
    }
}
