//! The ack and the typing sign. Each is a task beside the turn, which can neither delay nor fail it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use pinchbot_common::{Action, Address, MessageId, SendError, ack};
use tokio::{sync::oneshot, task::JoinHandle, time::timeout};
use tracing::debug;

use crate::{account::Account, agent::Persona, config::Settings};

/// Acks and typing signs wait behind answers. Without a timeout they would pile up for as long as a bot is busy.
const SHOW_TIMEOUT: Duration = Duration::from_secs(5);
const UNREACT_TIMEOUT: Duration = Duration::from_secs(60);

pub fn ack_emoji(settings: &Settings, account: &Account, persona: &Persona) -> Option<String> {
    let configured = account.channel.ack_reaction.as_deref().or(settings.messages.ack_reaction.as_deref());
    ack::choose(configured, persona.identity.emoji.as_deref()).map(str::to_owned)
}

/// The acks of waiting messages, by inbox id, so that a removal never overtakes the reaction it removes.
#[derive(Default)]
pub struct Acks(Mutex<HashMap<i64, JoinHandle<()>>>);

impl Acks {
    pub fn add(&self, id: i64, account: Arc<Account>, address: Address, message: MessageId, emoji: String) {
        let task = tokio::spawn(react(account, address, message, emoji));
        let mut acks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // A finished task holds up no removal, so it need not be kept.
        acks.retain(|_, task| !task.is_finished());
        acks.insert(id, task);
    }

    /// Takes the ack off again, once it has been put on.
    pub fn remove(&self, id: i64, account: Arc<Account>, address: Address, message: MessageId, emoji: String) {
        let adding = self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&id);
        tokio::spawn(async move {
            if let Some(adding) = adding {
                _ = adding.await;
            }
            act_within(UNREACT_TIMEOUT, &account, &address, &message, Action::Unreact(emoji)).await;
        });
    }
}

async fn react(account: Arc<Account>, address: Address, message: MessageId, emoji: String) {
    act_within(SHOW_TIMEOUT, &account, &address, &message, Action::React(emoji)).await;
}

async fn act_within(time: Duration, account: &Account, address: &Address, message: &MessageId, action: Action) {
    let outcome = timeout(time, account.platform.act(address, message, &action)).await;
    if let Err(error) = outcome.unwrap_or_else(|late| Err(SendError::Unconfirmed(late.into()))) {
        debug!("cannot change a reaction: {error}");
    }
}

/// The typing sign in one chat. It shows until this is dropped.
pub struct Typing {
    _until_dropped: oneshot::Sender<()>,
}

impl Typing {
    pub fn start(account: &Account, address: &Address) -> Self {
        let platform = account.platform.clone();
        let address = address.clone();
        let (sender, mut dropped) = oneshot::channel();
        tokio::spawn(async move {
            while let Ok(lasts) = timeout(SHOW_TIMEOUT, platform.typing(&address)).await.unwrap_or(Ok(Duration::ZERO)) {
                if timeout(lasts, &mut dropped).await.is_ok() {
                    return;
                }
            }
        });
        Self { _until_dropped: sender }
    }
}
