//! The title of a server's channel, which names the server too.

use crate::Untrusted;

/// Returns a title such as `#general (Garden)`.
pub fn channel_title(channel: &str, server: &str) -> Untrusted {
    Untrusted::new(format!("#{channel} ({server})"))
}

/// Returns `#general` and `Garden` again, or `None` for a title of another form.
pub fn split_channel_title(title: &str) -> Option<(&str, &str)> {
    title.strip_suffix(')')?.split_once(" (").filter(|(channel, _)| channel.starts_with('#'))
}
