//! What a query asks for, and how much each of its terms counts.

use std::iter;

use chrono::{DateTime, NaiveDate, Utc};
use pinchbot_base::clock::Tz;

use super::{
    dates::{self, Period},
    terms::{Kind, Token, each_token},
};

/// This limits the work that a pasted page can cause, and lets a [`TermSet`] be one number.
const MAX_TERMS: usize = 64;
const MAX_PERIODS: usize = 8;
/// A lone character is seldom a word, and each is counted in its pairs as well.
const CHARACTER_WEIGHT: f32 = 0.5;

/// Questions are full of these and notes are not, so their rarity would pass for meaning.
const FILLER_WORDS: &str = "a about am an and any anything are as at be been but by could d did didn do does don ever \
    for from had has have he her him his how i if in is it its ll m many me might much my of on or our re s she should so \
    t that the their them there they this to us ve was we were what when where which who why with would you your";
const FILLER_CHARACTERS: &str = "的了吗呢吧啊是我你他她它们这那哪什么怎谁在有个和把被就都也还";
/// With nothing else but a date, these ask for all of that date.
const WORDS_OF_TELLING: &str = "chat discuss happen say talk 说 聊 做 干 发 生";
const WAYS_TO_ASK_WHEN: [&str; 7] = ["when", "how long", "what date", "时 候", "哪 天", "多 久", "几 号"];

/// What a search looks for.
pub struct Query {
    pub(super) text: String,
    terms: Vec<Term>,
    periods: Vec<Period>,
    /// The terms that spell a date. They find a line that mentions the date, and count for nothing one by one.
    date_terms: TermSet,
    pub(super) asks_when: bool,
    zone: Tz,
}

struct Term {
    text: String,
    weight: f32,
}

/// Some of a query's terms, as one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct TermSet(u64);

/// How many texts were searched, and how many of them hold each of a query's terms.
#[derive(Clone, Default)]
pub struct Counts {
    pub(super) texts: usize,
    pub(super) holders: Vec<usize>,
}

/// What each of a query's terms counts for among the texts that are searched. A rarer term counts for more.
pub(super) struct TermWeights(pub Vec<f32>);

/// Scores each text by the query's terms that it holds. A rarer term counts for more.
pub fn coverages(query: &str, texts: &[String]) -> Vec<f32> {
    let query = Query::with_dates(query, &[], Tz::UTC);
    let held: Vec<TermSet> = texts.iter().map(|text| query.terms_in(text)).collect();
    let mut counts = Counts::default();
    held.iter().for_each(|terms| counts.count(*terms));
    let weights = query.weights(&counts);
    held.into_iter().map(|terms| weights.of(terms)).collect()
}

impl Query {
    /// `now` gives the day that "yesterday" counts from, and the zone in which a message's day is taken.
    pub fn new(text: &str, now: DateTime<Tz>) -> Self {
        Self::with_dates(text, &dates::dates_in(&dates::words(text), now.date_naive()), now.timezone())
    }

    fn with_dates(text: &str, dates: &[dates::NamedDate], zone: Tz) -> Self {
        let dates = &dates[..dates.len().min(MAX_PERIODS)];
        let spaced = format!(" {} ", dates::words(text).join(" "));
        let mut query = Self {
            text: text.to_owned(),
            terms: Vec::new(),
            periods: dates.iter().flat_map(|date| date.periods.iter().copied()).collect(),
            date_terms: TermSet::default(),
            asks_when: WAYS_TO_ASK_WHEN.iter().any(|way| spaced.contains(&format!(" {way} "))),
            zone,
        };
        let is_in_date = |word: usize| dates.iter().any(|date| date.words.contains(&word));
        let mut keywords = Vec::new();
        let mut fillers = Vec::new();
        let mut of_dates = Vec::new();
        let mut word = 0;
        each_token(text, |token| {
            let weight = if token.kind == Kind::Character { CHARACTER_WEIGHT } else { 1.0 };
            let term = Term { text: token.term().into_owned(), weight };
            // A pair comes just before its second character.
            let is_pair = token.kind == Kind::Pair;
            match (is_in_date(word) || (is_pair && is_in_date(word - 1)), is_filler(token)) {
                (true, false) if !is_pair => of_dates.push(Term { weight: 0.0, ..term }),
                (true, _) => {}
                (false, true) => fillers.push(term),
                (false, false) => keywords.push(term),
            }
            word += usize::from(!is_pair);
        });
        if dates.is_empty() && keywords.is_empty() {
            keywords = fillers;
        } else if !dates.is_empty() && keywords.iter().all(Term::only_asks_what_was_told) {
            keywords.clear();
        }
        keywords.into_iter().for_each(|term| _ = query.add(term));
        query.date_terms = of_dates.into_iter().fold(TermSet::default(), |set, term| set.and(query.add(term)));
        query
    }

