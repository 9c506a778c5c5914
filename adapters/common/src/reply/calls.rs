//! Reads tool calls that a model wrote as text, which happens when its server does not know its template.
//!
//! The templates differ in their marks, but all have a name followed by JSON, by Python's keyword arguments or by a tag
//! for each argument. So one reader takes any mix of them.

use serde_json::{Map, Value};

use super::{
    mark::{Form, Mark, marks},
    sentence, value,
};
use crate::code;

/// The marks that stand around one call or several.
const WRAPPERS: [&str; 16] = [
    // Hermes, Qwen, GLM, Gemma, Granite, Mistral, Nemotron and LM Studio.
    "tool_call",
    "tool_calls",
    "toolcall",
    "function_call",
    "function_calls",
    "start_function_call",
    "tool_request",
    "tools",
    "tool_use",
    // Llama, Liquid and Cohere.
    "python_tag",
    "python_start",
    "tool_call_start",
    "start_action",
    // DeepSeek and Kimi.
    "tool_calls_begin",
    "tool_call_begin",
    "tool_calls_section_begin",
];
/// The marks that end a wrapper and have a name of their own.
const WRAPPER_ENDS: [&str; 7] = [
    "end_function_call",
    "end_tool_request",
    "python_end",
    "end_action",
    "tool_call_end",
    "tool_calls_end",
    "tool_calls_section_end",
];
/// The marks between a name and its arguments.
const SEPARATORS: [&str; 3] = ["args", "tool_sep", "tool_call_argument_begin"];
/// Gemma 3 has no marks for calls, and uses a code block in this language.
const GEMMA_FENCE: &str = "```tool_code\n";
const MAX_NAME_LENGTH: usize = 100;
/// This bounds the work that each mark in a long run of them causes.
const MAX_WRAPPERS_IN_A_ROW: usize = 4;

/// A tool call that was found in a model's text. Nothing has checked that the tool exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WrittenCall {
    Read {
        name: String,
        /// Null if it gives none.
        arguments: Value,
    },
    /// It has a call's marks, but is cut off or garbled.
    Unreadable,
}

/// Calls, and the text that follows them.
type Found<'a> = (Vec<WrittenCall>, &'a str);

fn is_wrapper(mark: &Mark) -> bool {
    WRAPPERS.contains(&mark.name.as_str()) || ends_wrapper(mark)
}

pub(super) fn ends_wrapper(mark: &Mark) -> bool {
    WRAPPER_ENDS.contains(&mark.name.as_str()) || (mark.form == Form::Close && WRAPPERS.contains(&mark.name.as_str()))
}

fn is_separator(mark: &Mark) -> bool {
    SEPARATORS.contains(&mark.name.as_str())
}

fn names_function(mark: &Mark) -> bool {
    (mark.opens("function") || mark.opens("invoke")) && !mark.label.is_empty()
}

/// Whether `text` starts as calls do. While it is being written, that is all that can be known.
pub(super) fn may_begin(text: &str) -> bool {
    text.starts_with(GEMMA_FENCE)
        || addressed(text).is_some()
        || Mark::read(text).is_some_and(|mark| is_wrapper(&mark) || names_function(&mark))
}

/// The calls that `text` starts with, if it starts with their marks.
pub(super) fn marked(text: &str) -> Option<Found<'_>> {
    if let Some(code) = text.strip_prefix(GEMMA_FENCE) {
        let (code, after) = code.split_once("```")?;
        let (calls, rest) = unmarked(code)?;
        return rest.trim().is_empty().then_some((calls, after));
    }
    if let Some(found) = addressed(text) {
        return Some(found);
    }
    let mut calls = Vec::new();
    let mut rest = text;
    let mut is_wrapped = false;
    let mut wrappers_in_a_row = 0;
    loop {
        let next = rest.trim_start();
        let found = match Mark::read(next) {
            Some(mark) if is_wrapper(&mark) && wrappers_in_a_row < MAX_WRAPPERS_IN_A_ROW => {
                wrappers_in_a_row += 1;
                is_wrapped = !ends_wrapper(&mark);
                rest = mark.after;
                continue;
            }
            Some(mark) if names_function(&mark) => {
                arguments(mark.after).map(|(arguments, rest)| (vec![call(mark.label, arguments)], function_end(rest)))
            }
            _ if is_wrapped => unmarked(next).or_else(|| named(next)),
            _ => break,
        };
        match found {
            Some((more, after)) => {
                calls.extend(more);
                rest = after;
                wrappers_in_a_row = 0;
            }
            None if begins_call(next) => {
                calls.push(WrittenCall::Unreadable);
                let end = marks(next).filter(|(_, mark)| ends_wrapper(mark)).last();
                return Some((calls, end.map_or("", |(_, mark)| mark.after)));
            }
            None => break,
        }
    }
    (!calls.is_empty()).then_some((calls, rest))
}

