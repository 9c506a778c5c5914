//! Builds incoming messages in the shapes that Telegram gives them.

use std::sync::LazyLock;

use axum::body::Bytes;
use chrono::Utc;
use regex::Regex;
use serde_json::{Value, json};

use super::{BOT_ID, Button, HANDLE, Sent, Telegram, guests, state::State};

/// What Telegram marks in typed text by itself. Each group is named for its type of entity.
static AUTOMATIC_ENTITIES: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"(?<url>https?://[!-~]+)",
        r"(?<email>(?-u:[\w.]+@\w+\.[\w.]+))",
        r"(?<bot_command>(?-u:\B/\w+(?:@\w+)?))",
        r"(?<mention>(?-u:\B@[A-Za-z]\w{3,}))",
    ];
    Regex::new(&kinds.join("|")).unwrap()
});

/// A person named `User{id}`, or the bot.
pub fn user(id: i64) -> Value {
    match id {
        BOT_ID => json!({"id": id, "is_bot": true, "first_name": "Pinch", "username": HANDLE}),
        _ => json!({"id": id, "is_bot": false, "first_name": format!("User{id}")}),
    }
}

/// A direct chat if the id is positive, else a group titled `Group{id}`.
pub fn chat(id: i64) -> Value {
    match id {
        1.. => json!({"id": id, "type": "private", "first_name": format!("User{id}")}),
        _ => json!({"id": id, "type": "supergroup", "title": format!("Group{id}")}),
    }
}

pub(super) fn utf16_len(text: &str) -> usize {
    text.encode_utf16().count()
}

pub(super) fn message_json(id: i64, chat_id: i64, sender: i64, text: &str) -> Value {
    let mut message =
        json!({"message_id": id, "date": Utc::now().timestamp(), "chat": chat(chat_id), "from": user(sender)});
    if !text.is_empty() {
        message["text"] = text.into();
    }
    for captures in AUTOMATIC_ENTITIES.captures_iter(text) {
        let mut kinds = AUTOMATIC_ENTITIES.capture_names().flatten();
        let (kind, found) = kinds.find_map(|kind| Some((kind, captures.name(kind)?))).unwrap();
        add_entity(&mut message, text.split_at(found.start()).0, found.as_str(), json!({"type": kind}));
    }
    message
}

fn add_entity(message: &mut Value, before: &str, covered: &str, mut entity: Value) {
    entity["offset"] = utf16_len(before).into();
    entity["length"] = utf16_len(covered).into();
    match &mut message["entities"] {
        Value::Array(entities) => entities.push(entity),
        absent => *absent = json!([entity]),
    }
}

fn place_in_topic(message: &mut Value, topic: i64) {
    message["message_thread_id"] = topic.into();
    message["is_topic_message"] = true.into();
    if message["chat"]["type"] != "private" {
        message["chat"]["is_forum"] = true.into();
    }
}

/// A message that stands in a chat.
#[derive(Clone, Debug)]
pub struct Posted {
    pub id: i64,
    pub chat: i64,
    pub json: Value,
    /// The update that carried it, unless privacy mode kept it from the bot.
    pub update: Option<i64>,
}

/// What can be replied to: the bot's messages and other people's.
pub trait Quotable {
    fn to_json(&self) -> Value;
}

impl Quotable for Posted {
    fn to_json(&self) -> Value {
        self.json.clone()
    }
}

impl Quotable for Sent {
    fn to_json(&self) -> Value {
        let mut message = message_json(self.id, self.chat, BOT_ID, &self.text);
        if let Some(topic) = self.topic {
            place_in_topic(&mut message, topic);
        }
        if !self.buttons.is_empty() {
            let row = |button: &Button| json!([{"text": button.label, "callback_data": button.data}]);
            message["reply_markup"] = json!({"inline_keyboard": self.buttons.iter().map(row).collect::<Value>()});
        }
        message
    }
}

/// A message that someone is about to send.
#[must_use = "nothing arrives until it is sent"]
pub struct Draft<'a> {
    telegram: &'a Telegram,
    message: Posted,
}

impl<'a> Draft<'a> {
    pub(super) fn new(telegram: &'a Telegram, chat: i64, sender: i64, text: &str) -> Self {
        let id = telegram.state.change(|state| state.new_message(chat));
        Self { telegram, message: Posted { id, chat, json: message_json(id, chat, sender, text), update: None } }
    }

