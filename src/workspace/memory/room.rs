//! The first stage for a room's files. They have no index, and are read afresh for each search, up to a bound.

use super::{
    chunk::title,
    config::Chunking,
    dates::day_in_name,
    lines::Candidates,
    query::{Counts, Query},
    reading,
    shortlist::{self, MAX_CHUNKS},
};
use crate::files::Files;

/// About a thousand pages.
const MAX_BYTES: usize = 3 << 20;
const MAX_FILES: usize = 500;

/// Also returns how many files were not searched to their end.
pub(super) fn candidates(files: Files, query: &Query, chunking: Chunking, with_notes: bool) -> (Candidates, usize) {
    let paths = files.room_texts(with_notes);
    let mut counts = Counts::default();
    let mut read = Vec::new();
    let mut bytes = 0;
    let mut searched = 0;
    'files: for path in paths.iter().take(MAX_FILES) {
        let in_name = query.terms_in(title(path));
        let closeness = day_in_name(title(path)).map_or(0.0, |day| query.closeness(day, day));
        for chunk in reading::read(files, path, chunking).flatten() {
            bytes += chunk.text.len();
            if bytes > MAX_BYTES {
                break 'files;
            }
            let terms = query.terms_in(&chunk.text).and(in_name);
            counts.count(terms);
            if !terms.is_empty() || closeness > 0.0 {
                read.push((chunk, terms, closeness));
            }
        }
        searched += 1;
    }

    let weights = query.weights(&counts);
    let scores = read.iter().map(|(_, terms, closeness)| shortlist::score(query, &weights, *terms, *closeness));
    // The files were read newest first, so of equals the first should win.
    let (best, has_more) = shortlist::best(scores.zip((0..).map(std::cmp::Reverse)).collect(), MAX_CHUNKS);
    let picked = read.into_iter().zip(0..).filter(|(_, index)| best.iter().any(|(_, key)| key.0 == *index));
    let chunks: Vec<_> = picked.map(|((chunk, ..), _)| (chunk, None)).collect();
    (Candidates::of_chunks(query, &chunks, &counts, has_more), paths.len() - searched)
}
