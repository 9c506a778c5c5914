//! Both ends of the process that decodes a file: this same program, with no environment and little time or memory.
//!
//! The file is its standard input. It writes a line of JSON, then the picture or the text.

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

use super::{Decoded, Scaled, Unreadable, page, picture};
use crate::shell::child::own_program;

const DECODE_TIMEOUT: Duration = Duration::from_secs(20);
/// This is enough for a progressive JPEG of the most pixels that are accepted.
const MAX_ADDRESS_SPACE: u64 = 768 << 20;
const MAX_ANSWER_LENGTH: u64 = 2 << 20;

static RUNNING: Semaphore = Semaphore::const_new(2);

/// The arguments of the hidden `decode` subcommand.
#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t)]
    longest_side: u32,
    /// Where the file came from, as JSON, if it is from the web.
    #[arg(long)]
    page: Option<String>,
}

#[derive(Serialize, Deserialize)]
enum Header {
    Picture { is_png: bool, width: u32, height: u32 },
    Text,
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
        Some(0) => read_answer(answer),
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
        None => super::any(source, options.longest_side),
    });
    write_answer(io::stdout().lock(), outcome)
}

pub(super) fn write_answer(mut output: impl Write, outcome: Result<Decoded, Unreadable>) -> io::Result<()> {
    let (header, body) = match outcome {
        Ok(Decoded::Picture(Scaled { bytes, media_type, width, height })) => {
            (Header::Picture { is_png: media_type == picture::PNG, width, height }, bytes)
        }
        Ok(Decoded::Text(text)) => (Header::Text, text.into_bytes()),
        Ok(Decoded::Unknown) => (Header::Unknown, Vec::new()),
        Err(why) => (Header::Unreadable(why), Vec::new()),
    };
    writeln!(output, "{}", serde_json::to_string(&header)?)?;
    output.write_all(&body)?;
    output.flush()
}

pub(super) fn read_answer(mut answer: Vec<u8>) -> Result<Decoded, Unreadable> {
    let line_end = answer.iter().position(|&byte| byte == b'\n').ok_or(Unreadable::Damaged)?;
    let body = answer.split_off(line_end + 1);
    match serde_json::from_slice(&answer).map_err(|_| Unreadable::Damaged)? {
        Header::Picture { is_png, width, height } => {
            let media_type = if is_png { picture::PNG } else { picture::JPEG };
            Ok(Decoded::Picture(Scaled { bytes: body, media_type, width, height }))
        }
        Header::Text => String::from_utf8(body).map(Decoded::Text).map_err(|_| Unreadable::Damaged),
        Header::Unknown => Ok(Decoded::Unknown),
        Header::Unreadable(why) => Err(why),
    }
}
