//! Posts each part once, pinging nobody, and reacts.

use std::str::FromStr;

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_common::{Address, MessageId, Outgoing, SendError, ThreadId, ack};
use reqwest::Method;
use serenity::all::{
    self as model, ButtonStyle, ChannelId, CreateActionRow, CreateAllowedMentions, CreateButton, CreateMessage,
    MessageFlags, MessageReference, MessageReferenceKind, Nonce,
};

use crate::{
    Discord,
    limiter::Priority,
    rest::{self, Failure, Span},
};

/// Discord remembers a nonce for "a few minutes".
const NONCE_LIFE: TimeDelta = TimeDelta::minutes(1);
/// How far our clock may be ahead of Discord's.
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(2);
const BUTTONS_IN_A_ROW: usize = 5;
const LABEL_LENGTH: usize = 80;

pub fn parse_id<Id: FromStr>(id: &str) -> Result<Id, SendError> {
    id.parse().map_err(|_| SendError::Refused(format!("{id:?} is not a Discord id").into()))
}

/// To Discord a thread is a channel.
pub fn channel_of(address: &Address) -> Result<ChannelId, SendError> {
    parse_id(address.thread.as_ref().map_or(address.chat.as_str(), ThreadId::as_str))
}

impl Discord {
    pub async fn post(&self, outgoing: &Outgoing) -> Result<model::MessageId, SendError> {
        let channel = channel_of(&outgoing.address)?;
        if let Some(since) = outgoing.unconfirmed_since.filter(|since| Utc::now() - *since > NONCE_LIFE) {
            match self.find_posted(channel, &outgoing.part.markup, since - CLOCK_SKEW).await {
                Ok(Some(id)) => return Ok(id),
                // Where the bot may not look, a repeat is better than a loss.
                Ok(None) | Err(Failure::Refused { .. }) => {}
                Err(failure) => return Err(failure.into()),
            }
        }
        let plain = self.compose(outgoing);
        if let Some(target) = outgoing.reply_to.as_ref().and_then(|id| id.as_str().parse().ok()) {
            let reference = MessageReference::new(MessageReferenceKind::Default, channel);
            let reply = plain.clone().reference_message(reference.message_id(target).fail_if_not_exists(false));
            match self.rest.post(channel, &reply).await {
                // A reply needs a permission that a plain message does not, and a target that can be replied to.
                Err(Failure::Refused { .. }) => {}
                outcome => return Ok(outcome?.id),
            }
        }
        Ok(self.rest.post(channel, &plain).await?.id)
    }

    fn compose(&self, outgoing: &Outgoing) -> CreateMessage {
        let buttons = outgoing.buttons.chunks(BUTTONS_IN_A_ROW).map(|row| {
            let row = row.iter().map(|button| {
                let label: String = button.label.chars().take(LABEL_LENGTH).collect();
                CreateButton::new(&button.data).label(label).style(ButtonStyle::Secondary)
            });
            CreateActionRow::Buttons(row.collect())
        });
        CreateMessage::new()
            .content(&outgoing.part.markup)
            .allowed_mentions(CreateAllowedMentions::new())
            .nonce(Nonce::String(outgoing.nonce.clone()))
            .enforce_nonce(true)
            .flags(if self.settings.link_preview { MessageFlags::empty() } else { MessageFlags::SUPPRESS_EMBEDS })
            .components(buttons.collect())
    }

    /// Reads back as far as `since`. History shows no nonces, so the part is known by its text.
    async fn find_posted(
        &self,
        channel: ChannelId,
        text: &str,
        since: DateTime<Utc>,
    ) -> Result<Option<model::MessageId>, Failure> {
        let bot = self.rest.own_user().await?.id;
        let mut before = None;
        loop {
            let page = self.rest.messages(channel, Span::Before(before), Priority::Front).await?;
            let recent: Vec<_> = page.iter().filter(|message| message.sent_at() >= since).collect();
            let found = recent.iter().find(|message| message.is_by(bot) && message.content.trim() == text.trim());
            let oldest = page.first().map(|message| message.id);
            if found.is_some() || recent.len() < rest::PAGE || oldest == before {
                return Ok(found.map(|message| message.id));
            }
            before = oldest;
        }
    }

    pub async fn reaction(
        &self,
        method: Method,
        address: &Address,
        message: &MessageId,
        emoji: &str,
    ) -> Result<(), SendError> {
        let (channel, message) = (channel_of(address)?, parse_id(message.as_str())?);
        let attempt = async |emoji: &str| {
            match self.rest.reaction(method.clone(), channel, message, emoji).await {
                // A channel takes only a few reactions a second. The limiter now knows how long to wait.
                Err(Failure::Limited(_)) => self.rest.reaction(method.clone(), channel, message, emoji).await,
                outcome => outcome,
            }
        };
        match attempt(spelled_for_url(emoji)).await {
            Err(Failure::Refused { code: rest::UNKNOWN_EMOJI | rest::INVALID_FORM, .. }) if emoji != ack::DEFAULT => {
                Ok(attempt(ack::DEFAULT).await?)
            }
            outcome => Ok(outcome?),
        }
    }
}

/// `<:name:id>` and `<a:name:id>` become `name:id`.
fn spelled_for_url(emoji: &str) -> &str {
    let custom = emoji.strip_prefix("<:").or_else(|| emoji.strip_prefix("<a:"));
    custom.and_then(|custom| custom.strip_suffix('>')).unwrap_or(emoji)
}
