//! Cuts a note into the overlapping chunks that the index lists. Each chunk knows its first line.

use std::iter;

use super::{config::Chunking, terms::each_token};

/// This is about right for English, and for Chinese too, whose characters take three bytes and most of a token.
const BYTES_PER_TOKEN: usize = 4;
/// A longer line is handled in parts.
const MAX_PIECE_LENGTH: usize = 800;
/// A chunk that begins in the middle of a line begins with this.
const ELLIPSIS: &str = "…";

/// A stretch of a note. A search picks some, and then ranks their lines.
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
    /// It is not the first part of its line.
    pub is_continued: bool,
}

/// Returns the part of a file's path that is searched with its text.
pub(super) fn title(path: &str) -> &str {
    let name = path.strip_prefix("memory/").unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(name, _)| name)
}

impl Chunk {
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let rest = self.text.strip_prefix(ELLIPSIS);
        let pieces = pieces(rest.unwrap_or(&self.text), self.first_line).enumerate();
        pieces.map(move |(at, it)| Piece { is_continued: it.is_continued || (at == 0 && rest.is_some()), ..it })
    }

    /// Returns the chunk's search terms, with a space after each.
    pub fn terms(&self) -> String {
        let mut terms = String::new();
        for text in [title(&self.path), &self.text] {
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
        let mark = first.is_continued.then_some(ELLIPSIS);
        let text: String = mark.into_iter().chain(taken.iter().map(|piece| piece.text)).collect();
        if !text.trim().is_empty() {
            chunks.push(Chunk { path: path.to_owned(), first_line: first.line, text });
        }
        let repeated = if after.is_empty() { 0 } else { fitting(taken.iter().skip(1).rev(), overlap) };
        rest = rest.split_at(taken.len() - repeated).1;
    }
    chunks
}

/// Counts how many pieces, from the first, fit in `bytes`.
fn fitting<'a>(pieces: impl Iterator<Item = &'a Piece<'a>>, bytes: usize) -> usize {
    let mut used = 0;
    let fitting = pieces.take_while(|piece| {
        used += piece.text.len();
        used <= bytes
    });
    fitting.count()
}

fn pieces(text: &str, first_line: usize) -> impl Iterator<Item = Piece<'_>> {
    let lines = text.split_inclusive('\n').zip(first_line..);
    lines
        .flat_map(|(text, line)| parts(text).zip(0..).map(move |(text, at)| Piece { line, text, is_continued: at > 0 }))
}

/// Cuts a long line or message into parts. Any other is one part.
pub(super) fn parts(mut rest: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let (part, after) = rest.split_at(first_break(rest));
        rest = after;
        (!part.is_empty()).then_some(part)
    })
}

/// Finds where to cut a long line: after a sentence if possible, else after a word, else between characters.
fn first_break(line: &str) -> usize {
    if line.len() <= MAX_PIECE_LENGTH {
        return line.len();
    }
    let head = line.split_at(line.floor_char_boundary(MAX_PIECE_LENGTH)).0;
    let after = |mark: &&str| head.rfind(mark).map(|at| at + mark.len());
    let choices: [&[&str]; 2] = [&["\n", ". ", "? ", "! ", "。", "？", "！"], &[" ", "，", "、"]];
    choices.iter().find_map(|marks| marks.iter().filter_map(after).max()).unwrap_or(head.len())
}
