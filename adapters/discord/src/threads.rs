//! Opens a public thread: from a message, on its own, or as a post in a forum.

use serde_json::json;
use serenity::all::{ChannelId, ChannelType, CreateAllowedMentions, CreateThread, MessageId};

use crate::{
    client::Discord,
    limiter::Priority,
    render::render,
    rest::{self, Failure},
    text::truncate,
};

const MAX_NAME_LENGTH: usize = 100;
const UNNAMED: &str = "Thread";

impl Discord {
    pub async fn start_thread(
        &self,
        channel: ChannelId,
        from: Option<MessageId>,
        name: &str,
    ) -> Result<ChannelId, Failure> {
        let name = truncate(&name.split_whitespace().collect::<Vec<_>>().join(" "), MAX_NAME_LENGTH);
        let name = if name.is_empty() { UNNAMED } else { &name };
        if let Some(message) = from {
            match self.rest.start_thread(channel, from, &CreateThread::new(name)).await {
                // A thread has the id of its message.
                Err(Failure::Refused { code: rest::HAS_THREAD, .. }) => return Ok(ChannelId::new(message.get())),
                // The message is gone, was a command from the menu, or is in a forum.
                Err(Failure::Refused { code: rest::UNKNOWN_MESSAGE | rest::WRONG_CHANNEL_TYPE, .. }) => {}
                outcome => return Ok(outcome?.id),
            }
        }
        let parent = self.rest.channel(channel, Priority::High).await?;
        let thread = if parent.is_forum() {
            // A forum post cannot be empty, so the name is also its text.
            let text = render(name, self.settings.text_limit)
                .into_iter()
                .next()
                .map_or_else(|| UNNAMED.to_owned(), |part| part.markup);
            // serenity's builder adds fields that a post's first message does not have.
            let opening = json!({"content": text, "allowed_mentions": CreateAllowedMentions::new()});
            self.rest.start_thread(channel, None, &json!({"name": name, "message": opening})).await
        } else {
            // Without an explicit type, the thread would be private.
            let kind =
                if parent.kind == ChannelType::News { ChannelType::NewsThread } else { ChannelType::PublicThread };
            self.rest.start_thread(channel, None, &CreateThread::new(name).kind(kind)).await
        };
        Ok(thread?.id)
    }
}
