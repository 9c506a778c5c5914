//! Shows an answer that is still being written: as a draft in a direct chat, and elsewhere as one edited message.
//!
//! A preview never waits. It is skipped if it comes too soon, or if it would delay real messages.

use std::{sync::atomic::Ordering, time::Instant};

use pinchbot_common::{Address, MessageId, Pacer, Part, Preview};
use serde::Serialize;
use teloxide::{
    requests::Payload,
    types::{ChatId, ParseMode, ThreadId},
};
use tracing::info;

use crate::{client::Telegram, failure::Failure, ids, send::Text, wire::Sent};

/// A chat or topic has only one answer in progress, and Telegram animates the changes to a draft that keeps its id.
const DRAFT_ID: i32 = 1;

pub(crate) async fn show(
    telegram: &Telegram,
    address: &Address,
    message: Option<&MessageId>,
    part: &Part,
) -> Result<Preview, Failure> {
    let Telegram { api, previews, pacing, timing, .. } = telegram;
    let chat = ids::chat(&address.chat)?;
    let topic = ids::topic(address);
    let is_due = |pacer: &Pacer<_>| pacer.admit(address.clone(), Instant::now()) && pacing.spare(chat, Instant::now());

    if message.is_none() && !ids::is_group(chat) && !previews.server_lacks_drafts.load(Ordering::Relaxed) {
        let outcome = if is_due(&previews.drafts) {
            api.call_ignoring_result(SendMessageDraft::new(chat, topic, part)).await
        } else {
            Ok(())
        };
        match outcome {
            Err(failure) if means_no_drafts(&failure) => {
                info!("This Telegram server takes no drafts, so previews are edited messages");
                previews.server_lacks_drafts.store(true, Ordering::Relaxed);
            }
            outcome => return outcome.map(|()| Preview { message: None, again_after: timing.between_drafts }),
        }
    }

    if !is_due(&previews.edits) {
        return Ok(Preview { message: message.cloned(), again_after: timing.between_edits });
    }
    // Link previews are off, because a half-written link must not be fetched.
    let text = Text::new(part, false);
    let message = match message {
        None => Some(MessageId::new(api.call::<Sent>(text.message(chat, topic)).await?.message_id)),
        Some(message) => match text.edit(api, chat, ids::message(message)?, None).await {
            Err(failure) if failure.is_message_gone() => None,
            outcome => outcome.map(|()| Some(message.clone()))?,
        },
    };
    Ok(Preview { message, again_after: timing.between_edits })
}

/// A server answers an unknown method just as it answers a malformed token.
fn means_no_drafts(failure: &Failure) -> bool {
    matches!(failure, Failure::Token) || failure.mentions(&["method", "draft"])
}

/// The request `sendMessageDraft`, which teloxide does not have yet.
#[derive(Serialize)]
struct SendMessageDraft {
    chat_id: ChatId,
    #[serde(skip_serializing_if = "Option::is_none")]
    message_thread_id: Option<ThreadId>,
    draft_id: i32,
    text: String,
    parse_mode: ParseMode,
}

impl SendMessageDraft {
    fn new(chat_id: ChatId, message_thread_id: Option<ThreadId>, part: &Part) -> Self {
        Self { chat_id, message_thread_id, draft_id: DRAFT_ID, text: part.markup.clone(), parse_mode: ParseMode::Html }
    }
}

impl Payload for SendMessageDraft {
    type Output = bool;
    const NAME: &'static str = "sendMessageDraft";
}
