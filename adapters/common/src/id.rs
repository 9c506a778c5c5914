//! A type for each kind of id. Only the adapter that made an id knows what is inside it.
//!
//! Ids stand in session keys, targets and message headers, so an adapter encodes all but letters, digits and `-_.%`.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Whether the text is a whole number. It serves as `Connector::is_id` for platforms with numeric ids.
pub fn is_number(written: &str) -> bool {
    written.parse::<i128>().is_ok()
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn new(id: impl ToString) -> Self {
                Self(id.to_string())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    )*};
}

ids! {
    /// A direct chat, a group or a channel.
    ChatId,
    /// A topic or thread inside a chat.
    ThreadId,
    /// A set of channels with one membership.
    ServerId,
    /// A person or a bot.
    UserId,
    /// A role in a server.
    RoleId,
    /// A message in a chat.
    MessageId,
}
