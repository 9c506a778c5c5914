//! Remembers the commands and button presses that can still be answered, with their private answers.
//!
//! A private message is in no history. Only its echo on the gateway shows that it arrived, and only its interaction's
//! token can change it.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use pinchbot_common::Body;
use serenity::all::{InteractionId, MessageId};

use crate::{
    rest::{InteractionHandle, Target},
    wire::Message,
};

const TOKEN_LIFETIME: Duration = Duration::from_secs(15 * 60);

struct Pending {
    handle: InteractionHandle,
    since: Instant,
    /// This lock is held until Discord has the deferral, because it accepts no answer before then.
    deferring: Arc<tokio::sync::Mutex<()>>,
    /// The private message whose button was pressed.
    pressed: Option<MessageId>,
    /// The private answers. Each keeps its echo from the gateway until a send has been matched to it.
    answers: BTreeMap<MessageId, Option<Message>>,
}

impl Pending {
    fn target_of(&self, message: MessageId) -> Option<Target> {
        if self.pressed == Some(message) {
            return Some(Target::Original(self.handle.clone()));
        }
        self.answers.contains_key(&message).then(|| Target::FollowUp(self.handle.clone(), message))
    }
}

/// The interactions whose tokens still work.
#[derive(Default)]
pub(crate) struct Interactions(Mutex<BTreeMap<InteractionId, Pending>>);

impl Interactions {
    pub fn add(&self, handle: InteractionHandle, deferring: Arc<tokio::sync::Mutex<()>>, pressed: Option<MessageId>) {
        let open = Pending { handle, since: Instant::now(), deferring, pressed, answers: BTreeMap::new() };
        self.open().insert(open.handle.id, open);
    }

    pub fn note_echo(&self, message: Message) {
        let mut all = self.open();
        if let Some(open) = message.interaction_metadata.as_ref().and_then(|source| all.get_mut(&source.id)) {
            open.answers.entry(message.id).or_insert(Some(message));
        }
    }

    /// Returns how to reach a private message, or `None` if the message is not one.
    pub async fn private_target(&self, message: MessageId) -> Option<Target> {
        let (id, target) = self.open().iter().rev().find_map(|(id, open)| Some((*id, open.target_of(message)?)))?;
        self.until_deferred(id).await;
        Some(target)
    }

    pub fn echo_of(&self, id: InteractionId, body: &Body) -> Option<MessageId> {
        self.open().get(&id)?.answers.values().flatten().find(|echo| echo.shows(body)).map(|echo| echo.id)
    }

    pub fn confirm(&self, id: InteractionId, answer: MessageId) {
        if let Some(open) = self.open().get_mut(&id) {
            open.answers.insert(answer, None);
        }
    }

    pub async fn until_deferred(&self, id: InteractionId) {
        let deferring = self.open().get(&id).map(|open| open.deferring.clone());
        if let Some(deferring) = deferring {
            drop(deferring.lock().await);
        }
    }

    fn open(&self) -> MutexGuard<'_, BTreeMap<InteractionId, Pending>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        while let Some(expired) = all.first_entry().filter(|oldest| oldest.get().since.elapsed() > TOKEN_LIFETIME) {
            expired.remove();
        }
        all
    }
}
