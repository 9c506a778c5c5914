//! Finds the tokens with which a model says nothing.
//!
//! Alone, a token counts however it is dressed. Beside text it must be in capitals, at an edge, and bare or emphasised.

use super::Token;

const SPELLINGS: [(&str, Token); 4] = [
    ("NO_REPLY", Token::NoReply),
    ("NO\\_REPLY", Token::NoReply),
    ("HEARTBEAT_OK", Token::HeartbeatOk),
    ("HEARTBEAT\\_OK", Token::HeartbeatOk),
];
const EMPHASES: [(&str, &str); 7] =
    [("***", "***"), ("**", "**"), ("*", "*"), ("__", "__"), ("_", "_"), ("<b>", "</b>"), ("", "")];
const STOPS: [char; 10] = ['.', '!', ',', ';', ':', '…', '。', '！', '，', '：'];

/// `text` without the tokens at its edges, and the first of them.
pub(super) fn strip(mut text: &str, ends_in_code: bool) -> (&str, Option<Token>) {
    if let Some(token) = alone(text) {
        return ("", Some(token));
    }
    let mut found = None;
    while let Some((token, rest)) = leading(text) {
        (text, found) = (rest, found.or(Some(token)));
    }
    while let Some((token, rest)) = trailing(text).filter(|_| !ends_in_code) {
        (text, found) = (rest, found.or(Some(token)));
    }
    (if alone(text).is_some() { "" } else { text }, found)
}

fn alone(text: &str) -> Option<Token> {
    let text = text.trim();
    let is_fenced = text.starts_with("```") || text.starts_with("~~~");
    let inner = if is_fenced { text.split_once('\n').map(|(_, code)| code) } else { inside_element(text) };
    [Some(text), inner].into_iter().flatten().find_map(|text| {
        let word = text.trim_matches(is_dress);
        SPELLINGS.iter().find(|(spelling, _)| word.eq_ignore_ascii_case(spelling)).map(|&(_, token)| token)
    })
}

/// The content of `text`, if that is one HTML element.
fn inside_element(text: &str) -> Option<&str> {
    let (name, rest) = text.strip_prefix('<')?.split_once('>')?;
    rest.trim_end_matches(STOPS).strip_suffix('>')?.strip_suffix(name)?.strip_suffix("</")
}

/// Punctuation and space, but not emoji, which say something.
fn is_dress(c: char) -> bool {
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
        let rest = rest.trim_start_matches(STOPS).strip_prefix(close)?.trim_start_matches(STOPS);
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
    let text = text.trim_end().trim_end_matches(STOPS);
    forms().find_map(|((spelling, token), (open, close))| {
        let rest = text.strip_suffix(close)?.trim_end_matches(STOPS).strip_suffix(spelling)?.strip_suffix(open)?;
        let is_joined = rest.ends_with(|c: char| c.is_ascii_graphic() && !".!?)".contains(c));
        (!is_joined).then_some((token, rest))
    })
}
