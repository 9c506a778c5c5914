//! `/v1/images/generations`, `/v1/images/edits` and Gemini's `generateContent`.

use std::collections::VecDeque;

use axum::{
    Router,
    extract::{Path, State},
    http::HeaderMap,
    response::Response,
    routing::post,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{
    FakeModel, Hold, KEY, Picture, Stage,
    seen::{list, text_of},
    service::{answer, refusal},
};
use crate::{Watched, body::Content};

/// What is drawn unless a test says otherwise: one grey pixel.
pub const DRAWN: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9bU\
    \0\0\0\x0aIDATx\x9cch\0\0\0\x82\0\x81w\xcdr\xb6\0\0\0\0IEND\xaeB\x60\x82";
/// The output tokens that are reported for a picture.
pub const DRAWN_TOKENS: u64 = 1120;
const SIZES: &[&str] = &["", "auto", "1024x1024", "1536x1024", "1024x1536"];
const RATIOS: &[&str] = &["", "1:1", "2:3", "3:2", "3:4", "4:3", "9:16", "16:9", "21:9"];

/// A request for a picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub model: String,
    pub prompt: String,
    pub originals: Vec<Picture>,
    /// OpenAI's `size`, or Gemini's `aspectRatio`.
    pub shape: String,
}

#[derive(Default)]
pub(super) struct Drawings {
    requests: Vec<Drawing>,
    failures: VecDeque<(u16, String)>,
    picture: Option<Vec<u8>>,
    hold: Option<Hold>,
}

impl FakeModel {
    /// A block for `models.providers` that points to the Gemini endpoint here.
    pub fn gemini_provider(&self) -> Value {
        json!({"baseUrl": format!("{}/v1beta", self.url), "apiKey": KEY, "api": "google-generative-ai"})
    }

    /// All later pictures are this one.
    pub fn draw(&self, picture: Vec<u8>) {
        self.stage.change(|stage| stage.drawings.picture = Some(picture));
    }

    /// The next acceptable request for a picture gets exactly this.
    pub fn fail_drawing(&self, status: u16, body: impl ToString) {
        self.stage.change(|stage| stage.drawings.failures.push_back((status, body.to_string())));
    }

    /// No request for a picture is answered until this is released.
    pub fn hold_drawings(&self, hold: &Hold) {
        self.stage.change(|stage| stage.drawings.hold = Some(hold.clone()));
    }

    /// Every request for a picture so far, the refused ones too.
    pub fn drawings(&self) -> Vec<Drawing> {
        self.stage.read(|stage| stage.drawings.requests.clone())
    }
}

pub(super) fn routes() -> Router<Watched<Stage>> {
    Router::new()
        .route("/v1/images/generations", post(|State(stage), headers, content| openai(stage, headers, content, false)))
        .route("/v1/images/edits", post(|State(stage), headers, content| openai(stage, headers, content, true)))
        .route("/v1beta/models/{call}", post(gemini))
}

