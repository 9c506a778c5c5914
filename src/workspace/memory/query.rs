//! What a query asks for, and how well a text answers it: BM25 over any of its terms.

use super::{
    chunk::Chunk,
    dates::{Date, dates_in},
    terms::{Kind, each_token},
};

/// This limits the work that a pasted page can cause.
const MAX_TERMS: usize = 64;
/// BM25's `k1` and `b`, at their customary values.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;
/// A lone character is seldom a word, and each is counted in its pairs as well.
const CHARACTER_WEIGHT: f32 = 0.5;
/// The day's own note must beat one that merely mentions the day.
const DAY_WEIGHT: f32 = 3.0;

/// Questions are full of these and notes are not, so their rarity would pass for meaning.
const FILLER_WORDS: &str = "a about am an and any anything are as at be been but by d did didn do does don ever for \
    from had has have he her him his how i if in is it its ll m many me much my of on or our re s she so t that the \
    their them there they this to us ve was we were what when where which who why with you your";
const FILLER_CHARACTERS: &str = "的了吗呢吧啊是我你他她它们这那哪什么怎谁在有个和把被就都也还";

/// The weighted terms of a search.
pub(super) struct Query {
    terms: Vec<Term>,
}

struct Term {
    text: String,
    weight: f32,
}

/// A query, weighed against the chunks that it searches.
pub(super) struct Ranking<'a> {
    query: &'a Query,
    weights: Vec<f32>,
    usual_length: f32,
}

/// Scores each text by the query's terms that it holds. A rarer term counts for more.
pub fn coverages(query: &str, texts: &[String]) -> Vec<f32> {
    let query = Query::new(query);
    let counts: Vec<Vec<u32>> = texts.iter().map(|text| query.counts_in(&[text])).collect();
    let ranking = query.against_counts(&counts, 0);
    texts.iter().map(|text| ranking.coverage(text)).collect()
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut query = Self { terms: Vec::new() };
        let mut filler = Self { terms: Vec::new() };
        for date in dates_in(text) {
            query.add(&date.term(), if matches!(date, Date::Month { .. }) { 1.0 } else { DAY_WEIGHT });
        }
        each_token(text, |token| {
            let is_filler = match token.kind {
                Kind::Word => FILLER_WORDS.split(' ').any(|word| word == token.text),
                _ => token.text.chars().all(|character| FILLER_CHARACTERS.contains(character)),
            };
            let weight = if token.kind == Kind::Character { CHARACTER_WEIGHT } else { 1.0 };
            let target = if is_filler { &mut filler } else { &mut query };
            target.add(&token.term(), weight);
        });
        if query.terms.is_empty() { filler } else { query }
    }

    fn add(&mut self, text: &str, weight: f32) {
        if self.terms.len() < MAX_TERMS && self.terms().all(|known| known != text) {
            self.terms.push(Term { text: text.to_owned(), weight });
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| term.text.as_str())
    }

    /// How often each term occurs in a chunk or its title.
    fn counts(&self, chunk: &Chunk) -> Vec<u32> {
        self.counts_in(&[&chunk.title(), &chunk.text])
    }

    fn counts_in(&self, texts: &[&str]) -> Vec<u32> {
        let mut counts = vec![0; self.terms.len()];
        for text in texts {
            each_token(text, |token| {
                // Stemming is most of the cost, and a word with another first letter cannot match.
                if self.terms().any(|term| term.bytes().next() == token.text.bytes().next()) {
                    let found = token.term();
                    if let Some((count, _)) = counts.iter_mut().zip(self.terms()).find(|(_, term)| *term == found) {
                        *count += 1;
                    }
                }
            });
        }
        counts
    }

    /// Weighs the query against chunks that are not in an index.
    pub fn against_chunks(&self, chunks: &[Chunk]) -> Ranking<'_> {
        let counts: Vec<Vec<u32>> = chunks.iter().map(|chunk| self.counts(chunk)).collect();
        self.against_counts(&counts, chunks.iter().map(|chunk| chunk.text.len()).sum())
    }

    fn against_counts(&self, counts: &[Vec<u32>], bytes: usize) -> Ranking<'_> {
        let holders = (0..self.terms.len()).map(|term| counts.iter().filter(|counts| counts[term] > 0).count());
        self.against(counts.len(), bytes, holders)
    }

    /// `holders` says, for each term, how many of the chunks hold it.
    pub fn against(&self, chunks: usize, bytes: usize, holders: impl Iterator<Item = usize>) -> Ranking<'_> {
        let rarity = |holders: usize| ((chunks.max(holders) as f32 + 1.0) / (holders as f32 + 0.5)).ln();
        let weights = self.terms.iter().zip(holders).map(|(term, holders)| term.weight * rarity(holders)).collect();
        Ranking { query: self, weights, usual_length: bytes.max(1) as f32 / chunks.max(1) as f32 }
    }
}

impl Ranking<'_> {
    /// Returns the weight of each term.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    pub fn score(&self, chunk: &Chunk) -> f32 {
        let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * chunk.text.len() as f32 / self.usual_length;
        let counts = self.query.counts(chunk).into_iter().map(|count| count as f32);
        counts.zip(&self.weights).map(|(count, weight)| weight * count / (count + SATURATION * length)).sum()
    }

    /// Returns the total weight of the terms that a text holds, each counted once.
    pub fn coverage(&self, text: &str) -> f32 {
        let counts = self.query.counts_in(&[text]).into_iter();
        counts.zip(&self.weights).map(|(count, weight)| if count > 0 { *weight } else { 0.0 }).sum()
    }
}
