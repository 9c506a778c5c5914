//! Turns one attachment into what a model can take in, and keeps a document in the scope's folder.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
};

use pinchbot_base::scope::Scope;
use pinchbot_common::{Attachment, FileKind, MessageId};
use pinchbot_host::decode::{self, Decoded, Kind, LeftOut, PictureLimits, Scaled, Unreadable, kind_of_file, safe_name};
use pinchbot_model::Picture;
use pinchbot_workspace::{FileError, Files};
use tokio::{sync::Mutex, task::spawn_blocking};
use tracing::warn;

use super::{Speech, download::download, retention::count_arrival};
use crate::{account::Account, agent::Agent, config::Config, notice::Unread};

/// No provider makes use of more.
const MAX_SIDE: u32 = 1568;
const PIXELS_IN_A_TOKEN: usize = 750;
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
    pub config: &'a Arc<Config>,
    pub speech: &'a Speech,
    pub account: &'a Account,
    pub agent: &'a Arc<Agent>,
    pub scope: &'a Scope,
    /// How many pieces of a tall picture, or pages of a scan, one file may show.
    pub max_pictures: usize,
    /// A turn decodes one file at a time, which bounds its memory and leaves a decoder for other chats.
    pub decoding: Mutex<()>,
}

impl Receiver<'_> {
    pub async fn receive(&self, message: &MessageId, index: usize, attachment: &Attachment) -> Received {
        let mut traces = Traces::default();
        let name = safe_name(attachment.name.as_ref().map_or("", |name| name.as_typed()));
        let number = if index == 0 { String::new() } else { format!("{index}-") };
        let name = format!("{}{number}{name}", name_prefix(message));
        let content = self.perceive(attachment, name, &mut traces).await;
        Received { traces, content }
    }

    async fn perceive(
        &self,
        attachment: &Attachment,
        name: String,
        Traces { kept, tokens }: &mut Traces,
    ) -> Result<Perceived, Unread> {
        let config = self.config;
        let speech = self.speech;
        let is_worth_keeping = match attachment.kind {
            FileKind::Document => true,
            FileKind::Audio | FileKind::Video => *self.scope == Scope::Private,
            FileKind::Photo | FileKind::Voice => false,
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
        if is_worth_keeping {
            let path = file.path().to_owned();
            let name = name.clone();
            *kept = self.store(bytes, move |files, max| files.save_received(&name, File::open(path)?, max)).await.ok();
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
            let bytes = scaled.bytes.len() as u64;
            pictures.push((self.store(bytes, move |files, max| as_picture(files, &scaled, max)).await?, page));
        }
        let whole_text = if kind == Kind::Document {
            let copy = content.text.clone();
            let keep = move |files: Files, max| files.save_received(&format!("{name}.txt"), copy.as_bytes(), max);
            self.store(content.text.len() as u64, keep).await.ok()
        } else {
            kept
        };
        Ok(Perceived::Opened(Opened { text: content.text, whole_text, pictures, left_out: content.left_out }))
    }

    /// `work` stores this many bytes for the chat. They count towards the total.
    async fn store<T: Send + 'static>(
        &self,
        bytes: u64,
        work: impl FnOnce(Files, u64) -> Result<T, FileError> + Send + 'static,
    ) -> Result<T, Unread> {
        let config = self.config.clone();
        let agent = self.agent.clone();
        let scope = self.scope.clone();
        let outcome = spawn_blocking(move || {
            let stored = work(agent.workspace.files(&scope), config.settings.limits.received_bytes);
            if let Err(error) = count_arrival(&config, &agent, &scope, bytes) {
                warn!("cannot count a received file towards limits.receivedTotalBytes: {error}");
            }
            stored
        })
        .await;
        outcome.map_err(anyhow::Error::from).and_then(|done| Ok(done?)).map_err(|error| {
            warn!("cannot keep a received file: {error}");
            Unreadable::Unavailable.into()
        })
    }
}

/// How the names of a message's files begin. It keeps files of one name apart, and makes a second try overwrite the first.
pub(super) fn name_prefix(message: &MessageId) -> String {
    format!("{}-", safe_name(message.as_str()))
}

fn as_picture(files: Files, scaled: &Scaled, max_bytes: u64) -> Result<Picture, FileError> {
    Ok(Picture {
        path: files.save_picture(&scaled.bytes, max_bytes)?,
        media_type: scaled.media_type.clone(),
        tokens: (scaled.width as usize * scaled.height as usize).div_ceil(PIXELS_IN_A_TOKEN),
    })
}

impl From<Unreadable> for Unread {
    fn from(why: Unreadable) -> Self {
        Self::Unreadable(why)
    }
}
