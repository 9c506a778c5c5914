//! Writes requests in the three wire formats.
//!
//! They are serialised from borrowed history, with the messages last, so each extends the one before it.

mod chat;
mod messages;
mod responses;

use serde::Serialize;
use serde_json::to_writer;

use super::{
    Request,
    fingerprint::Fingerprint,
    history::History,
    price::Pricing,
    quirks::Quirks,
    thinking::{Wish, Wording},
};

/// Set aside with the room for pictures, so that a large body is seldom moved as it grows.
const ROOM_FOR_TEXT: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Protocol {
    Chat,
    Responses,
    Messages,
}

impl Protocol {
    /// From the `api` setting. Gemini and Ollama are reached through their compatible endpoints.
    pub fn named(api: &str) -> Option<Self> {
        match api {
            "openai-completions" | "google-generative-ai" | "ollama" => Some(Self::Chat),
            "openai-responses" => Some(Self::Responses),
            "anthropic-messages" => Some(Self::Messages),
            _ => None,
        }
    }

    pub fn path(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
            Self::Messages => "/messages",
        }
    }
}

/// How one model is addressed and billed.
pub(super) struct Dialect {
    pub protocol: Protocol,
    pub reference: String,
    /// Marks the provider data that may be replayed here.
    pub origin: String,
    model: String,
    pub max_output: usize,
    pub wording: Wording,
    pub pricing: Pricing,
}

impl Dialect {
    pub fn new(protocol: Protocol, reference: &str, model: &str, max_output: usize) -> Self {
        let wording = match protocol {
            Protocol::Chat => Wording::Effort,
            Protocol::Responses => Wording::Responses,
            Protocol::Messages => Wording::Claude,
        };
        Self {
            protocol,
            reference: reference.to_owned(),
            origin: format!("{reference}{}", protocol.path()),
            model: model.to_owned(),
            max_output,
            wording,
            pricing: Pricing::default(),
        }
    }

    /// Fails if a picture's file can no longer be read.
    pub fn body(&self, history: &History, request: &Request, quirks: Quirks) -> serde_json::Result<String> {
        let cache_key = format!("{:016x}", Fingerprint::of(request.session).0);
        let thinking = Wish::new(request, self.wording, quirks).fields(self.max_output);
        let mut body = Vec::with_capacity(history.gallery.bytes + ROOM_FOR_TEXT);
        match self.protocol {
            Protocol::Chat => to_writer(&mut body, &chat::body(self, history, thinking, cache_key, quirks)),
            Protocol::Responses => to_writer(&mut body, &responses::body(self, history, thinking, cache_key, quirks)),
            Protocol::Messages => to_writer(&mut body, &messages::body(self, history, thinking)),
        }?;
        Ok(String::from_utf8(body).expect("JSON is text"))
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "ephemeral")]
struct CacheMarker {}

impl CacheMarker {
    fn when(wanted: bool) -> Option<Self> {
        wanted.then_some(Self {})
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct TextBlock<'a> {
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheMarker>,
}

impl<'a> TextBlock<'a> {
    fn new(text: &'a str, marked: bool) -> Self {
        Self { text, cache_control: CacheMarker::when(marked) }
    }
}
