//! Turning bytes into text, and making text shorter without cutting a character in two.

use std::{
    borrow::Cow,
    fs,
    io::{self, Read, Seek},
    mem,
    path::Path,
};

use encoding_rs::{Decoder, Encoding, UTF_8};

use crate::{encoding, hash};

const BLOCK_BYTES: usize = 48 << 10;
/// Autocorrect turns two hyphens into a dash, so those forms count too.
const COMMENT_STARTS: [&str; 3] = ["<!--", "<!—", "<!–"];
const COMMENT_ENDS: [&str; 5] = ["-->", "--!>", "-- >", "—>", "–>"];
/// Autocorrect may turn a whole `-->` into one of these. The last one is Word's.
const ARROWS: [char; 5] = ['→', '⟶', '➔', '🡪', '\u{f0e0}'];

/// Decodes a text in any common encoding.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    decode_as(encoding::guess(bytes)?, bytes)
}

/// A byte order mark overrules `encoding`.
fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> io::Result<String> {
    match encoding.decode(bytes) {
        (text, encoding, false) if !is_binary(&text, encoding) => Ok(text.into_owned()),
        _ => Err(not_text()),
    }
}

/// Any bytes at all can be decoded in an old encoding, but no text in one holds a NUL.
fn is_binary(decoded: &str, encoding: &Encoding) -> bool {
    encoding != UTF_8 && decoded.contains('\0')
}

fn not_text() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is not plain text; save it as UTF-8")
}

/// Reads a text in blocks, as [`decode`] and [`unix_lines`] would give it. Each block ends at a line break if it can.
///
/// The allocator keeps much of what a large string took, so a file that may be large is read this way.
pub struct Blocks<R> {
    /// This is `None` once the text has ended.
    reader: Option<R>,
    decoder: Decoder,
    /// The start of the next block.
    rest: String,
}

impl<R: Read + Seek> Blocks<R> {
    pub fn new(mut reader: R) -> io::Result<Self> {
        let decoder = encoding::guess(&mut reader)?.new_decoder();
        reader.rewind()?;
        Ok(Self { reader: Some(reader), decoder, rest: String::new() })
    }

    fn read_block(&mut self, mut reader: R) -> io::Result<String> {
        let mut bytes = Vec::new();
        let is_last = reader.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut bytes)? < BLOCK_BYTES;
        let mut block = mem::take(&mut self.rest);
        block.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (_, _, is_damaged) = self.decoder.decode_to_string(&bytes, &mut block, is_last);
        let encoding = self.decoder.encoding();
        // Blocks are only read, so a stray byte in UTF-8 may be marked. `decode` refuses it, since an edit would lose it.
        if (is_damaged && (encoding != UTF_8 || block.contains('\0'))) || is_binary(&block, encoding) {
            return Err(not_text());
        }
        if !is_last {
            // A CR at the very end may be half of a CRLF.
            let settled = block.strip_suffix('\r').unwrap_or(&block);
            let end = settled.rfind(['\n', '\r']).or_else(|| settled.rfind(' ')).map_or(settled.len(), |at| at + 1);
            self.rest = block.split_off(end);
            self.reader = Some(reader);
        }
        Ok(unix_lines(block))
    }
}

impl<R: Read + Seek> Iterator for Blocks<R> {
    type Item = io::Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        let reader = self.reader.take()?;
        Some(self.read_block(reader))
    }
}

/// Reads a file of settings, or returns `None` if there is none.
///
/// Its encoding is never guessed. A wrong guess would change a name or a password, and be saved with the next change.
pub fn read_if_present(path: &Path) -> io::Result<Option<String>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => decode_as(UTF_8, &bytes?).map(Some),
    }
}

pub fn unix_lines(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// Removes HTML comments. A comment that never ends hides nothing, so a typing mistake loses no text.
pub fn without_comments(markdown: &str) -> String {
    let Some((before, after)) = split_at_first(markdown, &COMMENT_STARTS) else { return markdown.to_owned() };
    let mut visible = before.to_owned();
    let mut rest = Some(after);
    while let Some(text) = rest {
        let next = split_at_first(text, &COMMENT_STARTS);
        let comment = next.map_or(text, |(comment, _)| comment);
        visible.push_str(after_comment(comment).unwrap_or(comment));
        rest = next.map(|(_, rest)| rest);
    }
    visible
}

fn after_comment(text: &str) -> Option<&str> {
    if let Some((_, after)) = split_at_first(text, &COMMENT_ENDS) {
        return Some(after);
    }
    // An arrow ends a comment only at the end of a line. Elsewhere it is more likely a real arrow.
    let mut afters = text.match_indices(ARROWS).map(|(at, arrow)| text.split_at(at + arrow.len()).1);
    afters.find(|after| after.trim_start_matches(' ').chars().next().is_none_or(|next| matches!(next, '\n' | '\r')))
}

/// What stands before and after the first of these marks.
fn split_at_first<'a>(text: &'a str, marks: &[&str]) -> Option<(&'a str, &'a str)> {
    text.char_indices().find_map(|(at, _)| {
        let (before, rest) = text.split_at(at);
        Some((before, marks.iter().find_map(|mark| rest.strip_prefix(mark))?))
    })
}

/// Hashes a text, and gives zero for a blank one. A new toolchain may hash differently, so use it only where a mismatch
/// is harmless.
pub fn fingerprint(text: &str) -> i64 {
    let text = text.trim();
    if text.is_empty() { 0 } else { hash::of(text) }
}

