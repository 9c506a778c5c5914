//! Sends one message.
//!
//! The content matters most. If Telegram refuses the markup, the reply target, the topic or the kind of file, or has
//! lost the preview that was to be replaced, the message is sent again without that feature.

use pinchbot_common::{Body, Button, Outgoing, Part};
use serde_json::json;
use teloxide::{
    payloads::{EditMessageText, SendMessage, SendPoll},
    types::{
        ChatId, InlineKeyboardButton, InlineKeyboardMarkup, InputPollOption, LinkPreviewOptions, MessageId, ParseMode,
        ReplyParameters, ThreadId,
    },
};
use tracing::debug;

use crate::{api::Api, client::Telegram, failure::Failure, files::Upload, ids, render, wire::Sent};

/// Telegram drops the rest of a longer row.
const MAX_BUTTONS_PER_ROW: usize = 8;

pub(crate) async fn send(telegram: &Telegram, outgoing: &Outgoing) -> Result<Sent, Failure> {
    let chat = ids::chat(&outgoing.address.chat)?;
    let known = |id: &Option<_>| id.as_ref().and_then(|id| ids::message(id).ok());
    let content = match &outgoing.body {
        Body::Text(part) => Content::Text(Text::new(part, telegram.link_preview), known(&outgoing.replaces)),
        Body::File { path, name, kind } => Content::File(Upload::check(telegram, path, name, *kind).await?),
        Body::Poll { question, options, multiple } => Content::Poll { question, options, multiple: *multiple },
    };
    let topic = ids::topic(&outgoing.address);
    let reply_to = known(&outgoing.reply_to);
    let mut request = Request { chat, topic, reply_to, keyboard: keyboard(&outgoing.buttons), content };
    telegram.pacing.wait_for_slot(chat).await;
    loop {
        match request.attempt(&telegram.api).await {
            Ok(sent) => return Ok(sent),
            Err(failure) if request.fall_back(chat, &failure) => debug!("Sending to Telegram another way: {failure}"),
            Err(failure) => return Err(failure),
        }
    }
}

fn keyboard(rows: &[Vec<Button>]) -> Option<InlineKeyboardMarkup> {
    let button = |button: &Button| InlineKeyboardButton::callback(&button.label, &button.data);
    let rows = rows.iter().flat_map(|row| row.chunks(MAX_BUTTONS_PER_ROW)).map(|row| row.iter().map(button));
    Some(InlineKeyboardMarkup::new(rows)).filter(|keyboard| !keyboard.inline_keyboard.is_empty())
}

struct Request<'a> {
    chat: ChatId,
    topic: Option<ThreadId>,
    reply_to: Option<MessageId>,
    keyboard: Option<InlineKeyboardMarkup>,
    content: Content<'a>,
}

enum Content<'a> {
    /// A text, with the id of the preview that it replaces.
    Text(Text, Option<MessageId>),
    File(Upload<'a>),
    Poll {
        question: &'a str,
        options: &'a [String],
        multiple: bool,
    },
}

impl Request<'_> {
    async fn attempt(&self, api: &Api) -> Result<Sent, Failure> {
        let chat = self.chat;
        let message_thread_id = self.topic;
        let reply_parameters = self.reply_to.map(|id| ReplyParameters::new(id).allow_sending_without_reply());
        let reply_markup = self.keyboard.clone().map(Into::into);
        match &self.content {
            Content::Text(text, Some(preview)) => {
                text.edit(api, chat, *preview, self.keyboard.clone()).await?;
                Ok(Sent { message_id: preview.0.into(), poll: None })
            }
            Content::Text(text, None) => {
                api.call(SendMessage { reply_parameters, reply_markup, ..text.message(chat, self.topic) }).await
            }
            Content::File(upload) => {
                let fields = [
                    ("chat_id", json!(chat)),
                    ("message_thread_id", json!(message_thread_id)),
                    ("reply_parameters", json!(reply_parameters)),
                    ("reply_markup", json!(reply_markup)),
                ];
                upload.send(api, fields).await
            }
            Content::Poll { question, options, multiple } => {
                let poll = SendPoll::new(chat, *question, options.iter().map(InputPollOption::new));
                let allows_multiple_answers = Some(*multiple);
                api.call(SendPoll {
                    message_thread_id,
                    reply_parameters,
                    reply_markup,
                    allows_multiple_answers,
                    is_anonymous: Some(false),
                    ..poll
                })
                .await
            }
        }
    }

    /// Drops or changes what Telegram refused, and returns whether a retry is worthwhile. Each change is made only
    /// once.
    fn fall_back(&mut self, first_chat: ChatId, failure: &Failure) -> bool {
        if let Failure::Moved(chat) = *failure
            && self.chat == first_chat
            && chat != first_chat
        {
            self.chat = chat;
            // The new supergroup has its own message ids, so the old ones mean nothing there.
            self.reply_to = None;
            if let Content::Text(_, preview) = &mut self.content {
                *preview = None;
            }
            return true;
        }
        if self.content.fall_back_text(failure) {
            return true;
        }
        if failure.mentions(&["thread not found", "topic"]) {
            // Every topic of a chat has the same readers, so General shows the text to nobody new.
            return self.topic.take().is_some();
        }
        if failure.mentions(&["reply", "replied", "message_id"]) {
            return self.reply_to.take().is_some();
        }
        match &mut self.content {
            Content::File(upload) => upload.fall_back(failure),
            _ => false,
        }
    }
}

impl Content<'_> {
    fn fall_back_text(&mut self, failure: &Failure) -> bool {
        let Self::Text(text, preview) = self else { return false };
        text.fall_back(failure) || (matches!(failure, Failure::Refused(_)) && preview.take().is_some())
    }
}

/// The text of a message, with its formatting options.
pub(crate) struct Text {
    pub text: String,
    pub parse_mode: Option<ParseMode>,
    pub link_preview_options: Option<LinkPreviewOptions>,
}

impl Text {
    pub fn new(part: &Part, link_preview: bool) -> Self {
        let link_preview_options = (!link_preview).then_some(LinkPreviewOptions {
            is_disabled: true,
            url: None,
            prefer_small_media: false,
            prefer_large_media: false,
            show_above_text: false,
        });
        Self { text: part.markup.clone(), parse_mode: Some(ParseMode::Html), link_preview_options }
    }

    pub fn message(&self, chat: ChatId, topic: Option<ThreadId>) -> SendMessage {
        SendMessage {
            message_thread_id: topic,
            parse_mode: self.parse_mode,
            link_preview_options: self.link_preview_options.clone(),
            ..SendMessage::new(chat, &self.text)
        }
    }

    /// Replaces a message's text and its keyboard.
    pub async fn edit(
        &self,
        api: &Api,
        chat: ChatId,
        message: MessageId,
        reply_markup: Option<InlineKeyboardMarkup>,
    ) -> Result<(), Failure> {
        let request = EditMessageText {
            reply_markup,
            parse_mode: self.parse_mode,
            link_preview_options: self.link_preview_options.clone(),
            ..EditMessageText::new(chat, message, &self.text)
        };
        api.call_ignoring_result(request).await.or_else(Failure::unless_unchanged)
    }

    /// Falls back to plain text if Telegram refused the markup, and returns whether it did.
    pub fn fall_back(&mut self, failure: &Failure) -> bool {
        let changed = failure.mentions(&["entity", "entities", "too long"]) && self.parse_mode.take().is_some();
        if changed {
            self.text = render::plain(&self.text);
        }
        changed
    }
}
