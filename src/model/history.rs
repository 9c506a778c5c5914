//! Fits any stored history to what every server accepts.
//!
//! The result starts and ends with the user's side and has no empty message. Each call holds its own result, so no
//! protocol can leave one unanswered. A repair depends only on earlier messages, so the cached prefix stays the same.

use std::{borrow::Cow, collections::HashSet, fmt::Write};

use serde_json::{Value, value::RawValue};

use crate::{
    fingerprint::Fingerprint,
    message::{Assistant, Message, Native, Part, Request, ToolCall, ToolSpec},
    pictures::{PictureFilter, Shown},
    protocol::Protocol,
    quirks::{Quirk, Quirks},
    spec::ModelSpec,
};

const NO_MESSAGE: &str = "(no message)";
const NO_OUTPUT: &str = "(no output)";
/// Claude refuses a blank text, and also refuses two blocks of thinking that have lost the text between them.
const BETWEEN_THOUGHTS: &str = "...";
const INTERRUPTED: &str = "(interrupted)";
/// These are OpenAI's limits, which are the tightest.
const MAX_ID_BYTES: usize = 40;
const MAX_NAME_BYTES: usize = 64;

/// A conversation that has been repaired for one server.
pub(super) struct History<'a> {
    pub system: Option<&'a str>,
    /// The tools and the system prompt are to stay cached for an hour.
    pub long_cache: bool,
    pub tools: Cow<'a, [ToolSpec]>,
    pub turns: Vec<Turn<'a>>,
    /// The fingerprint of the whole request, for a model whose thinking is signed together with it.
    pub fingerprint: Option<u64>,
    pub pictures: PictureFilter,
}

/// One side's contribution to a conversation.
pub(super) enum Turn<'a> {
    /// The inputs start with a text, and never have two texts in a row.
    User(Vec<Input<'a>>),
    Assistant(Answer<'a>),
}

/// One part of a user's turn.
pub(super) enum Input<'a> {
    Text(Cow<'a, str>),
    Picture(Shown<'a>),
}

/// An assistant's turn, with the results of its calls.
#[derive(Default)]
pub(super) struct Answer<'a> {
    pub text: Cow<'a, str>,
    pub calls: Vec<Call<'a>>,
    native: Option<&'a Native>,
}

/// A tool call with its result.
pub(super) struct Call<'a> {
    pub id: Cow<'a, str>,
    pub name: &'a str,
    /// The arguments are always a JSON object.
    pub arguments: &'a RawValue,
    pub result: &'a str,
    pub failed: bool,
}

/// One part of an assistant's turn.
pub(super) enum Piece<'a> {
    Text { text: &'a str, phase: Option<&'a str> },
    Call(&'a Call<'a>),
    Opaque(&'a Value),
}

impl<'a> History<'a> {
    pub fn new(request: &Request<'a>, spec: &ModelSpec, quirks: Quirks, skipped_pictures: usize) -> Self {
        let mut history = Self {
            system: non_blank(request.system),
            long_cache: request.long_cache && !quirks.has(Quirk::NoLongCache),
            tools: tools_for(request, quirks),
            turns: Vec::with_capacity(request.messages.len()),
            fingerprint: None,
            pictures: PictureFilter::new(quirks.has(Quirk::NoPictures), skipped_pictures),
        };
        let claude = spec.protocol == Protocol::Messages || quirks.has(Quirk::Claude);
        let rule = if quirks.has(Quirk::ShortIds) {
            IdRule::AlwaysReplace
        } else if spec.protocol == Protocol::Chat && !claude {
            IdRule::AnyCharacters
        } else {
            IdRule::Plain
        };
        let mut ids = Ids { rule, taken: HashSet::new(), replaced: 0 };
        let strict = quirks.has(Quirk::StrictTurns);
        // A result belongs to the latest answer, even if a user's message came in between.
        for group in request.messages.chunk_by(|_, next| !matches!(next, Message::Assistant(_))) {
            if let [Message::Assistant(assistant), rest @ ..] = group {
                let Assistant { text, calls, native } = assistant;
                let native =
                    native.as_ref().filter(|native| native.origin == spec.origin && !quirks.has(Quirk::StaleNative));
                let calls = calls.iter().map(|call| Call::new(call, ids.next(&call.id), rest)).collect();
                history.push_answer(Answer { text: non_blank(text).unwrap_or_default().into(), calls, native }, strict);
            }
            for messages in group.chunk_by(|_, next| matches!(next, Message::Picture(_))) {
                history.push_user_with_pictures(messages, strict);
            }
        }
        history.ensure_user_spoke_last();
        if claude {
            history.drop_unbound_thinking();
        }
        history
    }

