//! What became of a message.

/// Each variant is written once, with the name that it has in the database.
macro_rules! statuses {
    ($($(#[$doc:meta])* $status:ident = $name:literal,)*) => {
        /// What has become of a message.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum MessageStatus {
            $($(#[$doc])* $status,)*
        }

        impl MessageStatus {
            pub fn named(name: &str) -> Option<Self> {
                [$(Self::$status),*].into_iter().find(|status| status.as_str() == name)
            }

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$status => $name,)*
                }
            }
        }
    };
}

statuses! {
    Waiting = "waiting",
    NotAllowed = "not allowed",
    /// Kept as context for the next turn.
    NotAddressed = "not addressed",
    /// Not received but sent, unasked. It too is context for the next turn.
    Ours = "ours",
    OverLimit = "over limit",
    OverBudget = "over budget",
    /// Code dealt with it: a chat command, or an internal message that is no longer needed.
    Command = "command",
    Answered = "answered",
    /// The model chose silence.
    HeldBack = "held back",
    Stopped = "stopped",
    Failed = "failed",
    /// It kept crashing the bot or failing, or its row is damaged.
    SetAside = "set aside",
}
