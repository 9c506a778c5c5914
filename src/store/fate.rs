//! What became of a message.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Waiting,
    NotAllowed,
    /// Kept as context for the next turn.
    NotAddressed,
    /// Not received but sent, unasked. It too is context for the next turn.
    Ours,
    OverLimit,
    OverBudget,
    Command,
    Answered,
    /// The model chose silence.
    HeldBack,
    Stopped,
    Failed,
    /// It kept crashing the bot.
    SetAside,
}

impl Fate {
    pub fn named(name: &str) -> Option<Self> {
        use Fate::*;
        [
            Waiting,
            NotAllowed,
            NotAddressed,
            Ours,
            OverLimit,
            OverBudget,
            Command,
            Answered,
            HeldBack,
            Stopped,
            Failed,
            SetAside,
        ]
        .into_iter()
        .find(|fate| fate.as_str() == name)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::NotAllowed => "not allowed",
            Self::NotAddressed => "not addressed",
            Self::Ours => "ours",
            Self::OverBudget => "over budget",
            Self::OverLimit => "over limit",
            Self::Command => "command",
            Self::Answered => "answered",
            Self::HeldBack => "held back",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
            Self::SetAside => "set aside",
        }
    }
}
