//! The Bot API's methods, each with the checks that Telegram makes.

use serde_json::{Value, json};

use super::{
    BOT_ID, Quotable, html,
    http::Refusal,
    message::{user, utf16_len},
    state::{Button, Call, Sent, State},
};

const LONGEST_TEXT: usize = 4096;
const LONGEST_MARKUP_BYTES: usize = 32_768;
const LONGEST_CALLBACK_BYTES: usize = 64;
const GENERAL_TOPIC: i64 = 1;
const REACTIONS: &str = "\
    ❤ 👍 👎 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤\u{200d}🔥 \
    🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 💋 🖕 😈 😴 😭 🤓 👻 👨\u{200d}💻 👀 🎃 🙈 😇 😨 \
    🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷\u{200d}♂ 🤷 🤷\u{200d}♀ 😡";

type Outcome = Result<Value, Refusal>;

pub(super) fn carry_out(state: &mut State, call: &Call) -> Outcome {
    let params = &call.params;
    match call.method.to_ascii_lowercase().as_str() {
        "getme" => {
            let mut me = user(BOT_ID);
            me["can_join_groups"] = true.into();
            me["can_read_all_group_messages"] = (!state.privacy_mode).into();
            Ok(me)
        }
        "deletewebhook" => {
            state.webhook = false;
            if params["drop_pending_updates"] == true {
                state.pending.clear();
            }
            Ok(true.into())
        }
        "getchatmember" => {
            let (chat, member) = (chat_id(state, params)?, integer(params, "user_id")?);
            let admin = member == BOT_ID && state.admin_in.contains(&chat);
            Ok(json!({"user": user(member), "status": if admin { "administrator" } else { "member" }}))
        }
        "sendchataction" => chat_id(state, params).and(string(params, "action")).map(|_| true.into()),
        "answercallbackquery" => string(params, "callback_query_id").map(|_| true.into()),
        "sendmessage" => send_message(state, call),
        "setmessagereaction" => set_reaction(state, params),
        "editmessagereplymarkup" => edit_buttons(state, params),
        _ => Err(Refusal::new(404, "Not Found")),
    }
}

fn send_message(state: &mut State, call: &Call) -> Outcome {
    let params = &call.params;
    let chat = chat_id(state, params)?;
    let (text, buttons) = (visible_text(params)?, buttons(params)?);
    let topic = params["message_thread_id"].as_i64();
    let gone = |topic| topic == GENERAL_TOPIC || state.deleted_topics.contains(&(chat, topic));
    require(!topic.is_some_and(gone), "message thread not found")?;

    let reply = &params["reply_parameters"];
    let reply_to = reply["message_id"].as_i64().filter(|id| state.messages.contains(&(chat, *id)));
    let may_send = reply.is_null() || reply_to.is_some() || reply["allow_sending_without_reply"] == true;
    require(may_send, "message to be replied not found")?;

    let id = state.new_message(chat);
    let sent = Sent { id, chat, text, params: params.clone(), reply_to, topic, buttons, at: call.at };
    let message = sent.to_json();
    state.sent.entry(chat).or_default().push(sent);
    Ok(message)
}

fn visible_text(params: &Value) -> Result<String, Refusal> {
    let markup = params["text"].as_str().unwrap_or_default();
    require(markup.len() <= LONGEST_MARKUP_BYTES, "text is too long")?;
    let text = match params["parse_mode"].as_str() {
        None => markup.to_owned(),
        Some(mode) => {
            require(mode.eq_ignore_ascii_case("html"), "unsupported parse_mode")?;
            html::visible_text(markup).map_err(|why| Refusal::bad_request(&format!("can't parse entities: {why}")))?
        }
    };
    require(!text.trim().is_empty(), "message text is empty")?;
    require(utf16_len(&text) <= LONGEST_TEXT, "message is too long")?;
    Ok(text)
}

fn buttons(params: &Value) -> Result<Vec<Button>, Refusal> {
    let button = |button: &Value| {
        let data = button["callback_data"].as_str().unwrap_or_default();
        require((1..=LONGEST_CALLBACK_BYTES).contains(&data.len()), "BUTTON_DATA_INVALID")?;
        Ok(Button { label: string(button, "text")?.into(), data: data.into() })
    };
    items(&params["reply_markup"]["inline_keyboard"]).iter().flat_map(items).map(button).collect()
}

fn edit_buttons(state: &mut State, params: &Value) -> Outcome {
    let (chat, id, buttons) = (chat_id(state, params)?, integer(params, "message_id")?, buttons(params)?);
    let exists = state.messages.contains(&(chat, id));
    let sent = state.sent.entry(chat).or_default().iter_mut().rfind(|sent| exists && sent.id == id);
    let sent = sent.ok_or_else(|| Refusal::bad_request("message to edit not found"))?;
    let unchanged = "message is not modified: specified new message content and reply markup are exactly the same \
        as a current content and reply markup of the message";
    require(sent.buttons != buttons, unchanged)?;
    sent.buttons = buttons;
    Ok(sent.to_json())
}

fn set_reaction(state: &mut State, params: &Value) -> Outcome {
    let message = (chat_id(state, params)?, integer(params, "message_id")?);
    require(state.messages.contains(&message), "message to react not found")?;
    let reactions = items(&params["reaction"]);
    require(reactions.len() <= 1, "REACTIONS_TOO_MANY")?;
    let emoji = reactions.first().map(|reaction| string(reaction, "emoji")).transpose()?;
    require(emoji.is_none_or(|emoji| REACTIONS.split(' ').any(|known| known == emoji)), "REACTION_INVALID")?;
    state.reactions.entry(message).or_default().push(emoji.map(str::to_owned));
    Ok(true.into())
}

fn chat_id(state: &State, params: &Value) -> Result<i64, Refusal> {
    let chat = integer(params, "chat_id")?;
    match state.moved.get(&chat) {
        None => Ok(chat),
        Some(new) => Err(Refusal::bad_request("group chat was upgraded to a supergroup chat")
            .with(json!({"migrate_to_chat_id": new}))),
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::bad_request(otherwise)) }
}

fn integer(params: &Value, field: &str) -> Result<i64, Refusal> {
    params[field].as_i64().ok_or_else(|| missing(field))
}

fn string<'a>(params: &'a Value, field: &str) -> Result<&'a str, Refusal> {
    params[field].as_str().filter(|text| !text.is_empty()).ok_or_else(|| missing(field))
}

fn missing(field: &str) -> Refusal {
    Refusal::bad_request(&format!("{field} is empty"))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
