//! Who was let in or shut out at run time: the owner's decisions, and the latest of each.

use std::collections::{BTreeSet, HashMap};

use pinchbot_common::{ChatId, ServerId, UserId};
use pinchbot_host::shell::Script;
use serde::{Deserialize, Serialize};

use super::{RoomDecision, RoomSettings};

/// One of the owner's decisions on access.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Claim(UserId),
    Allow(Subject),
    Deny(Subject),
    Move {
        from: ChatId,
        to: ChatId,
    },
    /// The language of a person's app. It is kept here since every process has the grants at hand, even in an outage.
    Locale {
        person: UserId,
        /// `None` tells every process to forget it.
        locale: Option<String>,
    },
    /// Whether the bot answers everything in a room, or only when it is addressed.
    Activate {
        room: ChatId,
        always: bool,
        /// It looks at the chatter now and then, and may join in.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        listens: bool,
    },
    /// The owner's "always", or its withdrawal. It is made under an agent's id, and not an account's name.
    Trust(Trust, bool),
    /// A daily cap for one budget, by its name, in place of the config's. `None` takes that back.
    Budget {
        name: String,
        tokens: Option<u32>,
    },
    /// A room's admins may make this kind too.
    InRoom(RoomDecision),
}

/// Something that the owner has answered "always" for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// By its full path.
    Program(String),
    /// A program that keeps the network in an exposed turn.
    OnlineProgram(String),
    Script(Script),
    /// A script that keeps the network in an exposed turn.
    OnlineScript(Script),
    Host(String),
    /// Of an MCP server.
    Tool(String),
}

impl Trust {
    /// The path or name by which the owner knows it.
    pub fn name(&self) -> &str {
        match self {
            Self::Program(name) | Self::OnlineProgram(name) | Self::Host(name) | Self::Tool(name) => name,
            Self::Script(script) | Self::OnlineScript(script) => &script.path,
        }
    }

    pub fn script(&self) -> Option<&Script> {
        if let Self::Script(script) | Self::OnlineScript(script) = self { Some(script) } else { None }
    }
}

/// Whom a decision on access is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Person(UserId),
    /// A group, a channel or a private thread.
    Room(ChatId),
    Server(ServerId),
}

/// What all decisions so far add up to.
#[derive(Clone, Debug, Default)]
pub struct Grants {
    pub(crate) read_through: i64,
    accounts: HashMap<String, AccountGrants>,
    /// By agent.
    trusted: BTreeSet<(String, Trust)>,
    daily_tokens: HashMap<String, u32>,
}

#[derive(Clone, Debug, Default)]
struct AccountGrants {
    owner: Option<UserId>,
    /// The latest decision on each: when it was made, and whether it allows.
    standing: HashMap<Subject, (i64, bool)>,
    locales: HashMap<UserId, String>,
    first_ids: HashMap<ChatId, ChatId>,
    always_on: HashMap<ChatId, bool>,
    listening: HashMap<ChatId, bool>,
    rooms: RoomSettings,
}

impl Grants {
    pub fn owner(&self, account: &str) -> Option<&UserId> {
        self.accounts.get(account)?.owner.as_ref()
    }

    /// Each platform that has been claimed, and by whom.
    pub fn claims(&self) -> impl Iterator<Item = (&str, &UserId)> {
        self.accounts.iter().filter_map(|(platform, it)| Some((platform.as_str(), it.owner.as_ref()?)))
    }

    /// The latest decision on a subject: its place among all decisions, and whether it allows.
    pub fn latest(&self, account: &str, subject: &Subject) -> Option<(i64, bool)> {
        self.accounts.get(account)?.standing.get(subject).copied()
    }

    pub fn locale(&self, platform: &str, person: &UserId) -> Option<&str> {
        self.accounts.get(platform)?.locales.get(person).map(String::as_str)
    }

    pub fn always_on(&self, account: &str, room: &ChatId) -> Option<bool> {
        self.accounts.get(account)?.always_on.get(room).copied()
    }

    pub fn listens(&self, account: &str, room: &ChatId) -> bool {
        self.accounts.get(account).is_some_and(|account| account.listening.get(room) == Some(&true))
    }

    pub fn rooms(&self, account: &str) -> Option<&RoomSettings> {
        self.accounts.get(account).map(|account| &account.rooms)
    }

    pub fn trusted(&self, agent: &str) -> impl Iterator<Item = &Trust> {
        self.trusted.iter().filter(move |(by, _)| by == agent).map(|(_, trust)| trust)
    }

    pub fn trusts(&self, agent: &str, trust: &Trust) -> bool {
        self.trusted(agent).any(|known| known == trust)
    }

    pub fn programs(&self, agent: &str) -> Vec<String> {
        self.trusted(agent)
            .filter_map(|it| {
                if let Trust::Program(path) | Trust::OnlineProgram(path) = it { Some(path.clone()) } else { None }
            })
            .collect()
    }

    /// The cap that the owner has set for this one budget.
    pub fn daily_tokens(&self, budget: &str) -> Option<u32> {
        self.daily_tokens.get(budget).copied()
    }

    pub fn allow_a_room(&self) -> bool {
        self.accounts.values().flat_map(|account| account.standing.values()).any(|&(_, allowed)| allowed)
    }

    /// The id that a chat had before any move. Its access, history and folder go by that.
    pub fn first_id<'a>(&'a self, account: &str, chat: &'a ChatId) -> &'a ChatId {
        self.accounts.get(account).and_then(|account| account.first_ids.get(chat)).unwrap_or(chat)
    }

    pub fn apply(&mut self, id: i64, account: String, decision: Decision) {
        self.read_through = id;
        let name = account.clone();
        let account = self.accounts.entry(account).or_default();
        match decision {
            Decision::Trust(trust, true) => _ = self.trusted.insert((name, trust)),
            Decision::Trust(trust, false) => _ = self.trusted.remove(&(name, trust)),
            Decision::Budget { name, tokens: Some(tokens) } => _ = self.daily_tokens.insert(name, tokens),
            Decision::Budget { name, tokens: None } => _ = self.daily_tokens.remove(&name),
            Decision::InRoom(decision) => account.rooms.apply(id, decision),
            Decision::Claim(owner) => account.owner = Some(owner),
            Decision::Allow(subject) => _ = account.standing.insert(subject, (id, true)),
            Decision::Deny(subject) => _ = account.standing.insert(subject, (id, false)),
            Decision::Locale { person, locale: Some(locale) } => _ = account.locales.insert(person, locale),
            Decision::Locale { person, locale: None } => _ = account.locales.remove(&person),
            Decision::Move { from, to } => {
                let first = account.first_ids.get(&from).cloned().unwrap_or(from);
                // The owner may have decided on the new id before the platform said that it was the old group.
                if let Some(standing) = account.standing.remove(&Subject::Room(to.clone())) {
                    account.standing.insert(Subject::Room(first.clone()), standing);
                }
                account.first_ids.insert(to, first);
            }
            Decision::Activate { room, always, listens } => {
                account.listening.insert(room.clone(), listens);
                account.always_on.insert(room, always);
            }
        }
    }
}
