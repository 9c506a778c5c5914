//! Two bots would answer each other for ever, so ours answers only a few times until a person who is let in speaks.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use pinchbot_base::scope::Scope;

/// Counts the answers to other bots in each chat.
pub struct BotTalk {
    max: u8,
    /// By room and not by thread, since an answer may open a thread.
    rounds: Mutex<HashMap<Scope, u8>>,
}

impl BotTalk {
    pub fn new(max: u8) -> Self {
        Self { max, rounds: Mutex::default() }
    }

    /// Counts one more answer to a bot, unless the room has had its last.
    pub fn admit(&self, room: &Scope) -> bool {
        let mut rounds = self.rounds.lock().unwrap_or_else(PoisonError::into_inner);
        let round = rounds.entry(room.clone()).or_default();
        let is_admitted = *round < self.max;
        *round += u8::from(is_admitted);
        is_admitted
    }

    /// For when a person has spoken.
    pub fn reset(&self, room: &Scope) {
        self.rounds.lock().unwrap_or_else(PoisonError::into_inner).remove(room);
    }
}
