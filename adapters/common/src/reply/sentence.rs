//! Tells markup from a sentence that speaks of it, by the text on both sides.
//!
//! A template puts its marks between sentences, or joins them to the text. A sentence sets them between words.

/// Only this much is looked at before a mark, so that many marks cost no more than their length.
const NEARBY_BYTES: usize = 32;
const SENTENCE_BYTES: usize = 100;
const QUOTES: &str = "\"'“”‘’«»「」()（）*_/";
/// How a sentence ends that is followed by an example, in the languages of the notices.
const EXAMPLE_CUES: &str = "example,like this,like so,for instance,e.g,such as,this format,would write,would look like,\
    例如,比如,示例,像这样,ejemplo,exemplo,пример,beispiel,so aus,exemple,comme ceci,例えば,例";

/// The end of the text before a mark.
pub(super) fn nearby(before: &str) -> &str {
    before.split_at(before.floor_char_boundary(before.len().saturating_sub(NEARBY_BYTES))).1
}

/// Whether a sentence, a list item or a quotation has begun on the last line and not ended.
pub(super) fn is_unfinished(before: &str) -> bool {
    let line = nearby(before).rsplit('\n').next().unwrap_or_default().trim();
    let is_item_number = line.strip_suffix('.').is_some_and(|number| number.parse::<u32>().is_ok());
    is_item_number || line.ends_with(|c: char| !".!?…。！？".contains(c) && !is_emoji(c))
}

/// Whether the text before ends in a colon, and so presents what follows.
pub(super) fn introduces(before: &str) -> bool {
    nearby(before).trim_end().ends_with([':', '：'])
}

/// Whether the text before says that an example follows.
pub(super) fn announces_example(before: &str) -> bool {
    let (_, end) = before.split_at(before.floor_char_boundary(before.len().saturating_sub(SENTENCE_BYTES)));
    let line = end.trim_end().rsplit('\n').next().unwrap_or_default().to_lowercase();
    let words = line.trim_end_matches(|c: char| !c.is_alphanumeric());
    line.contains("example of") || EXAMPLE_CUES.split(',').any(|cue| words.ends_with(cue))
}

/// Whether the text after a mark is the rest of a sentence.
pub(super) fn goes_on(after: &str) -> bool {
    match after.strip_prefix(' ') {
        Some(word) => word.starts_with(|c: char| c.is_lowercase() || "-–—=(".contains(c)),
        None => after.starts_with([',', '.', ';', ':', ')', '，', '。', '、', '）']) && !after.starts_with(".."),
    }
}

/// Whether a mark that stands alone is a word of a sentence.
pub(super) fn names_mark(before: &str, after: &str) -> bool {
    match before.chars().next_back() {
        None | Some('\n') => goes_on(after),
        // No template has a space before its marks, but models add one after `NO_REPLY`.
        Some(' ') if before.ends_with("_REPLY ") || before.ends_with("_OK ") => false,
        Some(' ') => goes_on(after) || is_unfinished(before),
        Some(c) if QUOTES.contains(c) => after.starts_with(|c| QUOTES.contains(c)) || goes_on(after),
        Some(c) => is_unspaced(c) && (after.starts_with(is_unspaced) || goes_on(after)),
    }
}

/// Whether an opening tag has content right behind it, and not a space or punctuation as a word would.
pub(super) fn has_content(after: &str) -> bool {
    !after.starts_with(|c| c == ' ' || QUOTES.contains(c)) && !goes_on(after)
}

/// Chinese and Japanese put no space around a word.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9FFF}' | '，' | '、' | '：')
}

pub(super) fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{27BF}' | '\u{FE0F}' | '\u{1F000}'..='\u{1FAFF}')
}
