//! Moves files to and from Telegram. None is ever held in memory whole.

use std::{
    io::{self, ErrorKind},
    path::Path,
};

use pinchbot_common::{Attachment, Download, FileKind};
use reqwest::{
    Body,
    multipart::{Form, Part},
};
use serde::Deserialize;
use serde_json::Value;
use teloxide::{payloads::GetFile, types::FileId};
use tokio::fs::{self, File};
use tokio_util::io::ReaderStream;

use crate::{Telegram, api::Api, failure::Failure, wire::Sent};

const MB: u64 = 1024 * 1024;
/// The Bot API's limits. A self-hosted server has its own for an upload, and none for a download.
const MAX_DOWNLOAD_BYTES: u64 = 20 * MB;
const MAX_PHOTO_BYTES: u64 = 10 * MB;
const MAX_UPLOAD_BYTES: u64 = 50 * MB;
const MAX_SELF_HOSTED_UPLOAD_BYTES: u64 = 2000 * MB;

const CHUNK_BYTES: usize = 64 * 1024;

pub(crate) async fn download(telegram: &Telegram, attachment: &Attachment) -> Result<Download, Failure> {
    let too_large = || Failure::Refused(format!("Telegram gives a bot no file over {} MB", MAX_DOWNLOAD_BYTES / MB));
    if !telegram.is_self_hosted && attachment.bytes.is_some_and(|bytes| bytes > MAX_DOWNLOAD_BYTES) {
        return Err(too_large());
    }
    fetch(telegram, attachment).await.map_err(|failure| match failure {
        _ if failure.is_about(&["too big"]) => too_large(),
        // Asking again does no harm.
        Failure::NoAnswer(reason) => Failure::Unavailable(reason),
        other => other,
    })
}

/// A link lasts an hour, so each download asks for its own.
async fn fetch(telegram: &Telegram, attachment: &Attachment) -> Result<Download, Failure> {
    #[derive(Deserialize)]
    struct Located {
        file_path: Option<String>,
    }

    // A self-hosted server fetches the whole file before it answers.
    let awaited = attachment.bytes.filter(|_| telegram.is_self_hosted).unwrap_or_default();
    let api = telegram.api.allowing_for(awaited.min(MAX_SELF_HOSTED_UPLOAD_BYTES));
    match api.call::<Located>(GetFile::new(FileId(attachment.source.clone()))).await?.file_path {
        Some(path) if !Path::new(&path).is_absolute() => telegram.api.fetch_file(&path).await.map(Download::Response),
        Some(path) if telegram.is_self_hosted => Ok(Download::Local(path.into())),
        _ => Err(Failure::Refused("Telegram gave no link to the file".into())),
    }
}

/// A file that is of a size that Telegram takes.
pub(crate) struct Upload<'a> {
    path: &'a Path,
    name: String,
    kind: FileKind,
    bytes: u64,
}

impl<'a> Upload<'a> {
    pub async fn check(telegram: &Telegram, path: &'a Path, name: &str, kind: FileKind) -> Result<Self, Failure> {
        let metadata = fs::metadata(path).await.map_err(unreadable)?;
        let bytes = metadata.len();
        let largest = if telegram.is_self_hosted { MAX_SELF_HOSTED_UPLOAD_BYTES } else { MAX_UPLOAD_BYTES };
        if !metadata.is_file() || bytes == 0 {
            return Err(Failure::Refused("Telegram takes no empty file".into()));
        }
        if bytes > largest {
            let size = bytes.div_ceil(MB);
            let limit = largest / MB;
            return Err(Failure::Refused(format!("the file has {size} MB, and Telegram takes at most {limit} MB")));
        }
        let kind = if kind == FileKind::Photo && bytes > MAX_PHOTO_BYTES { FileKind::Document } else { kind };
        // The name goes into a header, and a part without one is no file.
        let name = name.trim().replace(|c: char| c.is_control() || matches!(c, '"' | '\\' | '/'), "_");
        Ok(Self { path, name: if name.is_empty() { "file".into() } else { name }, kind, bytes })
    }

    /// A field that is null is left out.
    pub async fn send(
        &self,
        api: &Api,
        fields: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Result<Sent, Failure> {
        let (method, field) = match self.kind {
            FileKind::Photo => ("sendPhoto", "photo"),
            FileKind::Voice => ("sendVoice", "voice"),
            FileKind::Audio => ("sendAudio", "audio"),
            FileKind::Video => ("sendVideo", "video"),
            FileKind::Document => ("sendDocument", "document"),
        };
        let fields = fields.into_iter().filter(|(_, value)| !value.is_null());
        let form = fields.fold(Form::new(), |form, (name, value)| form.text(name, value.to_string()));
        let chunks = ReaderStream::with_capacity(File::open(self.path).await.map_err(unreadable)?, CHUNK_BYTES);
        let file = Part::stream_with_length(Body::wrap_stream(chunks), self.bytes).file_name(self.name.clone());
        api.allowing_for(self.bytes).upload(method, form.part(field, file)).await
    }

    /// Makes a document of it, unless the bot is shut out of the chat. Telegram has too many ways to refuse a kind of
    /// file for them to be listed.
    pub fn mend(&mut self, failure: &Failure) -> bool {
        let may_help = matches!(failure, Failure::Refused(_)) && !failure.is_about(&["forbidden:", "chat not found"]);
        let mended = may_help && self.kind != FileKind::Document;
        if mended {
            self.kind = FileKind::Document;
        }
        mended
    }
}

fn unreadable(error: io::Error) -> Failure {
    let reason = format!("the file to send cannot be read: {error}");
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied => Failure::Refused(reason),
        _ => Failure::Unavailable(reason),
    }
}
