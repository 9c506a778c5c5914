//! Talks to language models.

mod failure;
mod message;

pub use failure::{Class, Failure};
pub use message::{Assistant, Completion, Message, Native, Request, ToolCall, ToolSpec, Usage, estimate_tokens};
