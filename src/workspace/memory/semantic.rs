//! Gets embeddings from the provider. If that fails or is slow, a search goes on with keywords.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::{Result, anyhow, ensure};
use futures::future::try_join_all;
use pinchbot_base::{hash, text::clip};
use pinchbot_model::Embedder;
use tokio::{
    sync::Mutex,
    time::{Instant, timeout_at},
};

use super::{
    indexer::Indexer,
    vectors::{Embedding, quantize},
};

/// The longest that a search waits for the endpoint, in all.
pub(super) const EMBEDDING_TIMEOUT: Duration = Duration::from_secs(3);
const TEXTS_PER_REQUEST: u32 = 32;
/// One refusal may be about a text, and must not hold up the rest. Several in a row are about the endpoint.
const MAX_FAILURES: usize = 2;
const MAX_QUERY_LENGTH: usize = 1000;

/// A line that may be sent to the endpoint.
pub(super) struct LineToEmbed<'a> {
    pub text: &'a str,
    /// Only the vectors of the owner's notes are kept, so that nothing of a chat outlasts its record.
    pub is_kept: bool,
}

/// Embeds queries, notes and lines for search by meaning.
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

    pub fn model(&self) -> &str {
        self.embedder.name()
    }

    pub async fn embed_query(&self, query: &str, deadline: Instant) -> Option<Embedding<'_>> {
        let query = clip(query, MAX_QUERY_LENGTH);
        let mut vectors = in_time(deadline, async { Ok(self.embedder.embed(&[&query]).await?) }).await?;
        Some(Embedding { model: self.embedder.name(), vector: vectors.pop()? })
    }

    /// Returns each line's cosine similarity to the query.
    pub async fn similarities(
        self: &Arc<Self>,
        query: &Embedding<'_>,
        lines: &[LineToEmbed<'_>],
        deadline: Instant,
    ) -> Option<Vec<f32>> {
        let key = |line: &LineToEmbed| hash::of((query.model, query.vector.len(), line.text));
        let texts = lines.iter().map(|line| (key(line), (line.text.to_owned(), line.is_kept))).collect();
        // In a task of its own, so that what a slow endpoint gives is there for the next search.
        let vectors = tokio::spawn(self.clone().line_vectors(texts));
        let cosines = query.cosines(in_time(deadline, async { vectors.await? }).await?);
        lines.iter().map(|line| cosines.get(&key(line)).copied()).collect()
    }

    /// `texts` has each line by its digest, with whether its vector is kept.
    async fn line_vectors(self: Arc<Self>, mut texts: HashMap<i64, (String, bool)>) -> Result<Vec<(i64, Vec<u8>)>> {
        let kept: Vec<i64> = texts.iter().filter(|(_, (_, is_kept))| *is_kept).map(|(digest, _)| *digest).collect();
        let mut vectors = Vec::new();
        if !kept.is_empty() {
            vectors = self.indexer.index().await?.line_vectors(&kept).await?;
        }
        vectors.iter().for_each(|(digest, _)| _ = texts.remove(digest));

        let (digests, missing): (Vec<i64>, Vec<&str>) = texts.iter().map(|(key, (text, _))| (*key, &**text)).unzip();
        let requests = missing.chunks(TEXTS_PER_REQUEST as usize).map(|texts| self.embedder.embed(texts));
        let made = try_join_all(requests).await?.into_iter().flatten().map(|vector| quantize(&vector));
        let (to_keep, others): (Vec<_>, Vec<_>) =
            digests.into_iter().zip(made).partition(|(key, _)| kept.contains(key));
        if !to_keep.is_empty() {
            self.indexer.index().await?.keep_line_vectors(&to_keep).await?;
        }
        Ok([vectors, to_keep, others].concat())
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

async fn in_time<T>(deadline: Instant, work: impl Future<Output = Result<T>>) -> Option<T> {
    let outcome = timeout_at(deadline, work).await.unwrap_or_else(|_| Err(anyhow!("the endpoint is slow")));
    outcome.inspect_err(|why| tracing::warn!("a search goes on without embeddings: {why:#}")).ok()
}
