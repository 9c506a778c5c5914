//! Reacts to, edits, pins or deletes an existing message. An edit pings nobody.

use pinchbot_common::{Action, ack};
use reqwest::Method;
use serenity::all::{ChannelId, CreateAllowedMentions, EditMessage, MessageId};

use crate::{
    client::Discord,
    rest::{self, Failure, Target},
};

impl Discord {
    pub async fn perform(&self, channel: ChannelId, message: MessageId, action: &Action) -> Result<(), Failure> {
        let target = self.interactions.private_target(message).await.unwrap_or(Target::InChannel(channel, message));
        // An edit does not inherit the message's allowed mentions, so they are set again.
        let edit = EditMessage::new().allowed_mentions(CreateAllowedMentions::new());
        let outcome = match action {
            Action::React(emoji) => self.reaction(Method::PUT, channel, message, emoji).await,
            Action::Unreact(emoji) => self.reaction(Method::DELETE, channel, message, emoji).await,
            Action::Edit(part) => self.rest.edit(&target, &edit.content(&part.markup)).await,
            Action::RemoveButtons => self.rest.edit(&target, &edit.components(Vec::new())).await,
            Action::Delete => self.rest.delete(&target).await,
            Action::Pin => self.rest.pin(Method::PUT, channel, message).await,
            Action::Unpin => self.rest.pin(Method::DELETE, channel, message).await,
            Action::ClosePoll => match self.rest.close_poll(channel, message).await {
                Err(Failure::Refused { code: rest::POLL_EXPIRED, .. }) => Ok(()),
                outcome => outcome,
            },
        };
        match outcome {
            Err(Failure::Refused { code: rest::UNKNOWN_MESSAGE | rest::UNKNOWN_CHANNEL, .. })
                if action.is_removal() =>
            {
                Ok(())
            }
            outcome => outcome,
        }
    }

    async fn reaction(
        &self,
        method: Method,
        channel: ChannelId,
        message: MessageId,
        emoji: &str,
    ) -> Result<(), Failure> {
        let attempt = async |emoji: &str| {
            match self.rest.reaction(method.clone(), channel, message, emoji).await {
                // A channel allows only a few reactions a second. The second attempt waits as long as Discord asked.
                Err(Failure::RateLimited(_)) => self.rest.reaction(method.clone(), channel, message, emoji).await,
                outcome => outcome,
            }
        };
        match attempt(emoji_for_url(emoji)).await {
            Err(Failure::Refused { code: rest::UNKNOWN_EMOJI | rest::INVALID_FORM, .. }) if emoji != ack::DEFAULT => {
                attempt(ack::DEFAULT).await
            }
            outcome => outcome,
        }
    }
}

/// `<:name:id>` and `<a:name:id>` become `name:id`.
fn emoji_for_url(emoji: &str) -> &str {
    let custom = emoji.strip_prefix("<:").or_else(|| emoji.strip_prefix("<a:"));
    custom.and_then(|custom| custom.strip_suffix('>')).unwrap_or(emoji)
}
