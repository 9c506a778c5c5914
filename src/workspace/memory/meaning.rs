//! Scores single lines by their meaning. Only the likeliest are sent to the endpoint, so a search's cost is bounded.

use std::sync::Arc;

use tokio::time::Instant;

use super::{
    config::Embeds,
    lines::{Candidates, Line},
    rank::Score,
    semantic::{LineToEmbed, SemanticSearch},
    vectors::Embedding,
};

/// This much is sent of the lines that keywords rank best, and as much of those in the most similar chunks.
const MAX_BYTES: usize = 8000;
const MAX_LINES: usize = 96;
/// Some line is always the nearest, so meaning counts only above this similarity.
const MIN_SIMILARITY: f32 = 0.25;

/// The lines of one search, with their scores by keywords.
pub(super) struct Lines<'a, F> {
    pub candidates: &'a Candidates,
    pub scores: &'a [Score],
    /// Whether a line is from the owner's notes.
    pub is_note: F,
    pub embeds: Embeds,
}

impl<F: Fn(&Line) -> bool> Lines<'_, F> {
    /// Returns a score from 0 to 1 for each line, or `None` for one that the endpoint may not be sent.
    pub async fn meanings(
        &self,
        semantic: &Arc<SemanticSearch>,
        query: &Embedding<'_>,
        deadline: Instant,
    ) -> Vec<Option<f32>> {
        let lines: Vec<&Line> = self.candidates.lines().collect();
        let may_send = |line: &Line| (self.is_note)(line) || self.embeds > Embeds::Notes;
        let allowed = || (0..lines.len()).filter(|at| may_send(lines[*at]));
        let mut picked = likeliest(&lines, allowed().map(|at| (self.scores[at].relevance, at)));
        picked.extend(likeliest(&lines, allowed().filter_map(|at| Some((lines[at].chunk_similarity?, at)))));
        let to_embed = |at: &usize| LineToEmbed { text: &lines[*at].text, is_kept: (self.is_note)(lines[*at]) };
        let to_embed: Vec<_> = picked.iter().map(to_embed).collect();

        let mut similarities: Vec<Option<f32>> = lines.iter().map(|line| may_send(line).then_some(0.0)).collect();
        match semantic.similarities(query, &to_embed, deadline).await {
            Some(found) => picked.into_iter().zip(found).for_each(|(at, it)| similarities[at] = Some(it)),
            None => similarities = lines.iter().map(|line| line.chunk_similarity).collect(),
        }
        // Models differ in how similar they find unrelated texts, so the scale follows the best line.
        let best = similarities.iter().flatten().copied().fold(0.0, f32::max);
        let floor = MIN_SIMILARITY.max(best / 2.0);
        let meaning = |similarity: f32| if similarity > floor { (similarity - floor) / (best - floor) } else { 0.0 };
        similarities.into_iter().map(|similarity| similarity.map(meaning)).collect()
    }
}

/// Returns the places of the lines with the highest scores, as many as may be sent.
fn likeliest(lines: &[&Line], scored: impl Iterator<Item = (f32, usize)>) -> Vec<usize> {
    let mut scored: Vec<_> = scored.filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let mut bytes = 0;
    let fitting = scored.into_iter().map(|(_, at)| at).take(MAX_LINES).take_while(|at| {
        bytes += lines[*at].text.len();
        bytes <= MAX_BYTES
    });
    fitting.collect()
}
