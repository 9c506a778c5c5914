//! Reads notes for the index a small batch at a time, so that a large note takes no more memory than a small one.

use std::{iter, mem, path::Path};

use pinchbot_base::hash;

use super::{
    chunk::{Chunk, chunks},
    config::Chunking,
    index::Batch,
    terms::TERMS_VERSION,
};
use crate::files::{FileError, Files, Note};

/// How much text is in memory at once. Between notes, another process then gets its turn to write.
const BATCH_BYTES: usize = 48 * 1024;

/// Returns the note's stamp in the index. A change of the chunking settings or of the terms changes it too.
pub(super) fn stamp(note: &Note, chunking: Chunking) -> i64 {
    hash::of((note.stamp, chunking, TERMS_VERSION))
}

/// Stops at the first batch that `send` refuses.
pub(super) fn send_batches<E>(
    files: Files,
    notes: Vec<Note>,
    chunking: Chunking,
    mut send: impl FnMut(Batch) -> Result<(), E>,
) -> Result<(), E> {
    let mut batch = Batch::default();
    for note in notes {
        batch.begin_note(&note.path, stamp(&note, chunking));
        let mut is_split = false;
        for chunks in read(files, &note.path, chunking) {
            if batch.bytes >= BATCH_BYTES {
                let next = batch.split_note();
                send(mem::replace(&mut batch, next))?;
                is_split = true;
            }
            batch.add(chunks);
        }
        if is_split || batch.bytes >= BATCH_BYTES {
            send(mem::take(&mut batch))?;
        }
    }
    if batch.bytes > 0 { send(batch) } else { Ok(()) }
}

/// Returns the chunks of each block of a note, as far as the note can be read.
pub(super) fn read(files: Files, path: &str, chunking: Chunking) -> impl Iterator<Item = Vec<Chunk>> {
    let warn = move |error: &FileError| {
        if !matches!(error, FileError::Missing) {
            tracing::warn!("memory search skips {path}: {error}");
        }
    };
    let blocks = files.read_in_blocks(Path::new(path)).inspect_err(warn).into_iter().flat_map(|(blocks, _)| blocks);
    let mut line = 1;
    let mut blocks = blocks.map_while(move |block| block.map_err(FileError::from).inspect_err(warn).ok()).peekable();
    iter::from_fn(move || {
        let mut block = blocks.next()?;
        // Text that does not end in a line break is then always a part of a longer line.
        if blocks.peek().is_none() && !block.ends_with('\n') {
            block.push('\n');
        }
        let first_line = line;
        line += block.matches('\n').count();
        Some(chunks(path, &block, first_line, chunking))
    })
}