/// Hashes a text, ignoring case, punctuation and spacing.
pub fn fingerprint_of_words(text: &str) -> i64 {
    fingerprint(&text.to_lowercase().replace(|c: char| c.is_whitespace() || c.is_ascii_punctuation(), ""))
}

/// The first `limit` characters, with an ellipsis if there were more.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", text.split_at(end).0).into(),
        None => text.into(),
    }
}

/// The most that any one of these texts may keep, if together they may have `total`. Only the longest are cut, so that
/// none crowds out the others.
pub fn fair_share(mut lengths: Vec<usize>, total: usize) -> usize {
    lengths.sort_unstable();
    let mut left = total;
    for (index, length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - index);
        if *length > share {
            return share;
        }
        left -= length;
    }
    total
}

/// The length to which a text is cut.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    Characters(usize),
    Bytes(usize),
}

/// Cuts the middle out of a text that is over the limit, and puts a notice there. Returns `None` if the text fits.
pub fn head_and_tail(text: &str, limit: Limit) -> Option<String> {
    head_and_tail_of_ends(text, 0, limit)
}

/// As [`head_and_tail`], but a text that fits is returned whole.
pub fn cut_to_fit(text: impl AsRef<str> + Into<String>, limit: Limit) -> String {
    head_and_tail(text.as_ref(), limit).unwrap_or_else(|| text.into())
}

/// As [`head_and_tail`], for a text from whose middle `missing` characters have been taken already.
pub fn head_and_tail_of_ends(text: &str, missing: usize, limit: Limit) -> Option<String> {
    const NOTICE_RESERVE: usize = 64;
    let (Limit::Characters(max) | Limit::Bytes(max)) = limit;
    if text.len() <= max || matches!(limit, Limit::Characters(_) if text.chars().count() <= max) {
        return None;
    }
    let kept = max.saturating_sub(NOTICE_RESERVE);
    let head = kept - kept / 4;
    let tail = kept / 4;
    let (head_end, tail_start) = match limit {
        Limit::Bytes(_) => (text.floor_char_boundary(head), text.ceil_char_boundary(text.len() - tail)),
        Limit::Characters(_) => (
            text.chars().take(head).map(char::len_utf8).sum(),
            text.len() - text.chars().rev().take(tail).map(char::len_utf8).sum::<usize>(),
        ),
    };
    let (rest, tail) = text.split_at(tail_start);
    let (head, middle) = rest.split_at(head_end);
    Some(format!("{head}\n[truncated: {} characters left out here]\n{tail}", middle.chars().count() + missing))
}

/// Whether a name fits a pattern in which `*` stands for any run of characters.
pub fn fits_pattern(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(head)
        .is_some_and(|rest| (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|it| fits_pattern(tail, it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_both_ends_and_stays_within_the_limit() {
        let text = format!("a{}z", "語".repeat(5000));
        for max in 70..200 {
            let by_characters = head_and_tail(&text, Limit::Characters(max)).unwrap();
            let by_bytes = head_and_tail(&text, Limit::Bytes(max)).unwrap();
            assert!(by_characters.chars().count() <= max && by_bytes.len() <= max);
            for cut in [by_characters, by_bytes] {
                assert!(cut.starts_with('a') && cut.ends_with('z') && cut.contains("truncated"), "{cut}");
            }
        }
        assert_eq!(head_and_tail(&text, Limit::Characters(5002)), None);
        assert!(head_and_tail(&text, Limit::Characters(5001)).is_some());
        assert!(head_and_tail(&text, Limit::Bytes(0)).is_some());
    }

    #[test]
    fn blocks_add_up_to_the_whole_text_however_it_was_saved() {
        for line in ["a\r\n", "語 b\r", "🦀\n", "語", "one two "] {
            for indent in 0..4 {
                let text = " ".repeat(indent) + &line.repeat(BLOCK_BYTES);
                let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
                for bytes in [text.clone().into_bytes(), utf16] {
                    let blocks = Blocks::new(io::Cursor::new(bytes)).unwrap().collect::<io::Result<Vec<_>>>().unwrap();
                    assert!(blocks.iter().all(|block| block.len() <= 3 * BLOCK_BYTES), "{line:?}");
                    assert!(blocks.concat() == unix_lines(text.clone()), "{line:?}");
                }
            }
        }
    }

    #[test]
    fn utf_8_with_a_late_stray_byte_is_read_as_utf_8_but_not_for_an_edit() {
        let start = "Zoë 住在北京".repeat(2000);
        let bytes = [start.as_bytes(), b"\xE5\x8C", b"\nmore"].concat();
        let blocks = Blocks::new(io::Cursor::new(&bytes)).unwrap().collect::<io::Result<String>>();
        assert_eq!(blocks.unwrap(), start + "\u{FFFD}\nmore");
        assert!(decode(&bytes).is_err());
    }

    #[test]
    fn blocks_end_at_what_is_not_text() {
        let outcomes: Vec<_> =
            Blocks::new(io::Cursor::new(b"\x89PNG\0\0")).unwrap().map(|block| block.is_ok()).collect();
        assert_eq!(outcomes, [false]);
    }

    #[test]
    fn a_clip_counts_characters() {
        assert_eq!([clip("語語語", 2), clip("語語", 2)], ["語語…", "語語"]);
    }
}
