//! The REST API, with Discord's checks and error codes.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use axum::{
    Json,
    body::Bytes,
    extract::{self, Path, Query},
    http::{HeaderMap, Method, StatusCode},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{
    BOT_ID, Call, Fault, Sent, TOKEN,
    state::{Channel, State, draft, number, user},
};
use crate::Watched;

type Parameters = HashMap<String, String>;

/// An HTTP status, Discord's error code and the reason.
struct Refusal(u16, u32, &'static str);

const UNKNOWN_CHANNEL: Refusal = Refusal(404, 10003, "Unknown Channel");
const UNKNOWN_MESSAGE: Refusal = Refusal(404, 10008, "Unknown Message");

fn invalid(reason: &'static str) -> Refusal {
    Refusal(400, 50035, reason)
}

fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub async fn handle(
    extract::State(state): extract::State<Watched<State>>,
    Path(path): Path<String>,
    Query(query): Query<Parameters>,
    method: Method,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let call = Call { route: format!("{method} /{path}"), body, at: Instant::now() };
    let response = state.change(|state| {
        let response = match take_fault(state, &call.route) {
            None => Some(serve(state, &call, &query, &headers)),
            Some(Fault::Hang) => None,
            Some(Fault::Error { status, code }) => Some(error(Refusal(status, code, "Injected"))),
            Some(Fault::RateLimit { retry_after, global }) => Some(too_fast(retry_after, global)),
            Some(Fault::LostResponse) => {
                serve(state, &call, &query, &headers);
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
    (StatusCode::from_u16(status).unwrap(), Json(json!({"code": code, "message": message}))).into_response()
}

fn too_fast(wait: Duration, global: bool) -> Response {
    let body = json!({"message": "You are being rate limited.", "retry_after": wait.as_secs_f64(), "global": global});
    (StatusCode::TOO_MANY_REQUESTS, [("retry-after", wait.as_secs_f64().ceil().to_string())], Json(body))
        .into_response()
}

fn serve(state: &mut State, call: &Call, query: &Parameters, headers: &HeaderMap) -> Response {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let authorized = header("authorization").strip_prefix("Bot ") == Some(TOKEN) || call.route.ends_with("/callback");
    require(authorized, Refusal(401, 0, "401: Unauthorized"))
        .and_then(|()| require(header("user-agent").starts_with("DiscordBot ("), Refusal(403, 40333, "Bad user agent")))
        .and_then(|()| route(state, call, query))
        .unwrap_or_else(|refusal| {
            state.refusals.push(format!("{}: {}", call.route, refusal.2));
            error(refusal)
        })
}

fn route(state: &mut State, call: &Call, query: &Parameters) -> Result<Response, Refusal> {
    let words: Vec<_> = call.route.split('/').map(str::trim_end).collect();
    let answer = match words[..] {
        ["GET", "gateway", "bot"] => {
            let (remaining, reset) = state.identify_ban().map_or((999, 86_400_000), |ban| (0, ban.as_millis() + 1));
            let limit = json!({"total": 1000, "remaining": remaining, "reset_after": reset, "max_concurrency": 1});
            json!({"url": state.gateway_url, "shards": 1, "session_start_limit": limit})
        }
        ["GET", "applications", "@me"] => {
            json!({"id": BOT_ID.to_string(), "flags": if state.content_flag_off { 0 } else { 1 << 19 }})
        }
        ["GET", "users", "@me"] => user(BOT_ID),
        ["POST", "users", "@me", "channels"] => {
            let dm = state.dm(number(&call.body["recipient_id"]).ok_or(invalid("recipient_id"))?);
            state.channels[&dm].json()
        }
        ["GET", "guilds", _, "members", member] => {
            let member = id(member)?;
            json!({"user": user(member), "roles": state.roles.get(&member).cloned().unwrap_or_default()})
        }
        ["GET", "channels", channel] => find(state, channel)?.json(),
        ["GET", "channels", channel, "messages"] => page(find(state, channel)?, query)?,
        ["POST", "channels", channel, "messages"] => return send_under_limit(state, id(channel)?, call),
        ["POST", "channels", channel, "typing"] => find(state, channel).map(|_| Value::Null)?,
        ["PATCH", "channels", channel, "messages", message] => {
            let (channel, message) = (id(channel)?, id(message)?);
            let sent = state.sent.entry(channel).or_default().iter_mut().find(|sent| sent.id == message);
            let sent = sent.ok_or(UNKNOWN_MESSAGE)?;
            if call.body["components"].is_array() {
                sent.buttons = buttons(&call.body)?;
            }
            state.channels.get(&channel).and_then(|place| place.history.get(&message)).ok_or(UNKNOWN_MESSAGE)?.clone()
        }
        [verb @ ("PUT" | "DELETE"), "channels", channel, "messages", message, "reactions", ref emoji @ .., "@me"] => {
            let emoji = emoji.join("/");
            require(find(state, channel)?.history.contains_key(&id(message)?), UNKNOWN_MESSAGE)?;
            require(is_emoji(&emoji), Refusal(400, 10014, "Unknown Emoji"))?;
            let reactions = state.reactions.entry(id(message)?).or_default();
            reactions.retain(|other| *other != emoji);
            reactions.extend((verb == "PUT").then_some(emoji));
            Value::Null
        }
        ["POST", "interactions", press, token, "callback"] => {
            let in_time = state.open_presses.get(&id(press)?).is_some_and(|at| at.elapsed() < Duration::from_secs(3));
            require(in_time && token == format!("press-{press}"), Refusal(404, 10062, "Unknown interaction"))?;
            require(call.body["type"].is_u64(), invalid("type"))?;
            state.open_presses.remove(&id(press)?);
            Value::Null
        }
        _ => return Err(Refusal(404, 0, "404: Not Found")),
    };
    Ok(if answer.is_null() { StatusCode::NO_CONTENT.into_response() } else { Json(answer).into_response() })
}

fn id(text: &str) -> Result<u64, Refusal> {
    text.parse().map_err(|_| invalid("not a snowflake"))
}

fn find<'a>(state: &'a State, channel: &str) -> Result<&'a Channel, Refusal> {
    state.channels.get(&id(channel)?).ok_or(UNKNOWN_CHANNEL)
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

fn send_under_limit(state: &mut State, channel: u64, call: &Call) -> Result<Response, Refusal> {
    let Some((limit, length)) = state.send_limit else { return Ok(Json(send(state, channel, call)?).into_response()) };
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
    Ok((headers, Json(send(state, channel, call)?)).into_response())
}

fn send(state: &mut State, channel: u64, Call { body, at, .. }: &Call) -> Result<Value, Refusal> {
    let history = &state.channels.get(&channel).ok_or(UNKNOWN_CHANNEL)?.history;
    let (text, nonce) = (body["content"].as_str().unwrap_or_default(), body["nonce"].as_str());
    require(!text.trim().is_empty(), Refusal(400, 50006, "Cannot send an empty message"))?;
    require(text.chars().count() <= 2000, invalid("content is over 2000 characters"))?;
    require(nonce.is_none_or(|nonce| nonce.chars().count() <= 25), invalid("nonce is over 25 characters"))?;
    let buttons = buttons(body)?;
    let mut reply_to = None;
    if let Some(reference) = body.get("message_reference") {
        let target = number(&reference["message_id"]).ok_or(invalid("message_reference"))?;
        reply_to = history.contains_key(&target).then_some(target);
        require(reply_to.is_some() || reference["fail_if_not_exists"] == false, invalid("unknown reply target"))?;
    }
    if let Some(earlier) = nonce.and_then(|nonce| state.nonces.get(nonce)).filter(|_| body["enforce_nonce"] == true) {
        return Ok(earlier.clone());
    }

    let id = state.post(channel, draft(BOT_ID, text.trim()), reply_to);
    let message = state.channels[&channel].history[&id].clone();
    state.nonces.extend(nonce.map(|nonce| (nonce.to_owned(), message.clone())));
    let sent = Sent { id, text: text.to_owned(), body: body.clone(), reply_to, buttons, at: *at };
    state.sent.entry(channel).or_default().push(sent);
    Ok(message)
}

fn buttons(body: &Value) -> Result<Vec<(String, String)>, Refusal> {
    let components = |parent: &Value| parent["components"].as_array().cloned().unwrap_or_default();
    let text = |value: &Value, limit| {
        let fitting = value.as_str().filter(|text| (1..=limit).contains(&text.chars().count()));
        fitting.map(str::to_owned).ok_or(invalid("a button's label or custom_id has a bad length"))
    };
    let rows: Vec<_> = components(body).iter().map(components).collect();
    require(rows.len() <= 5 && rows.iter().all(|row| (1..=5).contains(&row.len())), invalid("too many buttons"))?;
    rows.iter().flatten().map(|button| Ok((text(&button["label"], 80)?, text(&button["custom_id"], 100)?))).collect()
}
