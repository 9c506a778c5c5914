//! `sessions_history`: reads a chat's record in order.

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use pinchbot_base::{
    clock,
    provenance::{Provenance, Source},
    scope::{Scope, SessionKey, SessionKind},
};
use pinchbot_common::ThreadId;
use pinchbot_store::{Author, End, RecordPosition, Stretch};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, read::BY_GUESTS, sessions};
use crate::{
    agent_loop::Effect,
    context::TurnContext,
    reading::{Page, Reader, handle, parse_handle},
    tool_policy::{Group, Reach},
};

const DEFAULT_LIMIT: usize = 20;
/// One call counts and filters no more than this many messages, so that it is quick in a record of any size.
const MAX_LOOKED_AT: u32 = 5000;
/// What a page leaves free for the lines that say what it lacks.
const BYTES_FOR_MARKS: usize = 400;

pub static SESSIONS_HISTORY: Tool = Tool {
    name: "sessions_history",
    description: "Read past messages in order. Times: 2h, yesterday, a date. around: a search hit's @N.",
    parameters,
    group: Group::Sessions,
    reach: Reach::Everywhere,
    in_background: InBackground::NotInSubagents,
    listed: Listed::NotInHeartbeats,
    min_window: 16_000,
    check: |_| Ok(()),
    effect: Effect::Reads,
    may_take_long: false,
    run: |context, call| Box::pin(async move { history(context, arguments(call)?).await }),
};

fn parameters(turn: &TurnContext) -> Value {
    let text = json!({"type": "string"});
    let mut properties =
        json!({"since": text, "until": text, "author": text, "around": text, "limit": {"type": "integer"}});
    if turn.scope == Scope::Private || turn.venue.server().is_some() {
        properties["sessionKey"] = text;
    }
    json!({"type": "object", "properties": properties})
}

/// The arguments of `sessions_history`. An empty text or a zero counts as left out.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    session_key: Option<String>,
    since: Option<String>,
    until: Option<String>,
    author: Option<String>,
    /// `@123`, `"123"` or `123`.
    around: Value,
    limit: Option<usize>,
    include_tools: Option<bool>,
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

async fn history(context: &ToolContext<'_>, arguments: Arguments) -> Result<Output> {
    let key = given(&arguments.session_key).map(|typed| SessionKey(typed.into()));
    let limit = arguments.limit.filter(|limit| *limit > 0);
    // A job or a subagent talks in no chat, so it has no record.
    if let Some(key) = key.as_ref().filter(|key| key.kind() == SessionKind::Background)
        && context.origin.scope == Scope::Private
    {
        let with_tools = arguments.include_tools.unwrap_or_default();
        return sessions::background_history(context, key, limit.unwrap_or(DEFAULT_LIMIT), with_tools).await;
    }
    if let Some(id) = around(&arguments.around)? {
        return read_around(context, id, limit.unwrap_or(DEFAULT_LIMIT)).await;
    }

    let reader = context.records().open(given(&arguments.session_key)).await?;
    let stretch = Stretch { thread: key.as_ref().and_then(thread_in), ..stretch(context, &reader, &arguments).await? };
    let max_bytes = context.turn.tool_output_bytes.saturating_sub(BYTES_FOR_MARKS);
    let Some(since) = given(&arguments.since) else {
        let latest = Part::read(&reader, &stretch, End::Newest, limit.unwrap_or(DEFAULT_LIMIT), max_bytes).await?;
        return Ok(output(&reader, &[latest]));
    };
    let first = Part::read(&reader, &stretch, End::Oldest, limit.unwrap_or(usize::MAX), max_bytes).await?;
    // Whoever reads on from a message wants the words themselves.
    if first.page.is_full && parse_handle(since).is_none() {
        return Ok(Output::Summarise(reader, stretch));
    }
    Ok(output(&reader, &[first]))
}

fn around(value: &Value) -> Result<Option<i64>> {
    let id = match value {
        Value::Null => return Ok(None),
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) => parse_handle(text).or_else(|| text.trim().parse().ok()),
        other => other.as_i64(),
    };
    id.context("`around` is a message's number, such as @123").map(|id| (id != 0).then_some(id))
}

/// The key of a topic or thread ends in its id.
fn thread_in(key: &SessionKey) -> Option<ThreadId> {
    key.as_str().split(':').skip(2).find(|part| !part.starts_with(['@', '~'])).map(ThreadId::new)
}

