//! The bot's own messages, as the record keeps them. Its notices, reports and questions to the owner are left out.

use anyhow::Result;
use chrono::Utc;
use pinchbot_base::{
    provenance::Source,
    scope::{Scope, SessionKey},
};
use pinchbot_common::{Address, MessageId, Trusted, UserId, Venue};
use pinchbot_store::{Db, Origin, OutboundPart, Recipient, RecordedMessage, Recording};

use super::words;
use crate::{
    account::Account,
    app::{App, Change},
    gate, sessions,
};

/// For what a turn or a job says in its own chat.
pub fn recording_in(origin: &Origin) -> Recording {
    recording_from(origin, source_of_ours(&origin.session, origin.is_exposed))
}

/// Like [`recording_in`], for words whose source is known.
pub fn recording_from(origin: &Origin, source: Source) -> Recording {
    Recording::In {
        session: origin.session.clone(),
        source,
        asker: asker_in(&origin.session, &origin.message.sender.id),
    }
}

/// Only a room's record says whom the bot answered, since only there can one person be forgotten.
pub(super) fn asker_in(session: &SessionKey, person: &UserId) -> Option<UserId> {
    (!session.is_private()).then(|| person.clone())
}

/// In a room, anyone may have put the words into the bot's mouth.
pub(super) fn source_of_ours(session: &SessionKey, is_exposed: bool) -> Source {
    if session.is_private() { Source::of_turn(is_exposed) } else { Source::Outside }
}

/// What the record is to keep of a part that has just been delivered.
///
/// A room's next turn hears a post that came from elsewhere. That needs a change that locks everything.
pub async fn sent(
    change: &mut Change<'_>,
    account: &Account,
    recipient: &Recipient,
    part: &OutboundPart,
    (address, message): (&Address, &MessageId),
) -> Result<Option<RecordedMessage>> {
    let is_hidden = part.interaction.as_ref().is_some_and(|it| it.is_private || it.is_call);
    let Some(recording) = part.recording.as_ref().filter(|_| !is_hidden) else { return Ok(None) };
    let text = words::of_body(&*account.platform, &part.body);
    let (session, source, asker, address) = match recording {
        Recording::In { session, source, asker } => (session.clone(), *source, asker.clone(), address.clone()),
        Recording::WhereShown => {
            let Some(place) = origin_at(change.app, &change.db, account, recipient, address).await? else {
                return Ok(None);
            };
            if place.scope != Scope::Private {
                sessions::note_posted(change, &place, message, &text).await?;
            }
            (place.session, Source::Outside, None, place.message.address)
        }
    };
    Ok(Some(RecordedMessage {
        account: account.name.clone(),
        address: Some(address),
        message: Some(message.clone()),
        is_ours: true,
        asker,
        ..RecordedMessage::new(&session, Utc::now(), source, text)
    }))
}

/// The conversation that a person's message at this address would join. `None` if it is not certain who reads there.
pub async fn origin_at(
    app: &App,
    db: &Db,
    account: &Account,
    recipient: &Recipient,
    address: &Address,
) -> Result<Option<Origin>> {
    let Some(message) = example_at(app, db, account, recipient, address).await? else { return Ok(None) };
    let grants = db.grants().await?;
    let agent = gate::route(&app.config.settings, &app.agents, account, &grants, &message);
    let from_owner = agent.owners(account, &grants).contains(&message.sender.id);
    let first_id = grants.first_id(&account.name, &message.address.chat);
    let scope = Scope::of(account.connector.name, first_id, &message, from_owner);
    Ok(Some(Origin {
        session: scope.session(&agent.id, account.id(), &message),
        scope,
        message,
        from_owner,
        ..Origin::of_owner(&agent.id, &account.name, UserId::new(""))
    }))
}

/// A message such as a person would write at this address.
async fn example_at(
    app: &App,
    db: &Db,
    account: &Account,
    recipient: &Recipient,
    address: &Address,
) -> Result<Option<Trusted>> {
    let made_up = |sender: UserId, venue| {
        let direct = Origin::of_owner("", &account.name, sender).message;
        Trusted { address: address.clone(), venue, ..direct }
    };
    if let Recipient::Person(person) = recipient {
        return Ok(Some(made_up(person.clone(), Venue::Direct)));
    }
    let known = db.sample_of(&account.name, &address.chat).await?.map(|it| it.trusted);
    if !account.connector.has_servers {
        // A direct chat has its person's id, and every topic has the readers of its group.
        let person = UserId::new(&address.chat);
        let grants = db.grants().await?;
        let is_an_owners = app.agents.iter().any(|agent| agent.owners(account, &grants).contains(&person));
        let is_direct = is_an_owners || known.is_some_and(|it| it.venue == Venue::Direct);
        return Ok(Some(made_up(person, if is_direct { Venue::Direct } else { Venue::Group })));
    }
    // In a server a thread may be private, and goes by its own id whatever channel is named with it.
    if let Some(known) = known.filter(|_| address.thread.is_none()) {
        let venue = known.venue.server().cloned().map_or(known.venue.clone(), Venue::Channel);
        return Ok(Some(Trusted { address: address.clone(), venue, ..known }));
    }
    let id = address.thread.as_ref().map_or(address.chat.as_str(), |thread| thread.as_str());
    if let Some(in_thread) = db.sample_of_thread(&account.name, id).await? {
        return Ok(Some(in_thread.trusted));
    }
    Ok(address.thread.is_none().then(|| made_up(UserId::new(""), Venue::Group)))
}
