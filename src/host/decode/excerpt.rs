//! Keeps the text of any file to a bounded length, and says so where it was cut.

use std::io::{self, Read, Seek};

use pinchbot_base::text::Blocks;

use super::{Content, Decoded, LeftOut};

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

    pub fn finish(self) -> Content {
        Content {
            text: format!("{}{}", self.text.trim_end(), if self.is_cut { NOTICE } else { "" }),
            pictures: Vec::new(),
            left_out: self.is_cut.then_some(LeftOut::RestOfText).into_iter().collect(),
        }
    }
}

pub(super) fn plain(source: impl Read + Seek) -> io::Result<Decoded> {
    let mut excerpt = Excerpt::default();
    for block in Blocks::new(source)? {
        let Some(block) = block.ok().filter(|block| !block.contains('\0')) else { return Ok(Decoded::Unknown) };
        excerpt.push(&block);
        if excerpt.is_cut {
            break;
        }
    }
    Ok(Decoded::Content(excerpt.finish()))
}
