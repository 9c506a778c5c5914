//! Commands and presses: a first response within three seconds, and then a webhook for 15 minutes.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{
    BOT_ID, Call, File,
    messages::{self, PRIVATE, THINKING, VOICE, has_flag},
    rest::{Refusal, UNKNOWN_MESSAGE, id, invalid, require},
    state::{State, draft, number},
    user_install::{MAX_FOLLOW_UPS, USER_INSTALL},
};

pub struct Interaction {
    channel: u64,
    at: Instant,
    pressed: Option<u64>,
    /// Set by the first response.
    pub original: Option<u64>,
    pub lapsed: bool,
    /// `None` where there is no limit.
    follow_ups_left: Option<usize>,
}

impl State {
    /// It is a command unless a message was `pressed`.
    pub fn interact(&mut self, channel: u64, sender: u64, data: Value, pressed: Option<u64>) -> u64 {
        self.interact_through(0, channel, sender, data, pressed)
    }

    /// `install` is the kind of install that offers it.
    pub fn interact_through(
        &mut self,
        install: u8,
        channel: u64,
        sender: u64,
        data: Value,
        pressed: Option<u64>,
    ) -> u64 {
        let is_users = install == USER_INSTALL;
        let installer = if is_users { sender } else { self.channels[&channel].server().unwrap_or(0) };
        let id = self.next_id();
        let mut event = json!({
            "id": id.to_string(), "application_id": BOT_ID.to_string(), "type": 2, "token": format!("token-{id}"),
            "data": data, "channel": self.channels[&channel].json(),
            "authorizing_integration_owners": {install.to_string(): installer.to_string()},
        });
        event["locale"] = self.locales.get(&sender).map_or("en-US", String::as_str).into();
        if let Some(message) = pressed {
            event["type"] = 3.into();
            event["message"] = self.message_mut(channel, message).unwrap().clone();
        }
        let follow_ups_left = is_users.then_some(MAX_FOLLOW_UPS);
        self.interactions.insert(
            id,
            Interaction { channel, at: Instant::now(), pressed, original: None, lapsed: false, follow_ups_left },
        );
        self.dispatch("INTERACTION_CREATE", self.sign(channel, sender, event));
        id
    }

    pub fn is_thinking(&self, interaction: u64) -> bool {
        let Interaction { channel, original, .. } = &self.interactions[&interaction];
        let place = &self.channels[channel];
        let message = original.and_then(|id| place.history.get(&id).or(place.private.get(&id)));
        message.is_some_and(|message| has_flag(message, THINKING))
    }

    fn post_answer(&mut self, interaction: u64, mut message: Value) -> u64 {
        let channel = self.interactions[&interaction].channel;
        message["interaction_metadata"] = json!({"id": interaction.to_string()});
        message["webhook_id"] = BOT_ID.to_string().into();
        if !has_flag(&message, PRIVATE) {
            return self.post(channel, message, None);
        }
        let id = self.next_id();
        message["id"] = id.to_string().into();
        message["channel_id"] = channel.to_string().into();
        self.channels.get_mut(&channel).unwrap().private.insert(id, message);
        self.announce("MESSAGE_CREATE", channel, id);
        id
    }
}

/// Only the two kinds of deferral are known.
pub fn respond(state: &mut State, id: u64, token: &str, body: &Value) -> Result<Value, Refusal> {
    const UNKNOWN: Refusal = Refusal(404, 10062, "Unknown interaction");
    let interaction = state.interactions.get(&id).filter(|_| token == format!("token-{id}")).ok_or(UNKNOWN)?;
    require(interaction.original.is_none(), Refusal(400, 40060, "Interaction has already been acknowledged"))?;
    require(interaction.at.elapsed() < Duration::from_secs(3), UNKNOWN)?;
    let original = match (body["type"].as_u64(), interaction.pressed) {
        (Some(6), Some(pressed)) => pressed,
        (Some(5), _) => {
            let mut thinking = draft(BOT_ID, "");
            thinking["type"] = 20.into();
            thinking["flags"] = (THINKING | if has_flag(&body["data"], PRIVATE) { PRIVATE } else { 0 }).into();
            state.post_answer(id, thinking)
        }
        _ => return Err(invalid("type")),
    };
    state.interactions.get_mut(&id).ok_or(UNKNOWN)?.original = Some(original);
    Ok(Value::Null)
}

pub fn webhook(
    state: &mut State,
    verb: &str,
    token: &str,
    path: &[&str],
    call: &Call,
    files: &[File],
) -> Result<Value, Refusal> {
    const UNKNOWN: Refusal = Refusal(404, 10015, "Unknown Webhook");
    let key = id(token.strip_prefix("token-").ok_or(UNKNOWN)?)?;
    let &Interaction { channel, original, lapsed, .. } = state.interactions.get(&key).ok_or(UNKNOWN)?;
    require(!lapsed, Refusal(401, 50027, "Invalid Webhook Token"))?;
    let original = original.ok_or(UNKNOWN)?;
    let message = match path {
        [] | ["messages", "@original"] => original,
        ["messages", other] => {
            let source = &state.message_mut(channel, id(other)?).ok_or(UNKNOWN_MESSAGE)?["interaction_metadata"];
            require(number(&source["id"]) == Some(key), UNKNOWN_MESSAGE).and(id(other))?
        }
        _ => return Err(UNKNOWN),
    };
    match (verb, path.is_empty()) {
        ("POST", true) if state.is_thinking(key) => {
            // The first follow-up takes the place of "thinking…", and is as public as that was.
            let mut call = call.clone();
            call.body["flags"] = Value::Null;
            messages::edit(state, channel, original, &call, files)
        }
        ("POST", true) => {
            require(!has_flag(&call.body, VOICE), invalid("a webhook sends no voice message"))?;
            messages::check_new(&call.body, files)?;
            if let Some(left) = state.interactions.get_mut(&key).and_then(|it| it.follow_ups_left.as_mut()) {
                *left = left.checked_sub(1).ok_or(Refusal(400, 40094, "Maximum number of follow up messages"))?;
            }
            let message = messages::filled(state, channel, draft(BOT_ID, ""), &call.body, files);
            let id = state.post_answer(key, message);
            Ok(messages::record(state, channel, id, call, files))
        }
        ("GET", false) => state.message_mut(channel, message).cloned().ok_or(UNKNOWN_MESSAGE),
        ("PATCH", false) => messages::edit(state, channel, message, call, files),
        ("DELETE", false) => messages::delete(state, channel, message),
        _ => Err(Refusal(405, 0, "405: Method Not Allowed")),
    }
}
