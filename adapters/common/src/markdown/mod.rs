//! Turns a reply's Markdown into messages that a platform accepts.
//!
//! The source is parsed and fitted into the text that a reader will see, with its styles kept beside it. That text is
//! cut, and each part is written alone in the platform's [`Dialect`] and then measured. So no cut falls inside markup,
//! and no part is over a limit.

mod backslash;
mod document;
mod file_names;
mod fit;
mod latex;
mod literal;
mod reveal;
mod source;
mod split;
mod table;
#[cfg(test)]
mod tests;
mod write;

use std::rc::Rc;

pub use literal::{code_block, escape};
pub use reveal::reveal_links;
pub use source::{item_marker, parse};

use crate::Part;

/// A lower limit would leave no room for text beside its markup.
const MIN_LIMIT: usize = 32;

/// What is wrapped around text. No style occurs inside another of its kind, and a quote is always outermost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Style {
    Quote,
    /// A heading with its level, from 1 to 6.
    Heading(u8),
    Bold,
    Italic,
    Strike,
    Spoiler,
    /// An `http` or `https` URL with no space, quote, backslash or angle bracket.
    Link(Rc<str>),
}

/// The kind of a run of text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Leaf {
    Text,
    /// A list's bullet, number or indentation.
    Marker,
    Code,
    /// Code on lines of its own. The language may be empty, and needs no escaping.
    Block {
        language: Rc<str>,
    },
}

/// What one message can hold.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The length in UTF-16 units.
    pub units: usize,
    /// Whether markup uses up units, or only the visible text does.
    pub markup_counts: bool,
    /// The length in bytes, markup included.
    pub bytes: usize,
    /// The number of styles and pieces of code.
    pub entities: usize,
}

/// A platform's markup. Each part is written by a fresh value, and every `open` is matched by a `close`.
pub trait Dialect: Default {
    const LIMITS: Limits;
    /// What starts an item of a list without numbers.
    const BULLET: &str;
    /// Whether code can stand inside a style other than a quote.
    const STYLES_CODE: bool;
    /// Whether the platform makes a link of any word that ends like a domain.
    const LINKS_BARE_DOMAINS: bool = false;

    fn open(&mut self, style: &Style, out: &mut String);
    fn close(&mut self, style: &Style, out: &mut String);
    fn write(&mut self, leaf: &Leaf, text: &str, out: &mut String);
    /// Adjusts the finished part. It must not make the part longer.
    fn finish(self, _out: &mut String) {}
}

/// Renders `markdown` as messages, none of them blank. `limit` can only lower the platform's own.
pub fn render<D: Dialect>(markdown: &str, limit: Option<usize>) -> Vec<Part> {
    let units = limit.map_or(usize::MAX, |limit| limit.max(MIN_LIMIT)).min(D::LIMITS.units);
    let limits = Limits { units, ..D::LIMITS };
    split::split::<D>(&fit::fit::<D>(markdown, limits), limits)
}
