//! Writes requests in the three wire formats.
//!
//! They are serialised from borrowed history, with the messages last, so each extends the one before it.

mod chat;
mod messages;
mod responses;

use serde::Serialize;
use serde_json::{Value, to_writer};

use crate::{
    fingerprint::Fingerprint, history::History, message::Request, protocol::Protocol, spec::ModelSpec,
    thinking_params::ThinkingParams, wording::Wording,
};

/// This much is reserved beside the pictures, so that a large body is seldom reallocated.
const RESERVED_TEXT_BYTES: usize = 16 << 10;

/// Encodes a request's body. It fails if a picture's file can no longer be read.
pub(super) fn body(
    spec: &ModelSpec,
    history: &History,
    request: &Request,
    wording: Wording,
) -> serde_json::Result<String> {
    let cache_key = format!("{:016x}", Fingerprint::of(request.session).0);
    let mut options = spec.params.fields(spec.protocol, wording.quirks);
    let thinking = ThinkingParams::new(request, spec.thinking_format, wording.quirks).fields(wording.max_output);
    if let Some(Value::Object(thinking)) = thinking {
        options.extend(thinking);
    }
    let mut body = Vec::with_capacity(history.pictures.bytes + RESERVED_TEXT_BYTES);
    match spec.protocol {
        Protocol::Chat => to_writer(&mut body, &chat::body(spec, history, options, cache_key, wording)),
        Protocol::Responses => to_writer(&mut body, &responses::body(spec, history, options, cache_key, wording)),
        Protocol::Messages => to_writer(&mut body, &messages::body(spec, history, options, wording.max_output)),
    }?;
    Ok(String::from_utf8(body).expect("JSON is text"))
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "ephemeral")]
struct CacheMarker {
    #[serde(skip_serializing_if = "Option::is_none")]
    ttl: Option<&'static str>,
}

impl CacheMarker {
    fn when(wanted: bool) -> Option<Self> {
        wanted.then_some(Self { ttl: None })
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

    fn system(text: &'a str, history: &History) -> Self {
        Self { text, cache_control: Some(CacheMarker { ttl: history.long_cache.then_some("1h") }) }
    }
}
