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

use crate::{api::Api, client::Telegram, failure::Failure, wire::Sent};

const MB: u64 = 1024 * 1024;
/// These are the Bot API's limits. A self-hosted server has its own for uploads, and none for downloads.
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
    match fetch(telegram, attachment).await {
        Err(failure) if failure.mentions(&["too big"]) => Err(too_large()),
        // A download can safely be retried.
        Err(Failure::NoAnswer(reason)) => Err(Failure::Unavailable(reason)),
        outcome => outcome,
    }
}

/// A link lasts an hour, so each download asks for its own.
async fn fetch(telegram: &Telegram, attachment: &Attachment) -> Result<Download, Failure> {
    #[derive(Deserialize)]
    struct FileInfo {
        file_path: Option<String>,
    }

    // A self-hosted server fetches the whole file before it answers.
    let expected_bytes = attachment.bytes.filter(|_| telegram.is_self_hosted).unwrap_or_default();
    let api = telegram.api.with_time_for(expected_bytes.min(MAX_SELF_HOSTED_UPLOAD_BYTES));
    match api.call::<FileInfo>(GetFile::new(FileId(attachment.source.clone()))).await?.file_path {
        Some(path) if !Path::new(&path).is_absolute() => telegram.api.fetch_file(&path).await.map(Download::Response),
        Some(path) if telegram.is_self_hosted => Ok(Download::Local(path.into())),
        _ => Err(Failure::Refused("Telegram gave no link to the file".into())),
    }
}

/// A file to send, whose size has been checked against Telegram's limits.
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
        let max_bytes = if telegram.is_self_hosted { MAX_SELF_HOSTED_UPLOAD_BYTES } else { MAX_UPLOAD_BYTES };
        if !metadata.is_file() || bytes == 0 {
            return Err(Failure::Refused("Telegram takes no empty file".into()));
        }
        if bytes > max_bytes {
            let size = bytes.div_ceil(MB);
            let limit = max_bytes / MB;
            return Err(Failure::Refused(format!("the file has {size} MB, and Telegram takes at most {limit} MB")));
        }
        let kind = if kind == FileKind::Photo && bytes > MAX_PHOTO_BYTES { FileKind::Document } else { kind };
        // The name goes into a header, and Telegram does not take a part without a name as a file.
        let name = name.trim().replace(|c: char| c.is_control() || matches!(c, '"' | '\\' | '/'), "_");
        Ok(Self { path, name: if name.is_empty() { "file".into() } else { name }, kind, bytes })
    }

    /// Uploads the file with these form fields. A field that is null is left out.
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
        api.with_time_for(self.bytes).upload(method, form.part(field, file)).await
    }

    /// Falls back to sending the file as a document, and returns whether that is worth a retry. Almost any refusal
    /// counts, because Telegram has too many ways to refuse a kind of file to list them.
    pub fn fall_back(&mut self, failure: &Failure) -> bool {
        let may_help = matches!(failure, Failure::Refused(_)) && !failure.mentions(&["forbidden:", "chat not found"]);
        let changed = may_help && self.kind != FileKind::Document;
        if changed {
            self.kind = FileKind::Document;
        }
        changed
    }
}

fn unreadable(error: io::Error) -> Failure {
    let reason = format!("the file to send cannot be read: {error}");
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied => Failure::Refused(reason),
        _ => Failure::Unavailable(reason),
    }
}
