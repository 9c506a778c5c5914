//! Gemini's own `generateContent`. Its OpenAI-style endpoint edits no pictures.

use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use url::Url;

use super::{Answer, Missing, PictureRequest};
use crate::{address, message::Usage, transport::Endpoint};

const MAX_EXPLANATION_CHARACTERS: usize = 500;

/// The model's address, from a base URL that may be the OpenAI-style one.
pub fn url(base_url: &str, model: &str) -> Option<Url> {
    let mut url = address::beside_chat(base_url, "", true)?;
    let root = url.path().trim_end_matches("/openai").to_owned();
    url.set_path(&root);
    url.path_segments_mut().ok()?.pop_if_empty().extend(["models", &format!("{model}:generateContent")]);
    Some(url)
}

pub(super) fn write(endpoint: &Endpoint, request: &PictureRequest) -> RequestBuilder {
    let originals = request.originals.iter();
    let mut parts: Vec<_> = originals
        .map(|it| json!({"inlineData": {"mimeType": it.media_type, "data": STANDARD.encode(&it.bytes)}}))
        .collect();
    parts.push(json!({"text": request.prompt}));
    let mut config = json!({"responseModalities": ["TEXT", "IMAGE"]});
    if let Some(shape) = request.shape {
        config["imageConfig"] = json!({"aspectRatio": shape});
    }
    endpoint.with_json(json!({"contents": [{"role": "user", "parts": parts}], "generationConfig": config}).to_string())
}

pub(super) fn read(body: &Value) -> Answer<'_> {
    let candidate = &body["candidates"][0];
    // A model that thinks sends its sketches too.
    let parts = candidate["content"]["parts"].as_array().into_iter().flatten().filter(|part| part["thought"] != true);
    let picture = parts.clone().filter_map(|part| part["inlineData"]["data"].as_str()).next_back();

    let reasons = [&body["promptFeedback"]["blockReason"], &candidate["finishReason"], &candidate["finishMessage"]];
    let words = reasons.into_iter().chain(parts.map(|part| &part["text"])).filter_map(Value::as_str);
    let words = words.filter(|it| *it != "STOP").collect::<Vec<_>>().join(": ");
    let missing = match words.as_str() {
        "" => Missing::Unusable("no picture came back"),
        _ => Missing::Declined(words.chars().take(MAX_EXPLANATION_CHARACTERS).collect()),
    };

    let tokens = |name| body["usageMetadata"][name].as_u64().unwrap_or_default();
    let output = tokens("candidatesTokenCount").saturating_add(tokens("thoughtsTokenCount"));
    Answer {
        picture: picture.ok_or(missing),
        usage: Usage { input: tokens("promptTokenCount"), output, ..Usage::default() },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::presets::GOOGLE;

    #[test]
    fn the_address_is_googles_own_however_much_of_it_is_written() {
        let expected = "https://generativelanguage.googleapis.com/v1beta/models/banana:generateContent";
        for end in ["", "/v1beta", "/v1beta/openai/"] {
            let base_url = GOOGLE.base_url.replace("/v1beta/openai", end);
            assert_eq!(url(&base_url, "banana").unwrap().as_str(), expected);
        }
    }
}
