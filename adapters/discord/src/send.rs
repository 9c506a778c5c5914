//! Sends each message exactly once: as an answer to a command, as an edit of a preview, or as a new message.

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_common::{Body, Outgoing, SendError};
use serenity::all::{ChannelId, MessageId};

use crate::{
    client::Discord,
    ids::channel_of,
    limiter::Priority,
    rest::{self, Failure, InteractionHandle, PageStart, Target},
    switches, wire,
};

/// Discord remembers a nonce for "a few minutes".
const NONCE_LIFETIME: TimeDelta = TimeDelta::minutes(1);
/// How far our clock may be ahead of Discord's.
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(2);

impl Discord {
    pub async fn post(&self, outgoing: &Outgoing) -> Result<MessageId, SendError> {
        if let Some(call) = outgoing.interaction.as_ref().filter(|interaction| interaction.is_call) {
            let expired = || SendError::Refused("the time for an answer to this call is over".into());
            return self.answer(&call.handle.parse()?, outgoing, false).await?.ok_or_else(expired);
        }
        let channel = channel_of(&outgoing.address)?;
        let interaction = outgoing.interaction.as_ref();
        let is_private = interaction.is_some_and(|interaction| interaction.is_private);
        let handle = interaction.map(|interaction| interaction.handle.parse::<InteractionHandle>()).transpose()?;
        if is_private && let Some(handle) = &handle {
            let expired = || SendError::Refused("the time for a private answer to this command is over".into());
            return self.answer(handle, outgoing, true).await?.ok_or_else(expired);
        }
        if let Some(id) = self.replace_preview(channel, outgoing).await? {
            if let Some(handle) = &handle {
                // The answer has arrived, so a failure here is ignored.
                self.stop_thinking(handle).await.ok();
            }
            return Ok(id);
        }
        // An answer to a command has no nonce, and an old nonce has expired. In both cases only the history can show a
        // duplicate.
        let lacks_nonce = |since: &DateTime<Utc>| handle.is_some() || Utc::now() - *since > NONCE_LIFETIME;
        if let Some(since) = outgoing.unconfirmed_since.filter(lacks_nonce) {
            // The first part of an answer has the time of the command, not of the attempt.
            let since = handle.as_ref().map_or(since, |handle| since.min(wire::time_of(handle.id.created_at())));
            match self.find_posted(channel, &outgoing.body, since - CLOCK_SKEW).await {
                Ok(Some(id)) => return Ok(id),
                // If the bot may not read the history, a duplicate is better than a lost message.
                Ok(None) | Err(Failure::Refused { .. }) => {}
                Err(failure) => return Err(failure.into()),
            }
        }
        if let Some(handle) = &handle
            && let Some(id) = self.answer(handle, outgoing, false).await?
        {
            return Ok(id);
        }
        self.post_new(channel, outgoing).await.map_err(|it| switches::explain(it, &switches::for_sending(outgoing)))
    }

    /// Edits the preview into the final text. Returns `None` if there is no preview to edit.
    async fn replace_preview(&self, channel: ChannelId, outgoing: &Outgoing) -> Result<Option<MessageId>, Failure> {
        let preview = outgoing.replaces.as_ref().and_then(|id| id.as_str().parse().ok());
        let (Some(preview), Body::Text(_)) = (preview, &outgoing.body) else { return Ok(None) };
        let payload = self.compose(&outgoing.body, &outgoing.buttons);
        match self.rest.replace_body(&Target::InChannel(channel, preview), &payload).await {
            Err(Failure::Refused { .. }) => Ok(None),
            outcome => outcome.map(|()| Some(preview)),
        }
    }

    /// A reply and a voice note each need an extra permission, so the message is tried with fewer features after each
    /// refusal.
    async fn post_new(&self, channel: ChannelId, outgoing: &Outgoing) -> Result<MessageId, Failure> {
        let ping = outgoing.ping.as_ref().and_then(|id| id.as_str().parse().ok());
        let plain = self.compose(&outgoing.body, &outgoing.buttons).with_nonce(&outgoing.nonce).pinging(ping);
        let target = outgoing.reply_to.as_ref().and_then(|id| id.as_str().parse().ok());
        let voice = plain.as_voice_note().await;
        let voiced_reply = voice.as_ref().and_then(|voice| voice.replying_to(channel, target));
        for richer in [voiced_reply, voice, plain.replying_to(channel, target)].into_iter().flatten() {
            match self.rest.post(channel, &richer).await {
                // This is the only sign of it: the history itself is then just empty.
                Err(Failure::Refused { code: rest::REPLY_NEEDS_HISTORY, .. }) => {
                    self.missing_permissions.report(&outgoing.address.chat, &switches::advice(switches::READ_HISTORY));
                }
                Err(Failure::Refused { .. }) => {}
                outcome => return outcome,
            }
        }
        self.rest.post(channel, &plain).await
    }

    /// Looks for the bot's own message with this body in the history, back to `since`.
    async fn find_posted(
        &self,
        channel: ChannelId,
        body: &Body,
        since: DateTime<Utc>,
    ) -> Result<Option<MessageId>, Failure> {
        let bot = self.rest.own_user().await?.id;
        let mut before = None;
        loop {
            let page = self.rest.messages(channel, PageStart::Before(before), Priority::High).await?;
            let recent: Vec<_> = page.iter().filter(|message| message.sent_at() >= since).collect();
            let found = recent.iter().find(|message| message.is_by(bot) && message.shows(body));
            let oldest = page.first().map(|message| message.id);
            if found.is_some() || recent.len() < rest::PAGE_SIZE || oldest == before {
                return Ok(found.map(|message| message.id));
            }
            before = oldest;
        }
    }
}
