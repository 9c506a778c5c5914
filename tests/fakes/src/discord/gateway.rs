//! The gateway: hello, heartbeats, identify and resume.

use std::time::Instant;

use axum::{
    extract::{
        self, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket},
    },
    response::Response,
};
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedSender};

use super::{
    BOT_ID, BOT_NAME, BOT_ROLE, SERVER_ID, SERVER_NAME, TOKEN,
    state::{Frame, MEMBERS, MESSAGE_CONTENT, Session, State, shard_of, user},
};
use crate::Watched;

pub async fn upgrade(extract::State(state): extract::State<Watched<State>>, request: WebSocketUpgrade) -> Response {
    request.on_upgrade(async move |socket| {
        serve(&state, socket).await;
        // Those who wait for a connection must look again.
        state.change(|_| ());
    })
}

async fn serve(state: &Watched<State>, mut socket: WebSocket) -> Option<()> {
    let (outbox, mut frames) = mpsc::unbounded_channel();
    let interval = state.read(|state| state.heartbeat.map_or(41_250, |(interval, _)| interval.as_millis()));
    outbox.send(Frame::Text(json!({"op": 10, "d": {"heartbeat_interval": interval}}).to_string())).ok()?;
    loop {
        tokio::select! {
            frame = frames.recv() => match frame? {
                Frame::Text(text) => socket.send(Message::text(text)).await.ok()?,
                Frame::Close(code) => {
                    let frame = code.map(|code| CloseFrame { code, reason: "".into() });
                    return socket.send(Message::Close(frame)).await.ok();
                }
            },
            received = socket.recv() => if let Message::Text(text) = received?.ok()? {
                let payload = serde_json::from_str(&text).unwrap_or_default();
                if let Some(answer) = state.change(|state| answer(state, &payload, &outbox)) {
                    outbox.send(answer).ok()?;
                }
            },
        }
    }
}

fn answer(state: &mut State, payload: &Value, socket: &UnboundedSender<Frame>) -> Option<Frame> {
    match payload["op"].as_u64() {
        Some(1) => {
            state.heartbeats += 1;
            let answered = state.heartbeat.is_none_or(|(_, answered)| answered);
            answered.then(|| Frame::Text(json!({"op": 11}).to_string()))
        }
        Some(2) => identify(state, &payload["d"], socket),
        Some(6) => resume(state, &payload["d"], socket),
        _ => refuse(state, 4001, "unknown opcode"),
    }
}

fn refuse(state: &mut State, code: u16, reason: &str) -> Option<Frame> {
    state.refusals.push(format!("gateway: {reason}"));
    Some(Frame::Close(Some(code)))
}

fn has_token(request: &Value) -> bool {
    request["token"].as_str().is_some_and(|token| token.trim_start_matches("Bot ") == TOKEN)
}

fn identify(state: &mut State, request: &Value, socket: &UnboundedSender<Frame>) -> Option<Frame> {
    state.identifies += 1;
    if !has_token(request) || state.identify_ban().is_some() {
        return refuse(state, 4004, "authentication failed");
    }
    let Some(intents) = request["intents"].as_u64().filter(|_| request["properties"].is_object()) else {
        return refuse(state, 4002, "an identify needs intents and properties");
    };
    if (intents & MESSAGE_CONTENT != 0 && state.content_denied) || (intents & MEMBERS != 0 && !state.members.has_intent)
    {
        return refuse(state, 4014, "disallowed intent");
    }
    let shard = request["shard"][0].as_u64().unwrap_or(0);
    let shards = request["shard"][1].as_u64().unwrap_or(1);
    if shard >= shards {
        return refuse(state, 4010, "invalid shard");
    }
    let sharding = &mut state.sharding;
    let last = sharding.last_identify.insert(shard % sharding.max_concurrency.max(1), Instant::now());
    if last.is_some_and(|last| last.elapsed() < sharding.between_identifies) {
        state.refusals.push("gateway: identified too soon".into());
        return Some(Frame::invalid_session());
    }
    if shards < sharding.required {
        return refuse(state, 4011, "sharding required");
    }

    let id = format!("session-{}", state.identifies);
    let mut session = Session { id: id.clone(), shards, intents, events: Vec::new(), socket: Some(socket.clone()) };
    let servers = [SERVER_ID].iter().chain(&state.more_servers).filter(|server| shard_of(**server, shards) == shard);
    let guilds: Vec<_> = servers.clone().map(|id| json!({"id": id.to_string(), "unavailable": true})).collect();
    let ready = json!({
        "v": 10, "user": user(BOT_ID), "session_id": id, "resume_gateway_url": format!("{}/resume", state.gateway_url),
        "guilds": guilds, "application": {"id": BOT_ID.to_string()}, "shard": [shard, shards],
    });
    session.dispatch("READY", ready);
    servers.for_each(|id| session.dispatch("GUILD_CREATE", server(state, *id)));
    state.sessions.retain(|_, other| other.shards == shards);
    state.sessions.insert(shard, session);
    None
}

pub fn server(state: &State, id: u64) -> Value {
    let listed = |threads: bool| -> Vec<_> {
        let active = state.channels.values().filter(|channel| channel.server() == Some(id) && !channel.archived);
        active.filter(|channel| channel.is_thread() == threads).map(|channel| channel.json()).collect()
    };
    json!({
        "id": id.to_string(), "name": SERVER_NAME, "channels": listed(false), "threads": listed(true),
        "roles": [
            {"id": id.to_string(), "name": "@everyone"},
            {"id": BOT_ROLE.to_string(), "name": BOT_NAME, "managed": true, "tags": {"bot_id": BOT_ID.to_string()}},
        ],
    })
}

fn resume(state: &mut State, request: &Value, socket: &UnboundedSender<Frame>) -> Option<Frame> {
    state.resumes += 1;
    if !has_token(request) {
        return refuse(state, 4004, "authentication failed");
    }
    if state.failing_resumes {
        return Some(Frame::Close(None));
    }
    let Some(session) = state.sessions.values_mut().find(|session| request["session_id"] == session.id) else {
        return Some(Frame::invalid_session());
    };
    let Some(missed) = request["seq"].as_u64().and_then(|seen| session.events.get(seen as usize..)) else {
        return refuse(state, 4007, "invalid sequence number");
    };
    for event in missed {
        socket.send(Frame::Text(event.clone())).ok();
    }
    session.socket = Some(socket.clone());
    session.dispatch("RESUMED", json!({}));
    None
}
