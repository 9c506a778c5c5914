//! Files that the bot can download, and the limits on those that it uploads.

use std::fs;

use axum::body::Bytes;
use serde_json::{Value, json};

use super::{
    http::Refusal,
    params::{Outcome, require, string},
    state::{State, Upload},
};

const MB: usize = 1024 * 1024;
const FOLDER: &str = "files/";
/// How a JPEG, PNG, GIF and WebP begin.
const PICTURE_STARTS: [&[u8]; 4] = [b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"RIFF"];

pub(super) fn store(state: &mut State, bytes: Bytes) -> Value {
    let id = format!("file{}", state.files.len());
    let file = json!({"file_id": id, "file_unique_id": id, "file_size": bytes.len()});
    state.files.insert(id, bytes);
    file
}

pub(super) fn locate(state: &State, params: &Value) -> Outcome {
    let id = string(params, "file_id")?;
    let bytes = state.files.get(id).ok_or_else(|| Refusal::bad_request("invalid file_id"))?;
    let path = match &state.local_folder {
        Some(folder) => {
            fs::write(folder.join(id), bytes).unwrap();
            json!(folder.join(id))
        }
        None => {
            require(bytes.len() <= 20 * MB, "file is too big")?;
            json!(format!("{FOLDER}{id}"))
        }
    };
    Ok(json!({"file_id": id, "file_unique_id": id, "file_size": bytes.len(), "file_path": path}))
}

pub(super) fn at(state: &State, path: &str) -> Option<Bytes> {
    state.files.get(path.strip_prefix(FOLDER)?).cloned()
}

pub(super) fn check(state: &State, Upload { kind, bytes, .. }: &Upload) -> Result<(), Refusal> {
    if bytes.len() > if state.local_folder.is_some() { 2000 * MB } else { 50 * MB } {
        return Err(Refusal::new(413, "Request Entity Too Large"));
    }
    require(!bytes.is_empty(), "file must be non-empty")?;
    if kind == "photo" {
        require(bytes.len() <= 10 * MB, "file is too big for a photo")?;
        require(PICTURE_STARTS.iter().any(|start| bytes.starts_with(start)), "IMAGE_PROCESS_FAILED")?;
    }
    Ok(())
}
