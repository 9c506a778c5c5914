//! Parses a model's output, once, into the text that people may see and the directives that go with it.
//!
//! All outgoing text passes through this parser, so reasoning and tokens never reach a chat. Inside code, tags and
//! tokens are plain text.

mod lines;
mod tags;
#[cfg(test)]
mod tests;
mod token;

use crate::MessageId;

/// A model's output, parsed into visible text and directives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// The visible Markdown. Empty when no text should be sent.
    pub text: String,
    pub reply_to: Option<Target>,
    /// The token that stood alone or at an edge of the text.
    pub token: Option<Token>,
    /// The paths and addresses of `MEDIA:` lines, each once. Nothing has checked that they may be sent.
    pub media: Vec<String>,
    /// `[[audio_as_voice]]`: audio among the media is a voice note.
    pub as_voice: bool,
    /// `[[tts]]`: the text is to be spoken.
    pub speak: bool,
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
    Reply {
        text: trim_blank_lines(text).to_owned(),
        reply_to: visible.reply_to,
        token: token.or(body.token),
        media: body.media,
        as_voice: visible.as_voice,
        speak: visible.speak,
    }
}

/// Returns what may be shown of an answer that is still being written. The result may shrink as well as grow.
///
/// Reasoning that has no opening tag cannot be told from an answer until its `</think>` comes.
pub fn settled(so_far: &str) -> String {
    // A run of backticks may yet grow, and then no longer close the code before it.
    let visible = tags::strip(so_far.trim_end_matches('`'), Stage::Streaming);
    let body = lines::strip(&visible, Stage::Streaming);
    trim_blank_lines(token::settled(&body.text)).to_owned()
}

/// Trims `text` but for the indentation of its first line.
fn trim_blank_lines(text: &str) -> &str {
    let text = text.trim_end();
    let (blank, _) = text.split_at(text.len() - text.trim_start().len());
    text.split_at(blank.rfind('\n').map_or(0, |at| at + 1)).1
}