/// The calls with no marks that `text` ends with, and the text before them. They may be JSON that someone asked for, so
/// they count only if they name a tool.
pub fn bare_calls(text: &str) -> Option<(&str, Vec<WrittenCall>)> {
    let (before, rest) = text.split_at(bare_start(text)?);
    let (calls, rest) = unmarked(rest)?;
    // `{"name": "Cron"}` is more likely an answer than a call.
    let is_data = calls.iter().any(|call| matches!(call, WrittenCall::Read { arguments: Value::Null, .. }));
    let is_shown = sentence::introduces(before) || sentence::announces_example(before);
    (rest.trim().is_empty() && !is_data && !is_shown).then_some((before.trim_end(), calls))
}

/// Where the first line outside code starts that may be JSON or a list of calls.
pub(super) fn bare_start(text: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        let (before, rest) = text.split_at(at);
        let in_list = rest.strip_prefix('[').map(str::trim_start);
        let may_be_call = rest.starts_with('{')
            || in_list.is_some_and(|item| item.starts_with('{') || name(item).is_some_and(|it| it.1.starts_with('(')));
        if may_be_call && (before.is_empty() || before.ends_with('\n')) {
            return Some(at);
        }
        let (_, after) = rest.split_at(code::len(before, rest));
        let next = after.find(['\n', '`', '~'])?;
        let (_, marked) = after.split_at(next);
        at = text.len() - marked.len() + usize::from(marked.starts_with('\n'));
    }
}

fn call(name: &str, arguments: Value) -> WrittenCall {
    WrittenCall::Read { name: name.to_owned(), arguments }
}

/// Whether the text is meant as a call, whatever is wrong further on.
fn begins_call(text: &str) -> bool {
    let leads_to_arguments = |mark: Mark| mark.opens("arg_key") || mark.opens("parameter") || is_separator(&mark);
    let has_arguments =
        |rest: &str| rest.starts_with(['{', '(']) || Mark::read(rest.trim_start()).is_some_and(leads_to_arguments);
    let first = text.strip_prefix('[').or(text.strip_prefix("```json")).unwrap_or(text).trim_start();
    first.starts_with('{')
        || Mark::read(text).is_some_and(|mark| names_function(&mark))
        || name(first).is_some_and(|(_, rest)| has_arguments(rest))
}

/// gpt-oss names the tool in the header of a message: `<|channel|>commentary to=functions.read<|message|>{…}`.
fn addressed(text: &str) -> Option<Found<'_>> {
    let mark = Mark::read(text).filter(|mark| mark.is_token && (mark.opens("start") || mark.opens("channel")))?;
    let (header, _) = mark.after.split_at(mark.after.floor_char_boundary(2 * MAX_NAME_LENGTH));
    let header = header.split("<|message|>").next()?.split('{').next()?;
    let (name, _) = name(header.split_once(" to=")?.1)?;
    let (_, body) = mark.after.split_at(header.len());
    Some(match value::read(body.trim_start_matches("<|message|>")) {
        Some((arguments, rest)) => (vec![call(name, arguments)], rest),
        None => (vec![WrittenCall::Unreadable], ""),
    })
}

/// Calls as JSON or Python, one after the other or in a list.
pub(super) fn unmarked(text: &str) -> Option<Found<'_>> {
    let (mut calls, mut rest) = one_or_a_list(text.trim_start())?;
    while let Some((more, after)) = one_or_a_list(rest.trim_start_matches([';', ',']).trim_start()) {
        calls.extend(more);
        rest = after;
    }
    Some((calls, rest))
}

