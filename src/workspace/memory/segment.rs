//! The first stage for a chat's record, and the format of its index.
//!
//! A *segment* says which of up to 4,096 consecutive messages hold which terms. It is divided into 256 *parts* by the
//! terms' hashes, so a search reads only one part of each segment for each term. Messages are picked in *blocks* of 16.
//!
//! A part is a sorted list of 32-bit entries: 20 more bits of a term's hash, and 12 for the message's place in the
//! segment. Each is stored as its distance from the one before, which for a common term takes one byte.

use std::mem;

use chrono::DateTime;
use pinchbot_model::Fingerprint;

use super::{
    lines::Message,
    query::{Counts, Query, TermSet},
    rank::NEIGHBOURS,
    shortlist,
    terms::each_token,
};

const PARTS: usize = 256;
const PLACE_BITS: u32 = 12;
const MAX_MESSAGES: usize = 1 << PLACE_BITS;
/// Long messages fill a segment sooner, so that none takes much more than a megabyte.
const MAX_ENTRIES: usize = 1 << 18;
const MESSAGES_IN_A_BLOCK: usize = 16;
/// How many blocks have their lines ranked.
const MAX_BLOCKS: usize = 48;

/// Where a message stands in its chat: its time in milliseconds, and then its id.
pub type Position = (i64, i64);

/// Consecutive messages, by the first and the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Block {
    pub first: Position,
    pub last: Position,
}

/// A segment that is being filled.
pub struct Segment {
    blocks: Vec<Block>,
    messages: usize,
    entries: usize,
    parts: Vec<Vec<u32>>,
}

/// A segment as it is stored.
pub struct EncodedSegment {
    pub messages: usize,
    pub is_full: bool,
    pub blocks: Vec<u8>,
    pub parts: Vec<Vec<u8>>,
}

/// Which of a query's terms each of some consecutive messages holds.
#[derive(Default)]
pub struct Matches {
    blocks: Vec<Block>,
    terms: Vec<TermSet>,
}

/// The blocks that are worth reading, of all the chats that have been added.
#[derive(Default)]
pub struct Shortlist {
    /// With the score of each.
    blocks: Vec<(f32, BlockOfChat)>,
    pub counts: Counts,
    pub has_more: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BlockOfChat {
    block: Block,
    chat: usize,
    /// How many of the chat's blocks come before it.
    number: usize,
}

/// Returns a term's part, and its entry for the first place.
fn hash(term: &str) -> (usize, u32) {
    let hash = Fingerprint::of(term).0;
    ((hash >> 32) as usize % PARTS, (hash as u32) << PLACE_BITS)
}

/// Writes each distance seven bits to a byte, the lowest first. The eighth bit says that more follow.
fn encode(mut entries: Vec<u32>) -> Vec<u8> {
    entries.sort_unstable();
    let mut bytes = Vec::new();
    let mut previous = 0;
    for entry in entries {
        let mut distance = entry - mem::replace(&mut previous, entry);
        while distance >= 0x80 {
            bytes.push(distance as u8 | 0x80);
            distance >>= 7;
        }
        bytes.push(distance as u8);
    }
    bytes
}

/// Damaged bytes give wrong entries, and never a panic.
fn decode(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let numbers = bytes.split_inclusive(|byte| *byte < 0x80);
    let distances = numbers.map(|number| number.iter().rfold(0, |high, byte| high << 7 | u32::from(byte & 0x7f)));
    distances.scan(0_u32, |entry, distance| {
        *entry = entry.wrapping_add(distance);
        Some(*entry)
    })
}

/// `place` is the number of messages that came before this one.
fn extend_blocks(blocks: &mut Vec<Block>, place: usize, message: Message) {
    let position = message.position();
    match blocks.last_mut() {
        Some(block) if !place.is_multiple_of(MESSAGES_IN_A_BLOCK) => block.last = position,
        _ => blocks.push(Block { first: position, last: position }),
    }
}

impl Message<'_> {
    pub fn position(self) -> Position {
        (self.said_at.timestamp_millis(), self.id)
    }
}

impl Default for Segment {
    fn default() -> Self {
        Self { blocks: Vec::new(), messages: 0, entries: 0, parts: vec![Vec::new(); PARTS] }
    }
}

impl Segment {
    /// Adds the next message, unless the segment is full.
    pub fn add(&mut self, message: Message) {
        if self.is_full() {
            return;
        }
        let mut hashes = Vec::new();
        for text in [message.author, message.text] {
            each_token(text, |token| hashes.push(hash(&token.term())));
        }
        hashes.sort_unstable();
        hashes.dedup();
        self.entries += hashes.len();
        for (part, entry) in hashes {
            self.parts[part].push(entry | self.messages as u32);
        }
        extend_blocks(&mut self.blocks, self.messages, message);
        self.messages += 1;
    }

