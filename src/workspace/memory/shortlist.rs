//! The first stage of a search, which picks the stretches of text whose lines are worth ranking.

use super::query::{Query, TermSet, TermWeights};

/// How many chunks of files have their lines ranked.
pub(super) const MAX_CHUNKS: usize = 30;
/// The weight of being from the day that the query names, where having all of its terms weighs 1.
const DATE: f32 = 0.75;
/// What a line's closeness to the query's date is taken to be if it only mentions the date.
pub(super) const MENTION: f32 = 0.7;

/// Scores a stretch by the terms that it holds, and by its closeness to the query's date. 0 means no match.
pub(super) fn score(query: &Query, weights: &TermWeights, terms: TermSet, closeness: f32) -> f32 {
    let closeness = if query.is_date_among(terms) { closeness.max(MENTION) } else { closeness };
    weights.of(terms) / weights.total().max(f32::MIN_POSITIVE) + DATE * closeness
}

/// Keeps the `max` keys with the highest scores above 0, in no order, and says whether there were more. Of equals, the
/// greater key wins.
pub(super) fn best<K: Ord>(mut scored: Vec<(f32, K)>, max: usize) -> (Vec<(f32, K)>, bool) {
    scored.retain(|(score, _)| *score > 0.0);
    let has_more = scored.len() > max;
    if has_more {
        scored.select_nth_unstable_by(max, |a, b| b.0.total_cmp(&a.0).then_with(|| b.1.cmp(&a.1)));
        scored.truncate(max);
    }
    (scored, has_more)
}

/// The same, with only the keys.
pub(super) fn best_keys<K: Ord>(scored: Vec<(f32, K)>, max: usize) -> Vec<K> {
    best(scored, max).0.into_iter().map(|(_, key)| key).collect()
}
