//! Finds the tokens, such as `NO_REPLY`, with which a model asks for silence.
//!
//! A token that stands alone counts in any case and with any punctuation around it, or as JSON. Beside other text it
//! must be in capitals, and either at the start or end or a sentence of its own.

use std::ops::Range;

use super::{Token, loose_json, sentence};

const SPELLINGS: [(&str, Token); 4] = [
    ("NO_REPLY", Token::NoReply),
    ("NO\\_REPLY", Token::NoReply),
    ("HEARTBEAT_OK", Token::HeartbeatOk),
    ("HEARTBEAT\\_OK", Token::HeartbeatOk),
];
const EMPHASES: [(&str, &str); 7] =
    [("***", "***"), ("**", "**"), ("*", "*"), ("__", "__"), ("_", "_"), ("<b>", "</b>"), ("", "")];
const PUNCTUATION: [char; 10] = ['.', '!', ',', ';', ':', '…', '。', '！', '，', '：'];
/// The fields in which JSON may frame or explain a token. If any other has a value, the JSON is data.
const FRAMING_FIELDS: [&str; 7] = ["action", "type", "role", "reason", "reasoning", "thought", "explanation"];
/// Words that turn the token after them into its opposite, in the languages of the notices.
const NEGATIONS: [&str; 13] =
    ["not", "cannot", "never", "instead", "than", "no", "não", "nicht", "kein", "pas", "не", "不是", "不能"];

/// Whether a heartbeat's text has `HEARTBEAT_OK` anywhere, in any dress. "This is not HEARTBEAT_OK" is an alert.
pub fn reports_quiet(text: &str) -> bool {
    let is_negation = |word: &str| {
        let word = word.trim_matches(is_decoration).to_lowercase();
        NEGATIONS.contains(&word.as_str()) || word.ends_with("n't") || word.ends_with("n’t")
    };
    occurrences(text).filter(|(token, _)| *token == Token::HeartbeatOk).any(|(_, range)| {
        let before = sentence::nearby(text.split_at(range.start).0);
        let clause = before.rsplit(|c| c == '\n' || PUNCTUATION.contains(&c)).next().unwrap_or_default();
        !clause.split_whitespace().any(is_negation)
    })
}

/// The tokens in capitals that are not part of a longer name, in order.
pub(super) fn occurrences(text: &str) -> impl Iterator<Item = (Token, Range<usize>)> {
    text.match_indices('_').filter_map(|(at, _)| {
        SPELLINGS.iter().find_map(|&(spelling, token)| {
            let start = at.checked_sub(spelling.find('_')?)?;
            let (before, rest) = text.split_at_checked(start)?;
            let after = rest.strip_prefix(spelling)?;
            let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '=' | '@' | '/');
            let is_whole = !before.trim_end_matches('_').ends_with(is_in_name)
                && !after.trim_start_matches('_').starts_with(is_in_name);
            is_whole.then_some((token, start..start + spelling.len()))
        })
    })
}

/// If the token between `before` and `after` is a sentence of its own, this takes its brackets and emphasis off
/// `before`, and returns the rest of its line.
pub(super) fn take_sentence<'a>(before: &mut String, after: &'a str) -> Option<&'a str> {
    let undressed = before.trim_end_matches(['*', '_', '[', '(']);
    let closed = after.trim_start_matches(['*', '_', ']', ')']);
    let rest = closed.trim_start_matches(['.', '!', '。', '！']).trim_start_matches(['*', '_']);
    let next = rest.trim_start_matches([' ', '\r']);
    let begins_sentence = !sentence::is_unfinished(undressed) && !sentence::introduces(undressed);
    let ends_sentence = next.is_empty()
        || next.starts_with(|c: char| c == '\n' || sentence::is_emoji(c))
        || (next.len() < rest.len() && (rest.len() < closed.len() || next.starts_with(char::is_uppercase)));
    // Its brackets or emphasis go on over the words after it.
    let opens_a_style = closed.len() + before.len() - undressed.len() > after.len();
    if !begins_sentence || !ends_sentence || (opens_a_style && !next.trim().is_empty()) {
        return None;
    }
    before.truncate(undressed.len());
    let is_whole_line = before.is_empty() || before.ends_with('\n');
    Some(if is_whole_line { next.trim_start_matches('\n') } else { next })
}

/// Returns `text` without the tokens at its start and end, and the first of those tokens.
pub(super) fn strip(mut text: &str, ends_in_code: bool) -> (&str, Option<Token>) {
    if let Some(token) = alone(text) {
        return ("", Some(token));
    }
    let mut found = None;
    while let Some((token, rest)) = leading(text) {
        text = rest;
        found = found.or(Some(token));
    }
    while let Some((token, rest)) = trailing(text).filter(|_| !ends_in_code) {
        text = rest;
        found = found.or(Some(token));
    }
    (if alone(text).is_some() { "" } else { text }, found)
}

