//! The bot's messages: what Discord accepts, and what then becomes of them.

use chrono::Utc;
use serde_json::{Value, json};

use super::{
    BOT_ID, Call, File, Sent, members,
    permissions::READ_HISTORY,
    rest::{Refusal, UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, fits, invalid, items, require},
    state::{State, draft, number, user},
};

const SUPPRESS_EMBEDS: u64 = 1 << 2;
pub const PRIVATE: u64 = 1 << 6;
pub const THINKING: u64 = 1 << 7;
pub const VOICE: u64 = 1 << 13;
const FILE_BYTES: usize = 20 << 20;

pub fn has_flag(message: &Value, flag: u64) -> bool {
    message["flags"].as_u64().unwrap_or(0) & flag != 0
}

pub fn send(state: &mut State, channel: u64, call: &Call, files: &[File]) -> Result<Value, Refusal> {
    let place = state.channels.get(&channel).ok_or(UNKNOWN_CHANNEL)?;
    let body = &call.body;
    require(!place.is_forum(), Refusal(400, 50008, "Cannot send messages in a non-text channel"))?;
    require(!place.locked, Refusal(403, 160_005, "Thread is locked"))?;
    require(!(state.voice_denied && has_flag(body, VOICE)), Refusal(400, 50173, "No voice messages here"))?;
    require(!has_flag(body, PRIVATE), invalid("only an interaction has private answers"))?;
    state.members.require(if files.is_empty() { 0 } else { members::ATTACH_FILES })?;
    state.members.require(if body["poll"].is_null() { 0 } else { members::SEND_POLLS })?;
    check_new(body, files)?;
    let nonce = body["nonce"].as_str();
    require(nonce.is_none_or(|nonce| nonce.chars().count() <= 25), invalid("nonce is over 25 characters"))?;
    let mut reply_to = None;
    if let Some(reference) = body.get("message_reference") {
        let may_read = state.members.bot_has(READ_HISTORY);
        require(may_read, Refusal(400, 160_002, "Cannot reply without permission to read message history"))?;
        let target = number(&reference["message_id"]).ok_or(invalid("message_reference"))?;
        reply_to = place.history.contains_key(&target).then_some(target);
        require(reply_to.is_some() || reference["fail_if_not_exists"] == false, invalid("unknown reply target"))?;
    }
    if let Some(earlier) = nonce.and_then(|nonce| state.nonces.get(nonce)).filter(|_| body["enforce_nonce"] == true) {
        return Ok(earlier.clone());
    }
    let message = filled(state, channel, draft(BOT_ID, ""), body, files);
    let id = state.post(channel, message, reply_to);
    let message = record(state, channel, id, call, files);
    state.nonces.extend(nonce.map(|nonce| (nonce.to_owned(), message.clone())));
    Ok(message)
}

pub fn edit(state: &mut State, channel: u64, id: u64, call: &Call, files: &[File]) -> Result<Value, Refusal> {
    let old = state.message_mut(channel, id).ok_or(UNKNOWN_MESSAGE)?.clone();
    let body = &call.body;
    require(old["author"] == user(BOT_ID), Refusal(403, 50005, "Cannot edit a message authored by another user"))?;
    require(!has_flag(&old, VOICE), Refusal(400, 50162, "Voice messages cannot be edited"))?;
    require(!has_flag(body, !SUPPRESS_EMBEDS), invalid("these flags cannot be edited"))?;
    require(body["poll"].is_null() || has_flag(&old, THINKING), invalid("a poll cannot be added"))?;
    check(body, files)?;
    let mut message = filled(state, channel, old, body, files);
    require_something(&message)?;
    message["edited_timestamp"] = json!(Utc::now());
    *state.message_mut(channel, id).ok_or(UNKNOWN_MESSAGE)? = message;
    state.announce("MESSAGE_UPDATE", channel, id);
    Ok(record(state, channel, id, call, files))
}

pub fn close_poll(state: &mut State, channel: u64, id: u64) -> Result<Value, Refusal> {
    let message = state.message_mut(channel, id).ok_or(UNKNOWN_MESSAGE)?;
    require(message["poll"].is_object(), Refusal(400, 520_006, "Cannot expire a non-poll message"))?;
    require(message["author"] == user(BOT_ID), Refusal(403, 50013, "Missing Permissions"))?;
    require(message["poll"]["results"]["is_finalized"] != true, Refusal(400, 520_001, "Poll expired"))?;
    message["poll"]["results"] = json!({"is_finalized": true});
    Ok(message.clone())
}

pub fn delete(state: &mut State, channel: u64, id: u64) -> Result<Value, Refusal> {
    let place = state.channels.get_mut(&channel).ok_or(UNKNOWN_CHANNEL)?;
    if place.private.remove(&id).is_none() {
        place.history.remove(&id).ok_or(UNKNOWN_MESSAGE)?;
        let event = place.locate(json!({"id": id.to_string()}));
        state.dispatch("MESSAGE_DELETE", event);
    }
    for list in [&mut state.sent, &mut state.sent_privately] {
        list.entry(channel).or_default().retain(|sent| sent.id != id);
    }
    Ok(Value::Null)
}

