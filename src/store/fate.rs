//! What became of a message.

/// Each variant is written once, with the name that it has in the database.
macro_rules! fates {
    ($($(#[$doc:meta])* $fate:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fate {
            $($(#[$doc])* $fate,)*
        }

        impl Fate {
            pub fn named(name: &str) -> Option<Self> {
                [$(Self::$fate),*].into_iter().find(|fate| fate.as_str() == name)
            }

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$fate => $name,)*
                }
            }
        }
    };
}

fates! {
    Waiting = "waiting",
    NotAllowed = "not allowed",
    /// Kept as context for the next turn.
    NotAddressed = "not addressed",
    /// Not received but sent, unasked. It too is context for the next turn.
    Ours = "ours",
    OverLimit = "over limit",
    OverBudget = "over budget",
    Command = "command",
    Answered = "answered",
    /// The model chose silence.
    HeldBack = "held back",
    Stopped = "stopped",
    Failed = "failed",
    /// It kept crashing the bot or failing, or its row is damaged.
    SetAside = "set aside",
}
