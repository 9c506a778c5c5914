//! Searches the notes that a [`Scope`] may see.
//!
//! The owner's notes have an index. A room has one small file, which is ranked afresh each time by a function that gets
//! neither the index nor the embedder, so no private word can reach it or change its scores.

mod chunk;
mod config;
mod dates;
mod hits;
mod index;
mod indexer;
mod query;
mod reading;
mod semantic;
mod terms;
#[cfg(test)]
mod tests;
mod vectors;

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_model::Catalog;

use self::{
    config::{Chunking, QueryConfig},
    hits::{Candidate, SearchOptions},
    indexer::Indexer,
    query::Query,
    semantic::SemanticSearch,
};
use crate::files::{Files, ROOM_NOTE, Workspace};

pub use self::{config::SearchConfig, hits::Hit, query::coverages};

const MAX_HITS: usize = 50;

/// The search over one agent's notes.
pub struct Memory {
    enabled: bool,
    chunking: Chunking,
    defaults: QueryConfig,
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

    /// Returns the best passages first. A `max` of 0 counts as unset, because models write 0 when they mean no value.
    pub async fn search(
        &self,
        scope: &Scope,
        query: &str,
        max: Option<usize>,
        min_score: Option<f32>,
    ) -> Result<Vec<Hit>> {
        if !self.enabled || query.trim().is_empty() {
            return Ok(Vec::new());
        }
        let options = SearchOptions {
            max: max.filter(|max| *max > 0).unwrap_or(self.defaults.max_results).min(MAX_HITS),
            min_score: min_score.unwrap_or(self.defaults.min_score),
            weights: self.defaults.hybrid,
        };
        match scope {
            Scope::Private => self.indexer.rebuilding_if_corrupt(|| self.search_index(query, options)).await,
            Scope::Shared(_) => {
                let workspace = self.workspace.clone();
                let scope = scope.clone();
                let query = Query::new(query);
                let chunking = self.chunking;
                let search = move || search_room(workspace.files(&scope), &query, chunking, options);
                Ok(tokio::task::spawn_blocking(search).await?)
            }
        }
    }

    async fn search_index(&self, query: &str, options: SearchOptions) -> Result<Vec<Hit>> {
        let Some(semantic) = &self.semantic else {
            return self.indexer.find_current(&Query::new(query), options).await;
        };
        if !self.indexer.refresh().await? {
            return Ok(Vec::new());
        }
        self.indexer.find(&Query::new(query), semantic.embed_query(query).await.as_ref(), options).await
    }
}

fn search_room(files: Files, query: &Query, chunking: Chunking, options: SearchOptions) -> Vec<Hit> {
    let chunks = reading::read(files, ROOM_NOTE, chunking).flatten().collect::<Vec<_>>();
    let ranking = query.against_chunks(&chunks);
    let candidates: Vec<_> = chunks.into_iter().map(|chunk| Candidate { chunk, similarity: None }).collect();
    hits::best(&candidates, &ranking, options)
}
