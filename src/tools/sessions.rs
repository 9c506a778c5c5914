//! `sessions_list`, `sessions_history`, `sessions_send` and `session_status`.
//!
//! The owner's turn sees every session of its agent. A room's sees those of that room.

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use pinchbot_base::{
    clock,
    provenance::Source,
    scope::{Scope, SessionKey, SessionKind},
    text,
};
use pinchbot_model::{Message, ToolSpec};
use pinchbot_store::{InternalMessage, Request, Task, Ticket};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Caller, Output, read::BY_GUESTS};
use crate::{app::Change, turn::header};

const DEFAULT_LIMIT: u16 = 20;
const MAX_LISTED: u16 = 100;
const MAX_TITLE_LENGTH: usize = 64;
const MAX_MESSAGE_LENGTH: usize = 4000;

/// The arguments of the tools that list, read and write to sessions.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    #[serde(default)]
    session_key: String,
    limit: Option<u16>,
    #[serde(default)]
    include_tools: bool,
    #[serde(default)]
    message: String,
}

fn spec(name: &'static str, description: &'static str, properties: Value, required: &[&str]) -> ToolSpec {
    let mut parameters = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        parameters["required"] = required.into();
    }
    ToolSpec::new(name, description, parameters)
}

pub fn list_spec() -> ToolSpec {
    spec("sessions_list", "List other conversations, latest first.", json!({"limit": {"type": "integer"}}), &[])
}

pub fn history_spec() -> ToolSpec {
    let properties =
        json!({"sessionKey": {"type": "string"}, "limit": {"type": "integer"}, "includeTools": {"type": "boolean"}});
    spec("sessions_history", "Read the last messages of a conversation.", properties, &["sessionKey"])
}

pub fn send_spec() -> ToolSpec {
    let properties = json!({"sessionKey": {"type": "string"}, "message": {"type": "string"}});
    spec(
        "sessions_send",
        "Start a turn in another conversation. Its answer goes to that chat.",
        properties,
        &["sessionKey", "message"],
    )
}

pub fn status_spec() -> ToolSpec {
    spec("session_status", "The time now, your model, and today's usage.", json!({}), &[])
}

fn reach(caller: &Caller) -> SessionKey {
    if caller.origin.scope == Scope::Private { SessionKey(caller.origin.agent.clone()) } else { caller.origin.chat() }
}

fn visible(caller: &Caller, typed: &str) -> Result<SessionKey> {
    let key =
        if typed == "main" { Scope::Private.first_session(&caller.origin.agent) } else { SessionKey(typed.into()) };
    ensure!(key.is_within(&reach(caller)), "there is no such conversation; sessions_list has the keys");
    Ok(key)
}

pub async fn list(change: &mut Change<'_>, caller: &Caller<'_>, arguments: Arguments) -> Result<Output> {
    let max = arguments.limit.unwrap_or(DEFAULT_LIMIT).clamp(1, MAX_LISTED);
    let mut lines = Vec::new();
    let mut source = Source::Trusted;
    for (key, active_at) in change.db.sessions_within(&reach(caller), max).await? {
        // Guests write their groups' titles.
        if !key.is_private() {
            source = Source::Outside;
        }
        let content = change.db.last_heard(&key).await?.map(|last| last.envelope.content);
        let title = content.map(|it| it.chat_title.unwrap_or(it.sender_name));
        let title = title.map(|title| header::quoted(&title, MAX_TITLE_LENGTH)).unwrap_or_default();
        lines.push(format!("{} {title} {}", key.as_str(), clock::local(active_at, caller.context.zone)));
    }
    Ok(Output::written_by(source, lines.join("\n")))
}

pub async fn history(change: &mut Change<'_>, caller: &Caller<'_>, arguments: Arguments) -> Result<Output> {
    let key = visible(caller, &arguments.session_key)?;
    let session = change.db.session(&key).await?;
    let messages = change.db.history(&key, session.positions.history_from).await?;
    let shown = messages.iter().rev().filter_map(|message| match message {
        Message::User { text } => Some(("incoming", text)),
        Message::Assistant(answer) if answer.calls.is_empty() => Some(("you", &answer.text)),
        Message::ToolResult { text, .. } if arguments.include_tools => Some(("tool", text)),
        _ => None,
    });
    let shown = shown.take(arguments.limit.unwrap_or(DEFAULT_LIMIT).max(1).into());
    let mut blocks: Vec<_> =
        shown.map(|(speaker, text)| header::titled(speaker, &text::clip(text, MAX_MESSAGE_LENGTH))).collect();
    ensure!(!blocks.is_empty(), "that conversation is empty");
    blocks.reverse();
    let text = blocks.join("\n");
    if !key.is_within(&Scope::Private.first_session(&caller.origin.agent)) {
        return Ok(caller.text_from_a_room(format!("{BY_GUESTS}{text}")));
    }
    if session.is_exposed {
        return Ok(Output::written_by(Source::Outside, format!("{BY_GUESTS}{text}")));
    }
    Ok(Output::Text(text))
}

pub async fn send(change: &mut Change<'_>, caller: &Caller<'_>, arguments: Arguments) -> Result<Output> {
    let key = visible(caller, &arguments.session_key)?;
    let text = arguments.message;
    ensure!(
        !text.trim().is_empty() && key != caller.origin.session,
        "give a message, and a conversation other than this one"
    );
    if key.kind() == SessionKind::Background {
        let origin = &caller.origin;
        let steering = change.steer_subagent(&origin.session, key.as_str(), caller.guest(), &text, origin.is_exposed);
        ensure!(steering.await?, "that is not running");
        return Ok(Output::Text("Sent.".into()));
    }
    let mut target = change.db.last_heard(&key).await?.context("no one has spoken to you there")?.origin(&key);
    let crosses_audiences = target.scope != caller.origin.scope;
    if !crosses_audiences {
        target.message.sender = caller.origin.message.sender.clone();
    }
    target.from_owner = caller.origin.from_owner && !crosses_audiences;
    target.is_exposed = caller.origin.is_exposed;
    let ticket = Ticket { hops: caller.next_hop()?, ..target.ticket(Task::Internal(InternalMessage::Relay)) };
    if crosses_audiences {
        let agent = caller.origin.agent.clone();
        let session = caller.session.clone();
        return Ok(Output::Ask(Request::Relay { agent, session, target: Box::new(target), hops: ticket.hops, text }));
    }
    change.send_internal(&target, key, ticket, &text).await?;
    Ok(Output::Text("Sent.".into()))
}

pub async fn status(change: &mut Change<'_>, caller: &Caller<'_>) -> Result<String> {
    let context = caller.context;
    let spent = change.db.spent(context.agent.today(), Some(&caller.origin.chat())).await?;
    let thinking = context.thinking.map_or("default".into(), |level| level.to_string());
    let time = clock::local(Utc::now(), context.zone);
    let model = context.models.primary().reference();
    Ok(format!(
        "{time}\nModel {model}, thinking {thinking}, window {} tokens\nThis chat today: {}",
        context.window,
        change.app.language.spent(&spent)
    ))
}
