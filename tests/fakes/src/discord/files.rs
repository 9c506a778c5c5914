//! Uploads, and the signed links that serve files.

use std::{collections::HashMap, time::Instant};

use axum::{
    body::Bytes,
    extract,
    http::{HeaderMap, StatusCode, Uri},
};
use serde_json::{Value, json};

use super::{Call, File, state::State};
use crate::{
    Watched,
    body::{Content, Field},
};

pub const REQUEST_BYTES: usize = 25 << 20;

#[derive(Default)]
pub struct Cdn {
    pub url: String,
    by_path: HashMap<String, Bytes>,
    /// Only links that were signed with this work.
    signature: u32,
}

impl State {
    /// Returns the attachment that describes it.
    pub fn store_file(&mut self, channel: u64, name: &str, content_type: &str, bytes: Vec<u8>) -> Value {
        let id = self.next_id();
        let size = bytes.len();
        let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
        let path = format!("/attachments/{channel}/{id}/{plain}");
        let url = format!("{}{path}?hm={}&", self.cdn.url, self.cdn.signature);
        self.cdn.by_path.insert(path, bytes.into());
        json!({"id": id.to_string(), "filename": plain, "size": size, "content_type": content_type, "url": url})
    }

    pub fn store_sticker(&mut self, png: Vec<u8>) -> u64 {
        let id = self.next_id();
        self.cdn.by_path.insert(format!("/stickers/{id}.png"), png.into());
        id
    }

    pub fn expire_links(&mut self) {
        let [old, new] = [0, 1].map(|step| format!("?hm={}&", self.cdn.signature + step));
        self.cdn.signature += 1;
        for message in self.channels.values_mut().flat_map(|channel| channel.history.values_mut()) {
            *message = message.to_string().replace(&old, &new).parse().unwrap();
        }
    }
}

pub async fn serve(
    extract::State(state): extract::State<Watched<State>>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Bytes, StatusCode> {
    state.change(|state| {
        let route = format!("GET {}", uri.path());
        if headers.contains_key("authorization") {
            state.refusals.push(format!("{route}: the token was sent for a file"));
        }
        state.calls.push(Call { route, body: Value::Null, at: Instant::now() });
        let is_valid =
            uri.path().starts_with("/stickers/") || uri.query() == Some(&format!("hm={}&", state.cdn.signature));
        state.cdn.by_path.get(uri.path()).filter(|_| is_valid).cloned().ok_or(StatusCode::NOT_FOUND)
    })
}

/// A request's JSON, and the files of its form if it is one.
pub fn read_body(content: Content) -> (Value, Vec<File>) {
    let fields = match content {
        Content::Json(body) => return (body, Vec::new()),
        Content::Form(fields) => fields,
    };
    let mut payload = Value::Null;
    let mut files = Vec::new();
    for Field { name, file_name, content_type, bytes } in fields {
        if name == "payload_json" {
            payload = serde_json::from_slice(&bytes).unwrap_or_default();
        } else if name == format!("files[{}]", files.len()) {
            files.push(File { name: file_name.unwrap_or_default(), content_type, bytes: bytes.into() });
        }
    }
    (payload, files)
}
