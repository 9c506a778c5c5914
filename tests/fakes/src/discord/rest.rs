//! The REST API, with Discord's checks and error codes.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use axum::{
    Json,
    extract::{self, Path, Query},
    http::{HeaderMap, Method, StatusCode},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{
    BOT_ID, Call, Fault, File, TOKEN, files, interactions, kind, members, menu, messages, permissions,
    state::{Channel, State, number, user},
};
use crate::{Watched, body::Content};

type Parameters = HashMap<String, String>;

/// An HTTP status, Discord's error code and the reason.
pub struct Refusal(pub u16, pub u32, pub &'static str);

pub const UNKNOWN_CHANNEL: Refusal = Refusal(404, 10003, "Unknown Channel");
pub const UNKNOWN_MESSAGE: Refusal = Refusal(404, 10008, "Unknown Message");

pub fn invalid(reason: &'static str) -> Refusal {
    Refusal(400, 50035, reason)
}

/// Whether it is a text of 1 to `limit` characters.
pub fn fits(text: &Value, limit: usize) -> bool {
    text.as_str().is_some_and(|text| (1..=limit).contains(&text.chars().count()))
}

/// An absent list is empty.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub async fn handle(
    extract::State(state): extract::State<Watched<State>>,
    Path(path): Path<String>,
    Query(query): Query<Parameters>,
    method: Method,
    headers: HeaderMap,
    content: Content,
) -> Response {
    let (body, files) = files::read_body(content);
    let call = Call { route: format!("{method} /{path}"), body, at: Instant::now() };
    let upload = format!("{} {}", call.route, super::UPLOAD);
    let response = state.change(|state| {
        let response = match take_fault(state, if files.is_empty() { &call.route } else { &upload }) {
            None => Some(serve(state, &call, &files, &query, &headers)),
            Some(Fault::Hang) => None,
            Some(Fault::Error { status, code }) => Some(error(Refusal(status, code, "Injected"))),
            Some(Fault::RateLimit { retry_after, global }) => Some(too_fast(retry_after, global)),
            Some(Fault::LostResponse) => {
                serve(state, &call, &files, &query, &headers);
                Some((StatusCode::BAD_GATEWAY, "Bad Gateway").into_response())
            }
        };
        state.calls.push(call);
        response
    });
    match response {
        Some(response) => response,
        None => std::future::pending().await,
    }
}

fn take_fault(state: &mut State, route: &str) -> Option<Fault> {
    let (_, fault, left) = state.faults.iter_mut().find(|(pattern, _, left)| *left > 0 && route.contains(pattern))?;
    *left -= 1;
    Some(fault.clone())
}

