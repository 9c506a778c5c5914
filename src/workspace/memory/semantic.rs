//! Gets embeddings from the provider. If that fails or is slow, a search goes on with keywords.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use pinchbot_base::text::clip;
use pinchbot_model::Embedder;
use tokio::{
    sync::Mutex,
    time::{Instant, timeout_at},
};

use super::{indexer::Indexer, vectors::Embedding};

/// The longest that a search waits for the endpoint.
const EMBEDDING_TIMEOUT: Duration = Duration::from_secs(3);
const TEXTS_PER_REQUEST: u32 = 32;
/// One refusal may be about a text, and must not hold up the rest. Several in a row are about the endpoint.
const MAX_FAILURES: usize = 2;
const MAX_QUERY_LENGTH: usize = 1000;

/// Embeds queries and notes for search by meaning.
pub(super) struct SemanticSearch {
    embedder: Embedder,
    indexer: Arc<Indexer>,
    /// This lock is held while notes are being embedded, so that none is paid for twice.
    busy: Arc<Mutex<()>>,
}

impl SemanticSearch {
    pub fn new(embedder: Embedder, indexer: Arc<Indexer>) -> Self {
        Self { embedder, indexer, busy: Arc::default() }
    }

    /// Embeds a query, and also any new chunks. The chunks are finished in the background if they take long.
    pub async fn embed_query(self: &Arc<Self>, query: &str) -> Option<Embedding<'_>> {
        let deadline = Instant::now() + EMBEDDING_TIMEOUT;
        let vector = match timeout_at(deadline, self.embedder.embed(&[&clip(query, MAX_QUERY_LENGTH)])).await {
            Ok(Ok(mut vectors)) => vectors.pop()?,
            Ok(Err(failure)) => return keywords_only(&failure.to_string()),
            Err(_) => return keywords_only("the endpoint is slow"),
        };
        _ = timeout_at(deadline, self.catch_up(Some(vector.len()))).await;
        Some(Embedding { model: self.embedder.name(), vector })
    }

    /// Embeds each chunk that has no vector, unless that is under way. Dropping the future does not stop the work.
    pub async fn catch_up(self: &Arc<Self>, dimensions: Option<usize>) {
        let Ok(busy) = self.busy.clone().try_lock_owned() else { return };
        let this = self.clone();
        let work = tokio::spawn(async move {
            if let Err(error) = this.embed_missing(dimensions).await {
                tracing::warn!("some notes are not embedded yet: {error:#}");
            }
            drop(busy);
        });
        _ = work.await;
    }

    async fn embed_missing(&self, dimensions: Option<usize>) -> Result<()> {
        let model = self.embedder.name();
        self.indexer.index().await?.switch_model(model, dimensions).await?;
        let mut after = i64::MIN;
        let mut failures = 0;
        loop {
            let missing = self.indexer.index().await?.unembedded(after, TEXTS_PER_REQUEST).await?;
            let Some((last, _)) = missing.last() else { return Ok(()) };
            after = *last;
            let (digests, texts): (Vec<i64>, Vec<&str>) =
                missing.iter().map(|(digest, text)| (*digest, text.as_str())).unzip();
            match self.embedder.embed(&texts).await {
                Ok(vectors) => {
                    failures = 0;
                    let vectors: Vec<_> = digests.into_iter().zip(vectors).collect();
                    self.indexer.index().await?.keep_vectors(model, &vectors).await?;
                }
                Err(failure) => {
                    failures += 1;
                    ensure!(failures < MAX_FAILURES, "{failure}");
                    tracing::warn!("{} passages are not embedded yet: {failure}", texts.len());
                }
            }
        }
    }
}

fn keywords_only<T>(why: &str) -> Option<T> {
    tracing::warn!("searching memory by keywords alone: {why}");
    None
}
