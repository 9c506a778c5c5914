//! Whose record a tool may read.
//!
//! The owner's turn may name any chat of its agent. A room's turn has that room, and the channels of its server that
//! every member can read.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use pinchbot_base::{
    ids::Id,
    scope::{Room, Scope, SessionKey},
};
use pinchbot_common::{ChatId, Venue};
use pinchbot_store::Origin;
use tokio::time::timeout;

use crate::{app::App, gate, tools::Caller};

/// A platform that takes longer to name its public channels counts as having none.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

/// The same for a chat that is closed to the caller as for one that does not exist.
const NO_SUCH_CHAT: &str = "there is no such conversation within your reach; leave out sessionKey for this one";

/// The records that the caller may read.
pub struct Records<'a> {
    app: &'a Arc<App>,
    caller: &'a Caller<'a>,
}

impl<'a> Records<'a> {
    pub(super) fn new(app: &'a Arc<App>, caller: &'a Caller<'a>) -> Self {
        Self { app, caller }
    }

    /// The chats to search, given the `sessionKey` that the model wrote. With none, the caller's own comes first, and
    /// then the public channels of its server.
    pub async fn readable(&self, session_key: Option<&str>) -> Result<Vec<SessionKey>> {
        let mut chats = vec![self.find(session_key).await?];
        if named(session_key).is_none() {
            chats.extend(self.public_channels().await?);
        }
        Ok(chats)
    }

    /// The one chat that the model named, or else the caller's own. The key of a topic stands for its whole room.
    pub async fn find(&self, session_key: Option<&str>) -> Result<SessionKey> {
        let origin = &self.caller.origin;
        let Some(typed) = named(session_key) else { return Ok(origin.chat()) };
        let chat = self.parse(typed).await?.context(NO_SUCH_CHAT)?;
        let may_read =
            origin.scope == Scope::Private || chat == origin.chat() || self.public_channels().await?.contains(&chat);
        may_read.then_some(chat).context(NO_SUCH_CHAT)
    }

    /// Reads `main`, a session's key or `telegram:ID` as a chat of the caller's agent.
    async fn parse(&self, typed: &str) -> Result<Option<SessionKey>> {
        let agent = &self.caller.origin.agent;
        if typed == "main" {
            return Ok(Some(Scope::Private.first_session(agent)));
        }
        let key = SessionKey(typed.to_owned());
        if key.agent() == agent {
            return Ok(Some(key.chat()).filter(|_| !typed.contains(char::is_control)));
        }
        let id = Id::parse(typed);
        let Some(account) = self.app.accounts.iter().find(|account| id.is_on(&account.connector)) else {
            return Ok(None);
        };
        let grants = self.app.store.read().grants().await?;
        let chat = ChatId::new(id.value);
        let room = Room::new(account.connector.name, grants.first_id(&account.name, &chat).as_str());
        Ok(Some(Scope::Shared(room).first_session(agent)))
    }

    /// The other channels of the caller's server that everyone there can read now, and where the asker is let in.
    async fn public_channels(&self) -> Result<Vec<SessionKey>> {
        let origin = &self.caller.origin;
        let (Some(server), Some(account)) = (origin.message.venue.server(), self.app.account(&origin.account)) else {
            return Ok(Vec::new());
        };
        let lookup = account.platform.public_chats(server, &origin.message.address.chat);
        let Ok(Ok(channels)) = timeout(LOOKUP_TIMEOUT, lookup).await else {
            tracing::warn!("could not learn which channels everyone can read, so only this one's record is used");
            return Ok(Vec::new());
        };
        let grants = self.app.store.read().grants().await?;
        let as_if_asked_there = |channel: ChatId| -> Origin {
            let mut there = origin.clone();
            there.scope = Scope::Shared(Room::new(account.connector.name, channel.as_str()));
            there.message.address = channel.into();
            there.message.venue = Venue::Channel(server.clone());
            there
        };
        let others = channels.into_iter().map(as_if_asked_there).filter(|there| there.scope != origin.scope);
        Ok(others.filter(|there| gate::admits(self.app, there, &grants)).map(|there| there.chat()).collect())
    }
}

/// Models fill an optional argument with an empty text, or with a word for "here".
fn named(session_key: Option<&str>) -> Option<&str> {
    session_key.map(str::trim).filter(|typed| !["", "current"].contains(typed))
}