/// Returns `text` without its tokens, and without an ending that more text could turn into one.
pub(super) fn settled(text: &str) -> &str {
    let mut kept = text;
    while let Some(before) = before_token_start(trim_marks(kept, |c| c.is_whitespace() || PUNCTUATION.contains(&c))) {
        kept = trim_marks(before, |c| c == '[');
    }
    // Marks that follow a space close nothing, and may open a token.
    let unmarked = trim_marks(kept, |_| false);
    let (kept, _) = strip(if unmarked.ends_with(char::is_whitespace) { unmarked } else { kept }, false);
    if could_become_alone(kept) { "" } else { kept }
}

/// Trims emphasis, escapes and the characters that `also` accepts from the end.
fn trim_marks(mut text: &str, also: impl Fn(char) -> bool) -> &str {
    loop {
        text = text.trim_end_matches(|c| matches!(c, '*' | '_' | '\\') || also(c));
        match text.strip_suffix("<b>").or(text.strip_suffix("</b>")) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// What comes before the token, or the first letters of one, that `text` ends with.
fn before_token_start(text: &str) -> Option<&str> {
    let starts = SPELLINGS.iter().flat_map(|(spelling, _)| (1..=spelling.len()).map(|len| spelling.split_at(len).0));
    starts.filter_map(|start| text.strip_suffix(start)).min_by_key(|before| before.len())
}

fn could_become_alone(text: &str) -> bool {
    let text = text.trim();
    let inner = match text.strip_prefix('<') {
        Some(element) => element.split_once('>').map(|(_, content)| content),
        None => is_fenced(text).then(|| text.split_once('\n').map_or("", |(_, code)| code)),
    };
    [Some(text), inner].into_iter().flatten().any(|text| {
        let word = text.trim_matches(is_decoration);
        text.starts_with('{')
            || SPELLINGS
                .iter()
                .any(|(spelling, _)| spelling.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word)))
    })
}

fn is_fenced(text: &str) -> bool {
    text.starts_with("```") || text.starts_with("~~~")
}

fn alone(text: &str) -> Option<Token> {
    in_json(text).or_else(|| dressed(text))
}

/// As in `{"action": "NO_REPLY"}`.
fn in_json(text: &str) -> Option<Token> {
    let json = loose_json(text)?;
    let mut token = None;
    for (key, value) in json.as_object()? {
        let found = value.as_str().and_then(dressed);
        if found.is_none() && !value.is_null() && value != "" && !FRAMING_FIELDS.contains(&key.as_str()) {
            return None;
        }
        token = token.or(found);
    }
    token
}

fn dressed(text: &str) -> Option<Token> {
    let text = text.trim();
    let inner = if is_fenced(text) { text.split_once('\n').map(|(_, code)| code) } else { inside_element(text) };
    [Some(text), inner].into_iter().flatten().find_map(|text| {
        let word = text.trim_matches(is_decoration);
        SPELLINGS.iter().find(|(spelling, _)| word.eq_ignore_ascii_case(spelling)).map(|&(_, token)| token)
    })
}

/// The content of `text`, if that is one HTML element.
fn inside_element(text: &str) -> Option<&str> {
    let (name, rest) = text.strip_prefix('<')?.split_once('>')?;
    rest.trim_end_matches(PUNCTUATION).strip_suffix('>')?.strip_suffix(name)?.strip_suffix("</")
}

/// Punctuation and space only decorate a token. Emoji do not count, because they carry meaning.
fn is_decoration(c: char) -> bool {
    c.is_whitespace()
        || c.is_ascii_punctuation()
        || matches!(c, '«' | '»' | '\u{2000}'..='\u{2027}' | '\u{3001}'..='\u{3011}' | '\u{FEFF}')
        || matches!(c, '\u{FF01}'..='\u{FF65}' if !c.is_alphanumeric())
}

fn forms() -> impl Iterator<Item = ((&'static str, Token), (&'static str, &'static str))> {
    SPELLINGS.into_iter().flat_map(|spelling| EMPHASES.map(|emphasis| (spelling, emphasis)))
}

fn leading(text: &str) -> Option<(Token, &str)> {
    let text = text.trim_start();
    forms().find_map(|((spelling, token), (open, close))| {
        let rest = text.strip_prefix(open)?.strip_prefix(spelling)?;
        let rest = rest.trim_start_matches(PUNCTUATION).strip_prefix(close)?.trim_start_matches(PUNCTUATION);
        // An ASCII neighbour makes it part of a name, an address or a path.
        if rest.starts_with(|c: char| c.is_ascii_graphic()) {
            return None;
        }
        let rest = rest.trim_start_matches(' ');
        let rest = ["- ", "– ", "—"].iter().find_map(|dash| rest.strip_prefix(dash)).unwrap_or(rest);
        Some((token, rest.trim_start_matches(' ')))
    })
}

fn trailing(text: &str) -> Option<(Token, &str)> {
    let text = text.trim_end().trim_end_matches(PUNCTUATION);
    forms().find_map(|((spelling, token), (open, close))| {
        let rest =
            text.strip_suffix(close)?.trim_end_matches(PUNCTUATION).strip_suffix(spelling)?.strip_suffix(open)?;
        let is_joined = rest.ends_with(|c: char| c.is_ascii_graphic() && !".!?)".contains(c));
        (!is_joined).then_some((token, rest))
    })
}
