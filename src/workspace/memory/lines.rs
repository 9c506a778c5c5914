//! Notes, files and messages in the one form that is ranked: passages of consecutive lines.

use chrono::{DateTime, NaiveDate, Utc};

use super::{
    chunk::{Chunk, Piece, parts, title},
    dates::day_in_name,
    query::{Counts, Query, TermSet},
};

/// A longer line that begins with `#` is shown as a line, since a heading is repeated with each line under it.
const MAX_HEADING_LENGTH: usize = 100;
/// As in "Dr Ilka Varga: take it with food".
const MAX_LABEL_WORDS: usize = 3;

/// Where a line was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    File {
        path: String,
        /// Counted from 1.
        line: usize,
        /// The headings that it stands under, the outermost first.
        headings: Vec<String>,
    },
    /// By its id in the record.
    Message(i64),
}

/// A message of a chat's record, as far as a search needs it.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub id: i64,
    pub said_at: DateTime<Utc>,
    pub author: &'a str,
    pub text: &'a str,
}

/// A line of a file or a message, or a part of a long one.
pub(super) struct Line {
    pub place: Place,
    pub text: String,
    pub day: Option<NaiveDate>,
    /// The query's terms in its text, its headings and its file's name.
    pub terms: TermSet,
    /// The query names its author.
    pub is_by_named_author: bool,
    /// The cosine between the query's vector and that of the chunk that it is in, where both have one.
    pub chunk_similarity: Option<f32>,
}

/// Lines that follow each other in one file or chat.
pub(super) struct Passage {
    /// The file's path or the chat's key.
    pub source: String,
    pub lines: Vec<Line>,
}

/// What the first stage of a search has picked.
#[derive(Default)]
pub struct Candidates {
    pub(super) passages: Vec<Passage>,
    /// Of all the lines that were searched, and not only these.
    pub(super) counts: Counts,
    /// More matched than was picked.
    pub(super) has_more: bool,
}

impl Candidates {
    /// For the messages of a record, which [`Self::add_messages`] then adds.
    pub fn new(counts: Counts, has_more: bool) -> Self {
        Self { passages: Vec::new(), counts, has_more }
    }

    /// Adds messages that follow each other in a chat.
    pub fn add_messages<'a>(&mut self, query: &Query, chat: &str, messages: impl Iterator<Item = Message<'a>>) {
        let mut lines = Vec::new();
        for message in messages {
            let is_by_named_author = !query.terms_in(message.author).is_empty();
            let parts: Vec<&str> = parts(message.text.trim()).collect();
            lines.extend(parts.iter().enumerate().map(|(index, part)| Line {
                place: Place::Message(message.id),
                text: marked(part, index > 0, index + 1 < parts.len()),
                day: Some(query.day_of(message.said_at)),
                terms: query.terms_in(part),
                is_by_named_author,
                chunk_similarity: None,
            }));
        }
        self.passages.push(Passage { source: chat.to_owned(), lines });
    }

    /// `chunks` are in the order of their files' text, each with its similarity. `counts` are of all chunks.
    pub(super) fn of_chunks(query: &Query, chunks: &[(Chunk, Option<f32>)], counts: &Counts, has_more: bool) -> Self {
        let mut passages = Vec::new();
        for of_one_file in chunks.chunk_by(|(one, _), (other, _)| one.path == other.path) {
            let path = &of_one_file[0].0.path;
            let pieces = without_repeats(of_one_file);
            let runs = pieces.chunk_by(|(one, _), (next, _)| next.line <= one.line + 1);
            passages.extend(runs.map(|run| Passage { source: path.clone(), lines: lines_of(query, path, run) }));
        }
        let lines: usize = passages.iter().map(|passage| passage.lines.len()).sum();
        Self { passages, counts: as_lines(counts, lines as f32 / chunks.len().max(1) as f32), has_more }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.passages.extend(other.passages);
        self.counts.add(&other.counts);
        self.has_more |= other.has_more;
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = &Line> {
        self.passages.iter().flat_map(|passage| &passage.lines)
    }
}

