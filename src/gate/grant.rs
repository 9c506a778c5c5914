//! `/allow` and `/deny`.

use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::{ChatId, ServerId, Trusted, UserId, Venue};
use tracing::error;

use super::{Gate, Judged, Rules, approval};
use crate::{
    app::{Account, App, Change},
    config::{DmPolicy, Id},
    notice::Notice,
    store::{Decision, Subject},
};

impl Gate<'_> {
    pub(super) async fn grant(
        &self,
        change: &mut Change<'_>,
        message: &Judged<'_>,
        whom: &str,
        allow: bool,
    ) -> Result<()> {
        let trusted = &message.envelope.trusted;
        let notice = match (whom, trusted.venue.server()) {
            ("", _) if trusted.venue == Venue::Direct => Notice::GrantUsage,
            ("", _) if !allow && trusted.reply_to.as_ref().is_some_and(|reply| !reply.ours) => {
                return self.deny_author(change, trusted).await;
            }
            ("", _) => self.grant_place(change, message, Subject::Room(self.room_id(trusted)), allow).await?,
            (_, Some(server)) if whom.eq_ignore_ascii_case("server") => {
                self.grant_place(change, message, Subject::Server(server.clone()), allow).await?
            }
            _ => return self.grant_id(change, trusted, &Id::parse(whom), allow).await,
        };
        change.say(self.account, &trusted.address, notice).await
    }

    async fn grant_place(
        &self,
        change: &mut Change<'_>,
        message: &Judged<'_>,
        place: Subject,
        allow: bool,
    ) -> Result<Notice<'static>> {
        let trusted = &message.envelope.trusted;
        if allow && let Some(setting) = self.switched_off(&Rules::of(self.account, self.grants, trusted)) {
            return Ok(Notice::OffInConfig(setting));
        }
        let is_server = matches!(place, Subject::Server(_));
        decide(change, self.account, place, allow).await?;
        if allow {
            advise_on_hearing(change, self.account, &trusted.address.chat);
        } else {
            change.stop(&message.session, None).await?;
        }
        Ok(Notice::PlaceDecided { is_server, allow })
    }

    async fn deny_author(&self, change: &mut Change<'_>, command: &Trusted) -> Result<()> {
        let mut original = None;
        if let Some(reply) = &command.reply_to {
            original = change.db.find_message(&self.account.name, &command.address.chat, &reply.message).await?;
        }
        match original {
            Some(original) => {
                self.grant_id(change, command, &Id::parse(original.trusted.sender.id.as_str()), false).await
            }
            None => change.say(self.account, &command.address, Notice::GrantUsage).await,
        }
    }

    /// An id does not say what it names, so the decision covers a person, a room and a server of that id.
    async fn grant_id(&self, change: &mut Change<'_>, command: &Trusted, id: &Id, allow: bool) -> Result<()> {
        let app = change.app;
        let account = match id.platform {
            None => Some(self.account),
            Some(_) => app.accounts.iter().find(|account| id.is_on(&account.connector)),
        };
        let Some(account) = account.filter(|_| !id.is_name() && !id.is_anyone()) else {
            return change.say(self.account, &command.address, Notice::GrantUsage).await;
        };
        let (person, chat) = (UserId::new(&id.value), ChatId::new(&id.value));
        if account.owners(self.grants).contains(&person) {
            return change.say(self.account, &command.address, Notice::OwnerStays).await;
        }
        let room = Subject::Room(self.grants.first_id(&account.name, &chat).clone());
        for subject in [Subject::Person(person), room, Subject::Server(ServerId::new(&id.value))] {
            decide(change, account, subject, allow).await?;
        }
        let pairs = account.channel.dm_policy() == DmPolicy::Pairing;
        change.say(self.account, &command.address, Notice::IdDecided { id: &id.value, allow, pairs }).await
    }
}

async fn decide(change: &mut Change<'_>, account: &Account, subject: Subject, allow: bool) -> Result<()> {
    approval::close_for(change, account, &subject, allow).await?;
    change.db.decide(&account.name, &if allow { Decision::Allow(subject) } else { Decision::Deny(subject) }).await
}

/// Tells the owner if the platform would keep the group's messages, and so the bot's name, from it.
pub(super) fn advise_on_hearing(change: &mut Change<'_>, account: &Arc<Account>, chat: &ChatId) {
    if !account.is_served {
        return;
    }
    let (account, chat) = (account.clone(), chat.clone());
    let advise = |app: Arc<App>| async move {
        let Some(advice) = account.platform.hearing_advice(&chat).await else { return Ok(()) };
        let mut change = app.change().await?;
        if change.db.is_news(&format!("hearing {} {chat}", account.name), TimeDelta::minutes(10)).await? {
            change.tell_owner(Some(&account), Notice::Plain(&advice)).await?;
        }
        change.commit().await
    };
    change.afterwards(|app| {
        let advising = advise(app.clone());
        tokio::spawn(async { advising.await.inspect_err(|error| error!("cannot advise the owner: {error:#}")) });
    });
}
