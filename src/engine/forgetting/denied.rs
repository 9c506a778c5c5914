//! Takes a denied person's lines out of what the model is sent. The record keeps them, since a denial can be undone.

use anyhow::Result;
use pinchbot_base::scope::{Room, Scope, SessionKey};
use pinchbot_common::UserId;
use pinchbot_store::{Correction, CorrectionKind};

use crate::{account::Account, app::Change};

/// What `why` then says of their overheard messages.
const RULE: &str = "the sender has been denied since";

/// In one room, or else in all of the account's.
pub async fn drop_from_context(
    change: &mut Change<'_>,
    account: &Account,
    person: &UserId,
    room: Option<&Room>,
) -> Result<()> {
    let app = change.app;
    let mut sessions = Vec::new();
    for keys in app.agents.iter().flat_map(|agent| ranges_of_keys(&agent.id, account, room)) {
        sessions.extend(change.db.refuse_chatter_of(&account.name, person, &keys, RULE).await?);
        sessions.extend(change.db.histories_naming(person, &keys).await?);
    }
    for (session, said_at) in sessions.into_iter().filter(|(session, _)| session.account() == account.id()) {
        let correction = Correction { kind: CorrectionKind::Denied(person.clone()), said_at };
        change.db.add_correction(&session, &correction).await?;
        change.wake_session(session);
    }
    Ok(())
}

/// The first and last keys of an agent's sessions in the room, or in all rooms on the account's platform.
fn ranges_of_keys(agent: &str, account: &Account, room: Option<&Room>) -> Vec<[SessionKey; 2]> {
    let chat_of = |room: Room| Scope::Shared(room).first_session(agent);
    let Some(room) = room else {
        // No room's name has a character that sorts after `~`.
        let first = chat_of(Room::new(account.connector.name, ""));
        let last = SessionKey(format!("{}~", first.as_str()));
        return vec![[first, last]];
    };
    let chat = chat_of(room.clone());
    vec![SessionKey::bounds_of(chat.as_str()), [chat.clone(), chat]]
}
