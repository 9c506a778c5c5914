//! Parses a model's output, once, into the text that people may see and the directives that go with it.
//!
//! All outgoing text passes through this parser, so reasoning, tokens and written calls never reach a chat. Inside code,
//! or as a word of a sentence, they are plain text.

mod calls;
mod lines;
mod mark;
mod quoted;
mod sentence;
mod tags;
mod template;
#[cfg(test)]
mod tests;
mod token;
mod value;

pub use self::{
    calls::{WrittenCall, bare_calls},
    quoted::{spells_out, with_calls_as_code},
    token::reports_quiet,
    value::loose_json,
};
use crate::MessageId;

/// A model's output, parsed into visible text and directives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// The visible Markdown. Empty when no text should be sent.
    pub text: String,
    pub reply_to: Option<Target>,
    /// The token that stood alone, at an edge of the text or between its sentences.
    pub token: Option<Token>,
    /// The paths and addresses of `MEDIA:` lines, each once. Nothing has checked that they may be sent.
    pub media: Vec<String>,
    /// `[[audio_as_voice]]`: audio among the media is a voice note.
    pub as_voice: bool,
    /// `[[tts]]`: the text is to be spoken.
    pub speak: bool,
    /// The tool calls that were written as text, in a template's marks.
    pub calls: Vec<WrittenCall>,
}

impl Reply {
    /// Whether the model has neither answered nor chosen silence, as when it has only thought.
    pub fn is_blank(&self) -> bool {
        self.text.is_empty() && self.token.is_none() && self.media.is_empty() && self.calls.is_empty()
    }
}

/// The message that a reply should be attached to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The message that started the turn.
    Current,
    /// The id that the model wrote. There may be no such message.
    Message(MessageId),
}

/// A word with which the model asks for silence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    NoReply,
    HeartbeatOk,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Streaming,
    Complete,
}

pub fn parse(output: &str) -> Reply {
    let visible = tags::strip(output, Stage::Complete);
    let body = lines::strip(&visible, Stage::Complete);
    let (text, token) = token::strip(&body.text, body.ends_in_code);
    let text = trim_blank_lines(text);
    let is_all_silent = visible.has_silent_block && text.is_empty();
    Reply {
        text: text.to_owned(),
        reply_to: visible.reply_to,
        token: body.token.or(token).or(is_all_silent.then_some(Token::NoReply)),
        media: body.media,
        as_voice: visible.as_voice,
        speak: visible.speak,
        calls: visible.calls,
    }
}

/// Returns what may be shown of an answer that is still being written. The result may shrink as well as grow.
///
/// Reasoning that has no opening tag cannot be told from an answer until its `</think>` comes.
pub fn settled(so_far: &str) -> String {
    // A run of backticks may yet grow, and then no longer close the code before it.
    let visible = tags::strip(so_far.trim_end_matches('`'), Stage::Streaming);
    let body = lines::strip(&visible, Stage::Streaming);
    // JSON may turn out to be a call or a token.
    let (text, _) = body.text.split_at(calls::bare_start(&body.text).unwrap_or(body.text.len()));
    trim_blank_lines(token::settled(text)).to_owned()
}

/// Trims `text` but for the indentation of its first line.
fn trim_blank_lines(text: &str) -> &str {
    let text = text.trim_end();
    let (blank, _) = text.split_at(text.len() - text.trim_start().len());
    text.split_at(blank.rfind('\n').map_or(0, |at| at + 1)).1
}