/// Estimates counts of lines from counts of chunks, as if terms were spread at random. A term that is in most chunks is
/// in several lines of each.
fn as_lines(counts: &Counts, lines_in_a_chunk: f32) -> Counts {
    let chunks = counts.texts as f32;
    let lines = |holders: &usize| (-chunks * (1.0 - *holders as f32 / (chunks + 1.0)).ln()).ceil() as usize;
    Counts { texts: (chunks * lines_in_a_chunk) as usize, holders: counts.holders.iter().map(lines).collect() }
}

/// Chunks overlap, so this takes each piece from the first chunk that has it.
fn without_repeats(chunks: &[(Chunk, Option<f32>)]) -> Vec<(Piece<'_>, Option<f32>)> {
    let mut all: Vec<(Piece, Option<f32>)> = Vec::new();
    for (chunk, similarity) in chunks {
        let earlier = all.len();
        for piece in chunk.pieces() {
            let mut overlap = all[..earlier].iter_mut().rev().take_while(|(known, _)| known.line >= piece.line);
            match overlap.find(|(known, _)| known.line == piece.line && known.text == piece.text) {
                Some((_, known)) => *known = known.iter().chain(similarity).copied().reduce(f32::max),
                None => all.push((piece, *similarity)),
            }
        }
    }
    all
}

/// A heading becomes part of each line under it. Only one with nothing under it is a line itself.
fn lines_of(query: &Query, path: &str, pieces: &[(Piece, Option<f32>)]) -> Vec<Line> {
    let name = title(path);
    let day = day_in_name(name);
    let in_name = query.terms_in(name);
    let pieces: Vec<_> = pieces.iter().filter(|(piece, _)| !piece.text.trim().is_empty()).collect();
    let mut above: Vec<(usize, &str, TermSet)> = Vec::new();
    let mut lines = Vec::new();
    for (index, (piece, similarity)) in pieces.iter().enumerate() {
        let next = pieces.get(index + 1).map(|(next, _)| next);
        if let Some((level, words)) = heading(piece.text) {
            above.retain(|(outer, ..)| *outer < level);
            if next.is_some_and(|next| heading(next.text).is_none_or(|(inner, _)| inner > level)) {
                // A daily note's heading only repeats its name.
                above.extend((!path.contains(words)).then(|| (level, words, query.terms_in(words))));
                continue;
            }
        }
        let headings = above.iter().map(|(_, words, _)| (*words).to_owned()).collect();
        lines.push(Line {
            place: Place::File { path: path.to_owned(), line: piece.line, headings },
            text: marked(piece.text, piece.is_continued, !piece.text.ends_with('\n')),
            day,
            terms: above.iter().fold(query.terms_in(piece.text).and(in_name), |all, (.., terms)| all.and(*terms)),
            is_by_named_author: label(piece.text).is_some_and(|label| !query.terms_in(label).is_empty()),
            chunk_similarity: *similarity,
        });
    }
    lines
}

/// Returns a Markdown heading's level and words.
fn heading(line: &str) -> Option<(usize, &str)> {
    let (marks, words) = line.split_once(' ').filter(|_| line.len() <= MAX_HEADING_LENGTH)?;
    ((1..=6).contains(&marks.len()) && marks.bytes().all(|mark| mark == b'#')).then(|| (marks.len(), words.trim()))
}

/// Returns the few words before a line's first colon, which in a note say who spoke or what the line is about.
fn label(line: &str) -> Option<&str> {
    let (label, _) = line.split_once(": ").or_else(|| line.split_once('：'))?;
    let words = label.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    (words.count() <= MAX_LABEL_WORDS && label.chars().count() <= 10 * MAX_LABEL_WORDS).then_some(label)
}

/// Puts an ellipsis where a part was cut from a longer text.
fn marked(part: &str, has_more_before: bool, has_more_after: bool) -> String {
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(has_more_before), part.trim(), mark(has_more_after))
}