    pub fn is_full(&self) -> bool {
        self.messages == MAX_MESSAGES || self.entries >= MAX_ENTRIES
    }

    pub fn last(&self) -> Option<Position> {
        self.blocks.last().map(|block| block.last)
    }

    pub fn encode(self) -> EncodedSegment {
        let numbers = self.blocks.iter().flat_map(|Block { first, last }| [first.0, first.1, last.0, last.1]);
        EncodedSegment {
            messages: self.messages,
            is_full: self.is_full(),
            blocks: numbers.flat_map(i64::to_le_bytes).collect(),
            parts: self.parts.into_iter().map(encode).collect(),
        }
    }

    /// Lists the parts that a search has to read.
    pub fn parts_for(query: &Query) -> Vec<i64> {
        let mut parts: Vec<_> = query.terms().map(|term| hash(term).0 as i64).collect();
        parts.sort_unstable();
        parts.dedup();
        parts
    }
}

impl Matches {
    /// For a stored segment, whose parts [`Self::add_part`] then reads.
    pub fn of_segment(blocks: &[u8], messages: usize) -> Self {
        let numbers: Vec<i64> = blocks.as_chunks().0.iter().copied().map(i64::from_le_bytes).collect();
        let blocks = numbers.as_chunks().0.iter().map(|&[a, b, c, d]| Block { first: (a, b), last: (c, d) });
        Self { blocks: blocks.collect(), terms: vec![TermSet::default(); messages.min(MAX_MESSAGES)] }
    }

    pub fn add_part(&mut self, query: &Query, part: i64, entries: &[u8]) {
        let hashes = query.terms().map(hash).enumerate();
        for (term, (_, first_place)) in hashes.filter(|(_, (own_part, _))| *own_part as i64 == part) {
            for entry in decode(entries) {
                // Another term's entry differs in the higher bits, and so gives a place past the end.
                if let Some(terms) = self.terms.get_mut((entry ^ first_place) as usize) {
                    *terms = terms.and(TermSet::of(term));
                }
            }
        }
    }

    pub fn messages(&self) -> usize {
        self.terms.len()
    }

    /// Adds the next of some messages that are in no segment.
    pub fn add_message(&mut self, query: &Query, message: Message) {
        extend_blocks(&mut self.blocks, self.terms.len(), message);
        self.terms.push(query.terms_in(message.author).and(query.terms_in(message.text)));
    }
}

impl Shortlist {
    /// `matches` cover the chat's record, in its order. `chat` is any number by which the caller knows the chat.
    pub fn add_chat(&mut self, query: &Query, chat: usize, matches: &[Matches]) {
        let mut counts = Counts::default();
        matches.iter().flat_map(|matches| &matches.terms).for_each(|terms| counts.count(*terms));
        self.counts.add(&counts);
        let weights = query.weights(&counts);
        let day = |(time, _): Position| query.day_of(DateTime::from_timestamp_millis(time).unwrap_or_default());
        let mut scored = mem::take(&mut self.blocks);
        let mut number = 0;
        for Matches { blocks, terms } in matches {
            for (block, start) in blocks.iter().zip((0..terms.len()).step_by(MESSAGES_IN_A_BLOCK)) {
                let closeness =
                    if query.has_dates() { query.closeness(day(block.first), day(block.last)) } else { 0.0 };
                let score = |terms| shortlist::score(query, &weights, terms, closeness);
                // A match at the edge of the next block is in the window of a line of this one.
                let end = terms.len().min(start + MESSAGES_IN_A_BLOCK + NEIGHBOURS);
                let near = terms[start.saturating_sub(NEIGHBOURS)..end].iter().filter(|terms| !terms.is_empty());
                let together = score(near.clone().fold(TermSet::default(), |all, terms| all.and(*terms)));
                // In a long record, many blocks hold all the terms by chance, and few hold them in one message.
                let in_one_message = near.map(|terms| score(*terms)).fold(score(TermSet::default()), f32::max);
                scored.push((together + in_one_message, BlockOfChat { block: *block, chat, number }));
                number += 1;
            }
        }
        let (best, has_more) = shortlist::best(scored, MAX_BLOCKS);
        self.blocks = best;
        self.has_more |= has_more;
    }

    /// Returns the blocks that were picked from one chat, in order. Those that follow each other are joined.
    pub fn blocks_of(&self, chat: usize) -> Vec<Block> {
        let mut picked: Vec<_> = self.blocks.iter().map(|(_, it)| *it).filter(|it| it.chat == chat).collect();
        picked.sort_unstable();
        let runs = picked.chunk_by(|one, next| next.number == one.number + 1);
        runs.map(|run| Block { first: run[0].block.first, last: run[run.len() - 1].block.last }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_read_back_in_order() {
        let entries = vec![0, 127, 255, 1 << 14, u32::MAX];
        assert_eq!(decode(&encode(entries.iter().rev().copied().collect())).collect::<Vec<_>>(), entries);
    }
}