    /// Returns the turns that end this request and the previous one. Marking both gives a cache hit however much was
    /// added.
    pub fn cache_points(&self) -> [Option<usize>; 2] {
        let latest_answer = self.turns.iter().rposition(|turn| matches!(turn, Turn::Assistant(_)));
        [latest_answer.and_then(|at| at.checked_sub(1)), self.turns.len().checked_sub(1)]
    }

    /// Adds a user's message together with the pictures that follow it.
    fn push_user_with_pictures(&mut self, messages: &'a [Message], strict: bool) {
        let text = if let [Message::User { text }, ..] = messages { non_blank(text) } else { None };
        let has_pictures = matches!(messages.last(), Some(Message::Picture(_)));
        let Some(text) = text.or(has_pictures.then_some(NO_MESSAGE)) else { return };
        self.push_user(text.into(), strict);
        for message in messages {
            if let (Message::Picture(picture), Some(Turn::User(inputs))) = (message, self.turns.last_mut()) {
                match self.pictures.admit(picture) {
                    Ok(shown) => inputs.push(Input::Picture(shown)),
                    Err(stand_in) => add_text(inputs, stand_in.into()),
                }
            }
        }
    }

    fn push_user(&mut self, text: Cow<'a, str>, strict: bool) {
        match self.turns.last_mut() {
            Some(Turn::User(earlier)) if strict => return add_text(earlier, text),
            Some(Turn::Assistant(answer)) if strict && !answer.calls.is_empty() => {
                self.turns.push(Turn::Assistant(Answer { text: INTERRUPTED.into(), ..Answer::default() }));
            }
            _ => {}
        }
        self.turns.push(Turn::User(vec![Input::Text(text)]));
    }

    fn push_answer(&mut self, answer: Answer<'a>, strict: bool) {
        if answer.text.is_empty() && answer.calls.is_empty() {
            return;
        }
        self.ensure_user_spoke_last();
        if self.tools.is_empty() && !answer.calls.is_empty() {
            let (said, results) = answer.as_text();
            self.turns.push(Turn::Assistant(Answer { text: said.into(), ..Answer::default() }));
            self.push_user(results.into(), strict);
        } else {
            self.turns.push(Turn::Assistant(answer));
        }
    }

    /// Adds a placeholder user message if needed, because a model may speak only after the user or a tool.
    fn ensure_user_spoke_last(&mut self) {
        if self.turns.last().is_none_or(|turn| matches!(turn, Turn::Assistant(answer) if answer.calls.is_empty())) {
            self.turns.push(Turn::User(vec![Input::Text(NO_MESSAGE.into())]));
        }
    }

    /// Thinking is kept only if all that precedes it, earlier thinking included, is as it was when it was made.
    fn drop_unbound_thinking(&mut self) {
        let mut prefix = Fingerprint::of(self.system.unwrap_or_default());
        for tool in self.tools.iter() {
            prefix = prefix.and(&tool.name).and(&tool.description).and(tool.parameters.as_str());
        }
        for turn in &mut self.turns {
            match turn {
                Turn::User(inputs) => {
                    for input in inputs {
                        prefix = match input {
                            Input::Text(text) => prefix.and(text),
                            Input::Picture(shown) => {
                                prefix.and(&shown.picture.path.to_string_lossy()).and_number(shown.size)
                            }
                        };
                    }
                }
                Turn::Assistant(answer) => {
                    answer.native = answer.native.filter(|native| native.prefix == Some(prefix.0));
                    prefix = prefix.and(&answer.text).and_number(answer.native.is_some().into());
                    for Call { id, name, arguments, result, failed } in &answer.calls {
                        prefix = prefix.and(id).and(name).and(arguments.get()).and(result).and_number((*failed).into());
                    }
                }
            }
        }
        self.fingerprint = Some(prefix.0);
    }
}

