//! A message from someone other than the bot, built field by field.

use serde_json::{Value, json};

use super::{
    messages::VOICE,
    state::{self, State},
};
use crate::Watched;

#[must_use = "nothing is posted until `send`"]
pub struct Draft<'a> {
    state: &'a Watched<State>,
    channel: u64,
    sender: u64,
    fields: Value,
    roles: Option<Vec<String>>,
    reply_to: Option<u64>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(state: &'a Watched<State>, channel: u64, sender: u64, text: &str) -> Self {
        Self { state, channel, sender, fields: state::draft(sender, text), roles: None, reply_to: None }
    }

    /// The sender's display name.
    pub fn name(mut self, name: &str) -> Self {
        self.fields["author"]["global_name"] = name.into();
        self
    }

    /// The sender is another bot.
    pub fn bot(mut self) -> Self {
        self.fields["author"]["bot"] = true.into();
        self
    }

    /// The sender has these roles, from now on.
    pub fn roles(mut self, roles: &[u64]) -> Self {
        self.roles = Some(roles.iter().map(u64::to_string).collect());
        self
    }

    pub fn reply_to(mut self, message: u64) -> Self {
        self.reply_to = Some(message);
        self
    }

    /// Adds a file, which the fake then serves.
    pub fn attach(mut self, name: &str, content_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let attachment = self.state.change(|state| state.store_file(self.channel, name, content_type, bytes.into()));
        self.fields["attachments"].as_array_mut().unwrap().push(attachment);
        self
    }

    pub fn voice_note(self, bytes: impl Into<Vec<u8>>) -> Self {
        self.attach("voice-message.ogg", "audio/ogg", bytes).with("flags", VOICE)
    }

    /// A still sticker with this picture.
    pub fn sticker(self, name: &str, png: impl Into<Vec<u8>>) -> Self {
        let id = self.state.change(|state| state.store_sticker(png.into()));
        self.with("sticker_items", json!([{"id": id.to_string(), "name": name, "format_type": 1}]))
    }

    pub fn poll(self, question: &str, answers: &[&str]) -> Self {
        let answers: Vec<_> = answers.iter().map(|text| json!({"poll_media": {"text": text}})).collect();
        self.with("poll", json!({"question": {"text": question}, "answers": answers}))
    }

    /// Makes all that was added so far the content of a forward.
    pub fn forwarded(mut self) -> Self {
        let mut inner = std::mem::replace(&mut self.fields, state::draft(self.sender, ""));
        self.fields["author"] = inner.as_object_mut().unwrap().remove("author").unwrap();
        self.with("message_reference", json!({"type": 1, "message_id": "4"}))
            .with("message_snapshots", json!([{"message": inner}]))
    }

    /// Sets any field of the message.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields[field] = value.into();
        self
    }

    /// Returns the message's id.
    pub fn send(self) -> u64 {
        self.state.change(|state| {
            state.roles.extend(self.roles.map(|roles| (self.sender, roles)));
            state.post(self.channel, self.fields, self.reply_to)
        })
    }
}
