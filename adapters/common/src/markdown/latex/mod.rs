//! Finds LaTeX in Markdown and writes it as plain text, since no chat can show it.
//!
//! Dollar signs are far more often prices or variables, so what stands between two must look like a formula.

mod formula;
mod symbols;

use std::{borrow::Cow, ops::Range};

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::{backslash::after_lone_backslashes, escape};

/// How far the end of a formula may be, which bounds the work that one delimiter causes.
const MAX_FORMULA_BYTES: usize = 1000;
/// A longer run of letters is a word, and not a product of variables.
const MAX_LETTERS_IN_A_ROW: usize = 3;
const DELIMITERS: [(&str, &str); 4] = [("$$", "$$"), ("$", "$"), ("\\(", "\\)"), ("\\[", "\\]")];

/// `options` are those that the result will be parsed with.
pub(super) fn make_readable(markdown: &str, options: Options) -> Cow<'_, str> {
    let mut verbatim = None;
    let mut readable = String::new();
    let mut copied = 0;
    let mut next = 0;
    while let Some(offset) = markdown.as_bytes().iter().skip(next).position(|byte| matches!(byte, b'$' | b'\\')) {
        let at = next + offset;
        let (before, rest) = markdown.split_at(at);
        next = at + if rest.starts_with('\\') || rest.starts_with("$$") { 2 } else { 1 };
        let Some((text, length)) = read(before, rest) else { continue };
        let verbatim = verbatim.get_or_insert_with(|| verbatim_ranges(markdown, options));
        if verbatim.get(verbatim.partition_point(|it| it.end <= at)).is_none_or(|it| it.start >= at + length) {
            readable.extend([before.split_at(copied).1, &text]);
            copied = at + length;
            next = copied;
        }
    }
    if copied == 0 { markdown.into() } else { (readable + markdown.split_at(copied).1).into() }
}

/// Where the code, links and HTML are, in order and without those inside others.
fn verbatim_ranges(markdown: &str, options: Options) -> Vec<Range<usize>> {
    let is_verbatim = |event: &Event| {
        matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Link { .. }))
    };
    let events = Parser::new_ext(markdown, options).into_offset_iter();
    let mut ranges: Vec<_> = events.filter(|(event, _)| is_verbatim(event)).map(|(_, range)| range).collect();
    ranges.dedup_by(|inner, outer| inner.end <= outer.end);
    ranges
}

/// The Markdown for the formula that `rest` starts with, and that formula's length.
fn read(before: &str, rest: &str) -> Option<(String, usize)> {
    let (open, close) = DELIMITERS.into_iter().find(|(open, _)| rest.starts_with(open))?;
    let (_, body) = rest.split_at(rest.floor_char_boundary(MAX_FORMULA_BYTES)).0.split_at(open.len());
    // The search stops where another formula opens, so that a run of openers is read once.
    let end = body
        .match_indices(['$', '\\'])
        .map(|(at, _)| body.split_at(at))
        .find(|(source, tail)| (tail.starts_with(close) || tail.starts_with(open)) && !source.ends_with('\\'));
    let (source, tail) = end?;
    let after = tail.strip_prefix(close)?;
    let is_in_a_word = |c: char| c.is_ascii_alphanumeric();
    let has_command =
        after_lone_backslashes(source).any(|name| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '%'));
    let is_padded = source.trim().len() < source.len();
    let has_relation = source.contains(['=', '^']);
    let is_formula = match open {
        "$" if before.ends_with(is_in_a_word) || after.starts_with(is_in_a_word) || source.contains('\n') => false,
        "$" if is_padded => has_command && source.starts_with(' ') && source.ends_with(' '),
        "$" => has_command || (is_plain_formula(source) && (has_relation || !starts_as_a_price(source))),
        // This is a group of a pattern, as in `s/\(a\)/b/`.
        "\\(" if before.ends_with(['/', '^']) => false,
        "\\(" => has_command || is_plain_formula(source.trim()),
        // Escaped brackets look the same, but have no space inside.
        "\\[" => has_command || (is_padded && has_relation),
        // A legend of prices reads `$$ = fair, $$$ = dear`.
        _ => has_command || (has_relation && !source.trim_start().starts_with('=') && !after.starts_with('$')),
    };
    if !is_formula || source.contains("\n\n") || source.contains('`') {
        return None;
    }
    let markdown = match formula::to_text(source) {
        Some(text) => escape(&text),
        // What cannot be made readable is kept from being taken for Markdown.
        None if source.contains('{') => format!("`{}`", source.trim().replace(['\r', '\n'], " ")),
        None => return None,
    };
    Some((markdown, open.len() + source.len() + close.len()))
}

fn starts_as_a_price(source: &str) -> bool {
    source.starts_with(|c: char| c.is_ascii_digit()) && source.parse::<f64>().is_err()
}

/// Whether it is like `x`, `a_1 + b` or `f(x) = 2`.
fn is_plain_formula(source: &str) -> bool {
    source.starts_with(|c: char| c.is_ascii_alphanumeric() || "(-|".contains(c))
        && source.ends_with(|c: char| c.is_ascii_alphanumeric() || ")}|!'".contains(c))
        && source.chars().all(|c| c.is_ascii_alphanumeric() || " +-*/=<>^_{}().,|!'".contains(c))
        && source.matches('(').count() == source.matches(')').count()
        && source.split(|c: char| !c.is_ascii_alphabetic()).all(|word| word.len() <= MAX_LETTERS_IN_A_ROW)
}
