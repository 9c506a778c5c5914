//! The methods that send and edit the bot's messages.

use std::mem;

use serde_json::{Value, json};

use super::{
    Quotable, files,
    http::Refusal,
    params::{self, Outcome, buttons, caption, chat_id, integer, items, require, short, topic, visible},
    state::{Call, Sent, State},
};

const UNCHANGED: &str = "message is not modified: specified new message content and reply markup are exactly the same \
    as a current content and reply markup of the message";

pub(super) fn text(state: &mut State, call: &Call) -> Outcome {
    post(state, call, params::text(&call.params), Vec::new())
}

pub(super) fn file(state: &mut State, call: &Call, kind: &str) -> Outcome {
    let upload = call.file.as_ref().filter(|upload| upload.kind == kind);
    files::check(state, upload.ok_or_else(|| Refusal::bad_request(&format!("there is no {kind} in the request")))?)?;
    post(state, call, caption(&call.params), Vec::new())
}

pub(super) fn poll(state: &mut State, call: &Call) -> Outcome {
    let options = items(&call.params["options"]);
    require(!options.is_empty(), "poll must have at least 1 option")?;
    require(options.len() <= 12, "poll can't have more than 12 options")?;
    let options = options.iter().map(|option| short(option, "text", 100)).collect::<Result<_, _>>()?;
    let mut message = post(state, call, short(&call.params, "question", 300), options)?;
    message["poll"] = json!({"id": poll_id(chat_id(state, &call.params)?, integer(&message, "message_id")?)});
    Ok(message)
}

pub(super) fn poll_id(chat: i64, message: i64) -> String {
    format!("5{}{message}", chat.unsigned_abs())
}

pub(super) fn stop_poll(state: &mut State, params: &Value) -> Outcome {
    let chat = chat_id(state, params)?;
    let id = integer(params, "message_id")?;
    let is_a_poll = state.sent_to(chat).iter().any(|sent| sent.id == id && !sent.poll_options.is_empty());
    require(is_a_poll, "message with poll to stop not found")?;
    require(!state.closed_polls.contains(&(chat, id)), "poll has already been closed")?;
    state.closed_polls.push((chat, id));
    Ok(json!({"id": poll_id(chat, id), "is_closed": true}))
}

/// What is wrong with the chat is told before what is wrong with the text.
fn post(state: &mut State, call: &Call, text: Result<String, Refusal>, poll_options: Vec<String>) -> Outcome {
    let Call { params, file, at, .. } = call.clone();
    let chat = chat_id(state, &params)?;
    let text = text?;
    let buttons = buttons(&params)?;
    let topic = topic(state, chat, &params)?;

    let reply = &params["reply_parameters"];
    let reply_to = reply["message_id"].as_i64().filter(|id| state.messages.contains(&(chat, *id)));
    let may_send = reply.is_null() || reply_to.is_some() || reply["allow_sending_without_reply"] == true;
    require(may_send, "message to be replied not found")?;

    let id = state.new_message(chat);
    let earlier_texts = Vec::new();
    let sent = Sent { id, chat, text, earlier_texts, file, poll_options, params, reply_to, topic, buttons, at };
    let message = sent.to_json();
    state.sent.entry(chat).or_default().push(sent);
    Ok(message)
}

pub(super) fn draft(state: &mut State, params: &Value) -> Outcome {
    let chat = chat_id(state, params)?;
    require(chat > 0, "TEXTDRAFT_PEER_INVALID")?;
    require(integer(params, "draft_id")? != 0, "RANDOM_ID_INVALID")?;
    topic(state, chat, params)?;
    state.drafts.push((chat, visible(params, "text")?));
    Ok(true.into())
}

pub(super) fn edit_text(state: &mut State, params: &Value) -> Outcome {
    let sent = editable(state, params)?;
    require(sent.file.is_none() && sent.poll_options.is_empty(), "there is no text in the message to edit")?;
    edit(sent, params::text(params)?, params)
}

pub(super) fn edit_caption(state: &mut State, params: &Value) -> Outcome {
    let sent = editable(state, params)?;
    require(sent.file.is_some(), "there is no caption in the message to edit")?;
    edit(sent, caption(params)?, params)
}

pub(super) fn edit_buttons(state: &mut State, params: &Value) -> Outcome {
    let sent = editable(state, params)?;
    edit(sent, sent.text.clone(), params)
}

fn editable<'a>(state: &'a mut State, params: &Value) -> Result<&'a mut Sent, Refusal> {
    let chat = chat_id(state, params)?;
    let id = integer(params, "message_id")?;
    require(state.messages.contains(&(chat, id)), "message to edit not found")?;
    let sent = state.sent.entry(chat).or_default().iter_mut().rfind(|sent| sent.id == id);
    sent.ok_or_else(|| Refusal::bad_request("message can't be edited"))
}

/// An edit that names no buttons takes them away.
fn edit(sent: &mut Sent, text: String, params: &Value) -> Outcome {
    let buttons = buttons(params)?;
    require(sent.text != text || sent.buttons != buttons, UNCHANGED)?;
    sent.buttons = buttons;
    if sent.text != text {
        sent.earlier_texts.push(mem::replace(&mut sent.text, text));
    }
    Ok(sent.to_json())
}
