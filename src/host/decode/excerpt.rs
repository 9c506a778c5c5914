//! Keeps the text of any file to a bounded length, and says so where it was cut.

use std::io::{self, Read};

use pinchbot_base::text;

use super::{Decoded, read_up_to};

pub(super) const MAX_BYTES: usize = 256 << 10;
pub(super) const NOTICE: &str = "\n[truncated: the rest of the file was not read]";

/// Collects text up to a limit.
#[derive(Default)]
pub(super) struct Excerpt {
    text: String,
    pub is_cut: bool,
}

impl Excerpt {
    pub fn push(&mut self, piece: &str) {
        if !self.is_cut {
            let (kept, rest) = piece.split_at(piece.floor_char_boundary(MAX_BYTES - self.text.len()));
            self.text.push_str(kept);
            self.is_cut = !rest.is_empty();
        }
    }

    /// Ends the line with `separator` in place of the breaks that it ends with. An empty text stays empty.
    pub fn end_with(&mut self, separator: &str) {
        self.text.truncate(self.text.trim_end_matches('\n').len());
        if !self.text.is_empty() {
            self.push(separator);
        }
    }

    pub fn finish(self) -> String {
        format!("{}{}", self.text.trim_end(), if self.is_cut { NOTICE } else { "" })
    }
}

pub(super) fn plain(source: impl Read) -> io::Result<Decoded> {
    const MAX_CHARACTER_LENGTH: usize = 4;
    let bytes = read_up_to(source, MAX_BYTES + 1)?;
    let is_cut = bytes.len() > MAX_BYTES;
    // The cut may have fallen inside a character.
    let mut ends = (0..=bytes.len()).rev().take(if is_cut { MAX_CHARACTER_LENGTH } else { 1 });
    let decoded = ends.find_map(|end| text::decode(&bytes[..end]).ok());
    let Some(text) = decoded.filter(|text| !text.contains('\0')) else { return Ok(Decoded::Unknown) };
    let mut excerpt = Excerpt::default();
    excerpt.push(&text::unix_lines(text));
    excerpt.is_cut |= is_cut;
    Ok(Decoded::Text(excerpt.finish()))
}
