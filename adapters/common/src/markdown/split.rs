//! Cuts a document into parts, each at the most natural break that leaves it well filled.
//!
//! Only white space at a cut is dropped. A grapheme is cut only when it is too long for a part of its own.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::document::Document;
use super::write::{Overflow, write_range};
use super::{Dialect, Leaf, Limits};
use crate::Part;

/// Tests for a break between two stretches of text, the most natural first. Only the end of a block is better.
const BREAKS: [fn(&str, &str) -> bool; 3] = [ends_line, ends_sentence, ends_word];

pub(super) fn split<D: Dialect>(document: &Document, limits: Limits) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut done = 0;
    while let Some(start) = next_start(document, done, limits) {
        let (markup, end) = next_part::<D>(document, start, limits);
        if !document.slice(start..end).chars().all(is_invisible) {
            parts.push(Part { markup });
        }
        done = end;
    }
    parts
}

/// Skips white space, except the indentation of a line of code.
fn next_start(document: &Document, done: usize, limits: Limits) -> Option<usize> {
    let first = done + document.slice(done..document.text.len()).find(|c: char| !c.is_whitespace())?;
    let (run, share) = document.runs(done..first + 1).last()?;
    let line = document.slice(share.start..first).rsplit('\n').next()?;
    let keeps_indent = matches!(run.leaf, Leaf::Block { .. }) && line.len() <= limits.units / 2;
    Some(if keeps_indent { first - line.len() } else { first })
}

/// The markup of the part that begins at `start`, and where it ends.
fn next_part<D: Dialect>(document: &Document, start: usize, limits: Limits) -> (String, usize) {
    let rest = document.slice(start..document.text.len());
    let mut window_end = start + bytes_in_units(rest, limits.units);
    let min_end = start + rest.chars().next().map_or(0, char::len_utf8);
    loop {
        let cut = cut(document, start..window_end);
        let end = min_end.max(start + document.slice(start..cut).trim_end().len());
        match write_range::<D>(document, start..end, limits) {
            Ok(markup) => return (markup, end),
            Err(Overflow { fits_until }) if end > min_end => window_end = fits_until.max(min_end),
            Err(_) => {
                // The styles leave no space for even one character, so they are dropped.
                let mut markup = String::new();
                D::default().write(&Leaf::Text, document.slice(start..end), &mut markup);
                return (markup, end);
            }
        }
    }
}

/// The length in bytes of as much of `text` as fits in so many UTF-16 units.
fn bytes_in_units(text: &str, units: usize) -> usize {
    let mut used = 0;
    for (at, c) in text.char_indices() {
        used += c.len_utf16();
        if used > units {
            return at;
        }
    }
    text.len()
}

/// Chooses where to end a part that could hold all of `window`.
fn cut(document: &Document, window: Range<usize>) -> usize {
    let text = document.text.as_str();
    if window.end == text.len() {
        return window.end;
    }
    // An early break wastes space, so it is taken only if it keeps the piece that follows whole.
    let is_late = |at: usize| at - window.start >= window.len() / 2;
    let next_window = |at: usize| window.end..=at + window.len();

    let blocks = &document.block_ends;
    let (earlier, later) = blocks.split_at(blocks.partition_point(|&end| end <= window.end));
    if let Some(&at) = earlier.last().filter(|&&at| at > window.start)
        && (is_late(at) || next_window(at).contains(later.first().unwrap_or(&text.len())))
    {
        return at;
    }

    let first_visible = window.end - document.slice(window.clone()).trim_start().len();
    for is_break in BREAKS {
        let breaks_at = |&at: &usize| text.split_at_checked(at).is_some_and(|(left, right)| is_break(left, right));
        if let Some(at) = (first_visible + 1..=window.end).rev().find(breaks_at)
            && (is_late(at) || next_window(at).any(|next| next == text.len() || breaks_at(&next)))
        {
            return at;
        }
    }

    // The character after the window tells whether the last grapheme continues.
    let with_next = document.slice(window.start..text.ceil_char_boundary(window.end + 1));
    match with_next.grapheme_indices(true).next_back() {
        Some((at, _)) if at > 0 => window.start + at,
        _ => window.end,
    }
}

fn ends_line(_: &str, after: &str) -> bool {
    after.starts_with('\n')
}

fn ends_sentence(before: &str, after: &str) -> bool {
    let mut last = before.chars().rev();
    match last.next() {
        Some('.' | '!' | '?' | '…' | '।' | '؟') => {
            ends_word(before, after) && !last.next().is_some_and(|c| c.is_ascii_digit())
        }
        Some('。' | '！' | '？') => after.starts_with(|c: char| c.is_alphanumeric() || c.is_whitespace()),
        _ => false,
    }
}

fn ends_word(before: &str, after: &str) -> bool {
    after.starts_with([' ', '\t', '\n', '\u{3000}'])
        || before.ends_with(['，', '、', '；']) && after.starts_with(char::is_alphanumeric)
}

/// Platforms refuse a message that has only invisible characters.
fn is_invisible(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
}
