//! Searches the notes that a [`Scope`] may see.
//!
//! The owner's notes have an index, in `library`. A room has one small file, which is ranked afresh each time by a
//! function that is handed neither the index nor the embedder, so no private word can reach it or sway its scores.

mod chunk;
mod config;
mod dates;
mod hits;
mod index;
mod library;
mod meaning;
mod query;
mod reading;
mod terms;
#[cfg(test)]
mod tests;
mod vectors;

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
pub use config::SearchConfig;
use config::{Chunking, QueryConfig};
pub use hits::Hit;
use hits::{Candidate, Wanted};
use library::Library;
use meaning::Meaning;
use query::Query;
pub use query::coverages;

use pinchbot_base::scope::Scope;
use pinchbot_model::Catalog;

use crate::files::{Files, ROOM_NOTE, Workspace};

const MAX_HITS: usize = 50;

/// The search over one agent's notes.
pub struct Memory {
    enabled: bool,
    chunking: Chunking,
    defaults: QueryConfig,
    workspace: Arc<Workspace>,
    library: Arc<Library>,
    meaning: Option<Arc<Meaning>>,
}

impl Memory {
    /// Does no I/O. Fails if the config names an embedding provider that cannot be used.
    pub fn new(
        config: &SearchConfig,
        index_file: PathBuf,
        workspace: Arc<Workspace>,
        catalog: &Catalog,
    ) -> Result<Self> {
        let library = Arc::new(Library::new(workspace.clone(), config.chunking, index_file));
        let meaning = config.embedder(catalog)?.map(|embedder| Arc::new(Meaning::new(embedder, library.clone())));
        Ok(Self {
            enabled: config.enabled,
            chunking: config.chunking,
            defaults: config.query,
            workspace,
            library,
            meaning,
        })
    }

    /// Does now what the owner's first search would otherwise wait for.
    pub async fn warm_up(&self) {
        if !self.enabled {
            return;
        }
        match (self.library.mending(|| self.library.refresh()).await, &self.meaning) {
            (Ok(true), Some(meaning)) => meaning.catch_up(None).await,
            (Ok(_), _) => {}
            (Err(error), _) => tracing::warn!("cannot index the notes: {error:#}"),
        }
    }

    /// Leaves no trace of text that has been taken out of the notes.
    pub async fn wipe_deleted(&self) -> Result<()> {
        self.library.mending(|| self.library.wipe_deleted()).await
    }

    /// The best passages first. Models write 0 for a `max` that they do not mean to give.
    pub async fn search(
        &self,
        scope: &Scope,
        query: &str,
        max: Option<usize>,
        min_score: Option<f32>,
    ) -> Result<Vec<Hit>> {
        let wanted = Wanted {
            max: max.filter(|max| *max > 0).unwrap_or(self.defaults.max_results).min(MAX_HITS),
            min_score: min_score.unwrap_or(self.defaults.min_score),
            weights: self.defaults.hybrid,
        };
        match scope {
            _ if !self.enabled || query.trim().is_empty() => Ok(Vec::new()),
            Scope::Private => self.library.mending(|| self.search_library(query, wanted)).await,
            Scope::Shared(_) => {
                let workspace = self.workspace.clone();
                let scope = scope.clone();
                let query = Query::new(query);
                let chunking = self.chunking;
                let search = move || search_room(workspace.files(&scope), &query, chunking, wanted);
                Ok(tokio::task::spawn_blocking(search).await?)
            }
        }
    }

    async fn search_library(&self, query: &str, wanted: Wanted) -> Result<Vec<Hit>> {
        let Some(meaning) = &self.meaning else { return self.library.find_current(&Query::new(query), wanted).await };
        if !self.library.refresh().await? {
            return Ok(Vec::new());
        }
        self.library.find(&Query::new(query), meaning.of_query(query).await.as_ref(), wanted).await
    }
}

fn search_room(files: Files, query: &Query, chunking: Chunking, wanted: Wanted) -> Vec<Hit> {
    let chunks = reading::read(files, ROOM_NOTE, chunking).flatten().collect::<Vec<_>>();
    let ranking = query.against_chunks(&chunks);
    let candidates: Vec<_> = chunks.into_iter().map(|chunk| Candidate { chunk, likeness: None }).collect();
    hits::best(&candidates, &ranking, wanted)
}
