//! Why a model stopped writing. An answer counts as whole only if the provider's word for that is a known one.

use crate::{failure::FailureClass, message::CutShort};

const WHOLE: &[&str] = &[
    "",
    "null",
    "stop",
    "stop_sequence",
    "end",
    "end_turn",
    "eos",
    "eos_token",
    "complete",
    "completed",
    "tool_call",
    "tool_calls",
    "tool_use",
    "function_call",
];
const OUTPUT_LIMIT: &[&str] = &["length", "max_tokens", "max_output_tokens"];
const WINDOW_FULL: &[&str] = &["model_context_window_exceeded", "model_length"];
const FAULT_WORDS: &[&str] = &["error", "insufficient_system_resource", "abort", "cancel", "timeout"];

/// Why a model stopped writing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    Whole,
    OutputLimit,
    WindowFull,
    /// The server failed on the way, so the same request may work.
    Fault,
    /// The server could not read a tool call that the model wrote.
    BadCall,
    /// The provider stopped it, as its filter does, or for a reason that is not known here.
    Halted,
}

impl Stop {
    pub fn named(reason: &str) -> Self {
        match reason.to_lowercase().as_str() {
            reason if WHOLE.contains(&reason) => Self::Whole,
            reason if OUTPUT_LIMIT.contains(&reason) => Self::OutputLimit,
            reason if WINDOW_FULL.contains(&reason) => Self::WindowFull,
            reason if reason.contains("malformed") => Self::BadCall,
            reason if FAULT_WORDS.iter().any(|word| reason.contains(word)) => Self::Fault,
            _ => Self::Halted,
        }
    }

    /// Returns the failure, if nothing of an answer that stopped this way can be used.
    pub fn failure(self, is_blank: impl Fn() -> bool) -> Option<FailureClass> {
        match self {
            Self::Fault => Some(FailureClass::Unavailable),
            Self::BadCall => Some(FailureClass::BadCall),
            Self::Halted if is_blank() => Some(FailureClass::Other),
            _ => None,
        }
    }

    pub fn cut_short(self) -> Option<CutShort> {
        match self {
            Self::Whole => None,
            Self::OutputLimit | Self::WindowFull => Some(CutShort::AtLimit),
            Self::Fault | Self::BadCall | Self::Halted => Some(CutShort::ByProvider),
        }
    }
}
