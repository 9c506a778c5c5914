//! `sessions_list`, `sessions_send` and `session_status`, and the history of a job or a subagent.

use std::{cmp::Reverse, collections::HashSet};

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use pinchbot_base::{
    clock,
    provenance::Source,
    scope::{Scope, SessionKey, SessionKind},
    text,
};
use pinchbot_model::Message;
use pinchbot_store::{InternalMessage, Request, Task, Ticket};
use serde::Deserialize;
use serde_json::json;

use super::{InBackground, Listed, Output, Tool, ToolContext, arguments, read::BY_GUESTS};
use crate::{
    agent_loop::Effect,
    header,
    tool_policy::{Group, Reach},
};

const DEFAULT_LIMIT: u16 = 20;
const MAX_LISTED: u16 = 100;
const MAX_TITLE_LENGTH: usize = 64;
const MAX_MESSAGE_LENGTH: usize = 4000;

pub static SESSIONS_LIST: Tool = Tool {
    name: "sessions_list",
    description: "List other conversations, latest first.",
    parameters: |_| json!({"type": "object", "properties": {"limit": {"type": "integer"}}}),
    group: Group::Sessions,
    reach: Reach::Private,
    in_background: InBackground::NotInSubagents,
    listed: Listed::Never,
    min_window: 16_000,
    check: |_| Ok(()),
    effect: Effect::Reads,
    may_take_long: false,
    run: |context, call| Box::pin(async move { list(context, arguments(call)?).await }),
};

pub static SESSIONS_SEND: Tool = Tool {
    name: "sessions_send",
    description: "Start a turn in another conversation. Its answer goes to that chat.",
    parameters: |_| {
        json!({
            "type": "object",
            "properties": {"sessionKey": {"type": "string"}, "message": {"type": "string"}},
            "required": ["sessionKey", "message"],
        })
    },
    group: Group::Sessions,
    reach: Reach::Private,
    in_background: InBackground::Never,
    listed: Listed::Never,
    min_window: 16_000,
    check: |_| Ok(()),
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| Box::pin(async move { send(context, arguments(call)?).await }),
};

pub static SESSION_STATUS: Tool = Tool {
    name: "session_status",
    description: "The time now, your model, and today's usage.",
    parameters: |_| json!({"type": "object", "properties": {}}),
    group: Group::Sessions,
    reach: Reach::Private,
    in_background: InBackground::Never,
    listed: Listed::Never,
    min_window: 16_000,
    check: |_| Ok(()),
    effect: Effect::Reads,
    may_take_long: false,
    run: |context, _| Box::pin(async move { status(context).await.map(Output::Text) }),
};

/// The arguments of the tools that list and write to sessions.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    #[serde(default)]
    session_key: String,
    limit: Option<u16>,
    #[serde(default)]
    message: String,
}

pub async fn list(context: &ToolContext<'_>, arguments: Arguments) -> Result<Output> {
    let max = arguments.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LISTED).into();
    // A room in which the bot has only overheard has a record and no session.
    let mut all = context.records().chats().await?;
    all.extend(context.sessions().latest(u16::MAX).await?);
    all.sort_by_key(|(_, active_at)| Reverse(*active_at));
    let mut seen = HashSet::new();
    all.retain(|(key, _)| seen.insert(key.clone()));

    let mut lines = Vec::new();
    let mut source = Source::Trusted;
    for (key, active_at) in all.iter().take(max) {
        let mut name = None;
        // Guests write their groups' titles.
        if !key.is_private() {
            source = Source::Outside;
            name = context.records().name_of(&key.chat()).await?;
        }
        let name = name.map(|name| format!(" {}", header::quoted(&name, MAX_TITLE_LENGTH))).unwrap_or_default();
        lines.push(format!("{}{name} {}", key.as_str(), clock::local(*active_at, context.turn.zone)));
    }
    if all.len() > max {
        lines.push(format!("[{} older ones not shown; sessionKey also takes a room's name]", all.len() - max));
    }
    Ok(Output::written_by(source, lines.join("\n")))
}

/// The last messages that a job's or a subagent's model was shown.
pub(super) async fn background_history(
    context: &ToolContext<'_>,
    key: &SessionKey,
    limit: usize,
    with_tools: bool,
) -> Result<Output> {
    let (session, messages) = context.sessions().history(key).await?;
    let shown = messages.iter().rev().filter_map(|message| match message {
        Message::User { text } => Some(("incoming", text)),
        Message::Assistant(answer) if answer.calls.is_empty() => Some(("you", &answer.text)),
        Message::ToolResult { text, .. } if with_tools => Some(("tool", text)),
        _ => None,
    });
    let left_out = shown.clone().count().saturating_sub(limit);
    let shown = shown.take(limit);
    let mut blocks: Vec<_> =
        shown.map(|(speaker, text)| header::titled(speaker, &text::clip(text, MAX_MESSAGE_LENGTH))).collect();
    ensure!(!blocks.is_empty(), "that conversation is empty");
    blocks.extend((left_out > 0).then(|| format!("[{left_out} earlier messages not shown; raise `limit`]")));
    blocks.reverse();
    if !with_tools && messages.iter().any(|message| matches!(message, Message::ToolResult { .. })) {
        blocks.push("[includeTools: true adds the results of its tools]".into());
    }
    let text = blocks.join("\n");
    if !key.is_within(&Scope::Private.first_session(&context.origin.agent)) {
        return Ok(context.text_from_a_room(format!("{BY_GUESTS}{text}")));
    }
    if session.is_exposed {
        return Ok(Output::written_by(Source::Outside, format!("{BY_GUESTS}{text}")));
    }
    Ok(Output::Text(text))
}

pub async fn send(context: &ToolContext<'_>, arguments: Arguments) -> Result<Output> {
    let key = context.sessions().find(&arguments.session_key)?;
    let text = arguments.message;
    ensure!(
        !text.trim().is_empty() && key != context.origin.session,
        "give a message, and a conversation other than this one"
    );
    if key.kind() == SessionKind::Background {
        ensure!(context.sessions().steer_subagent(key.as_str(), &text).await?, "that is not running");
        return Ok(Output::Text("Sent.".into()));
    }
    let mut target = context.sessions().last_heard(&key).await?.context("no one has spoken to you there")?.origin(&key);
    let crosses_audiences = target.scope != context.origin.scope;
    if !crosses_audiences {
        target.message.sender = context.origin.message.sender.clone();
    }
    target.from_owner = context.origin.from_owner && !crosses_audiences;
    target.is_exposed = context.origin.is_exposed;
    let ticket = Ticket { hops: context.next_hop()?, ..target.ticket(Task::Internal(InternalMessage::Relay)) };
    if crosses_audiences {
        let agent = context.origin.agent.clone();
        let session = context.session.clone();
        return Ok(Output::AskThenApply(Request::Relay {
            agent,
            session,
            target: Box::new(target),
            hops: ticket.hops,
            text,
        }));
    }
    context.sessions().relay(&target, ticket, &text).await?;
    Ok(Output::Text("Sent.".into()))
}

pub async fn status(context: &ToolContext<'_>) -> Result<String> {
    let turn = context.turn;
    let spent = context.sessions().spent_today().await?;
    let thinking = turn.thinking.map_or("default".into(), |level| level.to_string());
    let time = clock::local(Utc::now(), turn.zone);
    let model = turn.models.primary().reference();
    Ok(format!(
        "{time}\nModel {model}, thinking {thinking}, window {} tokens\nThis chat today: {}",
        turn.window,
        context.language.spent(&spent)
    ))
}
