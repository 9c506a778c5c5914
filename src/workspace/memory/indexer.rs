//! Keeps the index of the owner's notes up to date. The files are authoritative, so every search checks them first.

use std::{collections::HashSet, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use pinchbot_base::scope::Scope;
use sqlx::Connection;
use tokio::{
    sync::{MappedMutexGuard, Mutex, MutexGuard, mpsc},
    task::spawn_blocking,
};

use super::{
    chunk::Chunk,
    config::Chunking,
    index::{self, Index},
    lines::Candidates,
    query::Query,
    reading::{send_batches, stamp},
    shortlist::{self, MAX_CHUNKS},
    vectors::Embedding,
};
use crate::files::{Note, Workspace};

/// Searches the owner's notes through an index that it keeps up to date.
pub(super) struct Indexer {
    workspace: Arc<Workspace>,
    chunking: Chunking,
    file: PathBuf,
    index: Mutex<Option<Index>>,
}

impl Indexer {
    pub fn new(workspace: Arc<Workspace>, chunking: Chunking, file: PathBuf) -> Self {
        Self { workspace, chunking, file, index: Mutex::default() }
    }

    pub async fn index(&self) -> Result<MappedMutexGuard<'_, Index>> {
        let mut slot = self.index.lock().await;
        let index = match slot.take() {
            Some(index) => index,
            None => Index::open(&self.file).await.context("cannot open the memory index")?,
        };
        Ok(MutexGuard::map(slot, |slot| slot.insert(index)))
    }

    /// If the work finds the index damaged, it is done once more on a new one.
    pub async fn rebuilding_if_corrupt<T, F: Future<Output = Result<T>>>(&self, work: impl Fn() -> F) -> Result<T> {
        match work().await {
            Err(error) if index::is_corruption(&error) => tracing::warn!("rebuilding the memory index: {error:#}"),
            outcome => return outcome,
        }
        let mut slot = self.index.lock().await;
        if let Some(index) = slot.take() {
            _ = index.connection.close().await;
        }
        let file = self.file.clone();
        spawn_blocking(move || Index::discard(&file)).await?.context("cannot remove the damaged memory index")?;
        drop(slot);
        work().await
    }

    /// Brings the index up to date, and says whether there are any notes. Without notes no index is made.
    pub async fn refresh(&self) -> Result<bool> {
        self.update_index(self.list().await?).await
    }

    /// Wipes the text that the notes no longer have from the index. The index is not rebuilt, because its embeddings
    /// cost money.
    pub async fn wipe_deleted(&self) -> Result<()> {
        if !self.file.exists() {
            return Ok(());
        }
        self.refresh().await?;
        self.index().await?.wipe_deleted().await
    }

    /// Searches by keywords alone. The index is searched while the notes are listed, and again only if a note has
    /// changed.
    pub async fn find_current(&self, query: &Query) -> Result<Candidates> {
        let listing = self.list();
        let mut early = None;
        if self.file.exists() {
            // The stamps are read first, so that the candidates are at least as new as they are.
            let stamps: HashSet<i64> = self.index().await?.stamps().await?.into_iter().collect();
            early = Some((stamps, self.find(query, None).await?));
        }
        let notes = listing.await?;
        let is_current = |stamps: &HashSet<i64>| {
            stamps.len() == notes.len() && notes.iter().all(|note| stamps.contains(&stamp(note, self.chunking)))
        };
        if let Some((_, candidates)) = early.filter(|(stamps, _)| is_current(stamps)) {
            return Ok(candidates);
        }
        if self.update_index(notes).await? { self.find(query, None).await } else { Ok(Candidates::default()) }
    }

    /// Starts listing the notes on another thread, before the future is polled.
    fn list(&self) -> impl Future<Output = Result<Vec<Note>>> {
        let workspace = self.workspace.clone();
        let listing = spawn_blocking(move || workspace.files(&Scope::Private).owner_notes());
        async { listing.await?.context("cannot list the notes") }
    }

    async fn update_index(&self, notes: Vec<Note>) -> Result<bool> {
        let any = !notes.is_empty();
        if !any && !self.file.exists() {
            return Ok(false);
        }
        let mut index = self.index().await?;
        let mut outdated: HashSet<i64> = index.stamps().await?.into_iter().collect();
        let mut changed: Vec<Note> =
            notes.into_iter().filter(|note| !outdated.remove(&stamp(note, self.chunking))).collect();
        if !changed.is_empty() {
            // Sorting gives the chunks of later daily notes higher ids.
            changed.sort_unstable_by(|a, b| a.path.cmp(&b.path));
            let (sender, mut batches) = mpsc::channel(1);
            let workspace = self.workspace.clone();
            let chunking = self.chunking;
            let reading = spawn_blocking(move || {
                let send = |batch| sender.blocking_send(batch).map_err(drop);
                _ = send_batches(workspace.files(&Scope::Private), changed, chunking, send);
            });
            while let Some(batch) = batches.recv().await {
                index.replace(batch, &mut batches).await?;
            }
            reading.await?;
        }
        // Old notes are removed last, so that a note which was only renamed keeps its vectors.
        if !outdated.is_empty() {
            index.remove(&Vec::from_iter(outdated)).await?;
        }
        Ok(any)
    }

    pub async fn find(&self, query: &Query, embedding: Option<&Embedding<'_>>) -> Result<Candidates> {
        let mut index = self.index().await?;
        let mut reading = index.connection.begin().await?;
        let (matches, counts) = index::matches(&mut reading, query).await?;
        let (best, has_more) = shortlist::best(matches, MAX_CHUNKS);
        let mut ids: Vec<i64> = best.into_iter().map(|(_, id)| id).collect();
        if let Some(embedding) = embedding {
            ids.extend(embedding.nearest(&mut reading, MAX_CHUNKS).await?);
        }
        let (chunks, digests): (Vec<Chunk>, Vec<i64>) = index::load(&mut reading, &ids).await?.into_iter().unzip();
        let similarities = match embedding {
            Some(embedding) => embedding.similarities(&mut reading, &digests).await?,
            None => Default::default(),
        };
        reading.commit().await?;
        let similarities = digests.iter().map(|digest| similarities.get(digest).copied());
        Ok(Candidates::of_chunks(query, &chunks.into_iter().zip(similarities).collect::<Vec<_>>(), &counts, has_more))
    }
}
