//! How newcomers get in: the owner by the claim code, a stranger by pairing, a group by the owner's yes.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::{ChatId, Envelope, Untrusted};
use pinchbot_store::{Decision, Request, Subject};
use tracing::info;

use crate::{
    app::Change,
    approvals, commands,
    inbox::Gate,
    outbox::{self, advise_on_hearing},
};

/// The most open requests of one kind on one account. More would let strangers flood the owner's chat.
const MAX_OPEN_REQUESTS: usize = 10;

pub(super) async fn claim(gate: &Gate<'_>, change: &mut Change<'_>, envelope: &Envelope) -> Result<()> {
    let owner = &envelope.trusted.sender.id;
    change.db.decide(gate.account.connector.name, &Decision::Claim(owner.clone())).await?;
    approvals::close_for(change, gate.account, &Subject::Person(owner.clone()), true).await?;
    info!("{}: claimed by {owner}", gate.account.title());
    let language = gate.language(&envelope.trusted);
    let address = &envelope.trusted.address;
    outbox::say(
        change,
        gate.account,
        address,
        format!("{}\n\n{}", language.claimed(), language.greeting(&gate.persona.identity)),
    )
    .await?;
    let account = gate.account.clone();
    change.afterwards(move |app| commands::publish_menu(app, &account));
    // Earlier requests had no owner to go to, so they are sent now.
    for waiting in change.db.open_approvals().await? {
        if waiting.account == gate.account.name && waiting.request.subject().is_some() {
            let question = approvals::question(&change.db, language, &waiting).await?;
            outbox::say(change, gate.account, address, question).await?;
        }
    }
    Ok(())
}

pub(super) async fn offer_pairing(gate: &Gate<'_>, change: &mut Change<'_>, envelope: &Envelope) -> Result<()> {
    let person = &envelope.trusted.sender.id;
    let address = &envelope.trusted.address;
    let language = gate.language(&envelope.trusted);
    let request = Request::Pair {
        person: person.clone(),
        name: envelope.content.sender_name.clone(),
        address: address.clone(),
        locale: envelope.trusted.sender.locale.clone(),
    };
    let Some(code) = ask(gate, change, request, false).await? else { return Ok(()) };
    let hint = if gate.account.owners(gate.grants).is_empty() { language.claim_hint() } else { String::new() };
    outbox::reply_to(change, gate.account, &envelope.trusted, language.pairing_code(&code, person.as_str()) + &hint)
        .await
}

/// The bot has been added to a group.
pub(super) async fn joined(gate: &Gate<'_>, change: &mut Change<'_>, chat: &ChatId, title: &Untrusted) -> Result<()> {
    match gate.admits_group(chat) {
        Some(true) => advise_on_hearing(change, gate.account, chat),
        Some(false) => {}
        None => ask_about_room(gate, change, gate.grants.first_id(&gate.account.name, chat), title, false).await?,
    }
    Ok(())
}

pub(super) async fn ask_about_room(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    chat: &ChatId,
    title: &Untrusted,
    by_owner: bool,
) -> Result<()> {
    ask(gate, change, Request::Room { chat: chat.clone(), title: title.clone() }, by_owner).await.map(drop)
}

/// Puts the request to the owner and returns its code, unless they have been asked already.
async fn ask(gate: &Gate<'_>, change: &mut Change<'_>, request: Request, by_owner: bool) -> Result<Option<String>> {
    let language = change.app.owners_language(None);
    let mut open = change.db.open_approvals().await?;
    open.retain(|it| {
        it.account == gate.account.name && std::mem::discriminant(&it.request) == std::mem::discriminant(&request)
    });
    if open.iter().any(|approval| approval.request.subject() == request.subject()) {
        return Ok(None);
    } else if open.len() >= MAX_OPEN_REQUESTS && !by_owner {
        outbox::tell_owner_once(change, gate.account, TimeDelta::days(1), language.too_many_requests()).await?;
        return Ok(None);
    }
    let approval = approvals::draft(gate.account, request)?;
    change.db.add_approval(&approval).await?;
    let question = approvals::question(&change.db, language, &approval).await?;
    outbox::tell_owner(change, gate.account, question).await?;
    Ok(Some(approval.code))
}
