//! Shows an answer in one message while it is written. A preview never waits, and never uses up a channel's rate limit.

use std::time::Instant;

use pinchbot_common::{Body, Part};
use serenity::all::{ChannelId, MessageId};

use crate::{
    client::Discord,
    limiter::Bucket,
    rest::{Failure, Target},
};

impl Discord {
    /// Returns the message that shows the preview, or `None` if every preview so far was skipped.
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
            Some(message) => {
                self.rest.replace_body(&Target::InChannel(channel, message), &payload).await.map(|()| shown)
            }
            None => self.rest.post(channel, &payload).await.map(Some),
        }
    }
}
