//! Posts each message once: as an answer to a command, over a preview, or anew.

use chrono::{DateTime, TimeDelta, Utc};
use pinchbot_common::{Body, Outgoing, SendError};
use serenity::all::{ChannelId, MessageId};

use crate::{
    Discord,
    ids::channel_of,
    interactions::Handle,
    limiter::Priority,
    rest::{self, Failure, Span, Target},
    wire::{self, Message},
};

/// Discord remembers a nonce for "a few minutes".
const NONCE_LIFE: TimeDelta = TimeDelta::minutes(1);
/// How far our clock may be ahead of Discord's.
const CLOCK_SKEW: TimeDelta = TimeDelta::seconds(2);

/// Whether a message shows this body. History has no nonces, so that is all it can be known by.
pub fn shows(message: &Message, body: &Body) -> bool {
    // Discord rewrites the other characters of a file's name.
    let letters = |name: &str| name.chars().filter(char::is_ascii_alphanumeric).collect::<String>();
    match body {
        Body::Text(part) => message.content.trim() == part.markup.trim(),
        Body::File { name, .. } => message.attachments.iter().any(|file| letters(&file.filename) == letters(name)),
        Body::Poll { question, .. } => {
            message.poll.as_ref().is_some_and(|poll| poll.question.text.trim() == question.trim())
        }
    }
}

impl Discord {
    pub async fn post(&self, outgoing: &Outgoing) -> Result<MessageId, SendError> {
        let channel = channel_of(&outgoing.address)?;
        let interaction = outgoing.interaction.as_ref();
        let is_private = interaction.is_some_and(|interaction| interaction.is_private);
        let handle = interaction.map(|interaction| interaction.handle.parse::<Handle>()).transpose()?;
        if is_private && let Some(handle) = &handle {
            let lapsed = || SendError::Refused("the time for a private answer to this command is over".into());
            return self.answer(handle, outgoing, true).await?.ok_or_else(lapsed);
        }
        if let Some(id) = self.replace(channel, outgoing).await? {
            if let Some(handle) = &handle {
                // The answer has arrived, whatever comes of this.
                self.stop_thinking(handle).await.ok();
            }
            return Ok(id);
        }
        // An answer to a command carries no nonce.
        let unguarded = |since: &DateTime<Utc>| handle.is_some() || Utc::now() - *since > NONCE_LIFE;
        if let Some(since) = outgoing.unconfirmed_since.filter(unguarded) {
            // Its first part dates from the command, not from the try.
            let since = handle.as_ref().map_or(since, |handle| since.min(wire::time_of(handle.id.created_at())));
            match self.find_posted(channel, &outgoing.body, since - CLOCK_SKEW).await {
                Ok(Some(id)) => return Ok(id),
                // Where the bot may not look, a repeat is better than a loss.
                Ok(None) | Err(Failure::Refused { .. }) => {}
                Err(failure) => return Err(failure.into()),
            }
        }
        if let Some(handle) = &handle
            && let Some(id) = self.answer(handle, outgoing, false).await?
        {
            return Ok(id);
        }
        Ok(self.post_anew(channel, outgoing).await?)
    }

    /// `None` where there is no preview that the text can take over.
    async fn replace(&self, channel: ChannelId, outgoing: &Outgoing) -> Result<Option<MessageId>, Failure> {
        let preview = outgoing.replaces.as_ref().and_then(|id| id.as_str().parse().ok());
        let (Some(preview), Body::Text(_)) = (preview, &outgoing.body) else { return Ok(None) };
        let payload = self.compose(&outgoing.body, &outgoing.buttons);
        match self.rest.fill(&Target::InChannel(channel, preview), &payload).await {
            Err(Failure::Refused { .. }) => Ok(None),
            outcome => outcome.map(|()| Some(preview)),
        }
    }

    /// A reply and a voice note each need a permission that a plain message does not, so each is given up in turn.
    async fn post_anew(&self, channel: ChannelId, outgoing: &Outgoing) -> Result<MessageId, Failure> {
        let plain = self.compose(&outgoing.body, &outgoing.buttons).once(&outgoing.nonce);
        let target = outgoing.reply_to.as_ref().and_then(|id| id.as_str().parse().ok());
        let voice = plain.as_voice_note().await;
        let voiced_reply = voice.as_ref().and_then(|voice| voice.replying_to(channel, target));
        for richer in [voiced_reply, voice, plain.replying_to(channel, target)].into_iter().flatten() {
            match self.rest.post(channel, &richer).await {
                Err(Failure::Refused { .. }) => {}
                outcome => return outcome,
            }
        }
        self.rest.post(channel, &plain).await
    }

    /// Reads back as far as `since`.
    async fn find_posted(
        &self,
        channel: ChannelId,
        body: &Body,
        since: DateTime<Utc>,
    ) -> Result<Option<MessageId>, Failure> {
        let bot = self.rest.own_user().await?.id;
        let mut before = None;
        loop {
            let page = self.rest.messages(channel, Span::Before(before), Priority::Front).await?;
            let recent: Vec<_> = page.iter().filter(|message| message.sent_at() >= since).collect();
            let found = recent.iter().find(|message| message.is_by(bot) && shows(message, body));
            let oldest = page.first().map(|message| message.id);
            if found.is_some() || recent.len() < rest::PAGE || oldest == before {
                return Ok(found.map(|message| message.id));
            }
            before = oldest;
        }
    }
}
