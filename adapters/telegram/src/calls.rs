//! Guest mode, in which the bot is mentioned in a chat that it is no member of.
//!
//! Telegram takes one answer to such a call, and only for a short time. That answer can be edited later, so each
//! further message takes its place.

use std::time::Duration;

use pinchbot_common::{Body, CallLimits, MessageId, Outgoing};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use crate::{api::Api, client::Telegram, failure::Failure, send::Text};

/// Telegram does not say how long it waits for the answer. For inline queries it is about ten seconds.
pub(crate) const LIMITS: CallLimits = CallLimits { max_parts: 1, placeholder_after: Some(Duration::from_secs(4)) };

#[derive(Deserialize)]
struct SentGuestMessage {
    inline_message_id: String,
}

pub(crate) async fn answer(telegram: &Telegram, query: &str, outgoing: &Outgoing) -> Result<MessageId, Failure> {
    let Body::Text(part) = &outgoing.body else {
        return Err(Failure::Refused("a call from anywhere is answered in text only".into()));
    };
    let mut text = Text::new(part, telegram.link_preview);
    loop {
        let outcome = match &outgoing.replaces {
            Some(earlier) => edit(&telegram.api, earlier, &text).await.map(|()| earlier.clone()),
            None => post(&telegram.api, query, &text).await,
        };
        match outcome {
            Err(failure) if text.fall_back(&failure) => {}
            outcome => return outcome,
        }
    }
}

async fn post(api: &Api, query: &str, text: &Text) -> Result<MessageId, Failure> {
    let content = with_formatting(json!({"message_text": text.text}), text);
    // An article must have an id and a title, though the chat shows neither.
    let result = json!({"type": "article", "id": "answer", "title": "Answer", "input_message_content": content});
    let body = json!({"guest_query_id": query, "result": result});
    let sent: SentGuestMessage = api.call_by_name("answerGuestQuery", &body).await?;
    Ok(MessageId::new(sent.inline_message_id))
}

async fn edit(api: &Api, message: &MessageId, text: &Text) -> Result<(), Failure> {
    let body = with_formatting(json!({"inline_message_id": message, "text": text.text}), text);
    api.call_by_name::<IgnoredAny>("editMessageText", &body).await.map(drop).or_else(Failure::unless_unchanged)
}

fn with_formatting(mut fields: Value, text: &Text) -> Value {
    if let Some(mode) = text.parse_mode {
        fields["parse_mode"] = json!(mode);
    }
    if let Some(options) = &text.link_preview_options {
        fields["link_preview_options"] = json!(options);
    }
    fields
}
