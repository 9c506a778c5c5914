//! Remembers which groups are forums. In those, typing shows in General only if that topic is named.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
};

use teloxide::types::{ChatId, MessageId, ThreadId};

use crate::{GENERAL_TOPIC, wire::Chat};

#[derive(Default)]
pub(crate) struct Forums(Mutex<HashSet<i64>>);

impl Forums {
    pub fn note(&self, chat: &Chat) {
        if chat.is_forum.is_true() {
            self.ids().insert(chat.id);
        } else {
            self.ids().remove(&chat.id);
        }
    }

    pub fn general_topic(&self, chat: ChatId) -> Option<ThreadId> {
        self.ids().contains(&chat.0).then_some(ThreadId(MessageId(GENERAL_TOPIC)))
    }

    fn ids(&self) -> MutexGuard<'_, HashSet<i64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
