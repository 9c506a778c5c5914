//! Turns one attachment into what a model can take in, and keeps a document or a photo in the scope's folder.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use pinchbot_base::scope::Scope;
use pinchbot_common::{Attachment, FileKind, MessageId};
use pinchbot_host::decode::{
    self, Decoded, Kind, LeftOut, PictureLimits, Unreadable, kind_of_file, picture_extension_of, safe_name,
};
use pinchbot_model::Picture;
use pinchbot_workspace::Files;
use tokio::sync::Mutex;
use tracing::warn;

use super::{Speech, Storage, download::download, picture_files::MAX_SIDE};
use crate::{account::Account, notice::Unread};

/// About 30 tokens for each second of a voice note.
const SOUND_BYTES_IN_A_TOKEN: u64 = 128;

/// The outcome of opening one attachment.
pub struct Received {
    pub traces: Traces,
    pub content: Result<Perceived, Unread>,
}

/// What came of a file whether or not it could be read.
#[derive(Default)]
pub struct Traces {
    /// Where it is in the scope's folder.
    pub kept: Option<PathBuf>,
    /// What its transcription counts for in a budget.
    pub tokens: u64,
}

/// An attachment in a form that a model takes.
pub enum Perceived {
    Opened(Opened),
    Speech(String),
}

/// What was made of a picture or a document.
pub struct Opened {
    pub text: String,
    /// The file from which the `read` tool gives all of the text.
    pub whole_text: Option<PathBuf>,
    /// Each with the page of a scan that it shows.
    pub pictures: Vec<(Picture, Option<u32>)>,
    pub left_out: Vec<LeftOut>,
}

/// Downloads and opens the attachments of one turn.
pub struct Receiver<'a> {
    pub storage: Storage<'a>,
    pub speech: &'a Speech,
    pub account: &'a Account,
    /// How many pieces of a tall picture, or pages of a scan, one file may show.
    pub max_pictures: usize,
    /// A turn decodes one file at a time, which bounds its memory and leaves a decoder for other chats.
    pub decoding: Mutex<()>,
}

impl Receiver<'_> {
    pub async fn receive(&self, message: &MessageId, index: usize, attachment: &Attachment) -> Received {
        let mut traces = Traces::default();
        let number = if index == 0 { String::new() } else { format!("{index}-") };
        let content = self.perceive(attachment, name_prefix(message) + &number, &mut traces).await;
        Received { traces, content }
    }

    async fn perceive(
        &self,
        attachment: &Attachment,
        prefix: String,
        Traces { kept, tokens }: &mut Traces,
    ) -> Result<Perceived, Unread> {
        let config = self.storage.config;
        let speech = self.speech;
        let is_worth_keeping = match attachment.kind {
            FileKind::Document | FileKind::Photo => true,
            FileKind::Audio | FileKind::Video => *self.storage.scope == Scope::Private,
            FileKind::Voice => false,
        };
        match attachment.kind {
            FileKind::Video if !is_worth_keeping => return Err(Unread::Video),
            FileKind::Voice | FileKind::Audio if !is_worth_keeping && !speech.hears() => {
                return Err(Unread::NoTranscriber);
            }
            _ => {}
        }
        let own_limit = self.account.channel.media_max_mb.map(|megabytes| (megabytes * f64::from(1 << 20)) as u64);
        let max = own_limit.unwrap_or(config.settings.limits.download_bytes);
        let file = download(&config.home, &*self.account.platform, attachment, max).await?;
        let bytes = file.as_file().metadata().map_err(Unreadable::from)?.len();
        let name = prefix + &name_of(attachment, file.path()).map_err(Unreadable::from)?;
        if is_worth_keeping {
            let path = file.path().to_owned();
            let name = name.clone();
            let keep = move |files: Files, max| files.save_received(&name, File::open(path)?, max);
            *kept = self.storage.store(bytes, keep).await.map_err(not_stored).ok();
        }
        match (kind_of_file(file.path()).map_err(Unreadable::from)?, attachment.kind) {
            (Kind::OggOpus | Kind::Audio, _) | (_, FileKind::Voice | FileKind::Audio) => {
                if speech.hears() {
                    *tokens = bytes / SOUND_BYTES_IN_A_TOKEN;
                }
                speech.transcribe(file.path(), &name).await.map(Perceived::Speech)
            }
            (Kind::Video, _) | (_, FileKind::Video) => Err(Unread::Video),
            (kind, _) => self.decode(file.path(), kind, name, kept.clone()).await,
        }
    }

    async fn decode(&self, path: &Path, kind: Kind, name: String, kept: Option<PathBuf>) -> Result<Perceived, Unread> {
        let _decoding = self.decoding.lock().await;
        let limits = PictureLimits { longest_side: MAX_SIDE, count: self.max_pictures };
        let Decoded::Content(content) = decode::file(path, limits).await? else { return Err(Unread::UnknownKind) };
        let mut pictures = Vec::new();
        for scaled in content.pictures {
            let page = scaled.page;
            pictures.push((self.storage.store_picture(scaled).await.map_err(not_stored)?, page));
        }
        let whole_text = if kind == Kind::Document {
            let copy = content.text.clone();
            let keep = move |files: Files, max| files.save_received(&format!("{name}.txt"), copy.as_bytes(), max);
            self.storage.store(content.text.len() as u64, keep).await.map_err(not_stored).ok()
        } else {
            kept
        };
        Ok(Perceived::Opened(Opened { text: content.text, whole_text, pictures, left_out: content.left_out }))
    }
}

/// A photo from a phone has no name. It gets one whose extension says what it is.
fn name_of(attachment: &Attachment, file: &Path) -> io::Result<String> {
    let typed = attachment.name.as_ref().map_or("", |name| name.as_typed());
    let extension = if typed.is_empty() { picture_extension_of(&File::open(file)?)? } else { None };
    Ok(extension.map_or_else(|| safe_name(typed), |extension| format!("photo.{extension}")))
}

fn not_stored(error: anyhow::Error) -> Unread {
    warn!("cannot keep a received file: {error}");
    Unreadable::Unavailable.into()
}

/// How the names of a message's files begin. It keeps files of one name apart, and makes a second try overwrite the first.
pub(super) fn name_prefix(message: &MessageId) -> String {
    format!("{}-", safe_name(message.as_str()))
}

impl From<Unreadable> for Unread {
    fn from(why: Unreadable) -> Self {
        Self::Unreadable(why)
    }
}
