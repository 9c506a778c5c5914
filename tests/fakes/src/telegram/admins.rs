//! A group's admins and members, and what an admin bot can do to them.

use serde_json::{Value, json};

use super::{
    BOT_ID, Telegram,
    message::{message_json, user},
    params::{Outcome, chat_id, integer, require},
    state::State,
};

/// The rights that the bot asks about. It has them all where it is an admin.
pub const ALL_RIGHTS: &[&str] = &["can_change_info", "can_delete_messages", "can_pin_messages", "can_restrict_members"];

impl Telegram {
    /// Makes someone an admin with these fields set, such as `can_pin_messages` or `is_anonymous`.
    pub fn promote(&self, group: i64, person: i64, rights: &[&'static str]) {
        self.state.change(|state| state.admins.insert((group, person), rights.to_vec()));
    }

    pub fn demote(&self, group: i64, person: i64) {
        self.state.change(|state| state.admins.remove(&(group, person)));
    }

    /// Announces people who join together, each with their name. Privacy mode lets this through.
    pub fn join(&self, group: i64, people: &[(i64, &str)]) {
        let member = |(id, name): &(i64, &str)| json!({"id": id, "is_bot": false, "first_name": name});
        self.state.change(|state| {
            let mut notice = message_json(state.new_message(group), group, people[0].0, "");
            notice["new_chat_members"] = people.iter().map(member).collect();
            state.enqueue(json!({"message": notice}));
        });
    }

    pub fn has_left(&self, group: i64, person: i64) -> bool {
        self.state.read(|state| state.left.contains(&(group, person)))
    }

    /// In Unix time.
    pub fn muted_until(&self, group: i64, person: i64) -> Option<i64> {
        self.state.read(|state| state.muted_until.get(&(group, person)).copied())
    }

    pub fn shows(&self, chat: i64, message: i64) -> bool {
        self.state.read(|state| state.messages.contains(&(chat, message)))
    }
}

fn member(state: &State, chat: i64, person: i64) -> Value {
    let as_bot = (person == BOT_ID && state.admin_in.contains(&chat)).then_some(ALL_RIGHTS);
    let Some(rights) = state.admins.get(&(chat, person)).map(Vec::as_slice).or(as_bot) else {
        let status = if state.left.contains(&(chat, person)) { "left" } else { "member" };
        return json!({"user": user(person), "status": status});
    };
    let mut admin = json!({"user": user(person), "status": "administrator"});
    for field in ALL_RIGHTS.iter().chain(&["is_anonymous"]) {
        admin[field] = rights.contains(field).into();
    }
    admin
}

pub(super) fn get_member(state: &State, params: &Value) -> Outcome {
    Ok(member(state, chat_id(state, params)?, integer(params, "user_id")?))
}

pub(super) fn list(state: &State, params: &Value) -> Outcome {
    let chat = chat_id(state, params)?;
    require(chat < 0, "there are no administrators in the private chat")?;
    let people = state.admins.keys().filter(|(group, _)| *group == chat).map(|(_, person)| *person);
    Ok(people.chain(state.admin_in.contains(&chat).then_some(BOT_ID)).map(|it| member(state, chat, it)).collect())
}

/// Serves `restrictChatMember`, which has `permissions`, and `unbanChatMember`, which removes a member.
pub(super) fn restrict_or_remove(state: &mut State, params: &Value) -> Outcome {
    let member = (chat_id(state, params)?, integer(params, "user_id")?);
    require(state.has_rights_in(member.0), "not enough rights to restrict/unrestrict chat member")?;
    require(!state.admins.contains_key(&member), "user is an administrator of the chat")?;
    if params["permissions"].is_object() {
        state.muted_until.insert(member, integer(params, "until_date")?);
    } else {
        state.left.insert(member);
    }
    Ok(true.into())
}
