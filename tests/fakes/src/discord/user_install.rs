//! An application that a user has installed, whose commands they can use in any chat.

use serde_json::{Value, json};

use super::{Discord, kind, rest::items, state::State};

/// The bot is not in this server, so the gateway tells it of nothing there but its commands.
pub const FOREIGN_SERVER: u64 = 700_000_000_000_000_001;
pub const USER_INSTALL: u8 = 1;
pub const MESSAGE_COMMAND: u8 = 3;
pub const MAX_FOLLOW_UPS: usize = 5;

impl State {
    pub fn install_types(&self) -> Value {
        if self.allows_user_install { json!({"0": {}, "1": {}}) } else { json!({"0": {}}) }
    }

    fn use_users_command(&mut self, channel: u64, sender: u64, kind: u8, mut data: Value) -> u64 {
        let is_wanted =
            |it: &&Value| it["type"] == kind && items(&it["integration_types"]).contains(&json!(USER_INSTALL));
        let command = self.commands.iter().find(is_wanted).expect("a user install has such a command");
        for field in ["id", "type", "name"] {
            data[field] = command[field].clone();
        }
        if let Some(option) = data.pointer_mut("/options/0") {
            option["name"] = command["options"][0]["name"].clone();
        }
        self.interact_through(USER_INSTALL, channel, sender, data, None)
    }
}

impl Discord {
    /// Ticks "User Install" in the developer portal.
    pub fn allow_user_install(&self) {
        self.state.change(|state| state.allows_user_install = true);
    }

    pub fn foreign_channel(&self) -> u64 {
        let fields = json!({"type": kind::TEXT, "name": "foreign", "guild_id": FOREIGN_SERVER.to_string()});
        self.state.change(|state| state.add_channel(fields))
    }

    /// Uses the user install's slash command, and returns the id of the interaction.
    pub fn ask_as_user(&self, channel: u64, sender: u64, question: &str) -> u64 {
        let data = json!({"options": [{"type": 3, "value": question}]});
        self.state.change(|state| state.use_users_command(channel, sender, 1, data))
    }

    /// Picks the user install's entry in a message's menu, and returns the id of the interaction.
    pub fn pick_in_message_menu(&self, channel: u64, sender: u64, message: u64) -> u64 {
        self.state.change(|state| {
            let target = &state.channels[&channel].history[&message];
            let data =
                json!({"target_id": message.to_string(), "resolved": {"messages": {message.to_string(): target}}});
            state.use_users_command(channel, sender, MESSAGE_COMMAND, data)
        })
    }
}
