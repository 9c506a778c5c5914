//! Removes directives, hidden blocks, written calls and template tokens in one pass from the left. It leaves code and
//! indentation alone, and so too a sentence that speaks of such markup.

use std::{collections::HashSet, ops::Range};

use super::{
    Stage, Target,
    calls::{self, WrittenCall},
    mark::{IN_SQUARE_BRACKETS, MAX_MARK_LENGTH, Mark, marks, up_to},
    sentence,
    template::{self, Blocks, Element, Meaning},
};
use crate::{MessageId, code};

/// A reply's text without its tags, and what those tags asked for.
#[derive(Default)]
pub(super) struct Visible {
    pub text: String,
    pub reply_to: Option<Target>,
    pub as_voice: bool,
    pub speak: bool,
    pub calls: Vec<WrittenCall>,
    /// Where in the model's output the calls stood.
    pub call_spans: Vec<Range<usize>>,
    output_length: usize,
    pub has_silent_block: bool,
    /// Where in `text` there is code, in order.
    code: Vec<Range<usize>>,
    /// Where in `text` the last hidden block stood.
    hidden_at: Option<usize>,
    /// The elements whose opening tag was removed, and those whose opening tag a sentence named.
    opened: HashSet<Element>,
    named: HashSet<Element>,
    blocks: Blocks,
    /// The text explains calls or a template by an example, so no later call or token is meant either.
    shows_markup: bool,
}

enum Directive {
    ReplyTo(Option<Target>),
    AsVoice,
    Speak,
}