async fn stretch(context: &ToolContext<'_>, reader: &Reader, arguments: &Arguments) -> Result<Stretch> {
    let mut stretch = Stretch::default();
    for (end, name, text) in [(End::Oldest, "since", &arguments.since), (End::Newest, "until", &arguments.until)] {
        if let Some(text) = given(text) {
            let position = position(context, reader, text, end).await.with_context(|| format!("`{name}`"))?;
            stretch = stretch.with_end(end, position);
        }
    }
    ensure!(stretch.after < stretch.before, "`since` must be earlier than `until`");
    stretch.author = given(&arguments.author).map(|name| match name {
        "you" => Author::Bot,
        name => Author::Person(name.trim_start_matches('@').to_owned()),
    });
    Ok(stretch)
}

/// Reads a time or a message's handle as one end of a stretch.
async fn position(context: &ToolContext<'_>, reader: &Reader, text: &str, end: End) -> Result<RecordPosition> {
    if let Some(id) = parse_handle(text) {
        let message = reader.message(id).await?.context("this conversation has no such message")?;
        return Ok(RecordPosition::of(&message));
    }
    let range = clock::past(text, context.turn.zone, Utc::now())?;
    Ok(RecordPosition::at(if end == End::Oldest { range.start } else { range.end }))
}

async fn read_around(context: &ToolContext<'_>, id: i64, limit: usize) -> Result<Output> {
    let (reader, hit) = context.records().open_at(id).await?;
    let position = RecordPosition::of(&hit);
    let thread = Stretch { thread: hit.address.and_then(|address| address.thread), ..Stretch::default() };
    let before = thread.with_end(End::Newest, position);
    let from_the_hit = thread.with_end(End::Oldest, RecordPosition { id: id - 1, ..position });
    let max_bytes = context.turn.tool_output_bytes.saturating_sub(BYTES_FOR_MARKS) / 2;
    let earlier = Part::read(&reader, &before, End::Newest, limit / 2, max_bytes).await?;
    let later = Part::read(&reader, &from_the_hit, End::Oldest, limit - limit / 2, max_bytes).await?;
    Ok(output(&reader, &[earlier, later]))
}

/// A page from one end of a stretch, with the line that says what lies beyond it.
struct Part {
    page: Page,
    from: End,
    mark: Option<String>,
}

impl Part {
    async fn read(reader: &Reader, stretch: &Stretch, from: End, limit: usize, max_bytes: usize) -> Result<Self> {
        let (looked_at, cut_at) = reader.nearest(stretch, from, MAX_LOOKED_AT).await?;
        let page = reader.page(&looked_at, from, limit, max_bytes).await?;
        let own_end = if from == End::Oldest { stretch.after } else { stretch.before };
        let reached = page.position(from.other()).unwrap_or(own_end);
        let has_stopped_early = page.is_full || page.messages.len() == limit;
        let left = if has_stopped_early { reader.count(&looked_at.with_end(from, reached)).await? } else { 0 };

        let (which, argument) = if from == End::Oldest { ("later", "since") } else { ("earlier", "until") };
        let way_on = |position: RecordPosition| format!("read on with {argument}: \"{}\"", handle(position.id));
        let mark = match (left, cut_at) {
            (0, None) => None,
            (0, Some(cut_at)) => {
                Some(format!("[{MAX_LOOKED_AT} messages were looked through, and no {which} ones; {}]", way_on(cut_at)))
            }
            (_, None) => Some(format!("[{left} {which} messages not shown; {}]", way_on(reached))),
            (_, Some(_)) => Some(format!("[{left} or more {which} messages not shown; {}]", way_on(reached))),
        };
        Ok(Self { page, from, mark })
    }
}

fn output(reader: &Reader, parts: &[Part]) -> Output {
    let mut provenance = Provenance::default();
    let mut blocks = Vec::new();
    for Part { page, from, mark } in parts {
        provenance.add(reader.provenance(page));
        let mut in_order = [Some(reader.text(page)).filter(|text| !text.is_empty()), mark.clone()];
        if *from == End::Newest {
            in_order.reverse();
        }
        blocks.extend(in_order.into_iter().flatten());
    }
    if blocks.is_empty() {
        return Output::Text("No such messages.".into());
    }
    let heading = if provenance.source == Source::Outside { BY_GUESTS } else { "" };
    Output::Sourced(heading.to_owned() + &blocks.join("\n"), provenance)
}
