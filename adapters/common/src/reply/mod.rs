//! Parses a model's output, once, into the text that people may see and the directives that go with it.
//!
//! Every way out uses this parser, so reasoning and tokens reach no chat. Inside code, tags and tokens are text.

mod tags;
#[cfg(test)]
mod tests;
mod token;

use crate::MessageId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// The visible Markdown. Empty when nothing should be sent.
    pub text: String,
    pub reply_to: Option<Target>,
    /// The token that stood alone or at an edge of the text.
    pub token: Option<Token>,
}

/// The message that a reply should be attached to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The one that started the turn.
    Current,
    /// As the model wrote it, so there may be no such message.
    Message(MessageId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    NoReply,
    HeartbeatOk,
}

pub fn parse(output: &str) -> Reply {
    let visible = tags::strip(output);
    let (text, token) = token::strip(&visible.text, visible.ends_in_code());
    Reply { text: trim_blank_lines(text).to_owned(), reply_to: visible.reply_to, token }
}

/// Trims `text` but for the indentation of its first line.
fn trim_blank_lines(text: &str) -> &str {
    let text = text.trim_end();
    let (blank, _) = text.split_at(text.len() - text.trim_start().len());
    text.split_at(blank.rfind('\n').map_or(0, |at| at + 1)).1
}
