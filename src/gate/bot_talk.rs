//! Two bots would answer each other for ever, so ours answers only a few times until a person who is let in speaks.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use pinchbot_base::scope::Scope;
use pinchbot_common::SenderKind;
use pinchbot_store::MessageStatus;

use super::{Judged, Verdict};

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
}

impl Judged<'_> {
    pub fn within(mut self, talk: &BotTalk) -> Self {
        let mut rounds = talk.rounds.lock().unwrap_or_else(PoisonError::into_inner);
        if self.envelope.trusted.sender.kind != SenderKind::Bot {
            if self.arrival().status != MessageStatus::NotAllowed {
                rounds.remove(&self.scope);
            }
        } else if let Verdict::Queue(_) = self.verdict {
            match rounds.entry(self.scope.clone()).or_default() {
                round if *round < talk.max => *round += 1,
                _ => self.verdict = Verdict::Chatter,
            }
        }
        self
    }
}
