//! Removes directives, hidden blocks and wrapper tags in one pass from the left, leaving code and indentation alone.

use std::ops::Range;

use super::{Stage, Target};
use crate::{MessageId, code};

/// How far a tag's closing bracket may be, which bounds the work that one opening bracket causes.
const MAX_TAG_LENGTH: usize = 100;

/// A reply's text without its tags, and what those tags asked for.
#[derive(Default)]
pub(super) struct Visible {
    pub text: String,
    pub reply_to: Option<Target>,
    pub as_voice: bool,
    pub speak: bool,
    /// Where in `text` there is code, in order.
    code: Vec<Range<usize>>,
    /// Where in `text` the last hidden block stood.
    hidden_at: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Think,
    Silent,
    Final,
    Error,
}

#[derive(Clone, Copy, PartialEq)]
enum Tag {
    Open(Element),
    Close(Element),
    Empty,
}

enum Directive {
    ReplyTo(Option<Target>),
    AsVoice,
    Speak,
}

pub(super) fn strip(output: &str, stage: Stage) -> Visible {
    let mut visible = Visible { text: String::with_capacity(output.len()), ..Visible::default() };
    let last_line = output.rsplit('\n').next().unwrap_or_default();
    let mut rest = output;
    while let Some(at) = rest.bytes().position(|byte| b"<[`~\\".contains(&byte)) {
        let (text, marked) = rest.split_at(at);
        visible.text.push_str(text);
        if stage == Stage::Streaming && marked.len() <= last_line.len() && is_unfinished(marked) {
            return visible;
        }
        rest = match visible.take_tag(marked, stage) {
            Some(after) => visible.close_gap(after),
            None => visible.keep(marked),
        };
    }
    visible.text.push_str(rest);
    visible
}

/// Whether the rest of the last line may still turn out to be a tag, or not to open a fence.
fn is_unfinished(marked: &str) -> bool {
    let awaits = |open, close| {
        marked
            .strip_prefix(open)
            .is_some_and(|rest| rest.chars().nth(MAX_TAG_LENGTH).is_none() && !rest.contains(close))
    };
    marked == "[" || awaits("[[", ']') || awaits("<", '>') || marked.starts_with("```")
}

impl Visible {
    pub fn is_code(&self, at: usize) -> bool {
        self.code.get(self.code.partition_point(|code| code.end <= at)).is_some_and(|code| code.contains(&at))
    }

    /// Keeps the code or the mark that `marked` starts with, and returns the rest.
    fn keep<'a>(&mut self, marked: &'a str) -> &'a str {
        let code = code::len(&self.text, marked);
        let is_escape = marked.starts_with("\\`") || marked.starts_with("\\\\");
        let (kept, rest) = marked.split_at(if is_escape { 2 } else { code.max(1) });
        self.text.push_str(kept);
        if code > 0 {
            self.code.push(self.text.len() - code..self.text.len());
        }
        rest
    }

    /// Acts on the tag that `marked` starts with, if any, and returns what follows it.
    fn take_tag<'a>(&mut self, marked: &'a str, stage: Stage) -> Option<&'a str> {
        if let Some((directive, after)) = directive(marked) {
            match directive {
                // A named message beats the current one, and the last named wins.
                Directive::ReplyTo(named @ Some(Target::Message(_))) => self.reply_to = named,
                Directive::ReplyTo(target) => self.reply_to = self.reply_to.take().or(target),
                Directive::AsVoice => self.as_voice = true,
                Directive::Speak => self.speak = true,
            }
            return Some(after);
        }
        let (tag, after) = element_tag(marked)?;
        match tag {
            // This is a type name in code, such as `Box<Error>`.
            Tag::Open(Element::Error)
                if marked.starts_with("<Error") && self.text.ends_with(|c: char| c.is_ascii_alphanumeric()) =>
            {
                return None;
            }
            Tag::Open(element @ (Element::Think | Element::Silent)) => {
                self.hidden_at = Some(self.text.len());
                return Some(after_block(element, after, stage));
            }
            // Either the last block closed too early, or the server sent the opening tag as part of the prompt.
            Tag::Close(element @ (Element::Think | Element::Silent)) => match self.hidden_at {
                Some(at) if !after.trim_start().is_empty() => self.hide_from(at),
                None if element == Element::Think => self.hide_from(0),
                _ => {}
            },
            _ => {}
        }
        Some(after)
    }

    fn hide_from(&mut self, at: usize) {
        self.text.truncate(at);
        self.code.truncate(self.code.partition_point(|code| code.end <= at));
        self.hidden_at = Some(at);
        if at == 0 {
            self.reply_to = None;
            self.as_voice = false;
            self.speak = false;
        }
    }

    /// Skips the white space that a removed tag would leave doubled.
    fn close_gap<'a>(&self, after: &'a str) -> &'a str {
        let tight = after.trim_start_matches([' ', '\t']);
        match self.text.chars().next_back() {
            None | Some('\n') => tight.strip_prefix("\r\n").or(tight.strip_prefix('\n')).unwrap_or(tight),
            Some(' ' | '\t') => tight,
            Some(_) => after,
        }
    }
}

