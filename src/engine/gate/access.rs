//! Who may talk to the bot, and where. Authority comes from ids, and an empty setting grants nothing.

use pinchbot_common::{ChatId, SenderKind, Trusted, Venue};
use pinchbot_store::{Grants, Subject};

use super::{
    Gate, Standing,
    rules::{Listing, Rules},
};
use crate::config::{DmPolicy, GroupPolicy};

pub(super) enum Access {
    Allowed,
    Stranger,
    UnknownRoom,
    /// By this rule.
    Refused(&'static str),
}

impl Gate<'_> {
    pub(super) fn access(&self, message: &Trusted, rules: &Rules, standing: Standing) -> Access {
        let from_owner = standing.is_an_owner();
        let person = decision_on(self.grants, &self.account.name, &[Subject::Person(message.sender.id.clone())]);
        if person == Some(false) && !from_owner {
            return Access::Refused("the owner denied the sender");
        }
        // An admin's commands still work, or one admin could lock the others out.
        if !from_owner && !standing.is_an_admin() && self.is_denied_in_room(message, &message.sender.id) {
            return Access::Refused("an admin denied the sender in this room");
        }
        match message.venue {
            Venue::Direct | Venue::Anywhere if from_owner => Access::Allowed,
            Venue::Anywhere => self.call_access(message, person == Some(true)),
            Venue::Direct => self.direct_access(message, person == Some(true)),
            _ => self.room_access(message, rules, from_owner),
        }
    }

    pub(super) fn direct_access(&self, message: &Trusted, is_paired: bool) -> Access {
        let channel = &self.account.channel;
        if message.sender.kind != SenderKind::Person {
            return Access::Refused("the sender is not a person");
        }
        let policy = channel.dm_policy();
        if policy != DmPolicy::Disabled && channel.allow_from.admits(message.sender.id.as_str()) {
            return Access::Allowed;
        }
        match policy {
            DmPolicy::Disabled => Access::Refused("dmPolicy"),
            DmPolicy::Pairing if is_paired => Access::Allowed,
            DmPolicy::Pairing => Access::Stranger,
            DmPolicy::Allowlist | DmPolicy::Open => Access::Refused("allowFrom"),
        }
    }

    fn room_access(&self, message: &Trusted, rules: &Rules, from_owner: bool) -> Access {
        if let Some(setting) = self.switched_off(rules) {
            return Access::Refused(setting);
        }
        let chat = self.grants.first_id(&self.account.name, &message.address.chat);
        // Topics are numbered within their group, and only a server's threads have ids that can stand alone.
        let thread = message.address.thread.iter().filter(|_| message.venue.server().is_some()).map(ChatId::new);
        let mut places: Vec<_> = thread.chain([chat.clone()]).map(Subject::Room).collect();
        let is_named = decision_on(self.grants, &self.account.name, &places).is_some();
        places.extend(message.venue.server().cloned().map(Subject::Server));
        match (decision_on(self.grants, &self.account.name, &places), rules.listing) {
            (Some(true), _) if is_named => Access::Allowed,
            (Some(true), _) => by_rooms_own_lists(message, rules, from_owner).unwrap_or(Access::Allowed),
            (Some(false), _) => Access::Refused("the owner denied the room"),
            (None, Listing::Unlisted) => Access::UnknownRoom,
            (None, Listing::ShutOut) => Access::Refused("the server's channels"),
            (None, _) => by_rooms_own_lists(message, rules, from_owner)
                .unwrap_or_else(|| self.by_policy(message, rules, from_owner)),
        }
    }

    fn by_policy(&self, message: &Trusted, rules: &Rules, from_owner: bool) -> Access {
        let channel = &self.account.channel;
        let is_listed = rules.listing != Listing::NoList;
        if self.policy(rules) == GroupPolicy::Open {
            return Access::Allowed;
        } else if message.venue.server().is_some() {
            return if is_listed { Access::Allowed } else { Access::UnknownRoom };
        }
        // Those who may write directly may also speak in a listed group, but they make no group a known one.
        let fallback = Some(&channel.allow_from).filter(|ids| is_listed && !ids.is_empty());
        let senders = channel.group_allow_from.as_ref().or(fallback);
        let is_among_senders =
            senders.is_some_and(|ids| ids.admits(message.sender.id.as_str()) || (from_owner && !ids.is_empty()));
        if is_among_senders || (from_owner && is_listed) {
            return Access::Allowed;
        }
        match (senders, rules.listing) {
            (None, Listing::ById) => Access::Allowed,
            (Some(_), Listing::ById) => Access::Refused("groupAllowFrom"),
            _ => Access::UnknownRoom,
        }
    }

    /// For a group that the bot has just been added to. `None` if it is for the owner to say.
    pub fn admits_group(&self, chat: &ChatId) -> Option<bool> {
        let first_id = self.grants.first_id(&self.account.name, chat);
        let rules = Rules::listed(&self.account.channel.groups, &[chat.as_str(), first_id.as_str()]);
        if self.switched_off(&rules).is_some() {
            return Some(false);
        }
        let is_open = self.policy(&rules) == GroupPolicy::Open && rules.listing != Listing::Unlisted;
        let by_config = (is_open || rules.listing == Listing::ById).then_some(true);
        decision_on(self.grants, &self.account.name, &[Subject::Room(first_id.clone())]).or(by_config)
    }

    /// The setting that keeps the bot out of a place whatever the owner says in a chat.
    pub fn switched_off(&self, rules: &Rules) -> Option<&'static str> {
        let disabled = rules.is_disabled.then_some("enabled: false");
        disabled.or((self.policy(rules) == GroupPolicy::Disabled).then_some("groupPolicy: disabled"))
    }

    fn policy(&self, rules: &Rules) -> GroupPolicy {
        rules.find(|rule| rule.group_policy).or(self.account.channel.group_policy).unwrap_or_default()
    }

    /// The id under which the message's room is allowed or denied.
    pub fn room_id(&self, message: &Trusted) -> ChatId {
        match (&message.venue, &message.address.thread) {
            (Venue::PrivateThread(_), Some(thread)) => ChatId::new(thread),
            _ => self.grants.first_id(&self.account.name, &message.address.chat).clone(),
        }
    }
}

/// `None` if the room's rules list no senders.
fn by_rooms_own_lists(message: &Trusted, rules: &Rules, from_owner: bool) -> Option<Access> {
    let users = rules.find(|rule| rule.allow_from.as_ref());
    let roles = rules.find(|rule| rule.roles.as_ref());
    users.or(roles)?;
    let has_role = roles.is_some_and(|ids| message.sender.roles.iter().any(|role| ids.admits(role.as_str())));
    let passes = from_owner || has_role || users.is_some_and(|ids| ids.admits(message.sender.id.as_str()));
    Some(if passes { Access::Allowed } else { Access::Refused("the room's own list of senders") })
}

/// Given subjects from the narrowest to the widest, the narrowest decision holds, unless a wider one denied later.
fn decision_on(grants: &Grants, account: &str, subjects: &[Subject]) -> Option<bool> {
    let mut decisions = subjects.iter().filter_map(|subject| grants.latest(account, subject));
    let (made, allowed) = decisions.next()?;
    Some(allowed && decisions.all(|(wider_made, wider_allowed)| wider_allowed || wider_made < made))
}
