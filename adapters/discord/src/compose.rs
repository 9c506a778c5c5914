//! Builds the request for one message, which pings nobody. Its file is streamed from the disk.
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
        MessageFlags, MessageId, MessageReference, MessageReferenceKind,
    },
    builder::create_poll::Ready,
};

use crate::{Discord, clipped, rest::Failure, voice::Voice};

const ROWS: usize = 5;
const BUTTONS_IN_A_ROW: usize = 5;
const LABEL_LENGTH: usize = 80;
const POLL_LIFE: Duration = Duration::from_secs(24 * 3600);
/// No request may be larger. Below this, Discord decides by the server's boosts.
const REQUEST_BYTES: u64 = 25 << 20;
/// The slowest upload that is waited for.
const BYTES_PER_SECOND: u64 = 32 << 10;

/// The body of a request that sends one message.
#[derive(Clone, Serialize)]
pub struct Payload<'a> {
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
    once: Option<Once<'a>>,
}

#[derive(Clone, Serialize)]
struct Once<'a> {
    nonce: &'a str,
    enforce_nonce: bool,
}

#[derive(Clone, Serialize)]
struct Upload<'a> {
    /// The number of its part in the form.
    id: &'static str,
    filename: &'a str,
    #[serde(flatten)]
    voice: Option<Voice>,
    #[serde(skip)]
    path: &'a Path,
    #[serde(skip)]
    kind: FileKind,
}

impl Discord {
    pub fn compose<'a>(&self, body: &'a Body, buttons: &[Vec<Button>]) -> Payload<'a> {
        let mut payload = Payload {
            content: None,
            poll: None,
            file: None,
            components: rows(buttons),
            allowed_mentions: CreateAllowedMentions::new(),
            flags: if self.settings.link_preview { MessageFlags::empty() } else { MessageFlags::SUPPRESS_EMBEDS },
            message_reference: None,
            once: None,
        };
        match body {
            Body::Text(part) => payload.content = Some(&part.markup),
            Body::File { path, name, kind } => {
                payload.file = Some([Upload { id: "0", filename: name, voice: None, path, kind: *kind }]);
            }
            Body::Poll { question, options, multiple } => {
                let answers = options.iter().map(|option| CreatePollAnswer::new().text(option)).collect();
                let poll = CreatePoll::new().question(question).answers(answers).duration(POLL_LIFE);
                payload.poll = Some(if *multiple { poll.allow_multiselect() } else { poll });
            }
        }
        payload
    }
}

/// Long rows are wrapped. Where that makes too many, the buttons close ranks.
fn rows(buttons: &[Vec<Button>]) -> Vec<CreateActionRow> {
    let row = |row: &[Button]| {
        let button = |button: &Button| {
            CreateButton::new(&button.data).label(clipped(&button.label, LABEL_LENGTH)).style(ButtonStyle::Secondary)
        };
        CreateActionRow::Buttons(row.iter().map(button).collect())
    };
    let wrapped: Vec<_> = buttons.iter().flat_map(|row| row.chunks(BUTTONS_IN_A_ROW)).map(row).collect();
    if wrapped.len() <= ROWS { wrapped } else { buttons.concat().chunks(BUTTONS_IN_A_ROW).map(row).collect() }
}

impl<'a> Payload<'a> {
    pub fn once(self, nonce: &'a str) -> Self {
        Self { once: Some(Once { nonce, enforce_nonce: true }), ..self }
    }

    pub fn private(self) -> Self {
        Self { flags: self.flags | MessageFlags::EPHEMERAL, ..self }
    }

    pub fn replying_to(&self, channel: ChannelId, target: Option<MessageId>) -> Option<Self> {
        let reference = MessageReference::new(MessageReferenceKind::Default, channel).message_id(target?);
        Some(Self { message_reference: Some(reference.fail_if_not_exists(false)), ..self.clone() })
    }

    /// `None` unless it is meant as one, is Ogg/Opus, and has no buttons, which a voice note cannot have.
    pub async fn as_voice_note(&self) -> Option<Self> {
        let [upload] =
            self.file.as_ref().filter(|[file]| file.kind == FileKind::Voice && self.components.is_empty())?;
        let upload = Upload { voice: Some(Voice::of_file(upload.path).await?), ..upload.clone() };
        Some(Self { file: Some([upload]), flags: MessageFlags::IS_VOICE_MESSAGE, ..self.clone() })
    }

    /// A file lengthens the usual `deadline`.
    pub async fn attach_to(&self, request: RequestBuilder, deadline: Duration) -> Result<RequestBuilder, Failure> {
        let Some([upload]) = &self.file else { return Ok(request.json(self)) };
        let file = tokio::fs::File::open(upload.path).await?;
        let metadata = file.metadata().await?;
        if !metadata.is_file() {
            return Err(Failure::File(std::io::ErrorKind::IsADirectory.into()));
        }
        if metadata.len() > REQUEST_BYTES {
            return Err(Failure::TooLarge);
        }
        let mut part = Part::stream_with_length(file, metadata.len()).file_name(upload.filename.to_owned());
        if upload.voice.is_some() {
            part = part.mime_str("audio/ogg")?;
        }
        let form = Form::new().text("payload_json", json!(self).to_string()).part("files[0]", part);
        Ok(request.multipart(form).timeout(deadline + Duration::from_secs(metadata.len() / BYTES_PER_SECOND)))
    }
}
