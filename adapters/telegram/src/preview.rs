//! Shows an answer that is still being written: as a draft in a direct chat, and elsewhere as one edited message.
//!
//! A preview never waits. One that comes too soon, or that messages would have to wait for, is skipped.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

use pinchbot_common::{Address, MessageId, Pace, Pacer, Part, Preview};
use serde::Serialize;
use teloxide::{
    requests::Payload,
    types::{ChatId, ParseMode, ThreadId},
};
use tracing::info;

use crate::{Telegram, Timing, failure::Failure, ids, send::Text, wire::Sent};

/// A chat or topic has one answer under way, and Telegram animates the changes to a draft that keeps its id.
const DRAFT_ID: i32 = 1;

pub(crate) struct Previews {
    drafts: Pacer<Address>,
    edits: Pacer<Address>,
    server_lacks_drafts: AtomicBool,
}

impl Previews {
    pub fn new(timing: &Timing) -> Self {
        let pacer = |interval| Pacer::new(Pace { interval, burst: 1 });
        let drafts = pacer(timing.between_drafts);
        let edits = pacer(timing.between_edits);
        Self { drafts, edits, server_lacks_drafts: AtomicBool::new(false) }
    }
}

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
        let outcome =
            if is_due(&previews.drafts) { api.tell(SendMessageDraft::new(chat, topic, part)).await } else { Ok(()) };
        match outcome {
            Err(failure) if means_no_drafts(&failure) => {
                info!("This Telegram server takes no drafts, so previews are edited messages");
                previews.server_lacks_drafts.store(true, Ordering::Relaxed);
            }
            outcome => return outcome.map(|()| Preview { message: None, again_after: timing.between_drafts }),
        }
    }

    // A link that is half written must not be fetched.
    let text = Text::new(part, false);
    let message = match message {
        _ if !is_due(&previews.edits) => message.cloned(),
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
    matches!(failure, Failure::Token) || failure.is_about(&["method", "draft"])
}

/// Newer than teloxide.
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
