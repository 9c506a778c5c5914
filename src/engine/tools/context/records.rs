//! Whose record a tool may read.
//!
//! The owner's turn may name any chat of its agent. A room's turn has that room, and the channels of its server that
//! every member can read.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use chrono::{DateTime, Utc};
use pinchbot_base::scope::{Room, Scope, SessionKey};
use pinchbot_common::{Address, ChatId, Untrusted, Venue, split_channel_title};
use pinchbot_store::{Origin, RecordedMessage};
use tokio::time::timeout;

use crate::{
    app::App,
    gate, names,
    reading::{Reader, room_name},
    schedule,
    tools::Caller,
};

/// A platform that takes longer to name its public channels counts as having none.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

/// Each costs a query, so only the most recently active rooms can be called by name.
const MAX_NAMES_TRIED: usize = 200;

/// These are the same for what is closed to the caller as for what does not exist.
const NO_SUCH_MESSAGE: &str = "there is no such message within your reach";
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

    /// The record of the one chat that the model named, or else the caller's own.
    pub async fn open(&self, session_key: Option<&str>) -> Result<Reader> {
        Ok(Reader::new(self.app, self.caller.turn, self.find(session_key).await?))
    }

    /// A message that a search has shown, with the record that it is in.
    pub async fn open_at(&self, id: i64) -> Result<(Reader, RecordedMessage)> {
        let message = self.app.store.read().recorded(id).await?.context(NO_SUCH_MESSAGE)?;
        ensure!(self.may_read(&message.chat).await?, NO_SUCH_MESSAGE);
        Ok((Reader::new(self.app, self.caller.turn, message.chat.clone()), message))
    }

    /// For the owner, every chat that has a record, with the time of its last message, the latest first.
    pub async fn chats(&self) -> Result<Vec<(SessionKey, DateTime<Utc>)>> {
        ensure!(self.caller.origin.scope == Scope::Private, "only the owner's chat can list the others");
        self.app.store.read().recorded_chats(&self.caller.origin.agent).await
    }

    pub async fn name_of(&self, chat: &SessionKey) -> Result<Option<Untrusted>> {
        ensure!(self.may_read(chat).await?, NO_SUCH_CHAT);
        self.name(chat).await
    }

    /// The account and the address at which to post in a room that the model has named. A turn there is not needed.
    pub async fn address_of_room(&self, typed: &str) -> Result<(String, Address)> {
        let chat = self.find(Some(typed)).await?;
        let (account, envelope) = self.app.store.read().last_envelope(&chat).await?.context(NO_SUCH_CHAT)?;
        Ok((account, envelope.trusted.in_its_room().address))
    }

    /// The chat that the model has named for a job. `None` if that is the caller's own.
    pub async fn job_target(&self, typed: &str) -> Result<Option<Origin>> {
        let origin = &self.caller.origin;
        if origin.scope != Scope::Private {
            ensure!(named(Some(typed)).is_none(), "a job is delivered only in this chat; leave target out");
            return Ok(None);
        }
        if let Some(chat) = schedule::owners_chat(self.app, origin, typed).await? {
            return Ok(Some(chat));
        }
        let chat = self.find(Some(typed)).await.map_err(|why| match why.to_string().as_str() {
            NO_SUCH_CHAT => anyhow!("there is no such chat; a target is a room's name, or like telegram:-100123"),
            _ => why,
        })?;
        schedule::target_in(self.app, origin, typed, chat).await
    }

    async fn name(&self, chat: &SessionKey) -> Result<Option<Untrusted>> {
        Ok(self.app.store.read().last_envelope(chat).await?.and_then(|(_, it)| room_name(&it).cloned()))
    }

    async fn may_read(&self, chat: &SessionKey) -> Result<bool> {
        let origin = &self.caller.origin;
        Ok(match origin.scope {
            Scope::Private => chat.agent() == origin.agent,
            Scope::Shared(_) => *chat == origin.chat() || self.public_channels().await?.contains(chat),
        })
    }

    /// The key of a topic stands for its whole room.
    async fn find(&self, session_key: Option<&str>) -> Result<SessionKey> {
        let Some(typed) = named(session_key) else { return Ok(self.caller.origin.chat()) };
        let Some(chat) = names::chat_with_id(self.app, &self.caller.origin.agent, typed).await? else {
            return self.find_by_name(typed).await;
        };
        ensure!(self.may_read(&chat).await?, NO_SUCH_CHAT);
        Ok(chat)
    }

    /// A whole name wins over a part of one. Only the rooms that the caller may read are tried.
    async fn find_by_name(&self, typed: &str) -> Result<SessionKey> {
        let origin = &self.caller.origin;
        let chats = match origin.scope {
            Scope::Private => self.chats().await?.into_iter().map(|(chat, _)| chat).collect(),
            Scope::Shared(_) => [vec![origin.chat()], self.public_channels().await?].concat(),
        };
        let typed = typed.trim_start_matches('#').to_lowercase();
        let mut whole = Vec::new();
        let mut partial = Vec::new();
        for chat in chats.into_iter().filter(|chat| !chat.is_private()).take(MAX_NAMES_TRIED) {
            match self.name(&chat).await?.map(|name| name.as_typed().to_lowercase()) {
                Some(name) if is_whole_name(&name, &typed) => whole.push(chat.0),
                Some(name) if name.contains(&typed) => partial.push(chat.0),
                _ => {}
            }
        }
        let mut found = if whole.is_empty() { partial } else { whole };
        // Guests write the names, so an error gives only keys.
        ensure!(found.len() < 2, "several conversations have that name: {}", found.join(", "));
        found.pop().map(SessionKey).context(NO_SUCH_CHAT)
    }

    /// The other channels of the caller's server that everyone there can read now, and where the asker is let in.
    async fn public_channels(&self) -> Result<Vec<SessionKey>> {
        let origin = &self.caller.origin;
        let (Some(server), Some(account)) = (origin.message.venue.server(), self.app.account(&origin.account)) else {
            return Ok(Vec::new());
        };
        let look_up = || async {
            let lookup = account.platform.public_chats(server, &origin.message.address.chat);
            let Ok(Ok(channels)) = timeout(LOOKUP_TIMEOUT, lookup).await else {
                tracing::warn!("could not learn which channels everyone can read, so only this one's record is used");
                return Vec::new();
            };
            channels
        };
        let channels = self.caller.public_chats.get_or_init(look_up).await.clone();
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

/// A channel also goes by its own name alone, and as notices write it. `typed` has no `#` before it.
fn is_whole_name(name: &str, typed: &str) -> bool {
    let name_in_notices =
        split_channel_title(name).map(|(channel, server)| [channel.to_owned(), format!("{channel} in {server}")]);
    name_in_notices.iter().flatten().map(String::as_str).chain([name]).any(|it| it.trim_start_matches('#') == typed)
}

/// Models fill an optional argument with an empty text, or with a word for "here".
fn named(session_key: Option<&str>) -> Option<&str> {
    session_key.map(str::trim).filter(|typed| !["", "current"].contains(typed))
}
