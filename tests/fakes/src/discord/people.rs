//! What people do. All of it also works while the bot is down.

use chrono::Utc;
use serde_json::{Value, json};

use super::{Discord, Draft, state};

impl Discord {
    /// Posts a plain message, and returns its id.
    pub fn say(&self, channel: u64, sender: u64, text: &str) -> u64 {
        self.message(channel, sender, text).send()
    }

    pub fn message(&self, channel: u64, sender: u64, text: &str) -> Draft<'_> {
        Draft::new(&self.state, channel, sender, text)
    }

    /// Sets the language of someone's app. Discord gives it with their commands and presses, and not with messages.
    pub fn set_locale(&self, person: u64, locale: &str) {
        self.state.change(|state| state.locales.insert(person, locale.to_owned()));
    }

    /// Several messages go in one bulk event.
    pub fn delete(&self, channel: u64, messages: &[u64]) {
        self.state.change(|state| {
            let place = state.channels.get_mut(&channel).unwrap();
            place.history.retain(|id, _| !messages.contains(id));
            let ids: Vec<_> = messages.iter().map(u64::to_string).collect();
            let (kind, event) = match ids.as_slice() {
                [id] => ("MESSAGE_DELETE", place.locate(json!({"id": id}))),
                _ => ("MESSAGE_DELETE_BULK", place.locate(json!({"ids": ids}))),
            };
            state.dispatch(kind, event);
        });
    }

    pub fn edit(&self, channel: u64, message: u64, text: &str) {
        let mentions = state::draft(0, text)["mentions"].take();
        self.update(channel, message, json!({"content": text, "mentions": mentions, "edited_timestamp": Utc::now()}));
    }

    /// Changes these fields of a message, as a link preview or a pin does.
    pub fn update(&self, channel: u64, message: u64, fields: Value) {
        self.state.change(|state| {
            let stored = state.message_mut(channel, message).unwrap().as_object_mut().unwrap();
            stored.extend(fields.as_object().unwrap().clone());
            state.announce("MESSAGE_UPDATE", channel, message);
        });
    }

    /// A custom emoji is `name:id`.
    pub fn react(&self, channel: u64, message: u64, sender: u64, emoji: &str) {
        self.state.change(|state| state.announce_reaction(channel, message, sender, emoji));
    }

    /// Chooses an answer, or takes it back. Answers are counted from 1.
    pub fn vote(&self, channel: u64, poll: u64, voter: u64, answer: u8, is_chosen: bool) {
        let kind = if is_chosen { "MESSAGE_POLL_VOTE_ADD" } else { "MESSAGE_POLL_VOTE_REMOVE" };
        let vote = json!({"user_id": voter.to_string(), "message_id": poll.to_string(), "answer_id": answer});
        self.state.change(|state| {
            let event = state.channels[&channel].locate(vote);
            state.dispatch(kind, event);
        });
    }

    /// Presses a button, and returns the id of the interaction.
    pub fn press(&self, channel: u64, message: u64, sender: u64, data: &str) -> u64 {
        let data = json!({"component_type": 2, "custom_id": data});
        self.state.change(|state| state.interact(channel, sender, data, Some(message)))
    }

    /// Picks a command from the menu, and returns the id of the interaction. An empty `argument` is left out.
    ///
    /// Panics at what Discord's client would not let anyone send.
    pub fn slash(&self, channel: u64, sender: u64, name: &str, argument: &str) -> u64 {
        self.state.change(|state| {
            let command = state.commands.iter().find(|command| command["name"] == name).expect("it is in the menu");
            let mut data = json!({"id": command["id"], "type": 1, "name": name});
            if !argument.is_empty() {
                let option = command["options"].get(0).expect("it takes an argument");
                let choices = option["choices"].as_array();
                assert!(
                    choices.is_none_or(|all| all.iter().any(|choice| choice["value"] == argument)),
                    "no such choice"
                );
                data["options"] = json!([{"type": 3, "name": option["name"], "value": argument}]);
                for user in state::draft(sender, argument)["mentions"].as_array().unwrap() {
                    data["resolved"]["users"][user["id"].as_str().unwrap()] = user.clone();
                }
            }
            state.interact(channel, sender, data, None)
        })
    }

    /// Sends any event, however malformed.
    pub fn dispatch(&self, kind: &str, data: Value) {
        self.state.change(|state| state.dispatch(kind, data));
    }
}
