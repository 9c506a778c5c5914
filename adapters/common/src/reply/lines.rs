//! Takes out the lines that are not meant to be read: `MEDIA:` lines, and message headers that the model copied.
//!
//! Such a line goes whole or not at all, and never when it starts inside code. Tokens between sentences go too.

use std::collections::HashSet;

use url::Url;

use super::{Stage, Token, tags::Visible, token};

const MEDIA: &str = "MEDIA:";
const HEADER: &str = "[#";
const MAX_EXTENSION_LENGTH: usize = 8;
const MAX_WORDS_IN_A_NAME: usize = 3;
const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('<', '>')];

/// A reply's text without its directive lines, and what those lines held.
#[derive(Default)]
pub(super) struct Body {
    pub text: String,
    pub ends_in_code: bool,
    pub media: Vec<String>,
    /// A token that was on the same line as a `MEDIA:` directive, or between sentences.
    pub token: Option<Token>,
}

pub(super) fn strip(visible: &Visible, stage: Stage) -> Body {
    let mut body = Body { text: String::with_capacity(visible.text.len()), ..Body::default() };
    let mut next = 0;
    let mut follows_removed = false;
    for line in visible.text.split_inclusive('\n') {
        let start = next;
        let content = line.trim();
        next += line.len();
        if content.is_empty() {
            if !(follows_removed && body.text.ends_with("\n\n")) {
                body.text.push_str(line);
            }
            continue;
        }
        let end = start + line.trim_end().len();
        let is_undecided = stage == Stage::Streaming && !line.ends_with('\n') && could_become_directive(content);
        follows_removed =
            !visible.is_code(end - content.len()) && (is_undecided || is_header(content) || body.take_media(content));
        if !follows_removed {
            body.push_without_tokens(line, |at| visible.is_code(start + at));
            body.ends_in_code = visible.is_code(end - 1);
        }
    }
    let mut seen = HashSet::new();
    body.media.retain(|source| seen.insert(source.clone()));
    body
}

impl Body {
    /// Adds a line, less any token that is a sentence of its own.
    fn push_without_tokens(&mut self, line: &str, is_code: impl Fn(usize) -> bool) {
        let mut copied = 0;
        for (token, range) in token::occurrences(line) {
            let Some(before) = line.get(copied..range.start).filter(|_| !is_code(range.start)) else { continue };
            self.text.push_str(before);
            copied = range.start;
            if let Some(rest) = token::take_sentence(&mut self.text, line.split_at(range.end).1) {
                self.token = self.token.or(Some(token));
                copied = line.len() - rest.len();
            }
        }
        self.text.push_str(line.split_at(copied).1);
    }

    fn take_media(&mut self, line: &str) -> bool {
        if !line.contains(MEDIA) {
            return false;
        }
        let (line, token) = token::strip(line, false);
        let Some(source) = line.strip_prefix(MEDIA).and_then(source) else { return false };
        self.media.push(source);
        self.token = self.token.or(token);
        true
    }
}

fn could_become_directive(line: &str) -> bool {
    let (line, _) = token::strip(line, false);
    !line.is_empty() && [MEDIA, HEADER].iter().any(|mark| line.starts_with(mark) || mark.starts_with(line))
}

/// The path or address that follows `MEDIA:`, unless that is prose.
fn source(written: &str) -> Option<String> {
    let written = written.trim().trim_end_matches(['.', '。']);
    let quoted = QUOTES.iter().find_map(|&(open, close)| written.strip_prefix(open)?.strip_suffix(close));
    let source = quoted.unwrap_or(written).trim();
    if let Some(path) = source.strip_prefix("file://").filter(|path| !path.is_empty()) {
        let decoded = Url::parse(source).ok().and_then(|url| url.to_file_path().ok());
        return Some(decoded.map_or_else(|| path.to_owned(), |path| path.to_string_lossy().into_owned()));
    }
    let words: Vec<_> = source.split_whitespace().collect();
    let is_rooted = ["/", "./", "../", "~/", "http://", "https://"].iter().any(|root| source.starts_with(root));
    let has_extension = source.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= MAX_EXTENSION_LENGTH
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && extension.bytes().any(|byte| byte.is_ascii_alphabetic())
    });
    let is_file = if quoted.is_some() || words.len() == 1 {
        is_rooted || has_extension
    } else {
        // A name with spaces in it is short, or starts with its folder.
        has_extension && (words.len() <= MAX_WORDS_IN_A_NAME || words[0].contains('/'))
    };
    is_file.then(|| source.to_owned())
}

/// Whether the line is a message header: `[#12 09:00, …]` or `[#12 Fri 2027-01-01 09:00, …]`.
fn is_header(line: &str) -> bool {
    let fits = |word: &str, shape: &str| {
        word.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(shape.bytes())
    };
    let inside = line.strip_prefix(HEADER).and_then(|rest| rest.strip_suffix(']'));
    let Some((stamp, _)) = inside.and_then(|inside| inside.split_once(", ")) else { return false };
    match stamp.split(' ').collect::<Vec<_>>()[..] {
        [_, time] => fits(time, "00:00"),
        [_, _, date, time] => fits(date, "0000-00-00") && fits(time, "00:00"),
        _ => false,
    }
}
