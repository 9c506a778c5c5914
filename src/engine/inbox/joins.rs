//! Greets those who join, in each room that has a welcome. It costs no model call.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::{Address, JoinedPlace, Joins, Untrusted, UserId};
use pinchbot_store::{Subject, Welcome};

use crate::{app::Change, gate::Gate, notice::as_name, outbox};

/// In a flood of joins, a room gets this many greetings in each period.
const MAX_GREETINGS: usize = 5;
const PERIOD: TimeDelta = TimeDelta::minutes(10);
/// Someone who leaves and comes back within this time is not greeted again.
const REMEMBERED: TimeDelta = TimeDelta::days(1);
const MAX_NAMES: usize = 10;
/// How often one text may have the names put in.
const MAX_PLACES_FOR_NAMES: usize = 3;

pub(super) async fn greet(gate: &Gate<'_>, change: &mut Change<'_>, joins: &Joins) -> Result<()> {
    let Some(settings) = gate.room_settings() else { return Ok(()) };
    let welcomes: Vec<_> = match &joins.place {
        JoinedPlace::Group(chat) => {
            let welcome = settings.welcome(gate.grants.first_id(&gate.account.name, chat));
            // The group's id may have changed since the welcome was set.
            Vec::from_iter(welcome.map(|it| (it, Address { chat: chat.clone(), ..it.command.address.clone() })))
        }
        JoinedPlace::Server(server) => {
            let in_server = settings.welcomes().filter(|it| it.command.venue.server() == Some(server));
            in_server.map(|it| (it, it.command.address.clone())).collect()
        }
    };
    for (welcome, address) in welcomes {
        // The owner may since have denied the room, or whoever set its welcome.
        if gate.lets_in(&welcome.command) {
            greet_in(gate, change, welcome, &address, &joins.people).await?;
        }
    }
    Ok(())
}

async fn greet_in(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    welcome: &Welcome,
    address: &Address,
    people: &[(UserId, Untrusted)],
) -> Result<()> {
    let account = &gate.account.name;
    let topic = format!("welcome {account} {}", gate.room_id(&welcome.command));
    let topic_of = |person: &UserId| format!("{topic} {person}");
    let mut new = Vec::new();
    for (person, name) in people {
        let by_owner = gate.grants.latest(account, &Subject::Person(person.clone()));
        let is_denied = by_owner.is_some_and(|(_, allows)| !allows) || gate.is_denied_in_room(&welcome.command, person);
        if !is_denied && change.db.would_be_news(&topic_of(person), REMEMBERED).await? {
            new.push((person, name));
        }
    }
    if new.is_empty() || !change.db.is_among_the_first(MAX_GREETINGS, &topic, PERIOD).await? {
        return Ok(());
    }
    for (person, _) in &new {
        change.db.is_news(&topic_of(person), REMEMBERED).await?;
    }
    let mut names = new.iter().take(MAX_NAMES).map(|(_, name)| as_name(name)).collect::<Vec<_>>().join(", ");
    if new.len() > MAX_NAMES {
        let language = change.app.senders_language(account, &welcome.command.sender);
        names = language.names_and_more(&names, new.len() - MAX_NAMES);
    }
    outbox::say(change, gate.account, address, welcome.text.replacen(Welcome::NAME, &names, MAX_PLACES_FOR_NAMES)).await
}
