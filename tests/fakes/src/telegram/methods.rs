//! The Bot API's methods, each with the checks that Telegram makes.

use serde_json::{Value, json};

use super::{
    BOT_ID, admins, files, guests,
    http::Refusal,
    message::user,
    params::{Outcome, chat_id, integer, items, require, short, string},
    sending,
    state::{Call, State},
    webhook,
};

const REACTIONS: &str = "\
    ❤ 👍 👎 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤\u{200d}🔥 \
    🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 💋 🖕 😈 😴 😭 🤓 👻 👨\u{200d}💻 👀 🎃 🙈 😇 😨 \
    🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷\u{200d}♂ 🤷 🤷\u{200d}♀ 😡";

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
            state.foreign_webhook = false;
            state.webhook = None;
            if params["drop_pending_updates"] == true {
                state.pending.clear();
            }
            Ok(true.into())
        }
        "getwebhookinfo" => {
            let foreign = if state.foreign_webhook { "https://other.example/secret-path" } else { "" };
            let url = state.webhook.as_ref().map_or(foreign, |webhook| webhook.url.as_str());
            Ok(json!({"url": url, "has_custom_certificate": false, "pending_update_count": state.pending.len()}))
        }
        "getchatmember" => admins::get_member(state, params),
        "getchatadministrators" => admins::list(state, params),
        "restrictchatmember" | "unbanchatmember" => admins::restrict_or_remove(state, params),
        "sendchataction" => chat_id(state, params).and(string(params, "action")).map(|_| true.into()),
        "answercallbackquery" => string(params, "callback_query_id").map(|_| true.into()),
        "setwebhook" => webhook::set(state, params),
        "getfile" => files::locate(state, params),
        "sendmessage" => sending::text(state, call),
        "sendpoll" => sending::poll(state, call),
        "stoppoll" => sending::stop_poll(state, params),
        "sendphoto" => sending::file(state, call, "photo"),
        "sendvoice" => sending::file(state, call, "voice"),
        "sendaudio" => sending::file(state, call, "audio"),
        "sendvideo" => sending::file(state, call, "video"),
        "senddocument" => sending::file(state, call, "document"),
        "sendmessagedraft" if !state.lacks_drafts => sending::draft(state, params),
        "answerguestquery" => guests::answer(state, params),
        "editmessagetext" if params["inline_message_id"].is_string() => guests::edit(state, params),
        "editmessagetext" => sending::edit_text(state, params),
        "editmessagecaption" => sending::edit_caption(state, params),
        "editmessagereplymarkup" => sending::edit_buttons(state, params),
        "deletemessage" => delete(state, params),
        "setmessagereaction" => set_reaction(state, params),
        "pinchatmessage" => pin(state, params, "pin"),
        "unpinchatmessage" => pin(state, params, "unpin"),
        "createforumtopic" => open_topic(state, params),
        "setmycommands" => set_menu(state, params),
        "deletemycommands" => {
            state.menus.remove(&menu_scope(state, params)?);
            Ok(true.into())
        }
        _ => Err(Refusal::new(404, "Not Found")),
    }
}

fn delete(state: &mut State, params: &Value) -> Outcome {
    let chat = chat_id(state, params)?;
    let id = integer(params, "message_id")?;
    require(state.messages.contains(&(chat, id)), "message to delete not found")?;
    let is_ours = state.sent_to(chat).iter().any(|sent| sent.id == id);
    require(is_ours || state.has_rights_in(chat), "message can't be deleted")?;
    state.messages.remove(&(chat, id));
    state.pins.retain(|pin| *pin != (chat, id));
    state.deleted.extend(state.sent.entry(chat).or_default().extract_if(.., |sent| sent.id == id));
    Ok(true.into())
}

fn pin(state: &mut State, params: &Value, verb: &str) -> Outcome {
    let message = (chat_id(state, params)?, integer(params, "message_id")?);
    require(state.has_rights_in(message.0), "not enough rights to manage pinned messages in the chat")?;
    require(state.messages.contains(&message), &format!("message to {verb} not found"))?;
    state.pins.retain(|pin| *pin != message);
    state.pins.extend((verb == "pin").then_some(message));
    Ok(true.into())
}

fn open_topic(state: &mut State, params: &Value) -> Outcome {
    let chat = chat_id(state, params)?;
    let name = short(params, "name", 128)?;
    require(state.forums.contains(&chat), "the chat is not a forum")?;
    require(state.has_rights_in(chat), "not enough rights to create a topic")?;
    let id = state.new_message(chat);
    state.topics.push(((chat, id), name.clone()));
    Ok(json!({"message_thread_id": id, "name": name, "icon_color": 7_322_096}))
}

fn set_menu(state: &mut State, params: &Value) -> Outcome {
    let entry = |entry: &Value| {
        let name = short(entry, "command", 32)?;
        require(name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_')), "BOT_COMMAND_INVALID")?;
        Ok((name, short(entry, "description", 256)?))
    };
    let menu = items(&params["commands"]).iter().map(entry).collect::<Result<Vec<_>, _>>()?;
    // The cap on the whole list is not documented. This is the most that other bots have found to be safe.
    let length: usize = menu.iter().map(|(name, description)| name.len() + description.chars().count()).sum();
    require(menu.len() <= 100 && length <= 5700, "BOT_COMMANDS_TOO_MUCH")?;
    state.menus.insert(menu_scope(state, params)?, menu);
    Ok(true.into())
}

fn menu_scope(state: &State, params: &Value) -> Result<(Option<i64>, String), Refusal> {
    let language = params["language_code"].as_str().unwrap_or_default();
    require([0, 2].contains(&language.len()), "invalid language code specified")?;
    let chat = (params["scope"]["type"] == "chat").then(|| chat_id(state, &params["scope"])).transpose()?;
    Ok((chat, language.to_owned()))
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
