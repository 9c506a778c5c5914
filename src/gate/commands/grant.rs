//! `/allow` and `/deny`.

use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::ids::Id;
use pinchbot_common::{ChatId, ServerId, UserId, Venue};
use pinchbot_store::Subject;
use tracing::error;

use crate::{
    app::{Account, App, Change},
    config::DmPolicy,
    gate::{Gate, Judged, Rules, approval},
    notice::plain,
};

impl Gate<'_> {
    pub(super) async fn grant(
        &self,
        change: &mut Change<'_>,
        message: &Judged<'_>,
        whom: &str,
        allow: bool,
    ) -> Result<String> {
        let trusted = &message.envelope.trusted;
        let language = change.app.language;
        let (place, answers) =
            match (whom, trusted.venue.server(), trusted.reply_to.as_ref().filter(|reply| !reply.ours)) {
                ("", ..) if trusted.venue == Venue::Direct => return Ok(language.grant_usage()),
                ("", _, Some(reply)) => {
                    let Some(author) = &reply.author else { return Ok(language.grant_usage()) };
                    return self.grant_to(change, self.account, author, Vec::new(), allow).await;
                }
                ("", ..) => (Subject::Room(self.room_id(trusted)), [language.room_denied(), language.room_allowed()]),
                (_, Some(server), _) if whom.eq_ignore_ascii_case("server") => {
                    (Subject::Server(server.clone()), [language.server_denied(), language.server_allowed()])
                }
                _ => return self.grant_id(change, whom, allow).await,
            };
        if allow && let Some(setting) = self.switched_off(&Rules::of(self.account, self.grants, trusted)) {
            return Ok(language.off_in_config(setting));
        }
        decide(change, self.account, place, allow).await?;
        if allow {
            advise_on_hearing(change, self.account, &trusted.address.chat);
        }
        let [denied, allowed] = answers;
        Ok(if allow { allowed } else { denied })
    }

    /// An id does not say what it names, so the decision covers a person, a room and a server of that id.
    async fn grant_id(&self, change: &mut Change<'_>, typed: &str, allow: bool) -> Result<String> {
        let app = change.app;
        let id = Id::parse(typed);
        let account = match id.platform {
            None => Some(self.account),
            Some(_) => [self.account].into_iter().chain(&app.accounts).find(|account| id.is_on(&account.connector)),
        };
        let is_role = typed.contains("<@&");
        let Some(account) = account.filter(|it| !id.is_name(it.connector.is_id) && !id.is_anyone() && !is_role) else {
            return Ok(app.language.grant_usage());
        };
        let room = self.grants.first_id(&account.name, &ChatId::new(&id.value)).clone();
        let places = vec![Subject::Room(room), Subject::Server(ServerId::new(&id.value))];
        self.grant_to(change, account, &UserId::new(&id.value), places, allow).await
    }

    async fn grant_to(
        &self,
        change: &mut Change<'_>,
        account: &Account,
        person: &UserId,
        also: Vec<Subject>,
        allow: bool,
    ) -> Result<String> {
        let language = change.app.language;
        if account.owners(self.grants).contains(person) {
            return Ok(language.owner_stays());
        }
        for subject in [Subject::Person(person.clone())].into_iter().chain(also) {
            decide(change, account, subject, allow).await?;
        }
        if !allow {
            return Ok(language.id_denied(person.as_str()));
        }
        Ok(match account.channel.dm_policy() {
            DmPolicy::Pairing => language.id_allowed(person.as_str()),
            _ => language.id_allowed_in_groups(person.as_str()),
        })
    }
}

async fn decide(change: &mut Change<'_>, account: &Account, subject: Subject, allow: bool) -> Result<()> {
    approval::close_for(change, account, &subject, allow).await?;
    change.decide_on(&account.name, subject, allow).await
}

/// Tells the owner if the platform would keep the group's messages, and so the bot's name, from it.
pub fn advise_on_hearing(change: &mut Change<'_>, account: &Arc<Account>, chat: &ChatId) {
    if !account.is_served {
        return;
    }
    let account = account.clone();
    let chat = chat.clone();
    let advise = |app: Arc<App>| async move {
        let Some(advice) = account.platform.hearing_advice(&chat).await else { return Ok(()) };
        let mut change = app.change().await?;
        if change.db.is_news(&format!("hearing {} {chat}", account.name), TimeDelta::minutes(10)).await? {
            change.tell_owner(&account, plain(&advice)).await?;
        }
        change.commit().await
    };
    change.afterwards(|app| {
        let advising = advise(app.clone());
        tokio::spawn(async { advising.await.inspect_err(|error| error!("cannot advise the owner: {error:#}")) });
    });
}
