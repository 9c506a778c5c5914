//! Which agent a message is for. The narrowest binding that matches wins, and of equals the first.

use std::sync::Arc;

use pinchbot_common::{Trusted, Venue};
use pinchbot_store::Grants;

use crate::{
    account::{Account, AccountKind},
    agent::Agent,
    config::{Binding, DEFAULT_ACCOUNT, PeerKind, Settings},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Peer,
    ThreadsParent,
    /// No binding: the direct chat of an agent's own owner.
    OwnOwner,
    ServerRole,
    Server,
    Account,
    AnyAccount,
}

pub fn route<'a>(
    settings: &Settings,
    agents: &'a [Arc<Agent>],
    account: &Account,
    grants: &Grants,
    message: &Trusted,
) -> &'a Arc<Agent> {
    if account.kind() == AccountKind::Console {
        return agents.iter().find(|agent| agent.id == message.address.chat.as_str()).unwrap_or(&agents[0]);
    }
    let bound = settings.bindings.iter().filter_map(|binding| {
        let agent = agents.iter().find(|agent| agent.id.eq_ignore_ascii_case(&binding.agent_id))?;
        Some((tier(binding, account, grants, message)?, agent))
    });
    let is_theirs = |agent: &&Arc<Agent>| {
        goes_by_sender(message) && agent.own_owners(account).is_some_and(|ids| ids.contains(&message.sender.id))
    };
    let own = agents.iter().filter(is_theirs).map(|agent| (Tier::OwnOwner, agent));
    bound.chain(own).min_by_key(|(tier, _)| *tier).map_or(&agents[0], |(_, agent)| agent)
}

/// A call from anywhere goes to the agent of the caller's direct chat.
fn goes_by_sender(message: &Trusted) -> bool {
    matches!(message.venue, Venue::Direct | Venue::Anywhere)
}

fn tier(binding: &Binding, account: &Account, grants: &Grants, message: &Trusted) -> Option<Tier> {
    let wanted = &binding.matches;
    let address = &message.address;
    let wanted_account = wanted.account_id.as_deref().unwrap_or(DEFAULT_ACCOUNT);
    let fits = wanted.channel == account.connector.name
        && (wanted_account == "*" || wanted_account == account.id().unwrap_or(DEFAULT_ACCOUNT))
        && wanted
            .guild_id
            .as_ref()
            .is_none_or(|id| message.venue.server().is_some_and(|server| server.as_str() == id.value))
        && wanted.roles.as_ref().is_none_or(|ids| message.sender.roles.iter().any(|role| ids.admits(role.as_str())));
    let tier = match &wanted.peer {
        Some(peer) if (peer.kind == PeerKind::Direct) != goes_by_sender(message) => return None,
        Some(peer) if peer.kind == PeerKind::Direct => {
            peer.id.matches(message.sender.id.as_str()).then_some(Tier::Peer)?
        }
        Some(peer) => {
            let is_chat = [&address.chat, grants.first_id(&account.name, &address.chat)]
                .iter()
                .any(|id| peer.id.matches(id.as_str()));
            match (&address.thread, &peer.topic) {
                (Some(thread), Some(topic)) => (is_chat && thread.as_str() == *topic).then_some(Tier::Peer)?,
                (None, Some(_)) => return None,
                (Some(thread), None) if message.venue.server().is_some() && peer.id.value == thread.as_str() => {
                    Tier::Peer
                }
                (Some(_), None) => is_chat.then_some(Tier::ThreadsParent)?,
                (None, None) => is_chat.then_some(Tier::Peer)?,
            }
        }
        None if wanted.roles.is_some() => Tier::ServerRole,
        None if wanted.guild_id.is_some() => Tier::Server,
        None if wanted_account == "*" => Tier::AnyAccount,
        None => Tier::Account,
    };
    fits.then_some(tier)
}
