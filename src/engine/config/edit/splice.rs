//! The smallest changes of text that replace, add or remove one member. Each is `None` if its key leads nowhere.

use std::ops::Range;

use json5::char::{is_json5_line_terminator, is_json5_whitespace};
use serde_json::Value;

use super::style::{Style, indent_at, line_before, line_ending, quote_of, starts_line};
use crate::config::outline::{Member, Node, tokens};

/// A range of the text, and what replaces it.
pub(super) type Splice = (Range<usize>, String);

/// What becomes of the comments of a member that is removed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comments {
    Keep,
    Drop,
}

/// A config's text with its outline.
pub(super) struct Splicer<'a> {
    pub text: &'a str,
    pub top: &'a Node<'a>,
}

impl Splicer<'_> {
    /// Comments inside the old value move above its key.
    pub fn replace(&self, key: &[String], value: &Value) -> Option<Vec<Splice>> {
        let (_, member, mut style) = self.member(key)?;
        let start = member.first.start;
        let old = &member.value;
        style.quote = quote_of(old.text).unwrap_or(style.quote);
        let new = style.member(None, value, self.own_indent(start));
        Some(vec![(start..start, self.comments_in(old.span.clone(), start)?), (old.span.clone(), new)])
    }

    pub fn insert_before(&self, item: &[String], value: &Value) -> Option<Vec<Splice>> {
        let (_, next, style) = self.member(item)?;
        let start = next.first.start;
        let indent = self.own_indent(next.first.start);
        let gap = indent.map_or(" ".into(), |indent| format!("{}{indent}", style.ending));
        Some(vec![(start..start, format!("{},{gap}", style.member(None, value, indent)))])
    }

    pub fn append(&self, parent: &[String], name: &str, value: &Value) -> Option<Vec<Splice>> {
        let node = self.top.find(parent)?;
        let style = Style::at(self.text, self.top, parent);
        let name = node.is_object().then_some(name);
        let ending = style.ending;
        let close = node.span.end - 1;
        // This is the position after the last member and all comments.
        let end = self.text.split_at(close).0.trim_end_matches(is_json5_whitespace).len();
        let Some(last) = node.members.last() else {
            let is_tall = starts_line(self.text, close)
                || parent.is_empty()
                || (self.own_indent(self.member(parent)?.1.first.start).is_some()
                    && (name.is_some() || value.is_object()));
            if !is_tall {
                let pad = if name.is_some() { " " } else { "" };
                return Some(vec![(end..close, format!("{pad}{}{pad}", style.member(name, value, None)))]);
            }
            let outer = indent_at(self.text, node.span.start);
            let inner = format!("{outer}{}", style.step);
            let comma = if style.last_comma { "," } else { "" };
            let member = style.member(name, value, Some(&inner));
            return Some(vec![(end..close, format!("{ending}{inner}{member}{comma}{ending}{outer}"))]);
        };
        let after_last = last.value.span.end..last.value.span.end;
        let indent = self.own_indent(last.first.start);
        let member = style.member(name, value, indent);
        Some(match (indent, last.comma) {
            (None, _) => vec![(after_last, format!(", {member}"))],
            (Some(indent), Some(_)) => vec![(end..end, format!("{ending}{indent}{member},"))],
            (Some(indent), None) => vec![(after_last, ",".into()), (end..end, format!("{ending}{indent}{member}"))],
        })
    }

    pub fn remove(&self, key: &[String], comments: Comments) -> Option<Vec<Splice>> {
        let (parent, member, _) = self.member(key)?;
        let mut span = member.first.start..member.comma.map_or(member.value.span.end, |comma| comma + 1);
        let kept = if comments == Comments::Keep { self.comments_in(span.clone(), span.start)? } else { String::new() };
        let inside = parent.span.start + 1..parent.span.end - 1;
        let is_blank = |text: &str| text.chars().all(is_json5_whitespace);
        if kept.is_empty()
            && is_blank(self.text.get(inside.start..span.start)?)
            && is_blank(self.text.get(span.end..inside.end)?)
        {
            return Some(vec![(inside, kept)]);
        }

        let before = line_before(self.text, span.start);
        let after = self.text.split_at(span.end).1;
        let (rest_of_line, next_lines) = after.split_at(after.find(is_json5_line_terminator).unwrap_or(after.len()));
        let is_own_remark = comments == Comments::Drop && rest_of_line.trim_start().starts_with("//");
        let has_own_line = is_blank(before) && (is_blank(rest_of_line) || is_own_remark);
        let previous_comma = parent.members.iter().rfind(|it| it.first.start < span.start).and_then(|it| it.comma);
        if kept.is_empty() && has_own_line {
            let line_break = if next_lines.starts_with("\r\n") { 2 } else { next_lines.chars().next()?.len_utf8() };
            span = span.start - before.len()..span.end + rest_of_line.len() + line_break;
        } else if kept.is_empty() && !is_blank(before) && (member.comma.is_none() || is_blank(rest_of_line)) {
            span.start -= before.len() - before.trim_end_matches(' ').len();
        } else {
            span.end += after.len() - after.trim_start_matches(' ').len();
        }
        // Where the last member had no comma, the new last one has none, so JSON stays JSON.
        let spare_comma = previous_comma.filter(|_| member.comma.is_none()).map(|at| (at..at + 1, String::new()));
        Some(spare_comma.into_iter().chain([(span, kept)]).collect())
    }

    fn member(&self, key: &[String]) -> Option<(&Node<'_>, &Member<'_>, Style<'_>)> {
        let (name, above) = key.split_last()?;
        let parent = self.top.find(above)?;
        Some((parent, parent.member(name)?, Style::at(self.text, self.top, above)))
    }

    /// Returns the indentation at `offset`, or `None` if something else stands before it on its line.
    fn own_indent(&self, offset: usize) -> Option<&str> {
        starts_line(self.text, offset).then(|| indent_at(self.text, offset))
    }

    /// Returns the comments in `span`, one to a line and indented for `offset`.
    fn comments_in(&self, span: Range<usize>, offset: usize) -> Option<String> {
        let ending = line_ending(self.text);
        let indent = indent_at(self.text, offset);
        let comments = tokens(self.text.get(span)?).filter(|token| token.is_comment());
        Some(comments.flat_map(|comment| [comment.text, ending, indent]).collect())
    }
}