    fn add(&mut self, term: Term) -> TermSet {
        let index = self.terms().position(|known| known == term.text).unwrap_or(self.terms.len());
        if index == MAX_TERMS {
            return TermSet::default();
        }
        if index == self.terms.len() {
            self.terms.push(term);
        }
        TermSet::of(index)
    }

    /// Whether it can find nothing.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty() && self.periods.is_empty()
    }

    pub(super) fn has_dates(&self) -> bool {
        !self.periods.is_empty()
    }

    pub(super) fn is_only_a_date(&self) -> bool {
        self.has_dates() && self.terms.iter().all(|term| term.weight == 0.0)
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| term.text.as_str())
    }

    pub(super) fn terms_in(&self, text: &str) -> TermSet {
        let mut held = TermSet::default();
        each_token(text, |token| {
            // Stemming is most of the cost, and a word that begins in another way cannot match.
            let begins_alike = |term: &str| term.bytes().zip(token.text.bytes()).take(2).all(|(a, b)| a == b);
            if self.terms().any(begins_alike) {
                let found = token.term();
                held = self.terms().position(|term| term == found).map_or(held, |index| held.and(TermSet::of(index)));
            }
        });
        held
    }

    /// Returns 1 if the query names one of these days, less if it names one near them, and else 0.
    pub(super) fn closeness(&self, first: NaiveDate, last: NaiveDate) -> f32 {
        let closeness = self.periods.iter().map(|period| period.closeness(first, last)).fold(0.0, f32::max);
        if self.is_only_a_date() { closeness.floor() } else { closeness }
    }

    /// Whether a text with these terms has all the words of the query's date.
    pub(super) fn is_date_among(&self, terms: TermSet) -> bool {
        !self.date_terms.is_empty() && terms.and(self.date_terms) == terms
    }

    pub(super) fn day_of(&self, time: DateTime<Utc>) -> NaiveDate {
        time.with_timezone(&self.zone).date_naive()
    }

    pub(super) fn weights(&self, counts: &Counts) -> TermWeights {
        let rarity = |holders: usize| ((counts.texts.max(holders) as f32 + 1.0) / (holders as f32 + 0.5)).ln();
        // A term that nothing holds tells no text from another.
        let weight = |(term, holders): (&Term, usize)| if holders == 0 { 0.0 } else { term.weight * rarity(holders) };
        TermWeights(self.terms.iter().zip(counts.holders.iter().copied().chain(iter::repeat(0))).map(weight).collect())
    }
}

impl Term {
    fn only_asks_what_was_told(&self) -> bool {
        let is_listed = |text: &str| WORDS_OF_TELLING.split(' ').any(|word| word == text);
        let mut characters = self.text.split_inclusive(|_| true);
        is_listed(&self.text) || characters.all(|it| is_listed(it) || FILLER_CHARACTERS.contains(it))
    }
}

fn is_filler(token: Token) -> bool {
    match token.kind {
        Kind::Word => FILLER_WORDS.split(' ').any(|word| word == token.text),
        _ => token.text.chars().all(|character| FILLER_CHARACTERS.contains(character)),
    }
}

impl TermSet {
    pub fn of(index: usize) -> Self {
        Self(1 << index)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn indexes(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        iter::from_fn(move || {
            let index = (rest != 0).then(|| rest.trailing_zeros())?;
            rest &= rest - 1;
            Some(index as usize)
        })
    }
}

impl Counts {
    /// Counts one more text, which holds these terms.
    pub(super) fn count(&mut self, terms: TermSet) {
        self.texts += 1;
        terms.indexes().for_each(|index| *self.holders_of(index) += 1);
    }

    pub fn add(&mut self, other: &Self) {
        self.texts += other.texts;
        other.holders.iter().enumerate().for_each(|(index, holders)| *self.holders_of(index) += holders);
    }

    fn holders_of(&mut self, index: usize) -> &mut usize {
        if self.holders.len() <= index {
            self.holders.resize(index + 1, 0);
        }
        &mut self.holders[index]
    }
}

impl TermWeights {
    pub fn of(&self, terms: TermSet) -> f32 {
        terms.indexes().map(|index| self.0[index]).sum()
    }

    pub fn total(&self) -> f32 {
        self.0.iter().sum()
    }
}
