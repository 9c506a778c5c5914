//! Who was let in or shut out at run time: a log of decisions, and the picture that they add up to.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, PoisonError},
};

use anyhow::Result;
use pinchbot_common::{ChatId, ServerId, UserId};
use serde::{Deserialize, Serialize};

use super::{DamagedRow, Db, Json, now, to_json};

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
    /// Whether the bot answers everything in a room, or only when it is addressed.
    Activate {
        room: ChatId,
        always: bool,
    },
    /// The owner's "always", or its withdrawal. It is made under an agent's id, and not an account's name.
    Trust(Trust, bool),
}

/// Something that the owner has answered "always" for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// By its full path.
    Program(String),
    /// A program that keeps the network in an exposed turn.
    OnlineProgram(String),
    Host(String),
    /// Of an MCP server.
    Tool(String),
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
    read_through: i64,
    accounts: HashMap<String, AccountGrants>,
    /// By agent.
    trusted: BTreeSet<(String, Trust)>,
}

#[derive(Clone, Debug, Default)]
struct AccountGrants {
    owner: Option<UserId>,
    /// The latest decision on each: when it was made, and whether it allows.
    standing: HashMap<Subject, (i64, bool)>,
    first_ids: HashMap<ChatId, ChatId>,
    always_on: HashMap<ChatId, bool>,
}

impl Grants {
    pub fn owner(&self, account: &str) -> Option<&UserId> {
        self.accounts.get(account)?.owner.as_ref()
    }

    /// Each platform that has been claimed, and by whom.
    pub fn claims(&self) -> impl Iterator<Item = (&str, &UserId)> {
        self.accounts.iter().filter_map(|(platform, it)| Some((platform.as_str(), it.owner.as_ref()?)))
    }

    /// Given subjects from the narrowest to the widest, the narrowest decision holds, unless a wider one denied later.
    pub fn allows(&self, account: &str, subjects: &[Subject]) -> Option<bool> {
        let standing = &self.accounts.get(account)?.standing;
        let mut decisions = subjects.iter().filter_map(|subject| standing.get(subject));
        let &(made, allowed) = decisions.next()?;
        Some(allowed && decisions.all(|&(wider_made, wider_allowed)| wider_allowed || wider_made < made))
    }

    pub fn always_on(&self, account: &str, room: &ChatId) -> Option<bool> {
        self.accounts.get(account)?.always_on.get(room).copied()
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

    pub fn allow_a_room(&self) -> bool {
        self.accounts.values().flat_map(|account| account.standing.values()).any(|&(_, allowed)| allowed)
    }

    /// The id that a chat had before any move. Its access, history and folder go by that.
    pub fn first_id<'a>(&'a self, account: &str, chat: &'a ChatId) -> &'a ChatId {
        self.accounts.get(account).and_then(|account| account.first_ids.get(chat)).unwrap_or(chat)
    }

    /// Returns the rows that are damaged, and so left out.
    pub(super) fn apply_rows(&mut self, rows: Vec<(i64, String, Json<Decision>)>) -> Vec<DamagedRow> {
        let mut damaged = Vec::new();
        for (id, account, decision) in rows {
            self.read_through = id;
            match decision.0 {
                Some(decision) => self.apply(id, account, decision),
                None => damaged.push(DamagedRow::Grant(id)),
            }
        }
        damaged
    }

    pub fn apply(&mut self, id: i64, account: String, decision: Decision) {
        self.read_through = id;
        let name = account.clone();
        let account = self.accounts.entry(account).or_default();
        match decision {
            Decision::Trust(trust, true) => _ = self.trusted.insert((name, trust)),
            Decision::Trust(trust, false) => _ = self.trusted.remove(&(name, trust)),
            Decision::Claim(owner) => account.owner = Some(owner),
            Decision::Allow(subject) => _ = account.standing.insert(subject, (id, true)),
            Decision::Deny(subject) => _ = account.standing.insert(subject, (id, false)),
            Decision::Move { from, to } => {
                let first = account.first_ids.get(&from).cloned().unwrap_or(from);
                // The owner may have decided on the new id before the platform said that it was the old group.
                if let Some(standing) = account.standing.remove(&Subject::Room(to.clone())) {
                    account.standing.insert(Subject::Room(first.clone()), standing);
                }
                account.first_ids.insert(to, first);
            }
            Decision::Activate { room, always } => _ = account.always_on.insert(room, always),
        }
    }
}

impl Db {
    /// Only who has claimed the bot, which spares a short command the reading of every room.
    pub async fn claims(&self) -> Result<Grants> {
        let sql = r#"SELECT id, account, decision FROM grants WHERE decision LIKE '{"claim"%' ORDER BY id"#;
        let mut grants = Grants::default();
        grants.apply_rows(self.link.rows(sql, &[]).await?).into_iter().for_each(|row| self.note_damage(row));
        Ok(grants)
    }

    /// As they were last read, for when the database cannot be.
    pub fn known_grants(&self) -> Arc<Grants> {
        self.grants.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Up to date with every process's decisions.
    pub async fn grants(&self) -> Result<Arc<Grants>> {
        let sql = "SELECT id, account, decision FROM grants WHERE id > $1 ORDER BY id";
        let rows = self.link.rows(sql, &[&self.known_grants().read_through]).await?;
        let mut grants = self.grants.lock().unwrap_or_else(PoisonError::into_inner);
        if !rows.is_empty() {
            Arc::make_mut(&mut grants).apply_rows(rows).into_iter().for_each(|row| self.note_damage(row));
        }
        Ok(grants.clone())
    }

    pub async fn decide(&mut self, account: &str, decision: &Decision) -> Result<()> {
        let sql = "INSERT INTO grants (account, decision, made_at) VALUES ($1, $2, $3)";
        self.link.execute(sql, &[&account, &to_json(decision)?, &now()]).await.map(drop)
    }
}
