//! Builds the request for one message, which pings nobody unless it is told whom. Its file is streamed from the disk.
//!
//! serenity's builders for whole messages hold their files in memory and know no voice notes, so only their parts are
//! used.

use std::{path::Path, time::Duration};

use pinchbot_common::{Body, Button, FileKind};
use reqwest::{
    RequestBuilder,
    multipart::{Form, Part},
};
use serde::Serialize;
use serde_json::json;
use serenity::{
    all::{
        ButtonStyle, ChannelId, CreateActionRow, CreateAllowedMentions, CreateButton, CreatePoll, CreatePollAnswer,
        MessageFlags, MessageId, MessageReference, MessageReferenceKind, UserId,
    },
    builder::create_poll::Ready,
};

use crate::{rest::Failure, text::truncate, voice::Voice};

const MAX_ROWS: usize = 5;
const MAX_BUTTONS_PER_ROW: usize = 5;
const MAX_LABEL_LENGTH: usize = 80;
const POLL_DURATION: Duration = Duration::from_secs(24 * 3600);
/// Discord refuses any larger request. The limit for a file may be lower, and depends on the server's boosts.
const MAX_REQUEST_BYTES: u64 = 25 << 20;
/// An upload that is slower than this times out.
const MIN_UPLOAD_BYTES_PER_SECOND: u64 = 32 << 10;

/// The body of a request that sends one message.
#[derive(Clone, Serialize)]
pub(crate) struct Payload<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    poll: Option<CreatePoll<Ready>>,
    #[serde(rename = "attachments", skip_serializing_if = "Option::is_none")]
    file: Option<[Upload<'a>; 1]>,
    components: Vec<CreateActionRow>,
    allowed_mentions: CreateAllowedMentions,
    flags: MessageFlags,
    #[serde(skip_serializing_if = "Option::is_none")]
    message_reference: Option<MessageReference>,
    #[serde(flatten)]
    nonce: Option<Nonce<'a>>,
}

#[derive(Clone, Serialize)]
struct Nonce<'a> {
    nonce: &'a str,
    enforce_nonce: bool,
}

#[derive(Clone, Serialize)]
struct Upload<'a> {
    /// The number of the file's part in the multipart form.
    id: &'static str,
    filename: &'a str,
    #[serde(flatten)]
    voice: Option<Voice>,
    #[serde(skip)]
    path: &'a Path,
    #[serde(skip)]
    kind: FileKind,
}

impl<'a> Payload<'a> {
    pub fn new(body: &'a Body, buttons: &[Vec<Button>], link_preview: bool) -> Self {
        let mut payload = Self {
            content: None,
            poll: None,
            file: None,
            components: rows(buttons),
            allowed_mentions: CreateAllowedMentions::new(),
            flags: if link_preview { MessageFlags::empty() } else { MessageFlags::SUPPRESS_EMBEDS },
            message_reference: None,
            nonce: None,
        };
        match body {
            Body::Text(part) => payload.content = Some(&part.markup),
            Body::File { path, name, kind } => {
                payload.file = Some([Upload { id: "0", filename: name, voice: None, path, kind: *kind }]);
            }
            Body::Poll { question, options, multiple } => {
                let answers = options.iter().map(|option| CreatePollAnswer::new().text(option)).collect();
                let poll = CreatePoll::new().question(question).answers(answers).duration(POLL_DURATION);
                payload.poll = Some(if *multiple { poll.allow_multiselect() } else { poll });
            }
        }
        payload
    }

    pub fn with_nonce(self, nonce: &'a str) -> Self {
        Self { nonce: Some(Nonce { nonce, enforce_nonce: true }), ..self }
    }

    pub fn pinging(self, person: Option<UserId>) -> Self {
        Self { allowed_mentions: CreateAllowedMentions::new().users(person), ..self }
    }

    pub fn private(self) -> Self {
        Self { flags: self.flags | MessageFlags::EPHEMERAL, ..self }
    }

    pub fn replying_to(&self, channel: ChannelId, target: Option<MessageId>) -> Option<Self> {
        let reference = MessageReference::new(MessageReferenceKind::Default, channel).message_id(target?);
        Some(Self { message_reference: Some(reference.fail_if_not_exists(false)), ..self.clone() })
    }

    /// Returns the payload as a voice note, if its file is meant as one and is Ogg/Opus. A voice note cannot have
    /// buttons.
    pub async fn as_voice_note(&self) -> Option<Self> {
        let [upload] =
            self.file.as_ref().filter(|[file]| file.kind == FileKind::Voice && self.components.is_empty())?;
        let upload = Upload { voice: Some(Voice::of_file(upload.path).await?), ..upload.clone() };
        Some(Self { file: Some([upload]), flags: MessageFlags::IS_VOICE_MESSAGE, ..self.clone() })
    }

    /// Sets the payload as the request's body. A file adds to `timeout` according to its size.
    pub async fn attach_to(&self, request: RequestBuilder, timeout: Duration) -> Result<RequestBuilder, Failure> {
        let Some([upload]) = &self.file else { return Ok(request.json(self)) };
        let file = tokio::fs::File::open(upload.path).await?;
        let metadata = file.metadata().await?;
        if !metadata.is_file() {
            return Err(Failure::File(std::io::ErrorKind::IsADirectory.into()));
        }
        if metadata.len() > MAX_REQUEST_BYTES {
            return Err(Failure::TooLarge);
        }
        let mut part = Part::stream_with_length(file, metadata.len()).file_name(upload.filename.to_owned());
        if upload.voice.is_some() {
            part = part.mime_str("audio/ogg")?;
        }
        let form = Form::new().text("payload_json", json!(self).to_string()).part("files[0]", part);
        Ok(request.multipart(form).timeout(timeout + Duration::from_secs(metadata.len() / MIN_UPLOAD_BYTES_PER_SECOND)))
    }
}

/// Wraps long rows. If that makes too many rows, all buttons are packed into full rows instead.
fn rows(buttons: &[Vec<Button>]) -> Vec<CreateActionRow> {
    let row = |row: &[Button]| {
        let button = |button: &Button| {
            CreateButton::new(&button.data)
                .label(truncate(&button.label, MAX_LABEL_LENGTH))
                .style(ButtonStyle::Secondary)
        };
        CreateActionRow::Buttons(row.iter().map(button).collect())
    };
    let wrapped: Vec<_> = buttons.iter().flat_map(|row| row.chunks(MAX_BUTTONS_PER_ROW)).map(row).collect();
    if wrapped.len() <= MAX_ROWS { wrapped } else { buttons.concat().chunks(MAX_BUTTONS_PER_ROW).map(row).collect() }
}
