//! A server that is a child process, with one message to a line.
//!
//! rmcp's own transport would not say why a program has stopped, nor end one that writes a line without end.

use std::{
    io,
    path::Path,
    process::Stdio,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result};
use futures::{SinkExt, StreamExt, channel::mpsc};
use pinchbot_base::home::{Home, create_private_folder};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStderr, ChildStdin, ChildStdout},
    time::{Instant, sleep, timeout},
};
use tracing::debug;

use super::{
    config::{Program, Scalar},
    error::{MAX_MESSAGE_BYTES, TOO_LARGE, quoted},
    signals::Signals,
};
use crate::program::{clean_command, locate, start_watchdog};

/// How long a server's output is still read after it has stopped, or its exit awaited after its output has closed.
const EXIT_GRACE: Duration = Duration::from_millis(500);
const MAX_LOG_LINE_LENGTH: usize = 16 << 10;
const MAX_LOG_LINES_PER_MINUTE: u32 = 100;
const MAX_QUEUED_MESSAGES: usize = 64;

/// The messages to and from a program, as a transport for rmcp.
type Pipes = (mpsc::Sender<ClientJsonRpcMessage>, mpsc::Receiver<ServerJsonRpcMessage>);

/// Starts a server. It works in `own_folder` unless it has a `cwd`, because in the bot's home many would load the bot's
/// `.env`.
pub(super) fn spawn(
    name: &str,
    program: &Program,
    home: &Home,
    own_folder: &Path,
    signals: Arc<Signals>,
) -> Result<Pipes> {
    let folder = program.cwd.as_deref().map_or_else(|| Ok(own_folder.to_owned()), |cwd| home.resolve(cwd))?;
    if program.cwd.is_none() {
        create_private_folder(&folder)?;
    }
    anyhow::ensure!(folder.is_dir(), "its cwd is not a folder");
    let path = locate(&program.command, home)?;
    let (watchdog, group) = start_watchdog()?;

    let mut command = clean_command(&path);
    command.args(program.args.iter().map(Scalar::text)).envs(program.env.iter().map(|(name, it)| (name, it.text())));
    command.current_dir(folder).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(group);
    let mut child = command.spawn().with_context(|| format!("cannot run {:?}", program.command))?;
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((input, output), errors) = pipes.context("it has no pipes")?;

    let (outgoing, mut queue) = mpsc::channel(MAX_QUEUED_MESSAGES);
    let (received, incoming) = mpsc::channel(MAX_QUEUED_MESSAGES);
    let process = Process { signals, received, log: Mutex::new(Log::new(name)) };
    tokio::spawn(async move {
        process.supervise(&mut child, write(input, &mut queue), output, errors).await;
        // The channels close only now, so a request that fails for that finds the reason in the signals.
        drop((process, queue));
        let mut watchdog = watchdog;
        // Waiting closes the watchdog's input, which makes it kill the group.
        _ = watchdog.wait().await;
        _ = child.kill().await;
    });
    Ok((outgoing, incoming))
}

async fn write(mut input: ChildStdin, queue: &mut mpsc::Receiver<ClientJsonRpcMessage>) -> io::Result<()> {
    while let Some(message) = queue.next().await {
        input.write_all((serde_json::to_string(&message)? + "\n").as_bytes()).await?;
    }
    Ok(())
}

struct Process {
    signals: Arc<Signals>,
    received: mpsc::Sender<ServerJsonRpcMessage>,
    log: Mutex<Log>,
}

impl Process {
    /// Returns when the connection is over, with the pipes closed.
    async fn supervise(&self, child: &mut Child, writing: impl Future, output: ChildStdout, errors: ChildStderr) {
        let reading = async { tokio::join!(self.read_messages(output), self.read_log(errors)) };
        tokio::pin!(reading);
        let gone = async {
            tokio::select! {
                _ = writing => {}
                _ = child.wait() => {}
            }
            sleep(EXIT_GRACE).await;
        };
        tokio::select! {
            // What is queued, such as a cancellation, goes out before the end is noticed.
            biased;
            () = gone => {}
            _ = self.signals.ended() => return,
            _ = &mut reading => {}
        }
        let how = match timeout(EXIT_GRACE, child.wait()).await {
            Ok(Ok(status)) => format!("it stopped ({status})"),
            _ => "it closed its pipes".to_owned(),
        };
        let log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        self.signals.end(if log.likely_cause.is_empty() {
            how
        } else {
            format!("{how}, and wrote: {}", log.likely_cause)
        });
    }

    async fn read_messages(&self, output: ChildStdout) {
        let mut output = BufReader::new(output);
        let mut received = self.received.clone();
        while let Some(line) = next_line(&mut output, MAX_MESSAGE_BYTES + 1).await {
            if line.len() > MAX_MESSAGE_BYTES {
                return self.signals.end(TOO_LARGE);
            }
            match serde_json::from_slice(&line) {
                Ok(message) => _ = received.send(message).await,
                // Servers print banners here, though the protocol forbids it.
                Err(_) => self.note(&line),
            }
        }
    }

    async fn read_log(&self, errors: ChildStderr) {
        let mut errors = BufReader::new(errors);
        let mut is_new_line = true;
        while let Some(piece) = next_line(&mut errors, MAX_LOG_LINE_LENGTH).await {
            if is_new_line {
                self.note(&piece);
            }
            is_new_line = piece.ends_with(b"\n");
        }
    }

    fn note(&self, line: &[u8]) {
        self.log.lock().unwrap_or_else(PoisonError::into_inner).add(&String::from_utf8_lossy(line));
    }
}

/// Reads the next line, or its first `max` bytes.
async fn next_line(reader: &mut BufReader<impl AsyncRead + Unpin>, max: usize) -> Option<Vec<u8>> {
    // A full buffer holds thousands of short lines, and reading from it never yields.
    tokio::task::consume_budget().await;
    let mut line = Vec::new();
    reader.take(max as u64).read_until(b'\n', &mut line).await.ok().filter(|bytes| *bytes > 0).map(|_| line)
}

struct Log {
    server: String,
    minute: Instant,
    lines: u32,
    /// The line that is most likely to say why the server stopped.
    likely_cause: String,
}

impl Log {
    fn new(server: &str) -> Self {
        Self { server: server.to_owned(), minute: Instant::now(), lines: 0, likely_cause: String::new() }
    }

    fn add(&mut self, line: &str) {
        if self.minute.elapsed() > Duration::from_secs(60) {
            self.minute = Instant::now();
            self.lines = 0;
            self.likely_cause = String::new();
        }
        self.lines = self.lines.saturating_add(1);
        let line = quoted(line);
        if self.lines <= MAX_LOG_LINES_PER_MINUTE {
            debug!("MCP server {}: {line}", self.server);
        }
        // A stack trace follows the line that names the error.
        let names_error = |line: &str| line.to_lowercase().contains("error") && !line.starts_with("at ");
        if !line.is_empty() && (names_error(&line) || !names_error(&self.likely_cause)) {
            self.likely_cause = line;
        }
    }
}