/// The message with what the request sets.
pub fn filled(state: &mut State, channel: u64, mut message: Value, body: &Value, files: &[File]) -> Value {
    if let Some(text) = body["content"].as_str() {
        message["content"] = text.trim().into();
    }
    for field in ["components", "poll"].into_iter().filter(|field| !body[field].is_null()) {
        message[field] = body[field].clone();
    }
    if !files.is_empty() {
        let store = |file: &File| state.store_file(channel, &file.name, &file.content_type, file.bytes.clone());
        message["attachments"] = files.iter().map(store).collect();
    }
    let flags = |of: &Value| of["flags"].as_u64().unwrap_or(0);
    message["flags"] = (flags(&message) & !THINKING | flags(body)).into();
    message
}

/// Brings the list of what was sent up to date with a message, and returns that.
pub fn record(state: &mut State, channel: u64, id: u64, call: &Call, files: &[File]) -> Value {
    let message = state.message_mut(channel, id).unwrap().clone();
    let list = if has_flag(&message, PRIVATE) { &mut state.sent_privately } else { &mut state.sent };
    let list = list.entry(channel).or_default();
    let text = call.body["content"].as_str().map(str::to_owned);
    let string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let buttons = items(&message["components"]).iter().flat_map(|row| items(&row["components"]));
    let buttons = buttons.map(|button| (string(&button["label"]), string(&button["custom_id"]))).collect();
    match list.iter_mut().find(|sent| sent.id == id) {
        Some(sent) => {
            sent.buttons = buttons;
            sent.earlier.extend(text.map(|text| std::mem::replace(&mut sent.text, text)));
        }
        None => list.push(Sent {
            id,
            text: text.unwrap_or_default(),
            body: call.body.clone(),
            reply_to: number(&message["message_reference"]["message_id"]),
            buttons,
            files: files.to_vec(),
            earlier: Vec::new(),
            interaction: number(&message["interaction_metadata"]["id"]),
            at: call.at,
        }),
    }
    message
}

pub fn check_new(body: &Value, files: &[File]) -> Result<(), Refusal> {
    check(body, files)?;
    require_something(body)
}

fn require_something(message: &Value) -> Result<(), Refusal> {
    let has_text = message["content"].as_str().is_some_and(|text| !text.trim().is_empty());
    let has_more = !items(&message["attachments"]).is_empty() || message["poll"].is_object();
    require(has_text || has_more, Refusal(400, 50006, "Cannot send an empty message"))
}

fn check(body: &Value, files: &[File]) -> Result<(), Refusal> {
    let text = body["content"].as_str().unwrap_or_default();
    require(text.chars().count() <= 2000, invalid("content is over 2000 characters"))?;
    check_buttons(items(&body["components"]))?;
    require(files.iter().all(|file| file.bytes.len() <= FILE_BYTES), Refusal(413, 40005, "Request entity too large"))?;
    let attachments = items(&body["attachments"]);
    let is_uploaded =
        |entry: &Value| number(&entry["id"]).or(entry["id"].as_u64()).is_some_and(|n| n < files.len() as u64);
    require(attachments.len() <= 10 && attachments.iter().all(is_uploaded), invalid("attachments"))?;
    if has_flag(body, VOICE) {
        let alone = text.is_empty() && body["poll"].is_null() && items(&body["components"]).is_empty();
        require(alone, Refusal(400, 50159, "Voice messages do not support additional content"))?;
        let ([entry], [file]) = (attachments, files) else { return Err(NEEDS_AUDIO) };
        require(file.content_type.starts_with("audio/"), NEEDS_AUDIO)?;
        // 256 bytes in base64.
        let measured = entry["duration_secs"].is_number() && fits(&entry["waveform"], 344);
        require(measured, Refusal(400, 50161, "Voice messages must have supporting metadata"))?;
    }
    if let Some(poll) = body.get("poll") {
        let answers = items(&poll["answers"]);
        require(fits(&poll["question"]["text"], 300), invalid("a poll's question has a bad length"))?;
        require((1..=10).contains(&answers.len()), invalid("a poll has 1 to 10 answers"))?;
        require(
            answers.iter().all(|answer| fits(&answer["poll_media"]["text"], 55)),
            invalid("an answer has a bad length"),
        )?;
        require(poll["duration"].as_u64().is_none_or(|hours| (1..=768).contains(&hours)), invalid("duration"))?;
    }
    Ok(())
}

const NEEDS_AUDIO: Refusal = Refusal(400, 50160, "Voice messages must have a single audio attachment");

fn check_buttons(rows: &[Value]) -> Result<(), Refusal> {
    let rows: Vec<_> = rows.iter().map(|row| items(&row["components"])).collect();
    require(rows.len() <= 5 && rows.iter().all(|row| (1..=5).contains(&row.len())), invalid("too many buttons"))?;
    let mut ids = std::collections::HashSet::new();
    rows.into_iter().flatten().try_for_each(|button| {
        let fitting = fits(&button["label"], 80) && fits(&button["custom_id"], 100);
        require(fitting, invalid("a button's label or custom_id has a bad length"))?;
        require(ids.insert(button["custom_id"].as_str()), invalid("two buttons have one custom_id"))
    })
}

impl State {
    pub fn announce_reaction(&mut self, channel: u64, message: u64, sender: u64, emoji: &str) {
        let (name, id) = emoji.split_once(':').map_or((emoji, None), |(name, id)| (name, Some(id)));
        let event = json!({
            "user_id": sender.to_string(), "message_id": message.to_string(), "emoji": {"id": id, "name": name},
            "message_author_id": self.channels[&channel].history[&message]["author"]["id"],
        });
        let mut event = self.sign(channel, sender, event);
        event.as_object_mut().unwrap().remove("user");
        self.dispatch("MESSAGE_REACTION_ADD", event);
    }
}
