//! Text as search terms. Notes, messages and queries all pass through here, so they agree.
//!
//! A script with spaces gives words, without case, accents or English endings. One without spaces gives each
//! character and each overlapping pair, which finds a word of any length with no dictionary.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::han::simplified;

/// Raise this with any change to how text becomes terms. Notes and records are then indexed again.
pub const TERMS_VERSION: i64 = 2;
/// A word of more bytes is a key or a blob, and only its start is indexed.
const MAX_WORD_LENGTH: usize = 48;

/// How a token was cut from the text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Character,
    Pair,
}

/// A word, a character or a pair of characters, with its case folded.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

impl<'a> Token<'a> {
    /// Returns the term to index. Its first two bytes are always those of the token's text.
    pub fn term(self) -> Cow<'a, str> {
        match self.kind {
            Kind::Word if self.text.is_ascii() => Stemmer::create(Algorithm::English).stem(self.text),
            _ => self.text.into(),
        }
    }
}

pub(super) fn each_token(mut text: &str, mut take: impl FnMut(Token)) {
    let mut folded = String::new();
    while let Some((start, kind)) = text.char_indices().find_map(|(at, letter)| Some((at, kind_of(letter)?))) {
        text = text.split_at(start).1;
        let ends = |letter: char| kind_of(letter) != Some(kind) && (letter.is_ascii() || !is_combining_mark(letter));
        let (run, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        text = rest;
        fold(run, &mut folded);
        if kind == Kind::Character {
            characters_and_pairs(&folded, &mut take);
        } else if !folded.is_empty() {
            folded.truncate(folded.floor_char_boundary(MAX_WORD_LENGTH));
            take(Token { kind, text: base_form(&folded) });
        }
    }
}

fn characters_and_pairs(run: &str, take: &mut impl FnMut(Token)) {
    let mut previous = None;
    for (start, character) in run.char_indices() {
        let so_far = run.split_at(start + character.len_utf8()).0;
        if let Some(previous) = previous.replace(start) {
            take(Token { kind: Kind::Pair, text: so_far.split_at(previous).1 });
        }
        take(Token { kind: Kind::Character, text: so_far.split_at(start).1 });
    }
}

/// Returns `None` for a character that separates terms.
fn kind_of(letter: char) -> Option<Kind> {
    if letter.is_ascii() {
        return letter.is_ascii_alphanumeric().then_some(Kind::Word);
    }
    if is_common_han(letter) {
        return Some(Kind::Character);
    }
    if !letter.is_alphanumeric() {
        return None;
    }
    match letter {
        // Thai, Lao, Tibetan and Myanmar; Khmer.
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        // Kana, and the rarer Han.
        | '\u{3005}'..='\u{4dbf}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ffdc}' | '\u{20000}'..='\u{3ffff}'
        // Korean has spaces, but joins particles to its words.
        | '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}' => Some(Kind::Character),
        _ => Some(Kind::Word),
    }
}

fn is_common_han(letter: char) -> bool {
    matches!(letter, '\u{4e00}'..='\u{9fff}')
}

fn fold(run: &str, folded: &mut String) {
    folded.clear();
    if run.is_ascii() {
        folded.push_str(run);
        folded.make_ascii_lowercase();
    } else if run.chars().all(is_common_han) {
        folded.extend(run.chars().map(simplified));
    } else {
        // Going through upper case makes `ß` match `ss`, and `ς` match `σ`.
        let plain = run.nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
        let letters = plain.filter(|letter| is_spelling(*letter)).nfc();
        // No character before the kana has a simplified form, and those scripts should not pay for the table.
        folded.extend(letters.map(|letter| if letter < '\u{3005}' { letter } else { simplified(letter) }));
    }
}

/// Accents, Hebrew and Arabic vowel points and variation selectors are often left off. Other marks make the word.
fn is_spelling(letter: char) -> bool {
    let optional = matches!(letter, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{fe00}'..='\u{fe0f}');
    !optional && (letter.is_alphanumeric() || is_combining_mark(letter))
}

/// Gives the base form of common irregular English words, which a stemmer cannot find.
fn base_form(word: &str) -> &str {
    match word {
        "ate" | "eaten" => "eat",
        "began" | "begun" => "begin",
        "bought" => "buy",
        "broke" | "broken" => "break",
        "brought" => "bring",
        "built" => "build",
        "came" => "come",
        "caught" => "catch",
        "children" => "child",
        "chose" | "chosen" => "choose",
        "drank" | "drunk" => "drink",
        "drove" | "driven" => "drive",
        "dying" => "die",
        "feet" => "foot",
        "fell" | "fallen" => "fall",
        "felt" => "feel",
        "flew" | "flown" => "fly",
        "forgot" | "forgotten" => "forget",
        "found" => "find",
        "gave" | "given" => "give",
        "got" | "gotten" => "get",
        "grew" | "grown" => "grow",
        "heard" => "hear",
        "kept" => "keep",
        "knew" | "known" => "know",
        "lent" => "lend",
        "lost" => "lose",
        "lying" => "lie",
        "made" => "make",
        "men" => "man",
        "met" => "meet",
        "paid" => "pay",
        "ran" => "run",
        "said" => "say",
        "saw" | "seen" => "see",
        "sent" => "send",
        "slept" => "sleep",
        "sold" => "sell",
        "spent" => "spend",
        "spoke" | "spoken" => "speak",
        "taught" => "teach",
        "teeth" => "tooth",
        "thought" => "think",
        "told" => "tell",
        "took" | "taken" => "take",
        "tying" => "tie",
        "went" | "gone" => "go",
        "women" => "woman",
        "wore" | "worn" => "wear",
        "wrote" | "written" => "write",
        other => other,
    }
}
