//! The owner's notes and their index, kept in step. The files are the truth: every use begins by looking at them.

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
    hits::{self, Candidate, Hit, Wanted},
    index::{self, Index},
    query::Query,
    reading::{send_batches, stamp},
    vectors::Embedding,
};
use crate::files::{Note, Workspace};

/// How many chunks are scored in full, beyond the number of hits wanted.
const SPARE_CANDIDATES: usize = 24;

pub(super) struct Library {
    workspace: Arc<Workspace>,
    chunking: Chunking,
    file: PathBuf,
    index: Mutex<Option<Index>>,
}

impl Library {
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
    pub async fn mending<T, F: Future<Output = Result<T>>>(&self, work: impl Fn() -> F) -> Result<T> {
        match work().await {
            Err(error) if index::is_damage(&error) => tracing::warn!("rebuilding the memory index: {error:#}"),
            outcome => return outcome,
        }
        let mut slot = self.index.lock().await;
        if let Some(index) = slot.take() {
            _ = index.connection.close().await;
        }
        Index::discard(&self.file).context("cannot remove the damaged memory index")?;
        drop(slot);
        work().await
    }

    /// Brings the index up to date, and says whether there are any notes. Without notes no index is made.
    pub async fn refresh(&self) -> Result<bool> {
        self.take_in(self.list().await?).await
    }

    /// Clears the index's file of text that the notes no longer have. Its embeddings were paid for, so it is kept.
    pub async fn wipe_deleted(&self) -> Result<()> {
        if !self.file.exists() {
            return Ok(());
        }
        self.refresh().await?;
        self.index().await?.wipe_deleted().await
    }

    /// By keywords alone. The index is asked while the notes are looked at, and again only if one has changed.
    pub async fn find_current(&self, query: &Query, wanted: Wanted) -> Result<Vec<Hit>> {
        let listing = self.list();
        let mut early = None;
        if self.file.exists() {
            // The stamps first, so that the hits are at least as new.
            let stamps: HashSet<i64> = self.index().await?.stamps().await?.into_iter().collect();
            early = Some((stamps, self.find(query, None, wanted).await?));
        }
        let notes = listing.await?;
        let is_current = |stamps: &HashSet<i64>| {
            stamps.len() == notes.len() && notes.iter().all(|note| stamps.contains(&stamp(note, self.chunking)))
        };
        if let Some((_, hits)) = early.filter(|(stamps, _)| is_current(stamps)) {
            return Ok(hits);
        }
        if self.take_in(notes).await? { self.find(query, None, wanted).await } else { Ok(Vec::new()) }
    }

    /// Begins at once, on another thread.
    fn list(&self) -> impl Future<Output = Result<Vec<Note>>> {
        let workspace = self.workspace.clone();
        let listing = spawn_blocking(move || workspace.files(&Scope::Private).owner_notes());
        async { listing.await?.context("cannot list the notes") }
    }

    async fn take_in(&self, notes: Vec<Note>) -> Result<bool> {
        let any = !notes.is_empty();
        if !any && !self.file.exists() {
            return Ok(false);
        }
        let mut index = self.index().await?;
        let mut outdated: HashSet<i64> = index.stamps().await?.into_iter().collect();
        let mut changed: Vec<Note> =
            notes.into_iter().filter(|note| !outdated.remove(&stamp(note, self.chunking))).collect();
        if !changed.is_empty() {
            // Later days get higher ids.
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
        // Last, so that a note that was only renamed keeps its vectors.
        if !outdated.is_empty() {
            index.remove(&Vec::from_iter(outdated)).await?;
        }
        Ok(any)
    }

    pub async fn find(&self, query: &Query, meaning: Option<&Embedding<'_>>, wanted: Wanted) -> Result<Vec<Hit>> {
        let mut index = self.index().await?;
        let mut reading = index.connection.begin().await?;
        let max = wanted.max + SPARE_CANDIDATES;
        let (ranking, mut ids) = index::shortlist(&mut reading, query, max).await?;
        if let Some(meaning) = meaning {
            ids.extend(meaning.nearest(&mut reading, max).await?);
        }
        let (chunks, digests): (Vec<Chunk>, Vec<i64>) = index::load(&mut reading, &ids).await?.into_iter().unzip();
        let likenesses = match meaning {
            Some(meaning) => meaning.likenesses(&mut reading, &digests).await?,
            None => Default::default(),
        };
        reading.commit().await?;
        let candidate = |(chunk, digest)| Candidate { chunk, likeness: likenesses.get(&digest).copied() };
        Ok(hits::best(&chunks.into_iter().zip(digests).map(candidate).collect::<Vec<_>>(), &ranking, wanted))
    }
}
