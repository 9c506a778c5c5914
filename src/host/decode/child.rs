//! Both ends of the process that decodes a file: this same program, with no environment and little time or memory.
//!
//! The file is its standard input. It writes a line of JSON, then the bytes of each picture.

use std::{
    fs::File,
    io::{self, BufReader, Write},
    os::fd::AsFd,
    path::Path,
    process::Stdio,
    time::Duration,
};

use rustix::process::{Resource, Rlimit, setrlimit};
use serde::{Deserialize, Serialize};
use tokio::{io::AsyncReadExt, process::Command, sync::Semaphore, time::timeout};

use super::{Content, Decoded, PictureLimits, Unreadable, page};
use crate::shell::child::own_program;

const DECODE_TIMEOUT: Duration = Duration::from_secs(20);
/// This is enough for a progressive JPEG of the most pixels that are accepted.
const MAX_ADDRESS_SPACE: u64 = 768 << 20;
/// This is enough for the longest text and for twice the pictures that are ever asked for.
const MAX_ANSWER_LENGTH: u64 = 12 << 20;

static RUNNING: Semaphore = Semaphore::const_new(2);

/// The arguments of the hidden `decode` subcommand.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    limits: PictureLimits,
    /// Where the file came from, as JSON, if it is from the web.
    #[arg(long)]
    page: Option<String>,
}

#[derive(Serialize, Deserialize)]
enum Header {
    /// With the length of each picture.
    Content(Content, Vec<usize>),
    Unknown,
    Unreadable(Unreadable),
}

pub(super) async fn ask(path: &Path, options: &[&str]) -> Result<Decoded, Unreadable> {
    let _permit = RUNNING.acquire().await;
    let mut command = Command::new(own_program());
    command.arg("decode").args(options);
    run(command.stdin(tokio::fs::File::open(path).await?.into_std().await), DECODE_TIMEOUT).await
}

pub(super) async fn run(command: &mut Command, time: Duration) -> Result<Decoded, Unreadable> {
    let mut child = command.env_clear().stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn()?;
    let output = child.stdout.take().ok_or(Unreadable::Unavailable)?;
    let mut answer = Vec::new();
    let ending = timeout(time, async {
        output.take(MAX_ANSWER_LENGTH).read_to_end(&mut answer).await?;
        child.wait().await
    });
    match ending.await.map_err(|_| Unreadable::TooSlow)??.code() {
        Some(0) => read_answer(&answer),
        // A decoder panicked.
        Some(_) => Err(Unreadable::Damaged),
        // It ran out of memory or of stack.
        None => Err(Unreadable::TooLarge),
    }
}

/// The entry point of the child process.
pub fn main(options: &Options) -> io::Result<()> {
    // The limit on CPU time ends a child whose parent has died.
    let limits =
        [(Resource::As, MAX_ADDRESS_SPACE), (Resource::Cpu, 2 * DECODE_TIMEOUT.as_secs()), (Resource::Core, 0)];
    for (resource, max) in limits {
        // This fails if the limit is lower already, and for the address space on macOS.
        _ = setrlimit(resource, Rlimit { current: Some(max), maximum: Some(max) });
    }
    let input = io::stdin().as_fd().try_clone_to_owned().map_err(Unreadable::from);
    let page = options.page.as_deref().map(serde_json::from_str).transpose()?;
    let outcome = input.map(|input| BufReader::new(File::from(input))).and_then(|source| match &page {
        Some(page) => page::text(source, page),
        None => super::any(source, options.limits),
    });
    write_answer(io::stdout().lock(), outcome)
}

pub(super) fn write_answer(mut output: impl Write, outcome: Result<Decoded, Unreadable>) -> io::Result<()> {
    let header = match outcome {
        Ok(Decoded::Content(content)) => {
            let lengths = content.pictures.iter().map(|picture| picture.bytes.len()).collect();
            Header::Content(content, lengths)
        }
        Ok(Decoded::Unknown) => Header::Unknown,
        Err(why) => Header::Unreadable(why),
    };
    writeln!(output, "{}", serde_json::to_string(&header)?)?;
    if let Header::Content(content, _) = header {
        content.pictures.iter().try_for_each(|picture| output.write_all(&picture.bytes))?;
    }
    output.flush()
}

pub(super) fn read_answer(answer: &[u8]) -> Result<Decoded, Unreadable> {
    let line_end = answer.iter().position(|&byte| byte == b'\n').ok_or(Unreadable::Damaged)?;
    let (line, mut rest) = answer.split_at(line_end + 1);
    match serde_json::from_slice(line).map_err(|_| Unreadable::Damaged)? {
        Header::Content(mut content, lengths) => {
            for (picture, length) in content.pictures.iter_mut().zip(lengths) {
                picture.bytes = rest.split_off(..length).ok_or(Unreadable::Damaged)?.to_vec();
            }
            Ok(Decoded::Content(content))
        }
        Header::Unknown => Ok(Decoded::Unknown),
        Header::Unreadable(why) => Err(why),
    }
}