pub(super) fn strip(output: &str, stage: Stage) -> Visible {
    let mut visible =
        Visible { text: String::with_capacity(output.len()), output_length: output.len(), ..Visible::default() };
    let last_line = output.rsplit('\n').next().unwrap_or_default();
    let mut rest = template::after_unmarked_analysis(output, stage);
    while let Some(at) = rest.find(['<', '[', '`', '~', '\\', '◁']) {
        let (text, marked) = rest.split_at(at);
        visible.text.push_str(text);
        if stage == Stage::Streaming && marked.len() <= last_line.len() && is_unfinished(marked) {
            return visible;
        }
        rest = match visible.take_markup(marked, stage) {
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
            .is_some_and(|rest| rest.chars().nth(MAX_MARK_LENGTH).is_none() && !rest.contains(close))
    };
    marked.strip_prefix('[').is_some_and(|start| IN_SQUARE_BRACKETS.iter().any(|name| name.starts_with(start)))
        || awaits("[[", ']')
        || awaits("<", '>')
        || awaits("◁", '▷')
        || marked.starts_with("```")
}

impl Visible {
    pub fn is_code(&self, at: usize) -> bool {
        self.code.get(self.code.partition_point(|code| code.end <= at)).is_some_and(|code| code.contains(&at))
    }

    /// Keeps the code or the character that `marked` starts with, and returns the rest.
    fn keep<'a>(&mut self, marked: &'a str) -> &'a str {
        let code = code::len(&self.text, marked);
        let is_escape = marked.starts_with("\\`") || marked.starts_with("\\\\");
        let (kept, rest) = marked.split_at(if is_escape { 2 } else { marked.ceil_char_boundary(code.max(1)) });
        self.text.push_str(kept);
        if code > 0 {
            self.code.push(self.text.len() - code..self.text.len());
        }
        rest
    }

    /// Acts on the markup that `marked` starts with, if any, and returns what follows it.
    fn take_markup<'a>(&mut self, marked: &'a str, stage: Stage) -> Option<&'a str> {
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
        if stage == Stage::Streaming && calls::may_begin(marked) {
            return Some("");
        }
        if let Some(after) = self.take_calls(marked) {
            return Some(after);
        }
        let mark = Mark::read(marked)?;
        let (meaning, after) = template::meaning(&mark)?;
        // What a mark is depends on the words after it.
        if stage == Stage::Streaming && template::may_go_on(after) {
            return Some("");
        }
        // A model that runs past its turn has finished its sentence. After a colon, it is showing a template.
        self.shows_markup |= matches!(meaning, Meaning::OtherSpeaker) && sentence::introduces(&self.text);
        match meaning {
            Meaning::Open(element) if element.is_hidden() => self.take_block(element, after, stage),
            Meaning::Open(element) => self.take_wrapper(element, marked, after),
            Meaning::Close(element) => self.take_closing_tag(element, after),
            _ if self.shows_markup || sentence::names_mark(&self.text, after) => None,
            // After `<s>` it ends struck text, as in HTML.
            Meaning::EndOfText => (after.trim_start().is_empty() && !self.text.contains("<s>")).then_some(after),
            Meaning::OtherSpeaker => Some(""),
            Meaning::Nothing => Some(after),
        }
    }

    fn take_calls<'a>(&mut self, marked: &'a str) -> Option<&'a str> {
        if self.shows_markup {
            return None;
        }
        let (calls, after) = calls::marked(marked)?;
        self.shows_markup = is_an_example(&self.text, after);
        if self.shows_markup {
            return None;
        }
        self.calls.extend(calls);
        self.call_spans.push(self.output_length - marked.len()..self.output_length - after.len());
        Some(after)
    }

    /// A hidden block that is never closed runs up to the last `<final>`, or else to the end.
    fn take_block<'a>(&mut self, element: Element, body: &'a str, stage: Stage) -> Option<&'a str> {
        let block = self.blocks.split(element, body);
        if block.is_none() && stage == Stage::Streaming {
            return Some("");
        }
        if names_block(&self.text, body, block) {
            self.named.insert(element);
            return None;
        }
        self.hidden_at = Some(self.text.len());
        self.has_silent_block |= element == Element::Silent;
        let answer = || marks(body).filter(|(_, mark)| mark.opens("final")).last().map_or("", |(_, mark)| mark.after);
        Some(block.map_or_else(answer, |(_, after)| after))
    }

    fn take_wrapper<'a>(&mut self, element: Element, marked: &str, after: &'a str) -> Option<&'a str> {
        let is_text = match element {
            // It is as likely to be someone's XML, unless it holds the whole reply.
            Element::Answer => !self.text.trim_start().is_empty(),
            // This is a type name in code, such as `Box<Error>`.
            _ => marked.starts_with("<Error") && self.text.ends_with(|c: char| c.is_ascii_alphanumeric()),
        };
        let is_in_a_sentence = sentence::is_unfinished(&self.text);
        let is_named = if is_in_a_sentence { !sentence::has_content(after) } else { sentence::goes_on(after) };
        if is_text || is_named {
            self.named.insert(element);
            return None;
        }
        self.opened.insert(element);
        Some(after)
    }

    fn take_closing_tag<'a>(&mut self, element: Element, after: &'a str) -> Option<&'a str> {
        if self.opened.contains(&element) {
            return Some(after);
        }
        if self.named.contains(&element) || element == Element::Answer || sentence::names_mark(&self.text, after) {
            return None;
        }
        // Either the last block closed too early, or the server sent the opening tag as part of the prompt.
        match self.hidden_at {
            Some(at) if element.is_hidden() && !after.trim_start().is_empty() => self.hide_from(at),
            None if element.is_reasoning() => self.hide_from(0),
            _ => {}
        }
        Some(after)
    }

    fn hide_from(&mut self, at: usize) {
        self.text.truncate(at);
        self.code.truncate(self.code.partition_point(|code| code.end <= at));
        self.hidden_at = Some(at);
        // A call that the model only thought about is not made.
        self.calls.clear();
        self.call_spans.clear();
        if at == 0 {
            self.reply_to = None;
            self.as_voice = false;
            self.speak = false;
            self.shows_markup = false;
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

/// Whether a sentence speaks of the tag that opens `body`. `block` is what it would hide and what follows that.
fn names_block(before: &str, body: &str, block: Option<(&str, &str)>) -> bool {
    let Some((inside, after)) = block else {
        let begins_at_once = body.starts_with(|c: char| c.is_ascii_alphabetic());
        return !begins_at_once && (sentence::is_unfinished(before) || sentence::goes_on(body));
    };
    // It only stands for content, as in `<think>…</think>`.
    let is_placeholder =
        !inside.contains(|c: char| c.is_alphanumeric() || c == '\n') || inside.parse().is_ok_and(sentence::is_unspaced);
    if !is_placeholder && ends_as_reasoning(inside, after) {
        false
    } else if sentence::is_unfinished(before) {
        is_placeholder || !sentence::has_content(body)
    } else {
        (is_placeholder || sentence::goes_on(body)) && sentence::goes_on(after)
    }
}

/// Whether a block's closing tag follows a whole sentence, and so is no word of one. Code or further tags inside the
/// block show that the text explains such markup.
fn ends_as_reasoning(inside: &str, after: &str) -> bool {
    let is_named = sentence::is_unfinished(inside) || (inside.ends_with('\n') && sentence::goes_on(after));
    !is_named && !inside.contains(['`', '<'])
}

/// Whether calls between these two texts are shown to the reader. A model that means them stops after them.
fn is_an_example(before: &str, after: &str) -> bool {
    let next = Mark::read(after.trim_start());
    let has_more = match next {
        // Prose after the token that ends an example is still part of the answer.
        Some(token) => token.after.starts_with("\n\n") && token.after.trim_start().starts_with(char::is_alphabetic),
        None => !after.trim_start().is_empty(),
    };
    let is_joined = before.ends_with(char::is_alphanumeric);
    let is_indented = sentence::nearby(before).ends_with("\n    ");
    is_indented
        || sentence::announces_example(before)
        || sentence::goes_on(after)
        || (sentence::is_unfinished(before) && (has_more || !is_joined))
        || (sentence::introduces(before) && has_more)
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
