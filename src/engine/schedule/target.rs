//! Another chat that the owner sets a job for.
//!
//! The job becomes that chat's own, as if the owner had set it there. So it runs in that chat's scope, and nothing
//! private can get there but the words that the owner has seen.

use anyhow::{Context, Result, ensure};
use pinchbot_base::{
    ids::Id,
    scope::{Scope, SessionKey, SessionKind},
};
use pinchbot_common::{Sender, SenderKind, Trusted, UserId, Venue};
use pinchbot_store::Origin;

use crate::{app::App, gate};

/// The owner's direct chat on the platform that an id such as `discord:user:123` names, if that id is theirs.
pub async fn owners_chat(app: &App, asker: &Origin, typed: &str) -> Result<Option<Origin>> {
    let agent = app.agent(&asker.agent).context("there is no such agent")?;
    let grants = app.store.read().grants().await?;
    let id = Id::parse(typed);
    let person = UserId::new(&id.value);
    let mut accounts = app.account(&asker.account).into_iter().chain(&app.accounts);
    let account = accounts.find(|account| {
        (id.platform.is_none() || id.is_on(&account.connector)) && agent.owners(account, &grants).contains(&person)
    });
    let origin = account.map(|account| Origin::of_owner(&agent.id, &account.name, person));
    Ok(origin.map(|origin| Origin { is_exposed: asker.is_exposed, ..origin }))
}

/// The origin of a job in the chat that `typed` has been found to name. `None` if that is the asker's own.
pub async fn target_in(app: &App, asker: &Origin, typed: &str, chat: SessionKey) -> Result<Option<Origin>> {
    if chat.is_private() {
        return Ok(None);
    }
    // The key of a topic or thread leads into that.
    let key = SessionKey(typed.to_owned());
    let session = if key.is_within(&chat) && key.kind() == SessionKind::Room { key } else { chat };
    origin_in(app, asker, &session).await.map(Some)
}

async fn origin_in(app: &App, asker: &Origin, session: &SessionKey) -> Result<Origin> {
    let agent = app.agent(&asker.agent).context("there is no such agent")?;
    let room = session.room().filter(|_| session.agent() == agent.id).context("that is no room of this agent")?;
    let (account, mut message) = last_message(app, session).await?.context("no one has written there yet")?;
    let account = app.account(&account).context("that chat's account is gone")?;
    let grants = app.store.read().grants().await?;

    // A guest's direct chat is theirs alone, so a job there counts as the guest's.
    let from_owner = message.venue != Venue::Direct;
    if from_owner {
        let owners = agent.owners(account, &grants);
        let owner = owners.first().context("the owner has no id on that chat's platform")?.clone();
        message.sender = Sender { id: owner, kind: SenderKind::Person, roles: Vec::new(), locale: None };
    }
    let scope = Scope::Shared(room);
    let origin = Origin {
        agent: agent.id.clone(),
        account: account.name.clone(),
        session: scope.session(&agent.id, account.id(), &message),
        message: Trusted { reply_to: None, album: None, interaction: None, ..message },
        scope,
        from_owner,
        recipient: None,
        is_exposed: false,
    };
    ensure!(gate::admits(app, &origin, &grants), "that chat is not let in");
    Ok(origin)
}

/// The session's last message, with the account that it came to.
async fn last_message(app: &App, session: &SessionKey) -> Result<Option<(String, Trusted)>> {
    let db = app.store.read();
    if *session != session.chat() {
        return Ok(db.last_heard(session).await?.map(|last| (last.account, last.envelope.trusted)));
    }
    Ok(db.last_envelope(session).await?.map(|(account, envelope)| (account, envelope.trusted.in_its_room())))
}