impl Answer<'_> {
    pub fn parts(&self) -> &[Part] {
        self.native.map_or(&[], |native| &native.parts)
    }

    /// Returns the pieces in the provider's order. If the answer was edited since, the order is thinking, text, calls.
    pub fn pieces(&self) -> Vec<Piece<'_>> {
        let mut pieces = self.in_original_order().unwrap_or_else(|| {
            let text = Piece::Text { text: &self.text, phase: None };
            self.opaque().map(Piece::Opaque).chain([text]).chain(self.calls.iter().map(Piece::Call)).collect()
        });
        let is_blank = |piece: &Piece| matches!(piece, Piece::Text { text, .. } if non_blank(text).is_none());
        pieces.dedup_by(|next, piece| is_blank(piece) && is_blank(next));
        for at in 2..pieces.len() {
            if let [Piece::Opaque(_), between, Piece::Opaque(_)] = &mut pieces[at - 2..=at]
                && is_blank(between)
            {
                *between = Piece::Text { text: BETWEEN_THOUGHTS, phase: None };
            }
        }
        pieces.retain(|piece| !is_blank(piece));
        // Servers refuse thinking that has no text or call after it.
        while matches!(pieces.last(), Some(Piece::Opaque(_))) {
            pieces.pop();
        }
        pieces
    }

    pub fn opaque(&self) -> impl Iterator<Item = &Value> {
        self.parts().iter().filter_map(|part| if let Part::Opaque(value) = part { Some(value) } else { None })
    }

    fn in_original_order(&self) -> Option<Vec<Piece<'_>>> {
        let mut rest = &*self.text;
        let mut calls = self.calls.iter();
        let mut pieces = Vec::new();
        for part in self.parts() {
            pieces.push(match part {
                Part::Text { bytes, phase } => {
                    // A text that is all white space has been emptied.
                    let (text, after) = rest.split_at_checked(if self.text.is_empty() { 0 } else { *bytes })?;
                    rest = after;
                    Piece::Text { text, phase: phase.as_deref() }
                }
                Part::Call { .. } => Piece::Call(calls.next()?),
                Part::Opaque(value) => Piece::Opaque(value),
                Part::Reasoning(_) => continue,
            });
        }
        (rest.is_empty() && calls.next().is_none()).then_some(pieces)
    }

    /// Writes the calls and their results as text. Results are quoted, so that none can pass for the user's own words.
    fn as_text(&self) -> (String, String) {
        let mut said = self.text.to_string();
        let mut results = String::new();
        for Call { name, arguments, result, failed, .. } in &self.calls {
            let outcome = if *failed { "failed" } else { "returned" };
            let _ = write!(said, "\n(I used the tool {name} with {arguments}.)");
            let _ = write!(results, "\n(The tool {name} {outcome}: {})", Value::from(*result));
        }
        (said.trim_start().to_owned(), results.trim_start().to_owned())
    }
}

impl<'a> Call<'a> {
    fn new(call: &'a ToolCall, id: Cow<'a, str>, later: &'a [Message]) -> Self {
        let result = later.iter().find_map(|message| match message {
            Message::ToolResult { call_id, text, failed } if *call_id == call.id => {
                Some((non_blank(text).unwrap_or(NO_OUTPUT), *failed))
            }
            _ => None,
        });
        let (result, failed) = result.unwrap_or((INTERRUPTED, true));
        let name = if is_plain(&call.name, MAX_NAME_BYTES) { &call.name } else { "unknown" };
        let arguments = json_object(&call.arguments).or_else(|| json_object("{}")).unwrap_or(RawValue::NULL);
        Self { id, name, arguments, result, failed }
    }
}

/// Replaces the call ids that this server would refuse, the same way in every request.
struct Ids<'a> {
    rule: IdRule,
    taken: HashSet<&'a str>,
    replaced: u64,
}

/// Which call ids a server takes.
enum IdRule {
    AnyCharacters,
    Plain,
    /// Only nine letters or digits are accepted, so every id is replaced.
    AlwaysReplace,
}

impl<'a> Ids<'a> {
    fn next(&mut self, id: &'a str) -> Cow<'a, str> {
        let fits = match self.rule {
            IdRule::AnyCharacters => (1..=MAX_ID_BYTES).contains(&id.len()),
            IdRule::Plain => is_plain(id, MAX_ID_BYTES),
            IdRule::AlwaysReplace => false,
        };
        if fits && self.taken.insert(id) {
            return id.into();
        }
        self.replaced += 1;
        format!("x{:08x}", Fingerprint::of(id).and_number(self.replaced).0 as u32).into()
    }
}

fn tools_for<'a>(request: &Request<'a>, quirks: Quirks) -> Cow<'a, [ToolSpec]> {
    if quirks.has(Quirk::NoTools) {
        return Cow::default();
    }
    if !quirks.has(Quirk::SchemasAsText) {
        return request.tools.into();
    }
    request.tools.iter().map(|tool| if tool.is_foreign { tool.with_schema_as_text() } else { tool.clone() }).collect()
}

/// Texts are joined, since a server that takes no pictures may take no list of parts either.
fn add_text<'a>(inputs: &mut Vec<Input<'a>>, text: Cow<'a, str>) {
    match inputs.last_mut() {
        Some(Input::Text(earlier)) => earlier.to_mut().extend(["\n\n", &text]),
        _ => inputs.push(Input::Text(text)),
    }
}

fn non_blank(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.trim_start().is_empty())
}

fn is_plain(text: &str, max_bytes: usize) -> bool {
    (1..=max_bytes).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

fn json_object(text: &str) -> Option<&RawValue> {
    // A raw value lets half a surrogate pair through, which servers do not.
    let has_surrogates = text.contains(r"\ud") || text.contains(r"\uD");
    let is_valid = !has_surrogates || serde_json::from_str::<Value>(text).is_ok();
    serde_json::from_str(text).ok().filter(|raw: &&RawValue| is_valid && raw.get().starts_with('{'))
}
