//! Turning bytes into text, and making text shorter without cutting a character in two.

use std::{
    borrow::Cow,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::Path,
};

/// UTF-8, or UTF-16 behind its byte order mark.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8 text")),
    }
}

/// `None` if there is no such file.
pub fn read_if_present(path: &Path) -> io::Result<Option<String>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => decode(&bytes?).map(Some),
    }
}

pub fn unix_lines(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

pub fn without_comments(markdown: &str) -> String {
    let mut pieces = markdown.split("<!--");
    let before_any = pieces.next().into_iter();
    before_any.chain(pieces.filter_map(|piece| Some(piece.split_once("-->")?.1))).collect()
}

/// Zero for a blank text. A new toolchain may hash differently, so a mismatch must cost no more than a repeat.
pub fn fingerprint(text: &str) -> i64 {
    let mut hasher = DefaultHasher::new();
    text.trim().hash(&mut hasher);
    if text.trim().is_empty() { 0 } else { hasher.finish().cast_signed() }
}

/// The same for texts that differ only in case, punctuation and spacing.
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

#[derive(Clone, Copy, Debug)]
pub enum Limit {
    Characters(usize),
    Bytes(usize),
}

/// If the text is over the limit: its head and tail around a notice, all within the limit where the notice fits.
pub fn head_and_tail(text: &str, limit: Limit) -> Option<String> {
    const ROOM_FOR_NOTICE: usize = 64;
    let (Limit::Characters(most) | Limit::Bytes(most)) = limit;
    if text.len() <= most || matches!(limit, Limit::Characters(_) if text.chars().count() <= most) {
        return None;
    }
    let kept = most.saturating_sub(ROOM_FOR_NOTICE);
    let (head, tail) = (kept - kept / 4, kept / 4);
    let (head_end, tail_start) = match limit {
        Limit::Bytes(_) => (text.floor_char_boundary(head), text.ceil_char_boundary(text.len() - tail)),
        Limit::Characters(_) => (
            text.chars().take(head).map(char::len_utf8).sum(),
            text.len() - text.chars().rev().take(tail).map(char::len_utf8).sum::<usize>(),
        ),
    };
    let (rest, tail) = text.split_at(tail_start);
    let (head, middle) = rest.split_at(head_end);
    Some(format!("{head}\n[truncated: {} characters left out here]\n{tail}", middle.chars().count()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_both_ends_and_stays_within_the_limit() {
        let text = format!("a{}z", "語".repeat(5000));
        for most in 70..200 {
            let by_characters = head_and_tail(&text, Limit::Characters(most)).unwrap();
            let by_bytes = head_and_tail(&text, Limit::Bytes(most)).unwrap();
            assert!(by_characters.chars().count() <= most && by_bytes.len() <= most);
            for cut in [by_characters, by_bytes] {
                assert!(cut.starts_with('a') && cut.ends_with('z') && cut.contains("truncated"), "{cut}");
            }
        }
        assert_eq!(head_and_tail(&text, Limit::Characters(5002)), None);
        assert!(head_and_tail(&text, Limit::Characters(5001)).is_some());
        assert!(head_and_tail(&text, Limit::Bytes(0)).is_some());
    }

    #[test]
    fn a_clip_counts_characters() {
        assert_eq!([clip("語語語", 2), clip("語語", 2)], ["語語…", "語語"]);
    }
}
