//! The chat and scope that each of OpenClaw's session keys and addresses has here.

use pinchbot_base::{ids::Id, scope::Scope};
use pinchbot_common::{Address, ChatId, Connector, ServerId, ThreadId, UserId, Venue};
use pinchbot_engine::{
    account::account_name,
    config::{Config, DEFAULT_ACCOUNT, Rule},
};
use pinchbot_store::{Origin, Recipient};

use super::{Owners, people::platform};

/// A forum's first topic, whose messages carry no topic.
const GENERAL_TOPIC: &str = "1";

/// A chat, as OpenClaw addresses it.
#[derive(Clone, Default)]
pub struct Route {
    pub platform: Option<String>,
    pub account: Option<String>,
    pub to: Option<String>,
}

pub fn without_agent(key: &str) -> &str {
    key.strip_prefix("agent:").and_then(|rest| rest.split_once(':')).map_or(key, |(_, rest)| rest)
}

/// What a session's key says of who was in it.
pub enum SessionKind {
    /// The direct chats of everyone who wrote share it.
    Mixed,
    Chat(Route),
    /// It cannot be imported, for this reason.
    Other(&'static str),
}

/// Finds the place of a chat under the imported settings.
pub struct Chats<'a> {
    pub config: &'a Config,
    pub owners: &'a Owners,
    pub main_key: String,
}

impl Chats<'_> {
    /// `last` is where the session last answered, which gives what its key leaves out.
    pub fn kind(&self, key: &str, last: &Route) -> SessionKind {
        let route = |platform: Option<&str>, account: Option<&str>, to: String| {
            SessionKind::Chat(Route {
                platform: platform.map(str::to_owned).or(last.platform.clone()),
                account: account.map(str::to_owned).or(last.account.clone()),
                to: Some(to),
            })
        };
        let direct = |platform, account, peer: &str| match peer.parse::<u64>() {
            Ok(_) => route(platform, account, format!("user:{peer}")),
            // The peer is a name from `identityLinks`, or an id on another platform.
            Err(_) => SessionKind::Mixed,
        };
        match without_agent(key).split(':').collect::<Vec<_>>()[..] {
            [name] | [name, "thread", ..] if name == self.main_key => SessionKind::Mixed,
            ["cron" | "subagent" | "hook" | "acp", ..] | [.., "heartbeat"] => {
                SessionKind::Other("it is the working session of a job or subagent")
            }
            [_, "slash", ..] => SessionKind::Other("it held only commands"),
            ["direct" | "dm", peer, ..] => direct(None, None, peer),
            [name, ..] if platform(name).is_none() => {
                SessionKind::Other("it is not a chat on a platform that Pinchbot has")
            }
            [platform, "direct" | "dm", peer, ..] => direct(Some(platform), None, peer),
            [platform, account, "direct" | "dm", peer, ..] => direct(Some(platform), Some(account), peer),
            [platform, "group" | "channel", chat] => route(Some(platform), None, format!("channel:{chat}")),
            [platform, "group", chat, "topic", topic] => route(Some(platform), None, format!("{chat}:topic:{topic}")),
            _ => SessionKind::Other("its key does not say who could read it"),
        }
    }

    pub fn is_owners(&self, route: &Route) -> bool {
        self.origin("", route, None).is_ok_and(|origin| origin.scope == Scope::Private)
    }

    /// Returns the origin of a message in that chat. Its sender is the owner, or in a guest's direct chat the guest.
    pub fn origin(&self, agent: &str, route: &Route, server: Option<&str>) -> Result<Origin, &'static str> {
        let to = route.to.as_deref().ok_or("it does not say which chat it is for")?;
        let (prefix, rest) = to.split_once(':').unwrap_or_default();
        let (connector, to) = match platform(prefix) {
            Some(connector) => (Some(connector), rest),
            None => (route.platform.as_deref().and_then(platform), to),
        };
        let connector = connector.ok_or("it is not a chat on a platform that Pinchbot has")?;
        let id = route.account.as_deref().unwrap_or(DEFAULT_ACCOUNT);
        let account = self.config.accounts.iter().find(|it| it.connector.name == connector.name && it.id == id);
        let account = account.ok_or("its account is not in the config")?;
        let name = account_name(connector.name, id);

        let (sender, address, venue) = match self.recipient(connector, to).ok_or("its chat is not named by an id")? {
            Recipient::Person(person) if self.owners.include(connector.name, person.as_str()) => {
                return Ok(Origin::of_owner(agent, &name, person));
            }
            Recipient::Person(_) if connector.has_servers => {
                return Err("a guest's direct chat there has an id of its own, which OpenClaw did not keep");
            }
            Recipient::Person(guest) => (guest.clone(), ChatId::new(&guest).into(), Venue::Direct),
            Recipient::Chat(address) => {
                let lists_it = |(_, rule): &(_, &Rule)| rule.channels.contains_key(address.chat.as_str());
                let guilds = &account.channel.guilds;
                let listed = guilds.iter().find(lists_it).or(guilds.iter().next().filter(|_| guilds.len() == 1));
                let server = server.or(listed.map(|(id, _)| id.as_str())).filter(|id| id.parse::<u64>().is_ok());
                let in_server = Venue::Channel(ServerId::new(server.unwrap_or_default()));
                let owner = self.owners.on(connector.name).unwrap_or(UserId::new(""));
                (owner, address, if connector.has_servers { in_server } else { Venue::Group })
            }
        };
        let mut origin = Origin::of_owner(agent, &name, sender);
        origin.from_owner = venue != Venue::Direct;
        origin.message.address = address;
        origin.message.venue = venue;
        origin.recipient = None;
        origin.scope = Scope::of(connector.name, &origin.message.address.chat, &origin.message, false);
        origin.session = origin.scope.session(agent, Some(id).filter(|id| *id != DEFAULT_ACCOUNT), &origin.message);
        Ok(origin)
    }

    fn recipient(&self, connector: &Connector, to: &str) -> Option<Recipient> {
        let Address { chat, thread } = match Recipient::parse(to, connector.is_id)? {
            Recipient::Chat(address) => address,
            person => return Some(person),
        };
        // Where there are no servers, a group's id is negative and any other is a person's.
        let is_person = match connector.has_servers {
            true => Id::parse(to).platform.is_none() && self.owners.include(connector.name, chat.as_str()),
            false => !chat.as_str().starts_with('-'),
        };
        let thread = thread.filter(|topic| *topic != ThreadId::new(GENERAL_TOPIC));
        Some(if is_person { Recipient::Person(UserId::new(&chat)) } else { Recipient::Chat(Address { chat, thread }) })
    }
}
