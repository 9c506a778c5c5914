//! `/deny` and `/allow` from a chat's admin. They are about one person in that room, and nothing else.

use anyhow::Result;
use pinchbot_base::ids::Id;
use pinchbot_common::{Trusted, UserId};
use pinchbot_store::RoomDecision;

use crate::{
    app::Change,
    approvals, forgetting,
    gate::{Gate, Incoming},
    notice::{Name, Title, without_links},
};

/// Every denial is held in memory.
const MAX_DENIED: usize = 1000;

/// The person whose id or mention was typed, or else the author of the message replied to.
pub(super) fn person_meant(gate: &Gate<'_>, command: &Trusted, typed: &str) -> Option<UserId> {
    if typed.is_empty() {
        return command.reply_to.as_ref()?.author.clone();
    }
    let connector = &gate.account.connector;
    let id = Id::parse(typed);
    let is_here = id.platform.is_none() || id.is_on(connector);
    let is_role = typed.contains("<@&");
    (is_here && !is_role && (connector.is_id)(&id.value)).then(|| UserId::new(id.value))
}

pub(super) async fn set_access(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    typed: &str,
    is_denied: bool,
) -> Result<String> {
    let command = &message.envelope.trusted;
    let language = message.language;
    let account = gate.account;
    let Some(person) = person_meant(gate, command, typed) else { return Ok(language.room_access_usage()) };
    // A name that was looked up might come from another chat.
    let replied_to = message.envelope.content.quoted_author.as_ref().filter(|_| typed.is_empty());
    let title = replied_to.map(without_links).map(Title::Person);
    let who = language.name_with_id(&Name { id: person.to_string(), title });
    let room = gate.room_id(command);
    let settings = gate.room_settings();
    if !is_denied && settings.and_then(|it| it.denial(&room, &person)).is_none() {
        return Ok(language.not_denied_here(&who));
    }
    if is_denied {
        let owners = [account.owners(gate.grants), gate.agent.owners(account, gate.grants)];
        if owners.iter().any(|owners| owners.contains(&person)) {
            return Ok(language.owner_cannot_be_denied());
        }
        if settings.is_some_and(|it| it.count_denied(&room) >= MAX_DENIED) {
            return Ok(language.too_many_denied(MAX_DENIED));
        }
        forgetting::drop_from_context(change, account, &person, message.session.room().as_ref()).await?;
        approvals::recheck_running_turns(change).await?;
    }
    let answer = if is_denied { language.denied_here(&who, person.as_str()) } else { language.allowed_here(&who) };
    change.db.decide_in_room(&account.name, RoomDecision::Access { room, person, is_denied }).await?;
    Ok(answer)
}
