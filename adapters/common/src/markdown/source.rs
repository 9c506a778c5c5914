//! Reads Markdown as it is meant in a chat, where strict CommonMark would lose characters or show stray ones.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd};

pub(super) const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
/// A noncharacter that the parser takes for a letter. It is removed from every event.
const FILLER: char = '\u{FDD0}';
/// How far back to look for the start of a bare URL.
const MAX_URL_LOOKBACK: usize = 256;

/// Hands each event of `markdown` to `take`, in order.
pub(super) fn parse(markdown: &str, mut take: impl FnMut(Event)) {
    let source = &*pad_delimiters(markdown);
    let is_padded = source.len() != markdown.len();
    let mut take = |event| take(if is_padded { unpad(event) } else { event });
    let slice = |range: Range<usize>| source.get(range).unwrap_or_default();

    let parser = Parser::new_ext(source, OPTIONS);
    // The parser swallows a line such as `[1]: https://example.org`, though a reader needs it.
    let mut definitions: Vec<_> = parser.reference_definitions().iter().map(|(_, found)| found.span.clone()).collect();
    definitions.sort_by_key(|span| span.start);
    let mut definitions = definitions.into_iter().peekable();
    let paragraph =
        |span| [Event::Start(Tag::Paragraph), Event::Text(slice(span).into()), Event::End(TagEnd::Paragraph)];

    for (event, range) in parser.into_offset_iter() {
        while let Some(span) = definitions.next_if(|span| span.end <= range.start) {
            paragraph(span).into_iter().for_each(&mut take);
        }
        let width = match event {
            Event::Start(Tag::Emphasis | Tag::Strikethrough) | Event::End(TagEnd::Emphasis | TagEnd::Strikethrough) => {
                1
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => 2,
            _ => 0,
        };
        if width > 0 && is_literal(source, range.clone(), width) {
            take(Event::Text(slice(range.start..range.start + width).into()));
        } else {
            take(event);
        }
    }
    definitions.flat_map(paragraph).for_each(take);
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
    | Event::Start(Tag::Link { dest_url: text, .. } | Tag::Image { dest_url: text, .. }) = &mut event
        && text.contains(FILLER)
    {
        *text = CowStr::from(text.replace(FILLER, ""));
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
