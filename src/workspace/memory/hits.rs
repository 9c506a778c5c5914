//! What a search has found.

use super::{
    lines::{Candidates, Place},
    rank::Score,
};

/// A line of a file or a message. A very long one is cut to the part that matched, with an ellipsis at each cut.
#[derive(Debug, PartialEq)]
pub struct Hit {
    pub place: Place,
    pub text: String,
}

/// The outcome of a search.
#[derive(Debug, Default)]
pub struct Found {
    /// The best comes first. There may be more than are worth showing.
    pub hits: Vec<Hit>,
    /// Yet more text matched, less well, and its lines were not ranked.
    pub has_more: bool,
    /// How many of a room's files were past the bound, and not searched to their end.
    pub unsearched_files: usize,
}

/// Keeps the lines whose relevance is at least `min_score` of the greatest.
pub(super) fn best(candidates: Candidates, scores: Vec<Score>, min_score: f32) -> Found {
    let greatest = scores.iter().map(|score| score.relevance).fold(0.0, f32::max);
    let lines = candidates.passages.into_iter().flat_map(|passage| passage.lines);
    let mut scored: Vec<_> = scores.into_iter().zip(lines).collect();
    scored.retain(|(score, _)| score.relevance > 0.0 && score.relevance >= min_score * greatest);
    // Among equals the later day comes first, and the lines of one day stay in their order.
    scored.sort_by(|(a, one), (b, other)| b.rank.total_cmp(&a.rank).then(other.day.cmp(&one.day)));
    let hits = scored.into_iter().map(|(_, line)| Hit { place: line.place, text: line.text }).collect();
    Found { hits, has_more: candidates.has_more, unsearched_files: 0 }
}
