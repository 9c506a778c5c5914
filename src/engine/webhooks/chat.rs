//! Finds the chat that a webhook's events go to.

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_common::{Address, ChatId, Sender, SenderKind, UserId, Venue};
use pinchbot_store::{Grants, Origin, Recipient};

use crate::{
    account::{Account, account_name},
    app::{App, Change},
    config::Webhook,
    gate, record,
};

/// The origin is exposed, and has no owner's rights. `None` if the chat is not known, or the bot is not let in there.
pub(super) async fn find(change: &mut Change<'_>, webhook: &Webhook) -> Result<Option<Origin>> {
    let app = change.app;
    let grants = change.db.grants().await?;
    let Some((account, owner)) = account_and_owner(app, webhook, &grants) else { return Ok(None) };
    let recipient = match webhook.recipient(&app.config) {
        None => Recipient::Person(owner.clone()),
        // On Discord the owner's direct chat has another id than the owner.
        Some(Recipient::Chat(Address { chat, thread: None })) if chat.as_str() == owner.as_str() => {
            Recipient::Person(owner.clone())
        }
        Some(named) => named,
    };
    let address = match &recipient {
        Recipient::Chat(address) => address.clone(),
        Recipient::Person(person) => ChatId::new(person).into(),
    };
    let Some(mut origin) = record::origin_at(app, &change.db, account, &recipient, &address).await? else {
        return Ok(None);
    };
    let person = matches!(recipient, Recipient::Person(_)).then_some(recipient);
    // A guest's room is named by their chat's id, which their own id does not give.
    if person.is_some() && origin.scope != Scope::Private {
        return Ok(None);
    }
    // The gate is to judge the room, and not whichever member was heard there.
    if origin.message.venue != Venue::Direct {
        origin.message.sender = Sender { id: owner, kind: SenderKind::Person, roles: Vec::new(), locale: None };
    }
    let origin = Origin { recipient: person, from_owner: false, is_exposed: true, ..origin };
    Ok(gate::admits(app, &origin, &grants).then_some(origin))
}

fn account_and_owner<'a>(app: &'a App, webhook: &Webhook, grants: &Grants) -> Option<(&'a Account, UserId)> {
    let Some(named) = webhook.account(&app.config) else {
        return app.find_owner(None, None, grants).map(|(account, owner)| (&**account, owner));
    };
    let account = app.served(&account_name(named.connector.name, &named.id))?;
    Some((account, account.owners(grants).first()?.clone()))
}
