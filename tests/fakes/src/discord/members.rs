//! A server's roles and members, and the permissions of the bot. Every server has the same ones.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::{
    BOT_ID, BOT_NAME, BOT_ROLE, Discord, SERVER_ID, permissions,
    rest::{Refusal, invalid, require},
    state::{State, user},
};

pub const KICK_MEMBERS: u64 = 1 << 1;
pub const ADMINISTRATOR: u64 = 1 << 3;
pub const MANAGE_SERVER: u64 = 1 << 5;
pub const ADD_REACTIONS: u64 = 1 << 6;
pub const MANAGE_MESSAGES: u64 = 1 << 13;
pub const ATTACH_FILES: u64 = 1 << 15;
pub const MANAGE_ROLES: u64 = 1 << 28;
pub const CREATE_THREADS: u64 = 1 << 35;
pub const TIME_OUT_MEMBERS: u64 = 1 << 40;
pub const SEND_POLLS: u64 = 1 << 49;
pub const PIN_MESSAGES: u64 = 1 << 51;

/// What the invite link asks for, as far as the fake enforces it.
const INVITED_WITH: u64 =
    ADD_REACTIONS | ATTACH_FILES | permissions::READ_HISTORY | CREATE_THREADS | SEND_POLLS | PIN_MESSAGES;
pub const SERVER_OWNER: u64 = 700_000_000_000_000_001;
pub const BOT_ROLE_POSITION: i64 = 50;

#[derive(Default)]
pub struct Members {
    roles: Vec<Value>,
    given_to_bot: u64,
    taken_from_bot: u64,
    left: HashSet<u64>,
    timed_out_until: HashMap<u64, String>,
    pub has_intent: bool,
}

impl Members {
    fn of_bot(&self) -> u64 {
        (INVITED_WITH | self.given_to_bot) & !self.taken_from_bot
    }

    pub fn bot_has(&self, permission: u64) -> bool {
        self.of_bot() & permission == permission
    }

    pub fn require(&self, permission: u64) -> Result<(), Refusal> {
        require(self.bot_has(permission), Refusal(403, 50013, "Missing Permissions"))
    }
}

impl Discord {
    /// Adds a role, and returns its id.
    pub fn role(&self, name: &str, position: i64, permissions: u64) -> u64 {
        self.state.change(|state| {
            let id = state.next_id();
            state.members.roles.push(role(id, name, position, permissions));
            id
        })
    }

    /// In place of those that the person had. The bot is not told.
    pub fn set_roles(&self, person: u64, roles: &[u64]) {
        self.state.change(|state| state.roles.insert(person, roles.iter().map(u64::to_string).collect()));
    }

    pub fn has_role(&self, person: u64, role: u64) -> bool {
        self.state.read(|state| state.roles.get(&person).is_some_and(|roles| roles.contains(&role.to_string())))
    }

    pub fn give_bot(&self, permissions: u64) {
        self.state.change(|state| state.members.given_to_bot |= permissions);
    }

    pub fn take_from_bot(&self, permissions: u64) {
        self.state.change(|state| state.members.taken_from_bot |= permissions);
    }

    /// Turns the members intent on in the application's settings. A session must still ask for it.
    pub fn allow_members_intent(&self) {
        self.state.change(|state| state.members.has_intent = true);
    }

    /// Someone joins the first server.
    pub fn join(&self, person: u64, name: &str) {
        let mut member = json!({"guild_id": SERVER_ID.to_string(), "user": user(person), "roles": []});
        member["user"]["global_name"] = name.into();
        self.dispatch("GUILD_MEMBER_ADD", member);
    }

    pub fn has_left(&self, person: u64) -> bool {
        self.state.read(|state| state.members.left.contains(&person))
    }

    /// `until` is a time in RFC 3339.
    pub fn time_out(&self, person: u64, until: &str) {
        self.state.change(|state| state.members.timed_out_until.insert(person, until.into()));
    }

    pub fn timed_out_until(&self, person: u64) -> Option<String> {
        self.state.read(|state| state.members.timed_out_until.get(&person).cloned())
    }

    pub fn shows(&self, channel: u64, message: u64) -> bool {
        self.state.read(|state| state.channels[&channel].history.contains_key(&message))
    }
}

fn role(id: u64, name: &str, position: i64, permissions: u64) -> Value {
    json!({
        "id": id.to_string(), "name": name, "position": position, "permissions": permissions.to_string(),
        "managed": id == BOT_ROLE,
    })
}

pub fn server(state: &State, id: u64) -> Value {
    let everyone = role(id, "@everyone", 0, permissions::of_everyone(state));
    let own = role(BOT_ROLE, BOT_NAME, BOT_ROLE_POSITION, state.members.of_bot());
    let roles: Vec<_> = [everyone, own].into_iter().chain(state.members.roles.clone()).collect();
    json!({"id": id.to_string(), "owner_id": SERVER_OWNER.to_string(), "roles": roles})
}

pub fn member(state: &State, id: u64) -> Result<Value, Refusal> {
    require(!state.members.left.contains(&id), Refusal(404, 10007, "Unknown Member"))?;
    let mut roles = state.roles.get(&id).cloned().unwrap_or_default();
    roles.extend((id == BOT_ID).then(|| BOT_ROLE.to_string()));
    let until = state.members.timed_out_until.get(&id);
    Ok(json!({"user": user(id), "nick": null, "roles": roles, "communication_disabled_until": until}))
}

pub fn time_out(state: &mut State, id: u64, body: &Value) -> Result<Value, Refusal> {
    state.members.require(TIME_OUT_MEMBERS)?;
    let until = body["communication_disabled_until"].as_str().ok_or(invalid("communication_disabled_until"))?;
    state.members.timed_out_until.insert(id, until.into());
    member(state, id)
}

pub fn kick(state: &mut State, id: u64) -> Result<Value, Refusal> {
    state.members.require(KICK_MEMBERS)?;
    member(state, id)?;
    state.members.left.insert(id);
    Ok(Value::Null)
}

pub fn give_role(state: &mut State, id: u64, role: &str) -> Result<Value, Refusal> {
    state.members.require(MANAGE_ROLES)?;
    require(state.members.roles.iter().any(|it| it["id"] == role), Refusal(404, 10011, "Unknown Role"))?;
    state.roles.entry(id).or_default().push(role.into());
    Ok(Value::Null)
}
