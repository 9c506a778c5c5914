//! A message from someone other than the bot, built field by field.

use serde_json::Value;

use super::state::{self, State};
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
