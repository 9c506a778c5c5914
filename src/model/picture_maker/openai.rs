//! `/images/generations` takes JSON, and `/images/edits` a form.

use reqwest::{
    RequestBuilder,
    multipart::{Form, Part},
};
use serde_json::Value;

use super::{Answer, Missing, PictureRequest, Shape};
use crate::{
    failure::{FailureClass, RawFailure},
    message::Usage,
    transport::Service,
};

pub const GENERATIONS: &str = "/images/generations";

pub(super) fn write(service: &Service, request: &PictureRequest) -> Result<RequestBuilder, RawFailure> {
    let endpoint = &service.endpoint;
    let mut fields = vec![("model", service.model.clone()), ("prompt", request.prompt.clone())];
    fields.extend(request.shape.map(|shape| ("size", size(shape).to_owned())));
    // The GPT models refuse this field, and others answer with an address unless they get it.
    if !service.model.contains("gpt-image") {
        fields.push(("response_format", "b64_json".to_owned()));
    }
    if request.originals.is_empty() {
        return Ok(endpoint.with_json(Value::from_iter(fields).to_string()));
    }

    let mut form = fields.into_iter().fold(Form::new(), |form, (name, value)| form.text(name, value));
    let field = if request.originals.len() == 1 { "image" } else { "image[]" };
    for original in &request.originals {
        let name = original.media_type.replace('/', ".");
        let part = Part::bytes(original.bytes.clone()).file_name(name).mime_str(&original.media_type);
        form = form.part(field, part.map_err(|error| RawFailure::new(FailureClass::Other, error.to_string()))?);
    }
    let mut url = endpoint.url.clone();
    url.set_path(&endpoint.url.path().replace(GENERATIONS, "/images/edits"));
    Ok(endpoint.with_form(url, form))
}

fn size(shape: Shape) -> &'static str {
    match shape {
        Shape::Square => "1024x1024",
        Shape::Wide => "1536x1024",
        Shape::Tall => "1024x1536",
    }
}

pub(super) fn read(body: &Value) -> Answer<'_> {
    let tokens = |name| body["usage"][name].as_u64().unwrap_or_default();
    let first = &body["data"][0];
    let why = if first["url"].is_string() { "an address came back, not a picture" } else { "no picture came back" };
    Answer {
        picture: first["b64_json"].as_str().ok_or(Missing::Unusable(why)),
        usage: Usage { input: tokens("input_tokens"), output: tokens("output_tokens"), ..Usage::default() },
    }
}

pub(super) fn is_declined(error: &RawFailure) -> bool {
    error.mentions(&["moderation_blocked", "content_policy_violation"])
}
