//! Reads a request's parameters, and refuses those that Telegram refuses.

use serde_json::{Value, json};

use super::{
    html,
    http::Refusal,
    message::utf16_len,
    state::{Bar, Button, State},
};

const MAX_TEXT_LENGTH: usize = 4096;
const MAX_CAPTION_LENGTH: usize = 1024;
const MAX_MARKUP_BYTES: usize = 32_768;
const MAX_CALLBACK_BYTES: usize = 64;
const GENERAL_TOPIC: i64 = 1;

pub(super) type Outcome = Result<Value, Refusal>;

pub(super) fn text(params: &Value) -> Result<String, Refusal> {
    let text = visible(params, "text")?;
    require(!text.trim().is_empty(), "message text is empty")?;
    Ok(text)
}

pub(super) fn caption(params: &Value) -> Result<String, Refusal> {
    let caption = visible(params, "caption")?;
    require(utf16_len(&caption) <= MAX_CAPTION_LENGTH, "message caption is too long")?;
    Ok(caption)
}

/// What a reader sees of a field, which may be nothing.
pub(super) fn visible(params: &Value, field: &str) -> Result<String, Refusal> {
    let markup = params[field].as_str().unwrap_or_default();
    require(markup.len() <= MAX_MARKUP_BYTES, "text is too long")?;
    let text = match params["parse_mode"].as_str() {
        None => markup.to_owned(),
        Some(mode) => {
            require(mode.eq_ignore_ascii_case("html"), "unsupported parse_mode")?;
            html::visible_text(markup).map_err(|why| Refusal::bad_request(&format!("can't parse entities: {why}")))?
        }
    };
    require(utf16_len(&text) <= MAX_TEXT_LENGTH, "message is too long")?;
    Ok(text)
}

pub(super) fn buttons(params: &Value) -> Result<Vec<Button>, Refusal> {
    let button = |button: &Value| {
        let data = button["callback_data"].as_str().unwrap_or_default();
        require((1..=MAX_CALLBACK_BYTES).contains(&data.len()), "BUTTON_DATA_INVALID")?;
        Ok(Button { label: string(button, "text")?.into(), data: data.into() })
    };
    items(&params["reply_markup"]["inline_keyboard"]).iter().flat_map(items).map(button).collect()
}

pub(super) fn chat_id(state: &State, params: &Value) -> Result<i64, Refusal> {
    let chat = integer(params, "chat_id")?;
    if let Some(bar) = state.bars.get(&chat) {
        return Err(match bar {
            Bar::Kicked => Refusal::new(403, "Forbidden: bot was kicked from the supergroup chat"),
            Bar::Blocked => Refusal::new(403, "Forbidden: bot was blocked by the user"),
            Bar::Deactivated => Refusal::new(403, "Forbidden: user is deactivated"),
            Bar::NeverStarted => Refusal::new(403, "Forbidden: bot can't initiate conversation with a user"),
            Bar::Muted => Refusal::bad_request("not enough rights to send text messages to the chat"),
        });
    }
    match state.moved.get(&chat) {
        None => Ok(chat),
        Some(new) => Err(Refusal::bad_request("group chat was upgraded to a supergroup chat")
            .with(json!({"migrate_to_chat_id": new}))),
    }
}

pub(super) fn topic(state: &State, chat: i64, params: &Value) -> Result<Option<i64>, Refusal> {
    let topic = params["message_thread_id"].as_i64();
    let gone = |topic| topic == GENERAL_TOPIC || state.deleted_topics.contains(&(chat, topic));
    require(!topic.is_some_and(gone), "message thread not found")?;
    Ok(topic)
}

/// A string of one to `longest` characters.
pub(super) fn short(params: &Value, field: &str, longest: usize) -> Result<String, Refusal> {
    let text = string(params, field)?;
    require(text.chars().count() <= longest, &format!("{field} length must not exceed {longest}"))?;
    Ok(text.into())
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::bad_request(otherwise)) }
}

pub(super) fn integer(params: &Value, field: &str) -> Result<i64, Refusal> {
    params[field].as_i64().ok_or_else(|| missing(field))
}

pub(super) fn string<'a>(params: &'a Value, field: &str) -> Result<&'a str, Refusal> {
    params[field].as_str().filter(|text| !text.is_empty()).ok_or_else(|| missing(field))
}

fn missing(field: &str) -> Refusal {
    Refusal::bad_request(&format!("{field} is empty"))
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
