//! Reacts to, edits, pins or deletes a message. An action that is done already succeeds, so any action can be retried.

use pinchbot_common::{Action, Part};
use teloxide::{
    payloads::{DeleteMessage, EditMessageCaption, EditMessageReplyMarkup, PinChatMessage, StopPoll, UnpinChatMessage},
    types::{ChatId, MessageId},
};

use crate::{client::Telegram, failure::Failure, send::Text};

pub(crate) async fn act(telegram: &Telegram, chat: ChatId, message: MessageId, action: &Action) -> Result<(), Failure> {
    let Telegram { api, reactions, .. } = telegram;
    let outcome = match action {
        Action::React(emoji) => reactions.add(api, (chat, message), emoji).await,
        Action::Unreact(emoji) => reactions.remove(api, (chat, message), emoji).await,
        Action::Edit(part) => edit(telegram, chat, message, part).await,
        Action::Delete => api.call_ignoring_result(DeleteMessage::new(chat, message)).await,
        Action::Pin => {
            let quietly = PinChatMessage { disable_notification: Some(true), ..PinChatMessage::new(chat, message) };
            api.call_ignoring_result(quietly).await
        }
        Action::Unpin => {
            let request = UnpinChatMessage { message_id: Some(message), ..UnpinChatMessage::new(chat) };
            api.call_ignoring_result(request).await
        }
        Action::RemoveButtons => api.call_ignoring_result(EditMessageReplyMarkup::new(chat, message)).await,
        Action::ClosePoll => match api.call_ignoring_result(StopPoll::new(chat, message)).await {
            Err(failure) if failure.mentions(&["already been closed"]) => Ok(()),
            outcome => outcome,
        },
    };
    match outcome {
        Err(failure) if action.is_removal() && failure.is_message_gone() => Ok(()),
        outcome => outcome.or_else(Failure::unless_unchanged),
    }
}

/// A message that holds a file has a caption in place of a text.
async fn edit(telegram: &Telegram, chat: ChatId, message: MessageId, part: &Part) -> Result<(), Failure> {
    let mut text = Text::new(part, telegram.link_preview);
    telegram.pacing.wait_for_slot(chat).await;
    loop {
        match text.edit(&telegram.api, chat, message, None).await {
            Err(failure) if text.fall_back(&failure) => {}
            Err(failure) if failure.mentions(&["no text in the message"]) => break,
            outcome => return outcome,
        }
    }
    let caption = Some(text.text);
    let parse_mode = text.parse_mode;
    let request = EditMessageCaption { caption, parse_mode, ..EditMessageCaption::new(chat, message) };
    telegram.api.call_ignoring_result(request).await
}
