//! Reads Markdown as it is meant in a chat, where strict CommonMark would lose characters or show stray ones.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, Options, Parser, Tag, TagEnd};

use super::{backslash::Backslashes, latex};
use crate::code;

pub(super) const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
/// A noncharacter that the parser takes for a letter. It is removed from every event.
const FILLER: char = '\u{FDD0}';
/// A noncharacter that stands for a pipe in code, which would otherwise end a table's cell.
const HIDDEN_PIPE: char = '\u{FDD1}';
/// How far back to look for the start of a bare URL.
const MAX_URL_LOOKBACK: usize = 256;

/// Hands each event of `markdown` to `take`, in order, with the source from where the event starts.
pub fn parse(markdown: &str, mut take: impl FnMut(Event, &str)) {
    let piped = hide_pipes_in_code(markdown);
    let readable = latex::make_readable(&piped, OPTIONS);
    let signed = pad_signs(&readable);
    let source = &*pad_delimiters(&signed);
    let is_padded = source.contains(FILLER) || source.contains(HIDDEN_PIPE);
    let slice = |range: Range<usize>| source.get(range).unwrap_or_default();
    let mut take = |event, at| take(if is_padded { unpad(event) } else { event }, slice(at..source.len()));

    let mut backslashes = Backslashes::default();
    // How far the source is accounted for. What the parser passes over after that is markup, or would be lost.
    let mut covered = 0;
    for (event, range) in Parser::new_ext(source, OPTIONS).into_offset_iter() {
        let at = if matches!(event, Event::End(_)) { range.end } else { range.start };
        let skipped = if matches!(event, Event::End(TagEnd::Link | TagEnd::Image)) { "" } else { slice(covered..at) };
        if skipped.contains(char::is_alphanumeric) {
            passed_over(skipped, event == Event::End(TagEnd::TableRow)).into_iter().for_each(|it| take(it, at));
        }
        let backslash = match event {
            Event::Text(_) if skipped.ends_with('\\') => Some(at - 1),
            Event::HardBreak if slice(range.clone()).starts_with('\\') => Some(at),
            _ => None,
        };
        if backslash.is_some_and(|at| backslashes.is_text(source, at)) {
            take(Event::Text("\\".into()), at);
        }
        covered = covered.max(match event {
            Event::Start(Tag::Item) => range.end - after_tick(after_item_marker(slice(range.clone()))).len(),
            Event::Start(Tag::CodeBlock(_)) => range.end,
            Event::Start(_) => range.start,
            _ => range.end,
        });

        let width = match event {
            Event::Start(Tag::Emphasis | Tag::Strikethrough) | Event::End(TagEnd::Emphasis | TagEnd::Strikethrough) => {
                1
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => 2,
            _ => 0,
        };
        if width > 0 && is_literal(source, range.clone(), width) {
            take(Event::Text(slice(range.start..range.start + width).into()), at);
        } else {
            take(event, at);
        }
    }
    let rest = slice(covered..source.len());
    if rest.contains(char::is_alphanumeric) {
        passed_over(rest, false).into_iter().for_each(|it| take(it, covered));
    }
}

/// The events for text that the parser swallows, though a reader needs it: a row's cells beyond the last heading, or
/// a line such as `[1]: https://example.org`.
fn passed_over(text: &str, is_in_row: bool) -> Vec<Event<'_>> {
    if is_in_row {
        let cells = text.trim_matches(|c: char| c.is_whitespace() || c == '|');
        return vec![Event::Text(format!(" | {cells}").into())];
    }
    let lines = text.trim_matches(|c: char| c.is_whitespace() || c == '>');
    vec![Event::Start(Tag::Paragraph), Event::Text(lines.into()), Event::End(TagEnd::Paragraph)]
}

/// The bullet or number that a list's item starts with, such as `-` or `12.`.
pub fn item_marker(item: &str) -> &str {
    let (marker, _) = item.split_at(item.len() - after_item_marker(item).len());
    marker.trim_start_matches(is_indentation)
}

fn after_item_marker(item: &str) -> &str {
    let rest = item.trim_start_matches(is_indentation).trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(['.', ')', '-', '+', '*']).unwrap_or(rest)
}

/// The parser reports a ticked box only after the paragraph that follows it has begun.
fn after_tick(text: &str) -> &str {
    ["[x]", "[X]"].iter().find_map(|ticked| text.trim_start().strip_prefix(ticked)).unwrap_or(text)
}

fn is_indentation(c: char) -> bool {
    c.is_whitespace() || c == '>'
}

