//! Who may read a server's channels. The fake reports this, and does not enforce it.

use serde_json::{Value, json};

use super::{Discord, state::State};

pub const VIEW_CHANNEL: u64 = 1 << 10;
pub const READ_HISTORY: u64 = 1 << 16;
const SEND_MESSAGES: u64 = 1 << 11;

impl Discord {
    /// Allows and denies permissions to a role in one channel. The role `@everyone` has its server's id.
    pub fn overwrite(&self, channel: u64, role: u64, allow: u64, deny: u64) {
        let overwrite =
            json!({"id": role.to_string(), "type": 0, "allow": allow.to_string(), "deny": deny.to_string()});
        self.change_channel(channel, "permission_overwrites", json!([overwrite]));
    }

    /// Takes permissions from `@everyone`, in every server.
    pub fn deny_everyone(&self, permissions: u64) {
        self.state.change(|state| state.denied_to_everyone = permissions);
    }

    /// Sets one field, without telling the bot.
    pub fn change_channel(&self, channel: u64, field: &str, value: Value) {
        self.state.change(|state| state.channels.get_mut(&channel).unwrap().fields[field] = value);
    }
}

/// Threads are not listed.
pub fn channels(state: &State, server: u64) -> Value {
    let listed = state.channels.values().filter(|channel| channel.server() == Some(server) && !channel.is_thread());
    listed.map(|channel| channel.json()).collect()
}

pub fn of_everyone(state: &State) -> u64 {
    (VIEW_CHANNEL | READ_HISTORY | SEND_MESSAGES) & !state.denied_to_everyone
}

pub fn everyone_role(state: &State, server: u64) -> Value {
    let permissions = of_everyone(state);
    json!({"id": server.to_string(), "name": "@everyone", "permissions": permissions.to_string()})
}
