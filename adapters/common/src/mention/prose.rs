//! Blanks out the parts of a message that address nobody: code, links, addresses and compound handles.

use super::fold::{is_spaced, is_word};
use crate::code;

/// This character replaces what was removed. Unlike a space, it cannot join the words of a name.
const BLANK: char = '\u{FFFC}';

/// Returns the ordinary words of `text`. An address or handle that `is_wanted` accepts, such as the name `Nora.ai`, is
/// kept. A custom emoji is reduced to its id, since its name can change.
pub(super) fn prose(text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
    let mut prose = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (len, replacement) = match first {
            '`' | '~' => {
                let len = code::len(text.split_at(text.len() - rest.len()).0, rest);
                (len, rest.bytes().take(len).any(|byte| char::from(byte) != first).then(|| BLANK.into()))
            }
            ']' if rest.starts_with("](") => {
                (rest.find(|c: char| c == ')' || c.is_whitespace()).unwrap_or(rest.len()), Some(BLANK.into()))
            }
            '<' => custom_emoji(rest).map_or((1, None), |(len, id)| (len, Some(format!("<:{id}>")))),
            _ if first == '@' || is_spaced(first) => {
                let (len, is_address) = word(rest);
                (len, is_address.then(|| BLANK.into()))
            }
            _ => (first.len_utf8(), None),
        };
        let (piece, after) = rest.split_at(len);
        prose.push_str(replacement.as_deref().filter(|_| !is_wanted(piece)).unwrap_or(piece));
        rest = after;
    }
    prose
}

/// The length and id of the `<:name:id>` that `text` starts with.
fn custom_emoji(text: &str) -> Option<(usize, &str)> {
    let name = text.strip_prefix("<:").or_else(|| text.strip_prefix("<a:"))?;
    let id = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').strip_prefix(':')?;
    let (id, rest) = id.split_at(id.bytes().take_while(u8::is_ascii_digit).count());
    Some((text.len() - rest.strip_prefix('>')?.len(), id))
}

/// The length of the word, address or URL that `text` starts with, and whether it is more than a word.
fn word(text: &str) -> (usize, bool) {
    let mut chars = text.char_indices().peekable();
    let mut len = text.len();
    while let Some((at, c)) = chars.next() {
        // A dot or hyphen belongs only if the word goes on, so `so...nora` is two words.
        let goes_on = chars.peek().is_some_and(|&(_, next)| is_spaced(next) || next == '_');
        if !(is_spaced(c) || c == '_' || c == '@' || goes_on && ".-+".contains(c)) {
            len = at;
            break;
        }
    }
    let (word, after) = text.split_at(len);
    let is_host = word.rsplit_once('.').is_some_and(|(_, last)| is_domain_ending(word, last));
    let has_path = match after.as_bytes() {
        [b':', b'/', b'/', ..] => true,
        [b'/', ..] | [b':', b'0'..=b'9', ..] => word.contains('.') || word == "localhost",
        [b'?' | b'#', next, ..] => is_host && next.is_ascii_alphanumeric(),
        _ => false,
    };
    if has_path {
        let is_in_url = |c: char| is_word(c) || c.is_ascii_graphic() && !"<>\"`".contains(c);
        return (text.len() - after.trim_start_matches(is_in_url).len(), true);
    }
    (len, is_host || word.starts_with('@') && word.contains(['.', '-']))
}

/// A capital after the dot is more likely a sentence that lacks its space, as in `Thanks.Nora`.
fn is_domain_ending(word: &str, last: &str) -> bool {
    last.len() >= 2
        && (word.contains('@')
            || last.bytes().all(|byte| byte.is_ascii_lowercase())
            || last.bytes().all(|byte| byte.is_ascii_uppercase()))
}
