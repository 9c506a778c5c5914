//! The second stage of a search, which ranks single lines.
//!
//! A line scores for its own words, for those of the lines around it and of its day, and for its author and date.
//! Each measure runs from 0 to 1, and has one of the weights below. So an answer is found by its question, though it
//! shares no word with the query.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use super::{
    config::Weights,
    lines::{Candidates, Line},
    query::{Query, TermWeights},
    shortlist::MENTION,
    terms::each_token,
};

const OWN: f32 = 2.0;
const WINDOW: f32 = 4.0;
const DAY: f32 = 2.0;
const AUTHOR: f32 = 3.0;
const DATE: f32 = 6.0;
/// For the words of the line before, if that asks a question.
const ANSWER: f32 = 2.0;
/// For a word of time in the line, if the query asks when.
const TIME: f32 = 2.0;
/// This takes the place of `OWN` where lines have a score for their meaning.
const OWN_AND_MEANING: f32 = 6.0;
/// This is taken off a line that ends in a question, since an answer is what is looked for.
const QUESTION: f32 = 0.75;

/// The lines on either side that belong to a line's window.
pub(super) const NEIGHBOURS: usize = 2;
/// BM25's `k1` and `b`. Both are low, as is usual for short texts, where a repeat or a few more words mean little.
const SATURATION: f32 = 0.6;
const LENGTH_PENALTY: f32 = 0.6;

const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
const WORDS_OF_TIME: &str = "yesterday today tonight tomorrow ago last next recently week weeks weekend month months \
    year years monday tuesday wednesday thursday friday saturday sunday 昨天 今天 明天 前天 后天 周 星期 月 年";

/// How well a line answers a query.
#[derive(Clone, Copy)]
pub(super) struct Score {
    /// It is 0 for a line that has nothing to do with the query.
    pub relevance: f32,
    /// What lines are sorted by. It adds the cues, which order lines but make none relevant.
    pub rank: f32,
}

/// The measures of each candidate line that come from its words.
pub(super) struct Ranking<'a> {
    query: &'a Query,
    lines: Vec<Measures<'a>>,
}

struct Measures<'a> {
    line: &'a Line,
    own: f32,
    window: f32,
    day: f32,
    answer: f32,
}

impl<'a> Ranking<'a> {
    pub fn new(query: &'a Query, candidates: &'a Candidates) -> Self {
        let weights = query.weights(&candidates.counts);
        let passages = &candidates.passages;
        let own = shares(&weights, candidates.lines().map(|line| vec![line]).collect());
        let windows = passages.iter().flat_map(|passage| {
            let lines = &passage.lines;
            let around = |at: usize| at.saturating_sub(NEIGHBOURS)..lines.len().min(at + NEIGHBOURS + 1);
            (0..lines.len()).map(move |at| lines[around(at)].iter().collect())
        });
        let windows = shares(&weights, windows.collect());

        let mut days: HashMap<_, Vec<&Line>> = HashMap::new();
        for passage in passages {
            passage.lines.iter().for_each(|line| days.entry((&passage.source, line.day)).or_default().push(line));
        }
        let (keys, days): (Vec<_>, Vec<_>) = days.into_iter().unzip();
        let days: HashMap<_, f32> = keys.into_iter().zip(shares(&weights, days)).collect();

        let mut lines = Vec::new();
        for passage in passages {
            let mut answer = 0.0;
            for line in &passage.lines {
                let at = lines.len();
                let day = days[&(&passage.source, line.day)];
                lines.push(Measures { line, own: own[at], window: windows[at], day, answer });
                answer = if line.text.contains(QUESTION_MARKS) { own[at] } else { 0.0 };
            }
        }
        Self { query, lines }
    }

    /// Scores the lines in their order. `meanings` has a score from 0 to 1 for each line whose meaning is known.
    pub fn scores(&self, meanings: &[Option<f32>], weights: Weights) -> Vec<Score> {
        let meaning_share = weights.share_of_meaning();
        let uses_meaning = meanings.iter().any(Option::is_some);
        let score = |(at, measures): (usize, &Measures)| {
            let own = match meanings.get(at).copied().flatten() {
                Some(meaning) => OWN_AND_MEANING * (meaning_share * meaning + (1.0 - meaning_share) * measures.own),
                None if uses_meaning => OWN_AND_MEANING * measures.own,
                None => OWN * measures.own,
            };
            self.score(measures, own)
        };
        self.lines.iter().enumerate().map(score).collect()
    }

    fn score(&self, &Measures { line, window, day, answer, .. }: &Measures, own: f32) -> Score {
        let query = self.query;
        let closeness = line.day.map_or(0.0, |day| query.closeness(day, day));
        let date = DATE * if query.is_date_among(line.terms) { closeness.max(MENTION) } else { closeness };
        if query.is_only_a_date() {
            // The day's lines then stay in their order.
            return Score { relevance: date, rank: date };
        }
        let mut relevance = own + WINDOW * window + DAY * day + ANSWER * answer + date;
        if line.is_by_named_author {
            relevance += AUTHOR;
        }
        let mut rank = relevance;
        if query.asks_when && tells_a_time(&line.text) {
            rank += TIME;
        }
        if line.text.ends_with(QUESTION_MARKS) {
            rank -= QUESTION;
        }
        Score { relevance, rank }
    }
}

/// Scores each group of lines by BM25, as a share of the best group's score.
fn shares(weights: &TermWeights, groups: Vec<Vec<&Line>>) -> Vec<f32> {
    let bytes = |group: &[&Line]| group.iter().map(|line| line.text.len()).sum::<usize>() as f32;
    let usual_bytes = groups.iter().map(|group| bytes(group)).sum::<f32>() / groups.len() as f32;
    let mut counts = vec![0.0; weights.0.len()];
    let score = |group: &Vec<&Line>| {
        counts.fill(0.0);
        group.iter().flat_map(|line| line.terms.indexes()).for_each(|term| counts[term] += 1.0);
        let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * bytes(group) / usual_bytes;
        counts.iter().zip(&weights.0).map(|(count, weight)| weight * count / (count + SATURATION * length)).sum()
    };
    let scores: Vec<f32> = groups.iter().map(score).collect();
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.into_iter().map(|score| score / best).collect()
}

fn tells_a_time(text: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS_OF_TIME.split(' ').collect());
    let mut tells = false;
    each_token(text, |token| tells |= WORDS.contains(token.text));
    tells
}