/// What follows a hidden block. One that is never closed runs up to the last `<final>`, or else to the end.
fn after_block(element: Element, body: &str, stage: Stage) -> &str {
    let mut answer = "";
    for (tag, after) in body.match_indices('<').filter_map(|(at, _)| element_tag(body.split_at(at).1)) {
        if tag == Tag::Close(element) {
            return after;
        } else if tag == Tag::Open(Element::Final) && stage == Stage::Complete {
            answer = after;
        }
    }
    answer
}

/// Reads a directive in double brackets, of which the last may be missing.
fn directive(text: &str) -> Option<(Directive, &str)> {
    let (inside, after) = up_to(']', text.strip_prefix("[[")?)?;
    let is = |name| inside.trim().eq_ignore_ascii_case(name);
    let directive = match inside.split_once(':').map(|(name, id)| (name.trim(), id.trim())) {
        None if is("audio_as_voice") => Directive::AsVoice,
        None if is("tts") => Directive::Speak,
        None if is("reply_to_current") => Directive::ReplyTo(Some(Target::Current)),
        Some((name, id)) if name.eq_ignore_ascii_case("reply_to") => Directive::ReplyTo(match id {
            "" => None,
            _ if id.eq_ignore_ascii_case("current") => Some(Target::Current),
            _ => Some(Target::Message(MessageId::new(id))),
        }),
        _ => return None,
    };
    Some((directive, after.trim_start_matches(' ').strip_prefix(']').unwrap_or(after)))
}

fn element_tag(text: &str) -> Option<(Tag, &str)> {
    const NAMES: [(&str, Element); 5] = [
        ("think", Element::Think),
        ("thinking", Element::Think),
        ("silent", Element::Silent),
        ("final", Element::Final),
        ("error", Element::Error),
    ];
    let (inside, after) = up_to('>', text.strip_prefix('<')?)?;
    let inside = inside.trim();
    let content = inside.trim_matches('/').trim();
    let (name, attributes) = content.split_once(' ').unwrap_or((content, ""));
    let &(_, element) = NAMES.iter().find(|(known, _)| name.eq_ignore_ascii_case(known))?;
    if !attributes.is_empty() && !attributes.contains("=\"") {
        return None;
    }
    let tag = match inside.as_bytes() {
        [b'/', ..] => Tag::Close(element),
        [.., b'/'] => Tag::Empty,
        _ => Tag::Open(element),
    };
    Some((tag, after))
}

/// Splits `text` around a bracket that is near, and on the same line.
fn up_to(bracket: char, text: &str) -> Option<(&str, &str)> {
    let (at, _) = text.char_indices().take(MAX_TAG_LENGTH).find(|&(_, c)| c == bracket || c == '\n')?;
    let (inside, rest) = text.split_at(at);
    Some((inside, rest.strip_prefix(bracket)?))
}