    /// Sets any field of the message.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.message.json[field] = value.into();
        self
    }

    /// Sets the language of the sender's app.
    pub fn locale(mut self, locale: &str) -> Self {
        self.message.json["from"]["language_code"] = locale.into();
        self
    }

    /// Marks the first `covered` in the text with an entity such as `{"type": "code"}`.
    pub fn entity(mut self, covered: &str, entity: Value) -> Self {
        let text = self.message.json["text"].as_str().unwrap().to_owned();
        add_entity(&mut self.message.json, text.split_once(covered).unwrap().0, covered, entity);
        self
    }

    /// Attaches something such as a `photo`, which makes the text its caption.
    pub fn media(mut self, field: &str, value: Value) -> Self {
        let message = self.message.json.as_object_mut().unwrap();
        for (plain, captioned) in [("text", "caption"), ("entities", "caption_entities")] {
            if let Some(value) = message.remove(plain) {
                message.insert(captioned.into(), value);
            }
        }
        self.with(field, value)
    }

    /// Attaches a photo, in one size, that can be downloaded.
    pub fn photo(self, bytes: impl Into<Bytes>) -> Self {
        let mut size = self.telegram.store_file(bytes);
        size["width"] = 1280.into();
        size["height"] = 960.into();
        self.media("photo", json!([size]))
    }

    /// Attaches a `document`, `voice`, `audio`, `video` or the like that can be downloaded.
    pub fn file(self, field: &str, name: Option<&str>, bytes: impl Into<Bytes>) -> Self {
        let mut file = self.telegram.store_file(bytes);
        if let Some(name) = name {
            file["file_name"] = name.into();
        }
        self.media(field, file)
    }

    pub fn album(self, id: &str) -> Self {
        self.with("media_group_id", id)
    }

    /// Unless it answers something else, it then answers the topic's opening, which here the bot wrote.
    pub fn topic(mut self, topic: i64) -> Self {
        place_in_topic(&mut self.message.json, topic);
        if self.message.json.get("reply_to_message").is_some() {
            return self;
        }
        let mut opening = message_json(topic, self.message.chat, BOT_ID, "");
        opening["forum_topic_created"] = json!({"name": format!("Topic{topic}"), "icon_color": 7_322_096});
        self.with("reply_to_message", opening)
    }

    /// In a group the reply starts a chain, which has a thread id although it is no topic.
    pub fn reply_to(mut self, message: &impl Quotable) -> Self {
        let mut replied = message.to_json();
        replied.as_object_mut().unwrap().remove("reply_to_message");
        if self.message.chat < 0 && self.message.json.get("message_thread_id").is_none() {
            self.message.json["message_thread_id"] = replied["message_id"].clone();
        }
        self.with("reply_to_message", replied)
    }

    /// Sends it in a chat that the bot is no member of, whatever its id. Returns the guest query's id.
    pub fn send_to_guest_bot(self) -> String {
        self.telegram.state.change(|state| guests::summon(state, self.message.json))
    }

    /// The message as it would stand in a chat that the bot does not hear.
    pub fn unheard(self) -> Posted {
        self.message
    }

    pub fn send(self) -> Posted {
        let Self { telegram, mut message } = self;
        message.update = telegram.state.change(|state| {
            if message.json["chat"]["is_forum"] == true {
                state.forums.insert(message.chat);
            }
            is_heard(state, &message).then(|| state.enqueue(json!({"message": message.json})))
        });
        message
    }
}

/// The message as it stands after its text or caption has been changed.
pub(super) fn edited(message: &Posted, text: &str) -> Value {
    let mut edited = message.json.clone();
    let typed = message_json(message.id, message.chat, BOT_ID, text);
    let fields = if edited.get("text").is_some() { ["text", "entities"] } else { ["caption", "caption_entities"] };
    for (field, source) in fields.into_iter().zip(["text", "entities"]) {
        edited.as_object_mut().unwrap().remove(field);
        if let Some(value) = typed.get(source) {
            edited[field] = value.clone();
        }
    }
    edited["edit_date"] = Utc::now().timestamp().into();
    edited
}

pub(super) fn is_heard(state: &State, message: &Posted) -> bool {
    !state.privacy_mode || state.has_rights_in(message.chat) || passes_privacy_mode(&message.json)
}

/// A plain `@handle` does not pass: the strictest of the behaviours that people report.
fn passes_privacy_mode(message: &Value) -> bool {
    let first_word = message["text"].as_str().and_then(|text| text.split_whitespace().next()).unwrap_or_default();
    let our_command = first_word.starts_with('/') && first_word.to_lowercase().ends_with(&format!("@{HANDLE}"));
    let replied = &message["reply_to_message"];
    our_command || (replied["from"]["id"] == BOT_ID && replied.get("forum_topic_created").is_none())
}
