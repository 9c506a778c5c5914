//! Turns texts into vectors through an OpenAI-style `/embeddings`. Any list of texts is fitted to the server's limits.

use std::{sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::json;

use crate::{
    failure::{Failure, FailureClass, RawFailure},
    transport::Service,
};

/// OpenAI takes 8,192 tokens an input and 300,000 a request, and a token is at least a byte.
const MAX_INPUT_BYTES: usize = 8000;
const MAX_BATCH_TEXTS: usize = 32;
/// The timeout for each batch.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// Servers refuse an empty input.
const BLANK: &str = "(blank)";

/// A service that turns texts into vectors.
#[derive(Clone, Debug)]
pub struct Embedder(pub(super) Arc<Service>);

#[derive(Deserialize)]
struct Embeddings {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    /// Not every server numbers its embeddings.
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Embedder {
    /// Returns `provider/model`. Vectors that were made under different names cannot be compared.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Returns one vector for each text, in order and all of one length. Only the start of a very long text counts.
    pub async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Failure> {
        self.ask(texts).await.map_err(|error| self.0.failure(error))
    }

    async fn ask(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, RawFailure> {
        let unusable = |why: &str| RawFailure::new(FailureClass::Other, format!("the embeddings {why}"));
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(MAX_BATCH_TEXTS) {
            let input: Vec<_> = batch.iter().map(|text| fitted(text)).collect();
            let body = json!({"model": self.0.model, "input": input}).to_string();
            let answer = self.0.endpoint.post_for_json(body, REQUEST_TIMEOUT).await?;
            let Embeddings { mut data } = serde_json::from_value(answer).map_err(|_| unusable("are unreadable"))?;
            data.sort_by_key(|item| item.index);
            let in_place = data.iter().enumerate().all(|(at, item)| item.index.is_none_or(|index| index == at));
            if data.len() != batch.len() || !in_place {
                return Err(unusable("are not one for each text"));
            }
            vectors.extend(data.into_iter().map(|item| item.embedding));
        }
        if vectors.iter().any(|vector| vector.is_empty() || vector.len() != vectors[0].len()) {
            return Err(unusable("are empty or differ in length"));
        }
        Ok(vectors)
    }
}

fn fitted(text: &str) -> &str {
    let start = text.split_at(text.floor_char_boundary(MAX_INPUT_BYTES)).0;
    if start.trim().is_empty() { BLANK } else { start }
}