fn one_or_a_list(text: &str) -> Option<Found<'_>> {
    match text.strip_prefix('[') {
        Some(items) => value::list(items, ']', one_unmarked).filter(|(calls, _)| !calls.is_empty()),
        None => one_unmarked(text).map(|(call, rest)| (vec![call], rest)),
    }
}

fn one_unmarked(text: &str) -> Option<(WrittenCall, &str)> {
    if let Some(printed) = text.strip_prefix("print(") {
        let (call, rest) = in_python(printed)?;
        return Some((call, rest.strip_prefix(')')?));
    }
    in_python(text).or_else(|| value::read_fenced(text).and_then(|(json, rest)| Some((from_json(json)?, rest))))
}

fn in_python(text: &str) -> Option<(WrittenCall, &str)> {
    let (name, rest) = name(text)?;
    value::keyword_arguments(rest).map(|(arguments, rest)| (call(name, arguments), rest))
}

/// An object with a name and arguments. Any other field, such as a description, makes it data.
fn from_json(json: Value) -> Option<WrittenCall> {
    let Value::Object(fields) = json else { return None };
    let mut name = None;
    let mut arguments = Value::Null;
    for (key, value) in fields {
        match (key.as_str(), value) {
            ("function" | "tool_call" | "function_call", inner @ Value::Object(_)) => return from_json(inner),
            ("name" | "tool" | "tool_name" | "function", Value::String(written)) => name = Some(written),
            ("arguments" | "parameters" | "args" | "input", written) => arguments = written,
            ("type" | "id" | "tool_call_id", _) => {}
            _ => return None,
        }
    }
    Some(call(&name?, arguments))
}

/// A name followed by its arguments.
fn named(text: &str) -> Option<Found<'_>> {
    // DeepSeek puts the kind of call first.
    let kind = text.strip_prefix("function").and_then(Mark::read).filter(|mark| mark.opens("tool_sep"));
    let (name, mut rest) = name(kind.map_or(text, |mark| mark.after))?;
    if let Some(mark) = Mark::read(rest).filter(|mark| mark.opens("call_id")) {
        rest = mark.after.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    }
    if let Some(mark) = Mark::read(rest.trim_start()).filter(is_separator) {
        rest = mark.after;
    }
    let (arguments, after) = arguments(rest)?;
    let is_whole =
        after.len() < rest.len() || Mark::read(rest.trim_start_matches('\n')).is_some_and(|it| ends_wrapper(&it));
    is_whole.then(|| (vec![call(name, arguments)], after))
}

fn name(text: &str) -> Option<(&str, &str)> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:".contains(byte);
    let length = text.bytes().take(MAX_NAME_LENGTH).take_while(is_in_name).count();
    text.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| text.split_at(length))
}

/// A JSON object, or a tag for each argument. Tags give only strings, whatever the tool expects.
fn arguments(text: &str) -> Option<(Value, &str)> {
    if text.trim_start().starts_with(['{', '`']) {
        return value::read_fenced(text);
    }
    let mut fields = Map::new();
    let mut rest = text;
    while let Some(mark) = Mark::read(rest.trim_start()) {
        let (key, (value, after)) = if mark.opens("parameter") {
            (mark.label, content(&mark)?)
        } else if mark.opens("arg_key") {
            let (key, after) = content(&mark)?;
            (key, content(&Mark::read(after.trim_start()).filter(|mark| mark.opens("arg_value"))?)?)
        } else {
            break;
        };
        fields.insert(key.to_owned(), value.into());
        rest = after;
    }
    Some((fields.into(), rest))
}

/// What stands between a tag and its end, without the line break that a template puts on each side.
fn content<'a>(open: &Mark<'a>) -> Option<(&'a str, &'a str)> {
    let (inside, close) = marks(open.after).find(|(_, mark)| mark.closes(&open.name))?;
    let padded = inside.strip_prefix('\n').and_then(|inside| inside.strip_suffix('\n'));
    Some((padded.unwrap_or(inside), close.after))
}

fn function_end(text: &str) -> &str {
    Mark::read(text.trim_start()).filter(|it| it.closes("function") || it.closes("invoke")).map_or(text, |it| it.after)
}
