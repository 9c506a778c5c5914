//! A call's result, as text and pictures for the model.

use anyhow::{Result, bail};
use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::model::{CallToolResponse, ContentBlock, ResourceContents};
use serde_json::Value;

/// The most pictures that are taken from one result.
const MAX_PICTURES: usize = 4;

/// What a tool gave back.
#[derive(Debug)]
pub struct CallResult {
    /// It has `[picture 1]` and so on in the pictures' places.
    pub text: String,
    /// As the server sent them, so any of them may be damaged or no picture at all.
    pub pictures: Vec<Vec<u8>>,
}

impl CallResult {
    pub(super) fn new(response: CallToolResponse) -> Result<Self> {
        let CallToolResponse::Complete(result) = response else {
            bail!("the tool asks for more input, or runs as a task, and Pinchbot supports neither");
        };
        let has_failed = result.is_error == Some(true);
        let mut pictures = Pictures { taken: Vec::new(), max: if has_failed { 0 } else { MAX_PICTURES } };
        let parts = result.content.iter().map(|block| describe(block, &mut pictures));
        let mut parts: Vec<String> = parts.filter(|part| !part.is_empty()).collect();
        if let Some(structured) = result.structured_content.filter(|it| is_news(it, &parts, &result.content)) {
            parts.push(structured.to_string());
        }
        let text = match (has_failed, parts.is_empty()) {
            (true, true) => bail!("the tool failed, and did not say why"),
            (true, false) => bail!("{}", parts.join("\n")),
            (false, true) => "Done, with no output.".into(),
            (false, false) => parts.join("\n"),
        };
        Ok(Self { text, pictures: pictures.taken })
    }
}

/// Most servers give their structured content as text or blocks as well, whole or as its only field.
fn is_news(structured: &Value, parts: &[String], blocks: &[ContentBlock]) -> bool {
    let only_field = structured.as_object().filter(|fields| fields.len() == 1).and_then(|it| it.values().next());
    let is_told = |value: &Value| {
        let is_in = |part: &String| value == part || serde_json::from_str::<Value>(part).is_ok_and(|it| it == *value);
        parts.iter().any(is_in) || (value.is_array() && serde_json::to_value(blocks).is_ok_and(|it| it == *value))
    };
    !structured.is_null() && !is_told(structured) && !only_field.is_some_and(is_told)
}

fn describe(block: &ContentBlock, pictures: &mut Pictures) -> String {
    match block {
        ContentBlock::Text(content) => content.text.clone(),
        ContentBlock::Image(image) => {
            pictures.take(&image.data).unwrap_or_else(|| format!("[not shown: image, {}]", image.mime_type))
        }
        ContentBlock::Audio(audio) => format!("[not shown: audio, {}]", audio.mime_type),
        ContentBlock::ResourceLink(link) => {
            let fields = [&link.uri, &link.name].into_iter().chain(&link.description).map(String::as_str);
            format!("[link: {}]", fields.collect::<Vec<_>>().join(", "))
        }
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => format!("[resource: {uri}]\n{text}"),
            ResourceContents::BlobResourceContents { uri, mime_type: Some(kind), blob, .. } => {
                let mark = if kind.starts_with("image/") { pictures.take(blob) } else { None };
                mark.unwrap_or_else(|| format!("[not shown: {uri}, {kind}]"))
            }
            ResourceContents::BlobResourceContents { uri, .. } => format!("[not shown: {uri}]"),
            _ => "[not shown: a resource]".into(),
        },
        _ => "[not shown: content of an unknown kind]".into(),
    }
}

struct Pictures {
    taken: Vec<Vec<u8>>,
    max: usize,
}

impl Pictures {
    /// Returns what stands for the picture in the text, unless it is one too many or not Base64.
    fn take(&mut self, base64: &str) -> Option<String> {
        if self.taken.len() == self.max {
            return None;
        }
        self.taken.push(BASE64_STANDARD.decode(base64).ok()?);
        Some(format!("[picture {}]", self.taken.len()))
    }
}
