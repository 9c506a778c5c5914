//! Which writers wait for each other.
//!
//! On SQLite they all take turns. On PostgreSQL a transaction takes one lock as it begins. Most lock everything, and
//! can then read, decide and write as if no one else were there. The few that every message needs lock only what they
//! change, so that chats do not wait for each other's round trips.

use anyhow::Result;
use pinchbot_base::scope::SessionKey;

use super::{Db, Link, postgres};
use crate::types::Destination;

/// What a transaction keeps other writers away from until it ends.
#[derive(Clone, Copy)]
pub enum Lock<'a> {
    /// It waits for every other writer, and they all wait for it.
    Everything,
    /// For adding an account's messages to the inbox and moving its cursors. A room has one account, so the ids of its
    /// messages are in the order of their commits.
    Intake(&'a str),
    /// For a turn's own rows: its messages, history, answer and record. What it has cost is added last, since every
    /// turn adds to the same totals and holds them until its commit.
    Session(&'a SessionKey),
    /// For the parts that are queued for one chat.
    Destination(&'a Destination),
}

impl Lock<'_> {
    /// `None` for [`Lock::Everything`].
    pub(crate) fn name(self) -> Option<String> {
        match self {
            Self::Everything => None,
            Self::Intake(account) => Some(format!("intake {account}")),
            Self::Session(session) => Some(format!("session {}", session.as_str())),
            Self::Destination(destination) => Some(format!("to {} {}", destination.account, destination.recipient)),
        }
    }
}

impl Db {
    /// Adds a destination's lock to the one that the transaction began with.
    pub(crate) async fn lock_destination(&self, destination: &Destination) -> Result<()> {
        if let Link::Pooled(connection) = &self.link
            && !self.locks_everything
        {
            connection.lock().await.run(postgres::take_lock(Lock::Destination(destination))).await?;
        }
        Ok(())
    }

    /// For a write that is right only if what its caller has read cannot change meanwhile. It is checked on SQLite
    /// too, so any test finds a lock that is too narrow.
    #[track_caller]
    pub(crate) fn assert_everything_is_locked(&self) {
        debug_assert!(self.locks_everything, "this write needs a transaction that locks everything");
    }
}