async fn openai(stage: Watched<Stage>, headers: HeaderMap, content: Content, is_edit: bool) -> Response {
    let is_form = matches!(content, Content::Form(_));
    let mut originals = Vec::new();
    let mut singles = 0;
    let fields = match content {
        Content::Json(fields) => fields,
        Content::Form(form) => {
            let (files, texts): (Vec<_>, Vec<_>) = form.into_iter().partition(|field| field.file_name.is_some());
            singles = files.iter().filter(|file| file.name == "image").count();
            let files = files.into_iter().filter(|file| matches!(file.name.as_str(), "image" | "image[]"));
            originals.extend(files.map(|file| Picture { media_type: file.content_type, bytes: file.bytes.into() }));
            Value::from_iter(texts.into_iter().map(|it| (it.name, String::from_utf8_lossy(&it.bytes).into_owned())))
        }
    };
    let [model, prompt, shape, format] =
        ["model", "prompt", "size", "response_format"].map(|key| text_of(&fields[key]));
    let is_gpt = model.starts_with("gpt-image");
    let is_usable = |original: &Picture| original.flaw().is_none() && original.media_type != "image/gif";
    let rules = [
        (is_form == is_edit, 400, "Unsupported content type"),
        (!prompt.is_empty(), 400, "Missing required parameter: 'prompt'."),
        (!is_edit || !originals.is_empty(), 400, "Missing required parameter: 'image'."),
        (singles <= 1, 400, "Duplicate parameter: 'image'. Use 'image[]' for several."),
        (originals.iter().all(is_usable), 400, "Invalid file: unsupported mimetype"),
        (SIZES.contains(&shape.as_str()), 400, "Invalid value for size"),
        (!is_gpt || format.is_empty(), 400, "Unknown parameter: 'response_format'."),
    ];
    let body = |picture: String| {
        let is_inline = is_gpt || format == "b64_json";
        let data = if is_inline { json!({"b64_json": picture}) } else { json!({"url": "/made.png"}) };
        let usage = is_gpt.then(|| json!({"input_tokens": 10, "output_tokens": DRAWN_TOKENS}));
        json!({"created": 1, "data": [data], "usage": usage})
    };
    respond(stage, Drawing { model, prompt, originals, shape }, refusal(&headers, &rules), body).await
}

async fn gemini(
    State(stage): State<Watched<Stage>>,
    Path(call): Path<String>,
    headers: HeaderMap,
    content: Content,
) -> Response {
    let request = if let Content::Json(request) = content { request } else { Value::Null };
    let parts = list(&request["contents"][0]["parts"]);
    let config = &request["generationConfig"];
    let original = |blob: &Value| Picture {
        media_type: text_of(&blob["mimeType"]),
        bytes: STANDARD.decode(text_of(&blob["data"])).unwrap_or_default(),
    };
    let drawing = Drawing {
        model: call.strip_suffix(":generateContent").unwrap_or_default().to_owned(),
        prompt: parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        originals: parts.iter().filter_map(|part| part.get("inlineData")).map(original).collect(),
        shape: text_of(&config["imageConfig"]["aspectRatio"]),
    };
    let rules = [
        (!headers.contains_key("authorization"), 401, "Expected OAuth 2 access token"),
        (headers.get("x-goog-api-key").is_some_and(|key| key == KEY), 400, "API key not valid."),
        (!drawing.model.is_empty(), 404, "Method not found."),
        (!parts.is_empty(), 400, "contents is not specified"),
        (list(&config["responseModalities"]).contains(&"IMAGE".into()), 400, "No picture was asked for."),
        (drawing.originals.iter().all(|it| it.flaw().is_none()), 400, "Unable to process input image."),
        (RATIOS.contains(&drawing.shape.as_str()), 400, "Invalid aspect ratio."),
    ];
    let broken = rules.iter().find(|(holds, ..)| !holds);
    let refused = broken.map(|(_, code, why)| (*code, json!({"error": {"code": code, "message": why}}).to_string()));
    let body = |picture: String| {
        let sketch =
            json!({"inlineData": {"mimeType": "image/png", "data": STANDARD.encode("sketch")}, "thought": true});
        let parts =
            json!([sketch, {"text": "Here it is."}, {"inlineData": {"mimeType": "image/png", "data": picture}}]);
        json!({
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": DRAWN_TOKENS},
        })
    };
    respond(stage, drawing, refused, body).await
}

/// `body` makes the answer from the picture in Base64.
async fn respond(
    stage: Watched<Stage>,
    drawing: Drawing,
    refused: Option<(u16, String)>,
    body: impl FnOnce(String) -> Value,
) -> Response {
    let (hold, (status, body)) = stage.change(|Stage { drawings, .. }| {
        drawings.requests.push(drawing);
        let drawn = || (200, body(STANDARD.encode(drawings.picture.as_deref().unwrap_or(DRAWN))).to_string());
        (drawings.hold.clone(), refused.or_else(|| drawings.failures.pop_front()).unwrap_or_else(drawn))
    });
    if let Some(hold) = hold {
        hold.wait().await;
    }
    answer(status, body)
}
