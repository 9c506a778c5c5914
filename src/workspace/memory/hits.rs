//! Turns candidate chunks into the few short passages that a model is shown.

use super::{
    chunk::{Chunk, Piece, fitting, pieces},
    config::Weights,
    query::Ranking,
};

/// A passage has about this many bytes before and after its best line.
const CONTEXT_BYTES_BEFORE: usize = 120;
const CONTEXT_BYTES_AFTER: usize = 200;
/// Some chunk is always the nearest, so one that shares no term with the query must be at least this similar.
const MIN_SIMILARITY: f32 = 0.25;

/// A passage that a search has found.
#[derive(Debug, PartialEq)]
pub struct Hit {
    pub path: String,
    /// The snippet's lines, counted from 1.
    pub first_line: usize,
    pub last_line: usize,
    /// The score as a share of the best hit's.
    pub score: f32,
    pub snippet: String,
}

/// A chunk that may become a hit.
pub(super) struct Candidate {
    pub chunk: Chunk,
    /// The cosine between its vector and the query's, where both have one.
    pub similarity: Option<f32>,
}

/// The limits and weights of one search.
#[derive(Clone, Copy)]
pub(super) struct SearchOptions {
    pub max: usize,
    pub min_score: f32,
    pub weights: Weights,
}

pub(super) fn best(candidates: &[Candidate], ranking: &Ranking, options: SearchOptions) -> Vec<Hit> {
    let by_words = as_shares(candidates.iter().map(|candidate| ranking.score(&candidate.chunk)).collect());
    let blended = candidates.iter().zip(by_words).map(|(candidate, words)| match candidate.similarity {
        None => words,
        Some(similarity) if words == 0.0 && similarity < MIN_SIMILARITY => 0.0,
        Some(similarity) => options.weights.text_weight * words + options.weights.vector_weight * similarity.max(0.0),
    });
    let mut scored: Vec<_> = as_shares(blended.collect()).into_iter().zip(candidates).collect();
    scored.retain(|(score, _)| *score > 0.0 && *score >= options.min_score);
    // Among equal scores, the later daily note comes first.
    scored.sort_by(|(a, one), (b, other)| b.total_cmp(a).then_with(|| other.chunk.path.cmp(&one.chunk.path)));

    let mut hits: Vec<Hit> = Vec::new();
    let mut passages = scored.into_iter().filter_map(|(score, candidate)| passage(&candidate.chunk, ranking, score));
    while hits.len() < options.max
        && let Some(hit) = passages.next()
    {
        if !hits.iter().any(|earlier| earlier.repeats(&hit)) {
            hits.push(hit);
        }
    }
    hits
}

impl Hit {
    /// Chunks overlap, so two may lead to one passage. One very long line can hold several.
    fn repeats(&self, other: &Self) -> bool {
        let lines_meet = self.first_line <= other.last_line && other.first_line <= self.last_line;
        let shown_already = |piece: Piece| !piece.text.trim().is_empty() && self.snippet.contains(piece.text.trim());
        self.path == other.path && lines_meet && pieces(&other.snippet, 1).any(shown_already)
    }
}

fn as_shares(scores: Vec<f32>) -> Vec<f32> {
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.into_iter().map(|score| score / best).collect()
}

fn passage(chunk: &Chunk, ranking: &Ranking, score: f32) -> Option<Hit> {
    let pieces: Vec<Piece> = pieces(&chunk.text, chunk.first_line).collect();
    let has_text = |piece: &Piece| !piece.text.trim().is_empty();
    let coverages = pieces.iter().enumerate().filter(|(_, piece)| has_text(piece));
    let coverages = coverages.map(|(index, piece)| (index, ranking.coverage(piece.text)));
    let (best, _) = coverages.rev().max_by(|(_, a), (_, b)| a.total_cmp(b))?;

    let start = best - fitting(pieces[..best].iter().rev(), CONTEXT_BYTES_BEFORE);
    // The next piece is always included, because after a heading it holds the answer.
    let next = (best + 1..pieces.len()).find(|index| has_text(&pieces[*index])).unwrap_or(best);
    let end = next.max(best + fitting(pieces[best + 1..].iter(), CONTEXT_BYTES_AFTER));
    let shown = &pieces[start..=end];
    Some(Hit {
        path: chunk.path.clone(),
        first_line: shown.iter().find(|piece| has_text(piece))?.line,
        last_line: shown.iter().rfind(|piece| has_text(piece))?.line,
        score,
        snippet: shown.iter().map(|piece| piece.text).collect::<String>().trim().replace("\r\n", "\n"),
    })
}
