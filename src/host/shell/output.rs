//! What a command has printed, in bounded memory: the start and the end.

use std::{collections::VecDeque, mem};

/// This much of each end is kept. Both ends fit in the default limit on a tool's output.
const KEPT_BYTES: usize = 12 * 1024;
/// Nothing is left out of an output up to this long.
pub(crate) const MAX_WHOLE_BYTES: usize = 2 * KEPT_BYTES;
/// The most that a cut can leave of a UTF-8 character, on either side.
const MAX_FRAGMENT_LENGTH: usize = 3;

/// The start and the end of what a command has printed.
#[derive(Default)]
pub(crate) struct Output {
    head: Vec<u8>,
    left_out: usize,
    tail: VecDeque<u8>,
}

impl Output {
    pub fn push(&mut self, bytes: &[u8]) {
        let (for_head, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        let (skipped, for_tail) = rest.split_at(rest.len().saturating_sub(KEPT_BYTES));
        let pushed_out = (self.tail.len() + for_tail.len()).saturating_sub(KEPT_BYTES);
        self.head.extend(for_head);
        self.tail.drain(..pushed_out);
        self.tail.extend(for_tail);
        self.left_out += skipped.len() + pushed_out;
    }

    pub fn is_whole(&self) -> bool {
        self.left_out == 0
    }

    pub fn text(&self) -> String {
        let tail = Vec::from(self.tail.clone());
        if self.is_whole() {
            return String::from_utf8_lossy(&[self.head.as_slice(), &tail].concat()).into_owned();
        }
        let (head, end_of_head) = self.head.split_at(self.head.len() - unfinished(&self.head));
        let is_continuation = |byte: &&u8| *byte & 0xC0 == 0x80;
        let (start_of_tail, tail) =
            tail.split_at(tail.iter().take(MAX_FRAGMENT_LENGTH).take_while(is_continuation).count());
        let left_out = self.left_out + end_of_head.len() + start_of_tail.len();
        let [head, tail] = [head, tail].map(String::from_utf8_lossy);
        format!("{head}\n[truncated: {left_out} bytes left out here]\n{tail}")
    }

    /// Returns the text and empties the buffer, except for a character whose last bytes are still to come.
    pub fn take(&mut self) -> String {
        let mut last: Vec<u8> = self.head.iter().chain(&self.tail).rev().take(MAX_FRAGMENT_LENGTH).copied().collect();
        last.reverse();
        let (_, held) = last.split_at(last.len() - unfinished(&last));
        for _ in held {
            self.tail.pop_back().or_else(|| self.head.pop());
        }
        let text = mem::take(self).text();
        self.push(held);
        text
    }
}

/// How many bytes at the end are the start of a character.
fn unfinished(bytes: &[u8]) -> usize {
    let end = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    if str::from_utf8(end).is_err_and(|error| error.error_len().is_none()) { end.len() } else { 0 }
}

pub(crate) fn with_status(output: &str, status: &str) -> String {
    let gap = if output.is_empty() || output.ends_with('\n') { "" } else { "\n" };
    format!("{output}{gap}[{status}]")
}
