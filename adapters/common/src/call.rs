//! Calls from anywhere: someone asks the bot in a chat without its being a member there.
//!
//! A call's envelope never holds the chat's real id, which may equal that of a chat that the bot knows. It has a
//! made-up id, so it is a room of its own, and no platform would take a message for it but as the call's answer.

use std::time::Duration;

use crate::{ChatId, Interaction, Trusted, Venue};

/// What a platform allows in answer to one call.
#[derive(Clone, Copy, Debug)]
pub struct CallLimits {
    pub max_parts: usize,
    /// If no answer is ready after this long, the platform needs a placeholder, which the answer then replaces.
    pub placeholder_after: Option<Duration>,
}

impl Trusted {
    /// Makes the message a call. `id` is the platform's id for that, and `handle` what the adapter needs to answer it.
    pub fn make_a_call(&mut self, id: &str, handle: String) {
        let id: String = url::form_urlencoded::byte_serialize(id.as_bytes()).collect();
        self.address = ChatId::new(format!("call-{}", id.replace('+', "%20").replace('*', "%2A"))).into();
        self.venue = Venue::Anywhere;
        self.mentioned = true;
        self.album = None;
        // Roles in someone else's server say nothing here.
        self.sender.roles.clear();
        self.interaction = Some(Interaction { handle, is_private: false, is_call: true });
    }
}
