//! Searches the notes that a [`Scope`] may see, and ranks their lines together with the messages of its record.
//!
//! A first stage picks [`Candidates`]: `indexer` from the owner's notes, `room` from a room's files, and [`segment`] from
//! a record. `rank` then scores their lines. A room's search never opens the owner's index, so no private word can
//! reach it or change its scores.

mod chunk;
mod config;
mod dates;
mod han;
mod hits;
mod index;
mod indexer;
mod lines;
mod meaning;
mod query;
mod rank;
mod reading;
mod room;
pub mod segment;
mod semantic;
mod shortlist;
mod terms;
#[cfg(test)]
mod tests;
mod vectors;

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_model::Catalog;
use tokio::{
    task::spawn_blocking,
    time::{Instant, timeout_at},
};

use self::{
    config::{Chunking, Embeds, QueryConfig},
    indexer::Indexer,
    lines::Line,
    rank::Ranking,
    semantic::{EMBEDDING_TIMEOUT, SemanticSearch},
    vectors::Embedding,
};
use crate::files::Workspace;

pub use self::{
    config::SearchConfig,
    hits::{Found, Hit},
    lines::{Candidates, Message, Place},
    query::{Query, coverages},
    terms::TERMS_VERSION,
};

/// One search.
pub struct Search<'a> {
    pub query: &'a Arc<Query>,
    /// Whose files are searched.
    pub scope: &'a Scope,
    pub files: FilesToSearch,
    pub messages: Candidates,
    /// It looks in a room, whoever asks.
    pub is_in_a_room: bool,
    /// In place of the setting.
    pub min_score: Option<f32>,
}

/// Which of a scope's files a search covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FilesToSearch {
    All,
    /// Only the documents that a room has received.
    Received,
    None,
}

/// The search over one agent's notes.
pub struct Memory {
    enabled: bool,
    chunking: Chunking,
    defaults: QueryConfig,
    embeds: Embeds,
    workspace: Arc<Workspace>,
    indexer: Arc<Indexer>,
    semantic: Option<Arc<SemanticSearch>>,
}

impl Memory {
    /// Does no I/O. Fails if the config names an embedding provider that cannot be used.
    pub fn new(
        config: &SearchConfig,
        index_file: PathBuf,
        workspace: Arc<Workspace>,
        catalog: &Catalog,
    ) -> Result<Self> {
        let indexer = Arc::new(Indexer::new(workspace.clone(), config.chunking, index_file));
        let semantic =
            config.embedder(catalog)?.map(|embedder| Arc::new(SemanticSearch::new(embedder, indexer.clone())));
        Ok(Self {
            enabled: config.enabled,
            chunking: config.chunking,
            defaults: config.query,
            embeds: config.embeds,
            workspace,
            indexer,
            semantic,
        })
    }

    /// Builds the index now, so that the owner's first search need not wait for it.
    pub async fn warm_up(&self) {
        if !self.enabled {
            return;
        }
        match (self.indexer.rebuilding_if_corrupt(|| self.indexer.refresh()).await, &self.semantic) {
            (Ok(true), Some(semantic)) => semantic.catch_up(None).await,
            (Ok(_), _) => {}
            (Err(error), _) => tracing::warn!("cannot index the notes: {error:#}"),
        }
    }

    /// Leaves no trace of text that has been taken out of the notes.
    pub async fn wipe_deleted(&self) -> Result<()> {
        self.indexer.rebuilding_if_corrupt(|| self.indexer.wipe_deleted()).await
    }

    /// The model that this scope's searches send text to, as `provider/model`.
    pub fn embedder_for(&self, scope: &Scope) -> Option<&str> {
        let is_sent = *scope == Scope::Private || self.embeds == Embeds::Rooms;
        self.semantic.as_ref().filter(|_| is_sent).map(|semantic| semantic.model())
    }

    /// The most hits that the settings let a search show.
    pub fn max_results(&self) -> Option<usize> {
        self.defaults.max_results
    }

    pub async fn search(&self, search: Search<'_>) -> Result<Found> {
        let Search { query, scope, files, messages: mut candidates, is_in_a_room, min_score } = search;
        if !self.enabled || query.is_empty() {
            return Ok(Found::default());
        }
        let is_private = *scope == Scope::Private && !is_in_a_room;
        let deadline = Instant::now() + EMBEDDING_TIMEOUT;
        let may_embed = !query.is_only_a_date() && (is_private || self.embeds == Embeds::Rooms);
        let semantic = self.semantic.as_ref().filter(|_| may_embed);
        let embedding = match semantic {
            Some(semantic) => semantic.embed_query(&query.text, deadline).await,
            None => None,
        };

        let (from_files, unsearched_files) = match (scope, files) {
            (Scope::Private, FilesToSearch::All) => (
                self.indexer.rebuilding_if_corrupt(|| self.owners_notes(query, embedding.as_ref(), deadline)).await?,
                0,
            ),
            (Scope::Private, _) | (_, FilesToSearch::None) => Default::default(),
            (Scope::Shared(_), _) => self.rooms_files(query, scope, files == FilesToSearch::All).await?,
        };
        candidates.add(from_files);

        let ranking = Ranking::new(query, &candidates);
        let mut scores = ranking.scores(&[], self.defaults.hybrid);
        if let Some((semantic, embedding)) = semantic.zip(embedding) {
            let is_note = |line: &Line| is_private && matches!(line.place, Place::File { .. });
            let lines = meaning::Lines { candidates: &candidates, scores: &scores, is_note, embeds: self.embeds };
            scores = ranking.scores(&lines.meanings(semantic, &embedding, deadline).await, self.defaults.hybrid);
        }
        Ok(Found { unsearched_files, ..hits::best(candidates, scores, min_score.unwrap_or(self.defaults.min_score)) })
    }

    async fn owners_notes(
        &self,
        query: &Query,
        embedding: Option<&Embedding<'_>>,
        deadline: Instant,
    ) -> Result<Candidates> {
        let Some((semantic, embedding)) = self.semantic.as_ref().zip(embedding) else {
            return self.indexer.find_current(query).await;
        };
        if !self.indexer.refresh().await? {
            return Ok(Candidates::default());
        }
        // New chunks are finished in the background if they take long.
        _ = timeout_at(deadline, semantic.catch_up(Some(embedding.vector.len()))).await;
        self.indexer.find(query, Some(embedding)).await
    }

    async fn rooms_files(&self, query: &Arc<Query>, room: &Scope, with_notes: bool) -> Result<(Candidates, usize)> {
        let workspace = self.workspace.clone();
        let room = room.clone();
        let query = query.clone();
        let chunking = self.chunking;
        Ok(spawn_blocking(move || room::candidates(workspace.files(&room), &query, chunking, with_notes)).await?)
    }
}
