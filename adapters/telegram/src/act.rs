//! Does something to one message. Finding it done already is a success, so any action can be tried again.

use pinchbot_common::{Action, Part};
use teloxide::{
    payloads::{DeleteMessage, EditMessageCaption, EditMessageReplyMarkup, PinChatMessage, UnpinChatMessage},
    types::{ChatId, MessageId},
};

use crate::{Telegram, failure::Failure, send::Text};

pub(crate) async fn act(telegram: &Telegram, chat: ChatId, message: MessageId, action: &Action) -> Result<(), Failure> {
    let Telegram { api, reactions, .. } = telegram;
    let outcome = match action {
        Action::React(emoji) => reactions.add(api, (chat, message), emoji).await,
        Action::Unreact(emoji) => reactions.remove(api, (chat, message), emoji).await,
        Action::Edit(part) => edit(telegram, chat, message, part).await,
        Action::Delete => api.tell(DeleteMessage::new(chat, message)).await,
        Action::Pin => {
            let quietly = PinChatMessage { disable_notification: Some(true), ..PinChatMessage::new(chat, message) };
            api.tell(quietly).await
        }
        Action::Unpin => {
            let request = UnpinChatMessage { message_id: Some(message), ..UnpinChatMessage::new(chat) };
            api.tell(request).await
        }
        Action::RemoveButtons => api.tell(EditMessageReplyMarkup::new(chat, message)).await,
    };
    match outcome {
        Err(failure) if action.takes_away() && failure.is_message_gone() => Ok(()),
        outcome => outcome.or_else(Failure::unless_unchanged),
    }
}

/// A message that holds a file has a caption in place of a text.
async fn edit(telegram: &Telegram, chat: ChatId, message: MessageId, part: &Part) -> Result<(), Failure> {
    let mut text = Text::new(part, telegram.link_preview);
    telegram.pacing.wait_for_turn(chat).await;
    loop {
        match text.edit(&telegram.api, chat, message, None).await {
            Err(failure) if text.mend(&failure) => {}
            Err(failure) if failure.is_about(&["no text in the message"]) => break,
            outcome => return outcome,
        }
    }
    let caption = Some(text.text);
    let parse_mode = text.parse_mode;
    let request = EditMessageCaption { caption, parse_mode, ..EditMessageCaption::new(chat, message) };
    telegram.api.tell(request).await
}
