//! Takes a copy of a file for the outbox, so that what is sent is what the scope could read at that moment.

use std::{
    fs,
    io::{self, Read, Seek},
    path::Path,
    sync::Arc,
};

use anyhow::{Result, ensure};
use pinchbot_base::{home::Home, scope::Scope, secrets};
use pinchbot_common::{Body, FileKind};
use pinchbot_host::decode::{Kind, kind_of_file};
use pinchbot_workspace::Files;
use tokio::task::spawn_blocking;
use url::Url;

use super::spool_file;
use crate::{agent::Agent, config::Config};

/// Of a file's start, which covers any note that a key was pasted into.
const SEARCHED_BYTES: u64 = 1 << 20;
const VOICE_EXTENSIONS: [&str; 5] = ["m4a", "mp3", "oga", "ogg", "opus"];

/// Markdown for a web address. It is not fetched, since the model wrote it.
pub fn as_link(written: &str) -> Option<String> {
    Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(|url| format!("<{url}>"))
}

/// `written` is a path or a `file://` address.
pub async fn attach(config: &Arc<Config>, agent: &Agent, scope: &Scope, written: &str, as_voice: bool) -> Result<Body> {
    let config = config.clone();
    let workspace = agent.workspace.clone();
    let scope = scope.clone();
    let written = written.to_owned();
    spawn_blocking(move || copy(&config, workspace.files(&scope), &written, as_voice)).await?
}

fn copy(config: &Config, files: Files, written: &str, as_voice: bool) -> Result<Body> {
    let path = Url::parse(written).ok().and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| written.into());
    attach_file(config, files.open(&path)?, &path, as_voice)
}

pub fn attach_file(config: &Config, mut file: fs::File, path: &Path, as_voice: bool) -> Result<Body> {
    let bytes = file.metadata()?.len();
    let max = config.settings.limits.upload_bytes;
    ensure!(bytes <= max, "it is over the limit of {} MB for sending", max >> 20);
    ensure!(bytes > 0, "it is empty");
    let mut start = Vec::new();
    file.by_ref().take(SEARCHED_BYTES).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&start);
    ensure!(secrets::scrub(&start) == start, "it holds one of the bot's keys or tokens");
    file.rewind()?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(attach_bytes(&config.home, &name, file.take(max), as_voice)?)
}

pub fn attach_bytes(home: &Home, name: &str, mut content: impl Read, as_voice: bool) -> io::Result<Body> {
    let mut copy = spool_file(home)?;
    io::copy(&mut content, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    let is_named_as_sound = Path::new(name).extension().is_some_and(|it| VOICE_EXTENSIONS.iter().any(|own| it == *own));
    let kind = match kind_of_file(copy.path())? {
        // A platform that disagrees gets it as a document.
        Kind::Other if as_voice && is_named_as_sound => FileKind::Voice,
        Kind::OggOpus | Kind::Audio if as_voice => FileKind::Voice,
        Kind::OggOpus | Kind::Audio => FileKind::Audio,
        Kind::Picture => FileKind::Photo,
        Kind::Video => FileKind::Video,
        Kind::Document | Kind::Other => FileKind::Document,
    };
    Ok(Body::File { path: copy.keep()?.1, name: name.to_owned(), kind })
}

/// Copies an attachment for a second recipient, since a spooled file is removed once it is sent.
pub fn attach_again(body: &Body) -> io::Result<Body> {
    let Body::File { path, name, kind } = body else { return Ok(body.clone()) };
    let second = path.with_extension(format!("{:08x}", fastrand::u32(..)));
    fs::hard_link(path, &second)?;
    Ok(Body::File { path: second, name: name.clone(), kind: *kind })
}
