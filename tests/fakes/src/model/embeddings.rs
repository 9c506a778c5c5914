//! `/v1/embeddings`. A vector counts a text's words, so texts are alike as far as they share words or synonyms.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use axum::{http::HeaderMap, response::Response};
use serde_json::{Value, json};

use super::{
    FakeModel,
    seen::list,
    service::{answer, refusal},
};

const DIMENSIONS: usize = 256;
const INPUTS: usize = 2048;
const INPUT_TOKENS: usize = 8192;
const REQUEST_TOKENS: usize = 300_000;

#[derive(Default)]
pub(super) struct Embeddings {
    /// Each word's stand-in.
    synonyms: HashMap<String, String>,
    dimensions: Option<usize>,
    inputs: Vec<String>,
    broken: Option<(u16, String)>,
}

impl FakeModel {
    /// These words then embed alike, in any case. Each Chinese character is a word, unless it is part of one given here.
    pub fn synonyms(&self, words: &[&str]) {
        let pairs = words.iter().map(|word| (word.to_lowercase(), words[0].to_lowercase()));
        self.stage.change(|stage| stage.embeddings.synonyms.extend(pairs));
    }

    /// Vectors then have this length, in place of 256.
    pub fn embed_in(&self, dimensions: usize) {
        self.stage.change(|stage| stage.embeddings.dimensions = Some(dimensions));
    }

    /// Every text sent to be embedded so far, in refused requests too.
    pub fn embedded(&self) -> Vec<String> {
        self.stage.read(|stage| stage.embeddings.inputs.clone())
    }

    /// Every request for embeddings then gets exactly this, until [`Self::mend_embeddings`].
    pub fn break_embeddings(&self, status: u16, body: impl ToString) {
        self.stage.change(|stage| stage.embeddings.broken = Some((status, body.to_string())));
    }

    pub fn mend_embeddings(&self) {
        self.stage.change(|stage| stage.embeddings.broken = None);
    }
}

impl Embeddings {
    pub fn answer(&mut self, headers: &HeaderMap, body: &str) -> Response {
        let (status, body) = self.outcome(headers, &serde_json::from_str(body).unwrap_or_default());
        answer(status, body)
    }

    fn outcome(&mut self, headers: &HeaderMap, body: &Value) -> (u16, String) {
        let inputs: Vec<_> = list(&body["input"]).iter().chain([&body["input"]]).filter_map(Value::as_str).collect();
        self.inputs.extend(inputs.iter().map(|text| text.to_string()));
        let tokens = || inputs.iter().map(|text| text.len().div_ceil(3));
        let rules = [
            (body["model"].as_str().is_some_and(|model| !model.is_empty()), 400, "model is required"),
            ((1..=INPUTS).contains(&inputs.len()) && !inputs.contains(&""), 400, "'$.input' is invalid"),
            (tokens().all(|count| count <= INPUT_TOKENS), 400, "This model's maximum context length is 8192 tokens"),
            (tokens().sum::<usize>() <= REQUEST_TOKENS, 400, "max 300000 tokens per request"),
        ];
        refusal(headers, &rules).or_else(|| self.broken.clone()).unwrap_or_else(|| {
            // Backwards, since only `index` promises an order.
            let data = inputs.iter().enumerate().rev();
            let data = data.map(|(index, text)| json!({"index": index, "embedding": self.vector(text)}));
            (200, json!({"object": "list", "model": body["model"], "data": data.collect::<Vec<_>>()}).to_string())
        })
    }

    fn vector(&self, text: &str) -> Vec<f32> {
        let text = text.to_lowercase();
        let spaced = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let characters = text.matches(|c: char| !c.is_ascii() && c.is_alphanumeric());
        let declared = self.synonyms.keys().filter(|word| !word.is_ascii()).flat_map(|word| text.matches(word));
        let declared: Vec<_> = declared.collect();
        let characters = characters.filter(|character| !declared.iter().any(|word| word.contains(character)));
        let dimensions = self.dimensions.unwrap_or(DIMENSIONS);
        let mut vector = vec![0.0_f32; dimensions];
        for word in spaced.chain(characters).chain(declared.iter().copied()) {
            let mut hasher = DefaultHasher::new();
            self.synonyms.get(word).map_or(word, String::as_str).hash(&mut hasher);
            vector[hasher.finish() as usize % dimensions] += 1.0;
        }
        let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt().max(1.0);
        vector.into_iter().map(|part| part / length).collect()
    }
}
