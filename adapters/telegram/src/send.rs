//! Sends one part of a reply.
//!
//! The text matters most: where Telegram refuses its markup, reply target or topic, it goes without them.

use std::time::{Duration, Instant};

use pinchbot_common::{Button, MessageId, Outgoing, Pace, Pacer};
use serde::Deserialize;
use teloxide::{
    payloads::SendMessage,
    types::{ChatId, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, ParseMode, ReplyParameters},
};
use tracing::debug;

use crate::{Telegram, api::Failure, ids, render};

/// Telegram's Bot FAQ allows about one message a second in a chat, and short bursts.
const CHAT_PACE: Pace = Pace { interval: Duration::from_secs(1), burst: 8 };
/// Twenty a minute in a group, the burst included.
const GROUP_PACE: Pace = Pace { interval: Duration::from_secs(5), burst: 8 };
/// Thirty a second in all.
const OVERALL_PACE: Pace = Pace { interval: Duration::from_millis(34), burst: 30 };

/// More than this would squeeze the labels on a phone.
const BUTTONS_IN_A_ROW: usize = 3;

pub(crate) async fn send(telegram: &Telegram, outgoing: &Outgoing) -> Result<MessageId, Failure> {
    #[derive(Deserialize)]
    struct Sent {
        message_id: i64,
    }

    let chat = ids::chat(&outgoing.address.chat)?;
    let mut request = request(chat, outgoing, telegram.link_preview);
    telegram.pacing.wait_for_turn(chat).await;
    loop {
        match telegram.api.call(request.clone()).await {
            Ok(Sent { message_id }) => return Ok(MessageId::new(message_id)),
            Err(failure) if mend(&mut request, chat, &failure) => debug!("Sending to Telegram another way: {failure}"),
            Err(failure) => return Err(failure),
        }
    }
}

fn request(chat: ChatId, outgoing: &Outgoing, link_preview: bool) -> SendMessage {
    let reply_to = outgoing.reply_to.as_ref().and_then(|id| ids::message(id).ok());
    SendMessage {
        parse_mode: Some(ParseMode::Html),
        message_thread_id: ids::topic(&outgoing.address),
        reply_parameters: reply_to.map(|id| ReplyParameters::new(id).allow_sending_without_reply()),
        reply_markup: (!outgoing.buttons.is_empty()).then(|| keyboard(&outgoing.buttons).into()),
        link_preview_options: (!link_preview).then_some(LinkPreviewOptions {
            is_disabled: true,
            url: None,
            prefer_small_media: false,
            prefer_large_media: false,
            show_above_text: false,
        }),
        ..SendMessage::new(chat, &outgoing.part.markup)
    }
}

fn keyboard(buttons: &[Button]) -> InlineKeyboardMarkup {
    let button = |button: &Button| InlineKeyboardButton::callback(&button.label, &button.data);
    InlineKeyboardMarkup::new(buttons.chunks(BUTTONS_IN_A_ROW).map(|row| row.iter().map(button)))
}

/// Changes what was refused, and says whether anything changed. Each change can be made only once.
fn mend(request: &mut SendMessage, first_chat: ChatId, failure: &Failure) -> bool {
    match *failure {
        Failure::Moved(chat) if request.chat_id == first_chat.into() && chat != first_chat => {
            request.chat_id = chat.into();
            // The supergroup numbers its messages afresh.
            request.reply_parameters = None;
            true
        }
        _ if failure.is_about(&["entity", "entities", "too long"]) && request.parse_mode.is_some() => {
            request.parse_mode = None;
            request.text = render::plain(&request.text);
            true
        }
        // Every topic of a chat has the same readers, so General shows the text to nobody new.
        _ if failure.is_about(&["thread not found", "topic"]) => request.message_thread_id.take().is_some(),
        _ if failure.is_about(&["reply", "replied", "message_id"]) => request.reply_parameters.take().is_some(),
        _ => false,
    }
}

pub(crate) struct Pacing {
    chats: Pacer<ChatId>,
    groups: Pacer<ChatId>,
    overall: Pacer<()>,
}

impl Pacing {
    pub fn new() -> Self {
        Self { chats: Pacer::new(CHAT_PACE), groups: Pacer::new(GROUP_PACE), overall: Pacer::new(OVERALL_PACE) }
    }

    /// The overall slot is booked last, so that a chat that must wait does not keep one from the others.
    async fn wait_for_turn(&self, chat: ChatId) {
        pause(self.reserve_in(chat, Instant::now())).await;
        pause(self.overall.reserve((), Instant::now())).await;
    }

    /// A group's pace is the stricter in every way, so it needs no other.
    fn reserve_in(&self, chat: ChatId, now: Instant) -> Duration {
        if ids::is_group(chat) { &self.groups } else { &self.chats }.reserve(chat, now)
    }
}

/// Even a sleep of zero would last until the timer's next tick.
async fn pause(wait: Duration) {
    if !wait.is_zero() {
        tokio::time::sleep(wait).await;
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_flooded_chat_holds_up_no_other() {
        let pacing = Pacing::new();
        let goes_at_once = |chat| pacing.wait_for_turn(ChatId(chat)).now_or_never().is_some();
        assert!((0..5).all(|_| goes_at_once(-1)));
        assert!((0..100).filter(|_| goes_at_once(-1)).count() < 10);
        assert!((1..=20).all(goes_at_once));
    }

    #[tokio::test]
    async fn twenty_five_chats_go_at_once_but_a_thousand_do_not() {
        let pacing = Pacing::new();
        let goes_at_once = |chat| pacing.wait_for_turn(ChatId(chat)).now_or_never().is_some();
        assert!((1..=25).all(goes_at_once));
        assert!(!(26..=1000).all(goes_at_once));
    }

    #[test]
    fn a_group_gets_twenty_messages_in_a_minute_and_a_person_more() {
        let (pacing, now) = (Pacing::new(), Instant::now());
        let in_a_minute = |chat| (0..100).filter(|_| pacing.reserve_in(ChatId(chat), now).as_secs() <= 60).count();
        assert_eq!((in_a_minute(-1), in_a_minute(1)), (20, 68));
    }
}
