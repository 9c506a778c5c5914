//! How newcomers get in: the owner by the claim code, a stranger by pairing, a group by the owner's yes.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::{ChatId, Envelope, SenderKind, Untrusted, Venue};
use tracing::info;

use super::{Gate, Rules, approval, grant::advise_on_hearing, rules::Listing};
use crate::{
    app::Change,
    config::GroupPolicy,
    notice::Notice,
    store::{Decision, Request, Subject},
};

/// Of each kind, for each account. More would let strangers flood the owner's chat.
const MOST_OPEN_REQUESTS: usize = 10;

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
        change.db.decide(&self.account.name, &Decision::Claim(owner.clone())).await?;
        approval::close_for(change, self.account, &Subject::Person(owner.clone()), true).await?;
        info!("{}: claimed by {owner}", self.account.connector.title);
        change.say(self.account, &envelope.trusted.address, Notice::Claimed(&self.persona.identity)).await
    }

    pub(super) async fn offer_pairing(&self, change: &mut Change<'_>, envelope: &Envelope) -> Result<()> {
        let (person, address) = (&envelope.trusted.sender.id, &envelope.trusted.address);
        let name = envelope.content.sender_name.clone();
        if let Some(code) =
            self.ask(change, Request::Pair { person: person.clone(), name, address: address.clone() }).await?
        {
            let is_claimed = !self.account.owners(self.grants).is_empty();
            change.say(self.account, address, Notice::PairingCode { code: &code, person, is_claimed }).await?;
        }
        Ok(())
    }

    pub async fn joined(&self, change: &mut Change<'_>, chat: &ChatId, title: &Untrusted) -> Result<()> {
        let first_id = self.grants.first_id(&self.account.name, chat);
        let rules = Rules::listed(&self.account.channel.groups, &[chat.as_str(), first_id.as_str()]);
        let is_open = self.policy(&rules) == GroupPolicy::Open && rules.listing != Listing::Unlisted;
        let by_config = (is_open || rules.listing == Listing::ById).then_some(true);
        match self.grants.allows(&self.account.name, &[Subject::Room(first_id.clone())]).or(by_config) {
            _ if self.switched_off(&rules).is_some() => {}
            Some(true) => advise_on_hearing(change, self.account, chat),
            Some(false) => {}
            None => self.ask_about_room(change, first_id, title).await?,
        }
        Ok(())
    }

    pub(super) async fn ask_about_room(&self, change: &mut Change<'_>, chat: &ChatId, title: &Untrusted) -> Result<()> {
        self.ask(change, Request::Room { chat: chat.clone(), title: title.clone() }).await.map(drop)
    }

    /// Puts the request to the owner and returns its code, unless they have been asked already.
    async fn ask(&self, change: &mut Change<'_>, request: Request) -> Result<Option<String>> {
        let mut open = change.db.open_approvals().await?;
        open.retain(|it| {
            it.account == self.account.name && std::mem::discriminant(&it.request) == std::mem::discriminant(&request)
        });
        if open.iter().any(|approval| approval.request.subject() == request.subject()) {
            return Ok(None);
        } else if open.len() >= MOST_OPEN_REQUESTS {
            change.tell_owner_once(self.account, TimeDelta::days(1), Notice::TooManyRequests).await?;
            return Ok(None);
        }
        let (code, letter) = approval::open(change, self.account, request).await?;
        change.tell_owner(Some(self.account), letter).await?;
        Ok(Some(code))
    }
}
