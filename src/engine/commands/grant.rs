//! `/allow` and `/deny`.

use anyhow::Result;
use pinchbot_base::ids::Id;
use pinchbot_common::{ChatId, ServerId, UserId, Venue};
use pinchbot_store::Subject;

use super::is_unseen;
use crate::{
    account::Account,
    app::Change,
    approvals,
    config::DmPolicy,
    gate::{Gate, Incoming},
    names,
    notice::{Language, Name, Title},
    outbox::advise_on_hearing,
};

pub(super) async fn grant(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    whom: &str,
    allow: bool,
) -> Result<String> {
    let trusted = &message.envelope.trusted;
    let language = message.language;
    let replied_to = trusted.reply_to.as_ref().filter(|reply| !reply.ours);
    let server = trusted.venue.server().filter(|_| whom.eq_ignore_ascii_case("server"));
    if !whom.is_empty() && server.is_none() {
        return grant_id(gate, change, message, whom, allow).await;
    }
    if trusted.venue == Venue::Direct {
        return Ok(language.grant_usage());
    }
    if let Some(reply) = replied_to.filter(|_| whom.is_empty()) {
        let Some(author) = &reply.author else { return Ok(language.grant_usage()) };
        let title = message.envelope.content.quoted_author.clone().map(Title::Person);
        let person = Name { id: author.to_string(), title };
        return grant_to(gate, change, language, gate.account, &person, Vec::new(), allow).await;
    }
    let (place, answers) = match server {
        Some(server) => (Subject::Server(server.clone()), [language.server_denied(), language.server_allowed()]),
        None => (Subject::Room(gate.room_id(trusted)), [language.room_denied(), language.room_allowed()]),
    };
    if allow && let Some(setting) = gate.switched_off(&gate.rules(trusted)) {
        return Ok(language.off_in_config(setting));
    }
    decide(change, gate.account, place, allow).await?;
    if allow {
        advise_on_hearing(change, gate.account, &trusted.address.chat);
    }
    let [denied, allowed] = answers;
    Ok(if allow { allowed } else { denied })
}

/// An id does not say what it names, so the decision covers a person, a room and a server of that id.
async fn grant_id(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    typed: &str,
    allow: bool,
) -> Result<String> {
    let app = change.app;
    let id = Id::parse(typed);
    let account = match id.platform {
        None => Some(gate.account),
        Some(_) => [gate.account].into_iter().chain(&app.accounts).find(|account| id.is_on(&account.connector)),
    };
    let is_role = typed.contains("<@&");
    let Some(account) = account.filter(|it| !id.is_name(it.connector.is_id) && !id.is_anyone() && !is_role) else {
        return Ok(message.language.grant_usage());
    };
    let room = gate.grants.first_id(&account.name, &ChatId::new(&id.value)).clone();
    let places = vec![Subject::Room(room), Subject::Server(ServerId::new(&id.value))];
    let mut name = names::of_id(&change.db, &account.name, &id.value).await?;
    // The name may come from another chat, so a room is not shown it.
    name.title.take_if(|_| !is_unseen(&message.envelope.trusted));
    grant_to(gate, change, message.language, account, &name, places, allow).await
}

async fn grant_to(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    language: Language,
    account: &Account,
    name: &Name,
    also: Vec<Subject>,
    allow: bool,
) -> Result<String> {
    let person = UserId::new(&name.id);
    if account.owners(gate.grants).contains(&person) {
        return Ok(language.owner_stays());
    }
    for subject in [Subject::Person(person)].into_iter().chain(also) {
        decide(change, account, subject, allow).await?;
    }
    let who = language.name_with_id(name);
    if !allow {
        return Ok(language.id_denied(&who, &name.id));
    }
    Ok(match account.channel.dm_policy() {
        DmPolicy::Pairing => language.id_allowed(&who),
        _ => language.id_allowed_in_groups(&who),
    })
}

async fn decide(change: &mut Change<'_>, account: &Account, subject: Subject, allow: bool) -> Result<()> {
    approvals::close_for(change, account, &subject, allow).await?;
    approvals::decide_on(change, &account.name, subject, allow).await
}
