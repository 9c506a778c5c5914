//! Writes one range of a document in a dialect, with every style closed, and measures what it wrote.

use std::ops::Range;

use super::document::Document;
use super::{Dialect, Leaf, Limits, Style};

/// The range does not fit in a message.
pub(super) struct Overflow {
    /// An estimate of where the range should end. It is always before the end that was tried.
    pub fits_until: usize,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    units: usize,
    bytes: usize,
    entities: usize,
}

pub(super) fn write_range<D: Dialect>(
    document: &Document,
    range: Range<usize>,
    limits: Limits,
) -> Result<String, Overflow> {
    let mut dialect = D::default();
    let mut out = String::with_capacity(range.len());
    let mut open: &[Style] = &[];
    let mut cost = Cost::default();
    for (run, share) in document.runs(range.clone()) {
        let before = cost;
        let text = document.slice(share.clone());
        let kept = open.iter().zip(&*run.styles).take_while(|(open, wanted)| open == wanted).count();
        open[kept..].iter().rev().for_each(|style| dialect.close(style, &mut out));
        open = &run.styles;
        open[kept..].iter().for_each(|style| dialect.open(style, &mut out));
        dialect.write(&run.leaf, text, &mut out);
        if share.end == range.end {
            open.iter().rev().for_each(|style| dialect.close(style, &mut out));
        }

        cost.units += utf16_len(if limits.markup_counts { out.get(before.bytes..).unwrap_or_default() } else { text });
        cost.bytes = out.len();
        cost.entities += open.len() - kept + usize::from(matches!(run.leaf, Leaf::Code | Leaf::Block { .. }));
        if cost.units > limits.units || cost.bytes > limits.bytes || cost.entities > limits.entities {
            return Err(Overflow { fits_until: share.start + fitting_bytes(text, before, cost, limits) });
        }
    }
    dialect.finish(&mut out);
    Ok(out)
}

/// How many bytes of `text` fit, if its cost is spread evenly over its characters.
fn fitting_bytes(text: &str, before: Cost, after: Cost, limits: Limits) -> usize {
    if after.entities > limits.entities {
        return 0;
    }
    let length = text.chars().count();
    let share = |before: usize, after: usize, limit: usize| {
        if after > limit { length * (limit - before) / (after - before) } else { length }
    };
    let count = share(before.units, after.units, limits.units).min(share(before.bytes, after.bytes, limits.bytes));
    text.chars().take(count).map(char::len_utf8).sum()
}

fn utf16_len(text: &str) -> usize {
    // Only the first byte of a four-byte character is this high, and those characters take two units.
    text.chars().count() + text.bytes().filter(|&byte| byte >= 0xF0).count()
}
