//! How newcomers get in: the owner by the claim code, a stranger by pairing, a group by the owner's yes.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::{ChatId, Envelope, SenderKind, Untrusted, Venue};
use pinchbot_store::{Decision, Request, Subject};
use tracing::info;

use super::{Gate, Rules, access::decision_on, approval, commands::advise_on_hearing, rules::Listing};
use crate::{app::Change, config::GroupPolicy};

/// Of each kind, for each account. More would let strangers flood the owner's chat.
const MAX_OPEN_REQUESTS: usize = 10;

impl Gate<'_> {
    pub(super) fn is_claim(&self, envelope: &Envelope) -> bool {
        let is_code = |word: &str| word.eq_ignore_ascii_case(&self.account.claim_code);
        envelope.trusted.venue == Venue::Direct
            && envelope.trusted.sender.kind == SenderKind::Person
            && self.account.owners(self.grants).is_empty()
            && envelope.content.text.as_typed().split(|c: char| !c.is_ascii_alphanumeric()).any(is_code)
    }

    pub(super) async fn claim(&self, change: &mut Change<'_>, envelope: &Envelope) -> Result<()> {
        let owner = &envelope.trusted.sender.id;
        change.db.decide(self.account.connector.name, &Decision::Claim(owner.clone())).await?;
        approval::close_for(change, self.account, &Subject::Person(owner.clone()), true).await?;
        info!("{}: claimed by {owner}", self.account.title());
        let language = change.app.language;
        let address = &envelope.trusted.address;
        change
            .say(
                self.account,
                address,
                format!("{}\n\n{}", language.claimed(), language.greeting(&self.persona.identity)),
            )
            .await?;
        let account = self.account.clone();
        change.afterwards(move |app| app.publish_menu(&account));
        // Until now there was no one to ask.
        for waiting in change.db.open_approvals().await? {
            if waiting.account == self.account.name && waiting.request.subject().is_some() {
                change.say(self.account, address, approval::question(language, &waiting)).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn offer_pairing(&self, change: &mut Change<'_>, envelope: &Envelope) -> Result<()> {
        let person = &envelope.trusted.sender.id;
        let address = &envelope.trusted.address;
        let language = change.app.language;
        let request = Request::Pair {
            person: person.clone(),
            name: envelope.content.sender_name.clone(),
            address: address.clone(),
        };
        let Some(code) = self.ask(change, request, false).await? else { return Ok(()) };
        let hint = if self.account.owners(self.grants).is_empty() { language.claim_hint() } else { String::new() };
        change.answer(self.account, &envelope.trusted, language.pairing_code(&code, person) + &hint).await
    }

    pub async fn joined(&self, change: &mut Change<'_>, chat: &ChatId, title: &Untrusted) -> Result<()> {
        let first_id = self.grants.first_id(&self.account.name, chat);
        let rules = Rules::listed(&self.account.channel.groups, &[chat.as_str(), first_id.as_str()]);
        let is_open = self.policy(&rules) == GroupPolicy::Open && rules.listing != Listing::Unlisted;
        let by_config = (is_open || rules.listing == Listing::ById).then_some(true);
        match decision_on(self.grants, &self.account.name, &[Subject::Room(first_id.clone())]).or(by_config) {
            _ if self.switched_off(&rules).is_some() => {}
            Some(true) => advise_on_hearing(change, self.account, chat),
            Some(false) => {}
            None => self.ask_about_room(change, first_id, title, false).await?,
        }
        Ok(())
    }

    pub(super) async fn ask_about_room(
        &self,
        change: &mut Change<'_>,
        chat: &ChatId,
        title: &Untrusted,
        by_owner: bool,
    ) -> Result<()> {
        self.ask(change, Request::Room { chat: chat.clone(), title: title.clone() }, by_owner).await.map(drop)
    }

    /// Puts the request to the owner and returns its code, unless they have been asked already.
    async fn ask(&self, change: &mut Change<'_>, request: Request, by_owner: bool) -> Result<Option<String>> {
        let mut open = change.db.open_approvals().await?;
        open.retain(|it| {
            it.account == self.account.name && std::mem::discriminant(&it.request) == std::mem::discriminant(&request)
        });
        if open.iter().any(|approval| approval.request.subject() == request.subject()) {
            return Ok(None);
        } else if open.len() >= MAX_OPEN_REQUESTS && !by_owner {
            change.tell_owner_once(self.account, TimeDelta::days(1), change.app.language.too_many_requests()).await?;
            return Ok(None);
        }
        let approval = approval::draft(self.account, request)?;
        change.db.add_approval(&approval).await?;
        change.tell_owner(self.account, approval::question(change.app.language, &approval)).await?;
        Ok(Some(approval.code))
    }
}
