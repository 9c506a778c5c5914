//! Brings text to one form, so that case, width and the way an accent was typed do not matter, and sorts its
//! characters by how their script marks the end of a word.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(super) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    let mut rest = text.chars();
    while let Some(c) = rest.next() {
        if let Some(common) = fold_common(c) {
            folded.push(common);
        } else {
            let tail = rest.as_str();
            let (stretch, after) = tail.split_at(tail.find(|c| fold_common(c).is_some()).unwrap_or(tail.len()));
            // An accent combines with the character before it, so that one is folded again.
            fold_fully(folded.pop().into_iter().chain([c]).chain(stretch.chars()), &mut folded);
            rest = after.chars();
        }
    }
    folded
}

pub(super) fn fold_fully(chars: impl Iterator<Item = char>, folded: &mut String) {
    for c in chars.nfkc().flat_map(char::to_lowercase) {
        match c {
            'ß' => folded.push_str("ss"),
            'ς' => folded.push('σ'),
            'ı' => folded.push('i'),
            '’' => folded.push('\''),
            // This drops the dot that lower-casing leaves of a Turkish İ.
            '\u{307}' if folded.ends_with('i') => {}
            _ if is_variation_selector(c) => {}
            _ => folded.push(c),
        }
    }
}

/// Folds the characters that most messages are made of without a look at Unicode's tables, which is many times faster.
pub(super) fn fold_common(c: char) -> Option<char> {
    match c {
        '\0'..='\x7F' => Some(c.to_ascii_lowercase()),
        '一'..='鿿' | '가'..='힣' | 'ぁ'..='ゖ' | 'ァ'..='ー' | '、' | '。' | '🌀'..='🫸' => Some(c),
        'а'..='џ' | 'à'..='ÿ' | 'ά'..='ρ' | 'σ'..='ώ' => Some(c),
        '\u{5D0}'..='\u{5EA}' | '\u{621}'..='\u{64A}' => Some(c), // Hebrew, Arabic
        '\u{901}'..='\u{939}' | '\u{93E}'..='\u{94D}' => Some(c), // Devanagari
        '\u{E01}'..='\u{E32}' | '\u{E40}'..='\u{E46}' => Some(c), // Thai
        'А'..='Я' => char::from_u32(u32::from(c) + 0x20),         // Cyrillic capitals
        // Full-width ASCII
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).map(|narrow| narrow.to_ascii_lowercase()),
        _ => None,
    }
}

pub(super) fn is_variation_selector(c: char) -> bool {
    matches!(c, '\u{FE00}'..='\u{FE0F}')
}

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c) && !is_variation_selector(c)
}

/// Whether `c` belongs to a word that only a space or punctuation can end.
pub(super) fn is_spaced(c: char) -> bool {
    let is_unspaced = matches!(c,
        '\u{0E00}'..='\u{0FFF}' // Thai, Lao, Tibetan
        | '\u{1000}'..='\u{109F}' // Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{2E80}'..='\u{9FFF}' // Kana, Bopomofo, Han
        | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' // More Han
        | '\u{FF66}'..='\u{FF9F}' // Half-width kana
    );
    is_word(c) && !is_unspaced && !is_hangul(c)
}

/// Korean has spaces, but joins particles to a name, even to one in another script.
pub(super) fn is_hangul(c: char) -> bool {
    matches!(c, '가'..='힣')
}