fn error(Refusal(status, code, message): Refusal) -> Response {
    // Discord gives the reason for an invalid form only under `errors`, at the field that is wrong.
    let body = if code == 50035 {
        let errors = json!({"body": {"_errors": [{"code": "BASE_TYPE_INVALID", "message": message}]}});
        json!({"code": code, "message": "Invalid Form Body", "errors": errors})
    } else {
        json!({"code": code, "message": message})
    };
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

fn too_fast(wait: Duration, global: bool) -> Response {
    let body = json!({"message": "You are being rate limited.", "retry_after": wait.as_secs_f64(), "global": global});
    (StatusCode::TOO_MANY_REQUESTS, [("retry-after", wait.as_secs_f64().ceil().to_string())], Json(body))
        .into_response()
}

fn serve(state: &mut State, call: &Call, files: &[File], query: &Parameters, headers: &HeaderMap) -> Response {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let has_own_token = call.route.ends_with("/callback") || call.route.contains(" /webhooks/");
    let authorized = header("authorization").strip_prefix("Bot ") == Some(TOKEN) || has_own_token;
    let has_user_agent = header("user-agent").starts_with("DiscordBot (https://");
    require(authorized, Refusal(401, 0, "401: Unauthorized"))
        .and_then(|()| require(has_user_agent, Refusal(403, 40333, "Bad user agent")))
        .and_then(|()| route(state, call, files, query))
        .unwrap_or_else(|refusal| {
            state.refusals.push(format!("{}: {}", call.route, refusal.2));
            error(refusal)
        })
}

fn route(state: &mut State, call: &Call, files: &[File], query: &Parameters) -> Result<Response, Refusal> {
    let words: Vec<_> = call.route.split('/').map(str::trim_end).collect();
    let answer = match words[..] {
        ["GET", "gateway", "bot"] => {
            let (remaining, reset) = state.identify_ban().map_or((999, 86_400_000), |ban| (0, ban.as_millis() + 1));
            let shards = state.sharding.recommended.max(1);
            let buckets = state.sharding.max_concurrency.max(1);
            let limit =
                json!({"total": 1000, "remaining": remaining, "reset_after": reset, "max_concurrency": buckets});
            json!({"url": state.gateway_url, "shards": shards, "session_start_limit": limit})
        }
        ["GET", "applications", "@me"] => {
            let content = if state.content_flag_off { 0 } else { 1 << 19 };
            let members = if state.members.has_intent { 1 << 15 } else { 0 };
            json!({"id": BOT_ID.to_string(), "flags": content | members, "integration_types_config": state.install_types()})
        }
        [verb @ ("GET" | "PUT"), "applications", application, "commands"] => {
            require(id(application)? == BOT_ID, Refusal(403, 20012, "Not this bot's application"))?;
            if verb == "PUT" {
                menu::overwrite(state, &call.body)?;
            }
            let commands = state.commands.clone().into();
            let is_whole = verb == "PUT" || query.get("with_localizations").is_some_and(|it| it == "true");
            if is_whole { commands } else { menu::without_localizations(&commands) }
        }
        ["GET", "users", "@me"] => user(BOT_ID),
        ["POST", "users", "@me", "channels"] => {
            let dm = state.dm(number(&call.body["recipient_id"]).ok_or(invalid("recipient_id"))?);
            state.channels[&dm].json()
        }
        ["GET", "guilds", server, "channels"] => permissions::channels(state, id(server)?),
        ["GET", "guilds", server, "roles", role] if role == server => permissions::everyone_role(state, id(server)?),
        ["GET", "guilds", server] => members::server(state, id(server)?),
        ["GET", "guilds", _, "members", member] => members::member(state, id(member)?)?,
        ["PATCH", "guilds", _, "members", member] => members::time_out(state, id(member)?, &call.body)?,
        ["DELETE", "guilds", _, "members", member] => members::kick(state, id(member)?)?,
        ["PUT", "guilds", _, "members", member, "roles", role] => members::give_role(state, id(member)?, role)?,
        ["GET", "channels", channel] => find(state, channel)?.json(),
        ["GET", "channels", channel, "messages"] => page(find(state, channel)?, query)?,
        ["POST", "channels", channel, "messages"] => return send_under_limit(state, id(channel)?, call, files),
        ["POST", "channels", channel, "typing"] => find(state, channel).map(|_| Value::Null)?,
        ["GET", "channels", channel, "messages", message] => stored(state, channel, message)?.clone(),
        ["PATCH", "channels", channel, "messages", message] => {
            stored(state, channel, message)?;
            messages::edit(state, id(channel)?, id(message)?, call, files)?
        }
        ["DELETE", "channels", channel, "messages", message] => {
            // The invite link does not ask for the permission to delete what others wrote.
            if stored(state, channel, message)?["author"] != user(BOT_ID) {
                state.members.require(members::MANAGE_MESSAGES)?;
            }
            messages::delete(state, id(channel)?, id(message)?)?
        }
        [verb @ ("PUT" | "DELETE"), "channels", channel, "messages", "pins", message] => {
            state.members.require(members::PIN_MESSAGES)?;
            stored(state, channel, message)?;
            state.message_mut(id(channel)?, id(message)?).ok_or(UNKNOWN_MESSAGE)?["pinned"] = (verb == "PUT").into();
            state.announce("MESSAGE_UPDATE", id(channel)?, id(message)?);
            Value::Null
        }
        ["POST", "channels", channel, "polls", message, "expire"] => {
            messages::close_poll(state, id(channel)?, id(message)?)?
        }
        ["POST", "channels", channel, "threads"] => start_thread(state, channel, None, call)?,
        ["POST", "channels", channel, "messages", message, "threads"] => {
            start_thread(state, channel, Some(message), call)?
        }
        [verb @ ("PUT" | "DELETE"), "channels", channel, "messages", message, "reactions", ref emoji @ .., "@me"] => {
            let emoji = emoji.join("/");
            stored(state, channel, message)?;
            require(is_emoji(&emoji), Refusal(400, 10014, "Unknown Emoji"))?;
            if verb == "PUT" {
                state.members.require(members::ADD_REACTIONS)?;
                state.announce_reaction(id(channel)?, id(message)?, BOT_ID, &emoji);
            }
            let reactions = state.reactions.entry(id(message)?).or_default();
            reactions.retain(|other| *other != emoji);
            reactions.extend((verb == "PUT").then_some(emoji));
            Value::Null
        }
        ["POST", "interactions", interaction, token, "callback"] => {
            interactions::respond(state, id(interaction)?, token, &call.body)?
        }
        [verb, "webhooks", application, token, ref path @ ..] if id(application)? == BOT_ID => {
            interactions::webhook(state, verb, token, path, call, files)?
        }
        _ => return Err(Refusal(404, 0, "404: Not Found")),
    };
    Ok(if answer.is_null() { StatusCode::NO_CONTENT.into_response() } else { Json(answer).into_response() })
}

pub fn id(text: &str) -> Result<u64, Refusal> {
    text.parse().map_err(|_| invalid("not a snowflake"))
}

fn find<'a>(state: &'a State, channel: &str) -> Result<&'a Channel, Refusal> {
    state.channels.get(&id(channel)?).ok_or(UNKNOWN_CHANNEL)
}

