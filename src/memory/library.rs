//! The owner's notes and their index, kept in step. The files are the truth: every use begins by looking at them.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use sqlx::Connection;
use tokio::{
    sync::{MappedMutexGuard, Mutex, MutexGuard},
    task::spawn_blocking,
};

use super::{
    chunk::{Chunk, chunks},
    config::Chunking,
    hits::{self, Candidate, Hit, Wanted},
    index::{self, Batch, Index},
    query::Query,
    vectors::Embedding,
};
use crate::{
    scope::Scope,
    workspace::{Files, Note, Workspace},
};

/// How much text is in memory at once, and how long another process waits to write.
const BATCH_BYTES: usize = 48 * 1024;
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
        // Taken from the end, so that later days get higher ids.
        changed.sort_unstable_by(|a, b| b.path.cmp(&a.path));
        while !changed.is_empty() {
            let (workspace, chunking) = (self.workspace.clone(), self.chunking);
            let batch;
            (batch, changed) =
                spawn_blocking(move || (next_batch(&workspace, &mut changed, chunking), changed)).await?;
            index.replace(batch).await?;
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
        let most = wanted.most + SPARE_CANDIDATES;
        let (ranking, mut ids) = index::shortlist(&mut reading, query, most).await?;
        if let Some(meaning) = meaning {
            ids.extend(meaning.nearest(&mut reading, most).await?);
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

/// A note cut up in another way counts as changed.
fn stamp(note: &Note, chunking: Chunking) -> i64 {
    index::digest((note.stamp, chunking))
}

fn next_batch(workspace: &Workspace, notes: &mut Vec<Note>, chunking: Chunking) -> Batch {
    let mut batch = Batch::default();
    while batch.bytes < BATCH_BYTES
        && let Some(note) = notes.pop()
    {
        let (stamp, chunks) = (stamp(&note, chunking), read(workspace.files(&Scope::Private), &note.path, chunking));
        batch.add(note.path, stamp, chunks);
    }
    batch
}

/// A note that cannot be read counts as empty.
pub(super) fn read(files: Files, path: &str, chunking: Chunking) -> Vec<Chunk> {
    let text = files.read_text(Path::new(path));
    let text = text.inspect_err(|error| tracing::warn!("memory search skips {path}: {error}"));
    chunks(path, &text.ok().flatten().unwrap_or_default(), chunking)
}
