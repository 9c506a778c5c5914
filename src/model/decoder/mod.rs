//! Reads answers in the three wire formats.
//!
//! They are read as loose JSON, because servers disagree on which fields may be null or missing.

mod chat;
mod messages;
mod responses;

use std::borrow::Cow;

use serde_json::Value;

use crate::{draft::Draft, failure::RawFailure, protocol::Protocol};

/// Assembles an answer from the events of one protocol.
pub(super) trait Decoder: Send {
    fn event(&mut self, event: Value) -> Result<Progress, RawFailure>;

    /// Returns what the event `[DONE]` means in this protocol.
    fn done(&self) -> Progress {
        Progress::Partial
    }

    /// Reads the answer of a server that did not stream.
    fn whole(&mut self, body: Value) -> Result<(), RawFailure>;

    /// The answer's text as far as it has come. Once there is a tool call, none of it is the answer.
    fn so_far(&self) -> Cow<'_, str>;

    fn finish(self: Box<Self>) -> Draft;
}

/// How much of an answer has arrived.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    Partial,
    /// The answer is whole, though its usage may follow.
    Answered,
    Over,
}

pub(super) fn for_protocol(protocol: Protocol) -> Box<dyn Decoder> {
    match protocol {
        Protocol::Chat => Box::<chat::ChatDecoder>::default(),
        Protocol::Responses => Box::<responses::ResponsesDecoder>::default(),
        Protocol::Messages => Box::<messages::MessagesDecoder>::default(),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Joins the pieces, and copies only if more than one has any text.
fn joined<'a>(pieces: impl Iterator<Item = &'a str>) -> Cow<'a, str> {
    pieces.fold(Cow::default(), |all, piece| all + piece)
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// Arguments should be a string of JSON, but may be the JSON itself.
fn arguments(value: &Value) -> String {
    if value.is_object() { value.to_string() } else { text(value).to_owned() }
}

/// Adds to a string field of an object that arrives in pieces.
fn append(object: &mut Value, key: &str, more: &str) {
    match object.as_object_mut().map(|fields| fields.entry(key).or_insert(Value::Null)) {
        Some(Value::String(so_far)) => so_far.push_str(more),
        Some(unset) => *unset = more.into(),
        None => {}
    }
}
