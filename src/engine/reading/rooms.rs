//! What a room is called.

use pinchbot_common::{Envelope, Untrusted, Venue};

/// Going by one of its messages. A guest's direct chat has the name of the guest.
pub fn room_name(Envelope { trusted, content }: &Envelope) -> Option<&Untrusted> {
    if trusted.venue == Venue::Direct { Some(&content.sender_name) } else { content.chat_title.as_ref() }
}
