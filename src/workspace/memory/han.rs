//! Folds traditional Chinese characters to simplified ones, so that either spelling finds the other.

use std::sync::LazyLock;

use hanconv::RawDictionary;

/// Taking the table as a constant leaves the crate's other tables, of a megabyte, out of the program.
const TABLE: &str = RawDictionary::TSCharacters.text();
/// The table keeps this one apart, though Taiwan writes it for both.
const TAIWANESE: (char, char) = ('著', '着');

/// Sorted by the traditional character. It is made when Chinese is first seen.
static PAIRS: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
    // A row is a traditional character, a tab, and its simplified forms with the usual one first.
    let rows = TABLE.lines().filter_map(|row| row.split_once('\t'));
    let pairs = rows.filter_map(|(from, to)| Some((from.parse().ok()?, to.chars().next()?)));
    let mut pairs: Vec<_> = pairs.filter(|(from, to)| from != to).chain([TAIWANESE]).collect();
    pairs.sort_unstable();
    pairs
});

pub(super) fn simplified(character: char) -> char {
    PAIRS.binary_search_by_key(&character, |(from, _)| *from).map_or(character, |index| PAIRS[index].1)
}
