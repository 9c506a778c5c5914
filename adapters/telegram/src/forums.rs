//! Opens topics, and remembers which groups are forums.
//!
//! In a forum, typing shows in General only if that topic is named.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
};

use serde::Deserialize;
use teloxide::{
    payloads::CreateForumTopic,
    types::{ChatId, MessageId, ThreadId},
};

use crate::{
    api::Api,
    failure::Failure,
    wire::{Chat, GENERAL_TOPIC},
};

const MAX_TOPIC_NAME_LENGTH: usize = 128;

pub(crate) async fn open_topic(api: &Api, chat: ChatId, name: &str) -> Result<i64, Failure> {
    #[derive(Deserialize)]
    struct Topic {
        message_thread_id: i64,
    }

    let name: String = name.trim().chars().take(MAX_TOPIC_NAME_LENGTH).collect();
    Ok(api.call::<Topic>(CreateForumTopic::new(chat, name)).await?.message_thread_id)
}

/// The ids of the groups that are known to be forums.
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