fn stored<'a>(state: &'a State, channel: &str, message: &str) -> Result<&'a Value, Refusal> {
    find(state, channel)?.history.get(&id(message)?).ok_or(UNKNOWN_MESSAGE)
}

fn start_thread(state: &mut State, channel: &str, from: Option<&str>, call: &Call) -> Result<Value, Refusal> {
    let parent = find(state, channel)?;
    let body = &call.body;
    let is_post = parent.is_forum() && from.is_none();
    require(
        parent.fields["type"] == kind::TEXT || is_post,
        Refusal(400, 50024, "Cannot execute action on this channel type"),
    )?;
    state.members.require(members::CREATE_THREADS)?;
    require(fits(&body["name"], 100), invalid("name"))?;
    if let Some(message) = from {
        stored(state, channel, message)?;
        require(!state.channels.contains_key(&id(message)?), Refusal(400, 160_004, "A thread was already created"))?;
    }
    let opening = Call { body: body["message"].clone(), ..call.clone() };
    if is_post {
        let has_stray_field = ["tts", "nonce", "enforce_nonce"].iter().any(|field| opening.body.get(field).is_some());
        require(!has_stray_field, invalid("a post's first message has no such field"))?;
        messages::check_new(&opening.body, &[])?;
    }
    let kind = if is_post || from.is_some() {
        kind::PUBLIC_THREAD
    } else {
        body["type"].as_u64().unwrap_or(kind::PRIVATE_THREAD)
    };
    require(kind == kind::PUBLIC_THREAD || kind == kind::PRIVATE_THREAD, invalid("type"))?;
    let thread = state.add_channel(json!({"id": from, "type": kind, "name": body["name"], "parent_id": channel}));
    if is_post {
        messages::send(state, thread, &opening, &[])?;
    }
    Ok(state.channels[&thread].json())
}

/// `name:id`, or anything with no letter in it.
fn is_emoji(emoji: &str) -> bool {
    match emoji.split_once(':') {
        Some((_, custom)) => id(custom).is_ok(),
        None => !emoji.is_ascii() && !emoji.contains(char::is_alphabetic),
    }
}

/// Newest first, whichever way it is read.
fn page(channel: &Channel, query: &Parameters) -> Result<Value, Refusal> {
    let parameter = |name| query.get(name).map(|value| id(value)).transpose();
    let limit = parameter("limit")?.unwrap_or(50) as usize;
    require((1..=100).contains(&limit), invalid("limit"))?;
    let mut found: Vec<_> = match (parameter("after")?, parameter("before")?) {
        (Some(after), _) => channel.history.range(after + 1..).take(limit).collect(),
        (None, before) => channel.history.range(..before.unwrap_or(u64::MAX)).rev().take(limit).collect(),
    };
    found.sort_by_key(|&(id, _)| std::cmp::Reverse(id));
    Ok(found.into_iter().map(|(_, message)| message.clone()).collect())
}

fn send_under_limit(state: &mut State, channel: u64, call: &Call, files: &[File]) -> Result<Response, Refusal> {
    let Some((limit, length)) = state.send_limit else {
        return Ok(Json(messages::send(state, channel, call, files)?).into_response());
    };
    let window = state.send_windows.entry(channel).or_insert((0, call.at));
    if window.1 <= call.at {
        *window = (0, call.at + length);
    }
    window.0 += 1;
    let reset_after = window.1 - call.at;
    let Some(remaining) = limit.checked_sub(window.0) else {
        state.refusals.push(format!("{}: over the announced limit", call.route));
        return Ok(too_fast(reset_after, false));
    };
    let headers = [
        ("x-ratelimit-limit", limit.to_string()),
        ("x-ratelimit-remaining", remaining.to_string()),
        ("x-ratelimit-reset-after", reset_after.as_secs_f64().to_string()),
    ];
    Ok((headers, Json(messages::send(state, channel, call, files)?)).into_response())
}
