//! Shows an answer as it grows, in one message. A preview never waits, and never takes a channel's last request.

use std::time::Instant;

use pinchbot_common::{Body, Part};
use serenity::all::{ChannelId, MessageId};

use crate::{
    Discord,
    limiter::Bucket,
    rest::{Failure, Target},
};

impl Discord {
    /// Returns the message that shows it, which is none while the first preview has been skipped.
    pub async fn show_preview(
        &self,
        channel: ChannelId,
        shown: Option<MessageId>,
        part: &Part,
    ) -> Result<Option<MessageId>, Failure> {
        let bucket = if shown.is_some() { Bucket::edit(channel) } else { Bucket::send(channel) };
        if !self.rest.has_spare(bucket) || !self.previews.admit(channel, Instant::now()) {
            return Ok(shown);
        }
        let body = Body::Text(part.clone());
        let payload = self.compose(&body, &[]);
        match shown {
            Some(message) => self.rest.fill(&Target::InChannel(channel, message), &payload).await.map(|()| shown),
            None => self.rest.post(channel, &payload).await.map(Some),
        }
    }
}
