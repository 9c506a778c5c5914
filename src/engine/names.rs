//! The one lookup for what people and chats are called.
//!
//! A name is taken from the latest stored message that shows it. So it follows a renaming, and goes when those
//! messages are erased or expire.

use anyhow::Result;
use pinchbot_base::{
    ids::Id,
    scope::{Room, Scope, SessionKey},
};
use pinchbot_common::{Address, ChatId, Envelope, UserId, Venue};
use pinchbot_store::{Breakdown, Db, Recipient, Request};

use crate::{
    app::App,
    notice::{Name, Title},
    reading::room_name,
};

/// The chat that a session belongs to.
pub async fn of_chat(db: &Db, session: &SessionKey) -> Result<Name> {
    let chat = session.chat();
    let title = if chat.is_private() {
        Some(Title::PrivateChat { agent: chat.agent().to_owned() })
    } else {
        db.last_envelope(&chat).await?.and_then(|(_, envelope)| title_in(&envelope))
    };
    Ok(Name { id: chat.0, title })
}

/// The chat in which this message was written.
pub fn of_place(envelope: &Envelope) -> Name {
    Name { id: envelope.trusted.address.chat.to_string(), title: title_in(envelope) }
}

pub async fn of_address(db: &Db, account: &str, address: &Address) -> Result<Name> {
    let title = db.last_envelope_at(account, address).await?.as_ref().and_then(title_in);
    Ok(Name { id: Recipient::Chat(address.clone()).to_string(), title })
}

pub async fn of_recipient(db: &Db, account: &str, recipient: &Recipient) -> Result<Name> {
    match recipient {
        Recipient::Chat(address) => of_address(db, account, address).await,
        Recipient::Person(person) => {
            let title = db.last_name_of(platform_of(account), person).await?.map(Title::DirectChat);
            Ok(Name { id: recipient.to_string(), title })
        }
    }
}

/// `account` may also be just the platform's name.
pub async fn of_person(db: &Db, account: &str, person: &UserId) -> Result<Name> {
    let title = db.last_name_of(platform_of(account), person).await?.map(Title::Person);
    Ok(Name { id: person.to_string(), title })
}

/// For a row of the usage figures. `None` unless it is about a chat or a person.
pub async fn in_usage(db: &Db, by: Breakdown, key: &str) -> Result<Option<Name>> {
    Ok(match (by, key.split_once(':')) {
        (Breakdown::Chat, _) => Some(of_chat(db, &SessionKey(key.to_owned())).await?),
        (Breakdown::Person, Some((platform, id))) => Some(of_person(db, platform, &UserId::new(id)).await?),
        _ => None,
    })
}

/// For an id that may be a person's or a chat's.
pub async fn of_id(db: &Db, account: &str, id: &str) -> Result<Name> {
    let person = of_person(db, account, &UserId::new(id)).await?;
    if person.title.is_some() {
        return Ok(person);
    }
    of_address(db, account, &ChatId::new(id).into()).await
}

/// The people and groups that have asked to be let in lately, each with its account. Nothing else has their names.
pub async fn of_applicants(db: &Db) -> Result<Vec<(String, Name)>> {
    const MAX_READ: u32 = 500;
    let mut names = Vec::new();
    for approval in db.requests_to_come_in(MAX_READ).await? {
        names.push((approval.account, in_request(db, &approval.request).await?));
    }
    Ok(names)
}

/// Whom a request would let in, where it would send or write something, or else the chat that made it.
pub async fn in_request(db: &Db, request: &Request) -> Result<Name> {
    Ok(match request {
        Request::Pair { person, name, .. } => Name { id: person.to_string(), title: Some(Title::Person(name.clone())) },
        Request::Room { chat, title } => Name { id: chat.to_string(), title: Some(Title::Room(title.clone())) },
        Request::Relay { target, .. } => Name { id: target.session.0.clone(), ..of_chat(db, &target.session).await? },
        Request::Send { account, recipient, .. } => {
            Name { id: format!("{account}:{recipient}"), ..of_recipient(db, account, recipient).await? }
        }
        Request::Edit { room: Some(room), .. } => of_chat(db, room).await?,
        Request::Edit { session, .. } => of_chat(db, session).await?,
        Request::Action { session, action, .. } => match action.other_room() {
            Some(room) => Name { id: room.session.0.clone(), ..of_chat(db, &room.session).await? },
            None => of_chat(db, session).await?,
        },
    })
}

/// Reads `main`, a session's key or `telegram:ID` as a chat of this agent. `None` if it is none of these.
pub async fn chat_with_id(app: &App, agent: &str, typed: &str) -> Result<Option<SessionKey>> {
    if typed == "main" {
        return Ok(Some(Scope::Private.first_session(agent)));
    }
    let key = SessionKey(typed.to_owned());
    if key.agent() == agent && typed.contains(':') {
        return Ok(Some(key.chat()).filter(|_| !typed.contains(char::is_control)));
    }
    let id = Id::parse(typed);
    let Some(account) = app.accounts.iter().find(|account| id.is_on(&account.connector)) else {
        return Ok(None);
    };
    let grants = app.store.read().grants().await?;
    let chat = ChatId::new(id.value);
    let room = Room::new(account.connector.name, grants.first_id(&account.name, &chat).as_str());
    Ok(Some(Scope::Shared(room).first_session(agent)))
}

fn title_in(envelope: &Envelope) -> Option<Title> {
    let name = room_name(envelope)?.clone();
    Some(if envelope.trusted.venue == Venue::Direct { Title::DirectChat(name) } else { Title::Room(name) })
}

fn platform_of(account: &str) -> &str {
    account.split_once('/').map_or(account, |(platform, _)| platform)
}
