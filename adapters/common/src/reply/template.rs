//! What the tags and tokens of models' templates mean.

use std::collections::HashMap;

use super::{
    Stage, calls,
    mark::{Form, Mark, marks},
};

const OWN_ROLES: [&str; 2] = ["assistant", "model"];
const OTHER_ROLES: [&str; 6] = ["user", "system", "tool_response", "tool", "ipython", "observation"];
/// The tokens that the speaker's role follows.
const TURN_STARTS: [&str; 5] = ["im_start", "start_of_turn", "start_header_id", "turn", "start"];

/// What a pair of tags holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Element {
    Think,
    /// Reasoning in a channel of gpt-oss or Gemma.
    Channel,
    Silent,
    /// A tool's result, which the model has made up.
    ToolResponse,
    Final,
    Answer,
    Error,
}

pub(super) enum Meaning {
    Open(Element),
    Close(Element),
    /// The model has run past its own turn, and goes on as someone else.
    OtherSpeaker,
    /// `</s>`, which is HTML as well.
    EndOfText,
    /// It is dropped, and the text around it stays.
    Nothing,
}

impl Element {
    pub fn is_reasoning(self) -> bool {
        matches!(self, Self::Think | Self::Channel)
    }

    pub fn is_hidden(self) -> bool {
        self.is_reasoning() || matches!(self, Self::Silent | Self::ToolResponse)
    }
}

/// What a mark means, and the text after it and its header. `None` if it is ordinary text, such as `<div>`.
pub(super) fn meaning<'a>(mark: &Mark<'a>) -> Option<(Meaning, &'a str)> {
    let name = mark.name.as_str();
    let paired = |element| match mark.form {
        Form::Open => Meaning::Open(element),
        Form::Close => Meaning::Close(element),
        Form::Empty => Meaning::Nothing,
    };
    let meaning = match name {
        "think" | "thinking" | "thought" | "reasoning" | "scratchpad" => paired(Element::Think),
        "start_thinking" | "begin_of_thought" => Meaning::Open(Element::Think),
        "end_thinking" | "end_of_thought" => Meaning::Close(Element::Think),
        "silent" => paired(Element::Silent),
        "tool_response" => paired(Element::ToolResponse),
        "final" => paired(Element::Final),
        "answer" => paired(Element::Answer),
        "error" => paired(Element::Error),
        "s" if mark.form == Form::Close => Meaning::EndOfText,
        "tool_call" if calls::ends_wrapper(mark) => Meaning::Nothing,
        _ if !mark.is_token => return None,
        "channel" if mark.form == Form::Close => Meaning::Close(Element::Channel),
        "channel" => return Some(channel(mark.after)),
        _ if OTHER_ROLES.contains(&name) => Meaning::OtherSpeaker,
        _ if TURN_STARTS.contains(&name) && mark.form == Form::Open => return Some(turn(mark.after)),
        _ => Meaning::Nothing,
    };
    Some((meaning, mark.after))
}

fn channel(header: &str) -> (Meaning, &str) {
    let after = |names: [&str; 2]| names.iter().find_map(|name| header.strip_prefix(name));
    match after(["analysis", "thought"]) {
        Some(body) => (Meaning::Open(Element::Channel), body),
        None => {
            let rest = after(["final", "commentary"]).unwrap_or(header);
            (Meaning::Nothing, rest.trim_start_matches("<|message|>"))
        }
    }
}

fn turn(header: &str) -> (Meaning, &str) {
    match OWN_ROLES.iter().find_map(|role| header.strip_prefix(role)) {
        Some(rest) => (Meaning::Nothing, rest),
        None if OTHER_ROLES.iter().any(|role| header.starts_with(role)) => (Meaning::OtherSpeaker, header),
        None => (Meaning::Nothing, header),
    }
}

/// Whether the text after a mark is too short to tell a header or a sentence by.
pub(super) fn may_go_on(after: &str) -> bool {
    let words = [&OWN_ROLES[..], &OTHER_ROLES, &["analysis", "thought", "final", "commentary", " ", " to=", "."]];
    words.into_iter().flatten().any(|word| word.starts_with(after))
}

/// Finds the ends of one text's hidden blocks. It keeps the last of each kind, so that many opening tags before one
/// end cost one search.
#[derive(Default)]
pub(super) struct Blocks(HashMap<Element, Option<BlockEnd>>);

/// How much of the text is left at the start of a closing tag, and after it.
#[derive(Clone, Copy)]
struct BlockEnd {
    from_tag: usize,
    after_tag: usize,
}

impl Blocks {
    /// The content of a block and what follows it, if it is closed. `body` is all the text after its opening tag.
    pub fn split<'a>(&mut self, element: Element, body: &'a str) -> Option<(&'a str, &'a str)> {
        let known = self.0.get(&element).copied().filter(|end| end.is_none_or(|end| end.from_tag <= body.len()));
        let end = known.unwrap_or_else(|| block_end(element, body));
        self.0.insert(element, end);
        let BlockEnd { from_tag, after_tag } = end?;
        Some((body.split_at(body.len() - from_tag).0, body.split_at(body.len() - after_tag).1))
    }
}

fn block_end(element: Element, body: &str) -> Option<BlockEnd> {
    marks(body).find_map(|(inside, mark)| {
        let from_tag = body.len() - inside.len();
        let after_tag = match meaning(&mark)? {
            (Meaning::Close(closed), after) if closed == element => after.len(),
            // A channel of gpt-oss has no closing tag. It ends with its message, or where the next begins.
            _ if element == Element::Channel && ["end", "start", "channel"].iter().any(|it| mark.opens(it)) => from_tag,
            _ => return None,
        };
        Some(BlockEnd { from_tag, after_tag })
    })
}

/// A server that drops the tokens of gpt-oss leaves `analysisThey ask…assistantfinalSix.`
pub(super) fn after_unmarked_analysis(output: &str, stage: Stage) -> &str {
    let Some(analysis) = output.strip_prefix("analysis").filter(|it| it.starts_with(char::is_uppercase)) else {
        return output;
    };
    match analysis.rsplit_once("assistantfinal") {
        Some((_, answer)) => answer,
        None if stage == Stage::Streaming || analysis.contains("assistantcommentary") => "",
        None => output,
    }
}