/// A table's row is split at every pipe, even one in code.
fn hide_pipes_in_code(markdown: &str) -> Cow<'_, str> {
    if !markdown.contains('|') || !markdown.contains('`') {
        return markdown.into();
    }
    let mut hidden = String::with_capacity(markdown.len());
    for mut rest in markdown.split_inclusive('\n') {
        while let Some(at) = rest.find('`') {
            let (before, marked) = rest.split_at(at);
            hidden.push_str(before);
            let length = if before.ends_with('\\') { 1 } else { code::len(&hidden, marked) };
            let (code, after) = marked.split_at(length);
            for c in code.chars() {
                hidden.push(if c == '|' && !hidden.ends_with('\\') { HIDDEN_PIPE } else { c });
            }
            rest = after;
        }
        hidden.push_str(rest);
    }
    hidden.into()
}

/// Makes text of the signs that start a line: `>5 kg` is no quotation, and beside `+ 20` a `- 5` is no bullet.
fn pad_signs(markdown: &str) -> Cow<'_, str> {
    let compares = |line: &str| matches!(line.as_bytes(), [b'>', b'0'..=b'9' | b'=', ..]);
    if !markdown.lines().any(|line| compares(line) || line.starts_with("+ ")) {
        return markdown.into();
    }
    let is_signed = |line: &str| line.starts_with("+ ") || line.starts_with("- ");
    let is_in_column = |line: &str| is_signed(line) || line.trim().is_empty();
    let lines: Vec<_> = markdown.split_inclusive('\n').collect();
    let mut padded = String::with_capacity(markdown.len());
    for column in lines.chunk_by(|above, below| is_in_column(above) && is_in_column(below)) {
        let has_both = ['+', '-'].iter().all(|&sign| column.iter().any(|line| line.starts_with(sign)));
        for line in column {
            padded.extend((compares(line) || (has_both && is_signed(line))).then_some(FILLER));
            padded.push_str(line);
        }
    }
    padded.into()
}

/// Whether the delimiters around `range` are part of the text, as in `2*3*4`, `~5~` or `__init__.py`.
fn is_literal(source: &str, range: Range<usize>, width: usize) -> bool {
    let bytes = source.as_bytes();
    let before = &bytes[..range.start];
    let span = &bytes[range.clone()];
    let after = &bytes[range.end..];
    match span {
        [b'~', second, ..] => *second != b'~',
        [b'*', ..] => {
            before.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b')')
                && after.first().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'(')
                && (width == 1 || span.get(width).is_some_and(u8::is_ascii_digit))
        }
        _ => {
            let word = before.iter().rev().take(MAX_URL_LOOKBACK).take_while(|byte| byte.is_ascii_graphic()).count();
            before[before.len() - word..].windows(3).any(|three| three == b"://")
                || matches!(after, [b'(', ..] | [b'.', b'a'..=b'z', ..])
        }
    }
}

/// CommonMark wants a space outside a delimiter that has punctuation inside, but `**注意：**这里` is in a script
/// without spaces. A filler on the side of the punctuation lets the delimiter open or close.
fn pad_delimiters(markdown: &str) -> Cow<'_, str> {
    if markdown.is_ascii() {
        return markdown.into();
    }
    let is_punctuation = |c: char| !c.is_alphanumeric() && !c.is_whitespace() && c != '\\';
    let mut padded = String::with_capacity(markdown.len());
    let mut rest = markdown;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'*' | b'~')) {
        let (before, tail) = rest.split_at(at);
        let (run, after) = tail.split_at(tail.len() - tail.trim_start_matches(['*', '~']).len());
        let sides = before.chars().next_back().zip(after.chars().next());
        let sides = sides.filter(|(left, right)| !left.is_ascii() || !right.is_ascii());
        padded.push_str(before);
        padded.extend(sides.filter(|&(left, right)| is_punctuation(left) && right.is_alphanumeric()).map(|_| FILLER));
        padded.push_str(run);
        padded.extend(sides.filter(|&(left, right)| left.is_alphanumeric() && is_punctuation(right)).map(|_| FILLER));
        rest = after;
    }
    (padded + rest).into()
}

fn unpad(mut event: Event) -> Event {
    if let Event::Text(text)
    | Event::Code(text)
    | Event::Html(text)
    | Event::InlineHtml(text)
    | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(text)))
    | Event::Start(Tag::Link { dest_url: text, .. } | Tag::Image { dest_url: text, .. }) = &mut event
        && text.contains([FILLER, HIDDEN_PIPE])
    {
        *text = CowStr::from(text.replace(FILLER, "").replace(HIDDEN_PIPE, "|"));
    }
    event
}

/// The first `||spoiler||` of `text`, with what is before and after it. `a || b` and `a||b||c` hold none.
pub(super) fn split_spoiler(text: &str) -> Option<(&str, &str, &str)> {
    if !text.contains('|') {
        return None;
    }
    let (before, rest) = text.split_once("||")?;
    let (hidden, after) = rest.split_once("||")?;
    let is_spoiler =
        !hidden.is_empty() && hidden.trim() == hidden && !before.ends_with(|c: char| c.is_ascii_alphanumeric());
    is_spoiler.then_some((before, hidden, after))
}
