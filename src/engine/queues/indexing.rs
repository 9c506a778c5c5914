//! Tells the indexer of the record when there may be work for it.

use std::{
    collections::HashSet,
    mem,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use pinchbot_base::scope::SessionKey;
use tokio::sync::Notify;

/// Fewer are not worth a look, since a search reads that many in a moment.
const MESSAGES_FOR_A_LOOK: usize = 256;

/// The reasons that the indexer has to look at the record.
#[derive(Default)]
pub struct IndexRequests {
    new_messages: AtomicUsize,
    chats: Mutex<HashSet<SessionKey>>,
    asked: Notify,
}

impl IndexRequests {
    /// About so many messages have been added to any records.
    pub fn count_new(&self, messages: usize) {
        if self.new_messages.fetch_add(messages, Relaxed) + messages >= MESSAGES_FOR_A_LOOK {
            self.ask();
        }
    }

    /// Has the chats looked at that have grown.
    pub fn ask(&self) {
        self.asked.notify_one();
    }

    /// Much of this chat's record is not indexed.
    pub fn ask_for(&self, chat: SessionKey) {
        self.chats.lock().unwrap_or_else(PoisonError::into_inner).insert(chat);
        self.ask();
    }

    /// Waits for a reason to look. Returns the chats that were asked for.
    pub async fn next(&self) -> HashSet<SessionKey> {
        self.asked.notified().await;
        self.new_messages.store(0, Relaxed);
        mem::take(&mut self.chats.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
