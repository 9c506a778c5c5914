//! Cuts a note into the overlapping chunks that are ranked. Each chunk knows its first line.

use std::iter;

use super::{config::Chunking, dates::dates_in, terms::each_token};

/// This is about right for English, and for Chinese too, whose characters take three bytes and most of a token.
const BYTES_PER_TOKEN: usize = 4;
/// A longer line is handled in parts.
const MAX_PIECE_LENGTH: usize = 300;

/// A passage of a note, which is the unit of search.
pub(super) struct Chunk {
    pub path: String,
    pub first_line: usize,
    pub text: String,
}

/// A line with its ending, or a part of a long line.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub line: usize,
    pub text: &'a str,
}

impl Chunk {
    /// Returns the searchable text of the file's name: its words, and the date of a daily note.
    pub fn title(&self) -> String {
        let name = self.path.strip_prefix("memory/").unwrap_or(&self.path);
        let name = name.rsplit_once('.').map_or(name, |(name, _)| name);
        let dates = dates_in(name).into_iter().flat_map(|date| date.with_less_precise());
        dates.fold(name.to_owned(), |title, date| format!("{title} {}", date.term()))
    }

    /// Returns the chunk's search terms, with a space after each.
    pub fn terms(&self) -> String {
        let mut terms = String::new();
        for text in [&self.title(), &self.text] {
            each_token(text, |token| terms.extend([&*token.term(), " "]));
        }
        terms
    }
}

pub(super) fn chunks(path: &str, text: &str, first_line: usize, chunking: Chunking) -> Vec<Chunk> {
    let size = chunking.tokens.saturating_mul(BYTES_PER_TOKEN);
    let overlap = chunking.overlap.saturating_mul(BYTES_PER_TOKEN).min(size / 2);
    let pieces: Vec<Piece> = pieces(text, first_line).collect();
    let mut rest = pieces.as_slice();
    let mut chunks = Vec::new();
    while let Some(first) = rest.first() {
        let (taken, after) = rest.split_at(fitting(rest.iter(), size).max(1));
        let text: String = taken.iter().map(|piece| piece.text).collect();
        if !text.trim().is_empty() {
            chunks.push(Chunk { path: path.to_owned(), first_line: first.line, text });
        }
        let repeated = if after.is_empty() { 0 } else { fitting(taken.iter().skip(1).rev(), overlap) };
        rest = rest.split_at(taken.len() - repeated).1;
    }
    chunks
}

/// Counts how many pieces, from the first, fit in `bytes`.
pub(super) fn fitting<'a>(pieces: impl Iterator<Item = &'a Piece<'a>>, bytes: usize) -> usize {
    let mut used = 0;
    let fitting = pieces.take_while(|piece| {
        used += piece.text.len();
        used <= bytes
    });
    fitting.count()
}

pub(super) fn pieces(text: &str, first_line: usize) -> impl Iterator<Item = Piece<'_>> {
    text.split_inclusive('\n').zip(first_line..).flat_map(|(mut rest, line)| {
        iter::from_fn(move || {
            let (text, after) = rest.split_at(first_break(rest));
            rest = after;
            (!text.is_empty()).then_some(Piece { line, text })
        })
    })
}

/// Finds where to cut a long line: after a sentence if possible, else after a word, else between characters.
fn first_break(line: &str) -> usize {
    if line.len() <= MAX_PIECE_LENGTH {
        return line.len();
    }
    let head = line.split_at(line.floor_char_boundary(MAX_PIECE_LENGTH)).0;
    let after = |mark: &&str| head.rfind(mark).map(|at| at + mark.len());
    let choices: [&[&str]; 2] = [&[". ", "? ", "! ", "。", "？", "！"], &[" ", "，", "、"]];
    choices.iter().find_map(|marks| marks.iter().filter_map(after).max()).unwrap_or(head.len())
}
