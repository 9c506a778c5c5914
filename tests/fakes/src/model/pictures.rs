//! The pictures in a request. One in another protocol's shape is read as empty, and so refused.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use super::{
    Protocol,
    seen::{list, messages},
};

/// Anthropic's limit, which it applies to the base64.
const ENCODED_BYTES: usize = 5 << 20;
const SIGNATURES: &[(&str, &[u8])] =
    &[("image/jpeg", b"\xff\xd8\xff"), ("image/png", b"\x89PNG"), ("image/gif", b"GIF8"), ("image/webp", b"RIFF")];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

impl Picture {
    pub(super) fn encoded_bytes(&self) -> usize {
        self.bytes.len().div_ceil(3) * 4
    }

    pub(super) fn flaw(&self) -> Option<&'static str> {
        let is_as_said = |(kind, start): &(&str, &[u8])| *kind == self.media_type && self.bytes.starts_with(start);
        if self.encoded_bytes() > ENCODED_BYTES {
            return Some("image exceeds 5 MB maximum");
        }
        (!SIGNATURES.iter().any(is_as_said)).then_some("You uploaded an unsupported image.")
    }
}

pub(super) fn is_picture(part: &Value) -> bool {
    matches!(part["type"].as_str(), Some("image" | "image_url" | "input_image"))
}

pub(super) fn read(protocol: Protocol, body: &Value) -> Vec<Picture> {
    let parts = messages(body).iter().flat_map(|message| list(&message["content"]));
    parts.filter(|part| is_picture(part)).map(|part| decode(protocol, part).unwrap_or_default()).collect()
}

fn decode(protocol: Protocol, part: &Value) -> Option<Picture> {
    let source = &part["source"];
    let (media_type, data) = match (protocol, part["type"].as_str()?) {
        (Protocol::Chat, "image_url") => split_url(&part["image_url"]["url"])?,
        (Protocol::Responses, "input_image") if part["detail"].is_string() => split_url(&part["image_url"])?,
        (Protocol::Messages, "image") if source["type"] == "base64" => {
            (source["media_type"].as_str()?, source["data"].as_str()?)
        }
        _ => return None,
    };
    Some(Picture { media_type: media_type.to_owned(), bytes: STANDARD.decode(data).ok()? })
}

fn split_url(url: &Value) -> Option<(&str, &str)> {
    url.as_str()?.strip_prefix("data:")?.split_once(";base64,")
}
