//! Finds the config's rules for the place where a message was written.

use pinchbot_common::{Trusted, Venue};
use pinchbot_store::Grants;

use crate::{
    account::Account,
    config::{self, Rule},
};

/// The config's rules that apply in one chat.
pub struct Rules<'a> {
    /// From the narrowest to the widest.
    chain: Vec<&'a Rule>,
    pub(super) listing: Listing,
    /// The place, or the group or server that it is in, is switched off.
    pub(super) is_disabled: bool,
}

/// How the config's list of groups or servers covers a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Listing {
    NoList,
    ById,
    ByWildcard,
    Unlisted,
    /// Its server is listed, with a list of channels that lacks it.
    ShutOut,
}

impl<'a> Rules<'a> {
    pub fn of(account: &'a Account, grants: &Grants, message: &Trusted) -> Self {
        let chat = &message.address.chat;
        let thread = message.address.thread.as_ref().map(|thread| thread.as_str());
        if matches!(message.venue, Venue::Direct | Venue::Anywhere) {
            return Self { chain: Vec::new(), listing: Listing::NoList, is_disabled: false };
        }
        let Some(server) = message.venue.server() else {
            let ids = [chat.as_str(), grants.first_id(&account.name, chat).as_str()];
            let mut rules = Self::listed(&account.channel.groups, &ids);
            if let Some(thread) = thread {
                rules.narrow(rules.chain.iter().flat_map(|group| matching(&group.topics, &[thread])).collect());
            }
            return rules;
        };
        let mut rules = Self::listed(&account.channel.guilds, &[server.as_str()]);
        if let Some(channels) = rules.chain.first().map(|server| &server.channels).filter(|it| !it.is_empty()) {
            let found = matching(channels, &[thread.unwrap_or_default(), chat.as_str()]);
            if found.is_empty() {
                rules.listing = Listing::ShutOut;
            }
            rules.narrow(found);
        }
        rules
    }

    pub(super) fn listed(list: &'a config::Rules, ids: &[&str]) -> Self {
        let chain = matching(list, ids);
        let listing = if list.is_empty() {
            Listing::NoList
        } else if chain.is_empty() {
            Listing::Unlisted
        } else if ids.iter().any(|id| list.contains_key(*id)) {
            Listing::ById
        } else {
            Listing::ByWildcard
        };
        let mut rules = Self { chain: Vec::new(), listing, is_disabled: false };
        rules.narrow(chain);
        rules
    }

    fn narrow(&mut self, level: Vec<&'a Rule>) {
        self.is_disabled |= level.first().is_some_and(|rule| rule.enabled == Some(false));
        self.chain.splice(..0, level);
    }

    /// From the widest to the narrowest.
    pub fn all(&self) -> impl Iterator<Item = &'a Rule> {
        self.chain.iter().rev().copied()
    }

    /// The value from the narrowest rule that has one.
    pub fn find<T>(&self, field: impl Fn(&'a Rule) -> Option<T>) -> Option<T> {
        self.chain.iter().copied().find_map(field)
    }
}

fn matching<'a>(list: &'a config::Rules, ids: &[&str]) -> Vec<&'a Rule> {
    ids.iter().chain(&["*"]).filter_map(|id| list.get(*id)).collect()
}
