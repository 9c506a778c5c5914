//! The ack and the typing sign. Each is a task beside the turn, which can neither delay nor fail it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use pinchbot_common::{Action, Address, MessageId, SendError, Venue, ack};
use pinchbot_store::{MessageStatus, Waiting};
use tokio::{sync::oneshot, task::JoinHandle, time::timeout};
use tracing::debug;

use crate::{
    app::{Account, Change, Persona},
    config::Settings,
};

/// These give way to answers. Without an end to their waiting, they would pile up for as long as a bot is busy.
const WORTH_SHOWING_FOR: Duration = Duration::from_secs(5);
const WORTH_REMOVING_FOR: Duration = Duration::from_secs(60);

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
        // That of a message which another node answers is never taken.
        acks.retain(|_, task| !task.is_finished());
        acks.insert(id, task);
    }

    fn take(&self, id: i64) -> Option<JoinHandle<()>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&id)
    }
}

async fn react(account: Arc<Account>, address: Address, message: MessageId, emoji: String) {
    act_within(WORTH_SHOWING_FOR, &account, &address, &message, Action::React(emoji)).await;
}

async fn act_within(time: Duration, account: &Account, address: &Address, message: &MessageId, action: Action) {
    let outcome = timeout(time, account.platform.act(address, message, &action)).await;
    if let Err(error) = outcome.unwrap_or_else(|late| Err(SendError::Unconfirmed(late.into()))) {
        debug!("cannot change a reaction: {error}");
    }
}

/// Removes the ack if that is asked for. Silence in a direct chat keeps or gets one, so that it is not taken for a fault.
pub(super) fn settle_ack(change: &mut Change, waiting: &Waiting, status: MessageStatus) {
    let id = waiting.id;
    let given = waiting.ticket.ack.clone();
    let trusted = &waiting.envelope.trusted;
    let is_direct_silence = status == MessageStatus::HeldBack
        && trusted.venue == Venue::Direct
        && !waiting.is_internal()
        && trusted.is_in_chat();
    let Some(account) = change.app.served(&waiting.account).filter(|_| given.is_some() || is_direct_silence).cloned()
    else {
        return;
    };
    let agent = waiting.ticket.agent.clone();
    let address = trusted.address.clone();
    let message = trusted.message.clone();
    change.afterwards(move |app| {
        let adding = app.turns.acks.take(id);
        let settings = &app.config.settings;
        match given {
            Some(emoji) if settings.messages.remove_ack_after_reply && !is_direct_silence => {
                tokio::spawn(async move {
                    if let Some(adding) = adding {
                        _ = adding.await;
                    }
                    act_within(WORTH_REMOVING_FOR, &account, &address, &message, Action::Unreact(emoji)).await;
                });
            }
            Some(_) => {}
            None => {
                if let Some(emoji) = app.agent(&agent).and_then(|agent| ack_emoji(settings, &account, &agent.persona()))
                {
                    tokio::spawn(react(account, address, message, emoji));
                }
            }
        }
    });
}

/// Shows until it is dropped.
pub(super) struct Typing {
    _until_dropped: oneshot::Sender<()>,
}

impl Typing {
    pub fn start(account: &Account, address: &Address) -> Self {
        let platform = account.platform.clone();
        let address = address.clone();
        let (sender, mut dropped) = oneshot::channel();
        tokio::spawn(async move {
            while let Ok(lasts) =
                timeout(WORTH_SHOWING_FOR, platform.typing(&address)).await.unwrap_or(Ok(Duration::ZERO))
            {
                if timeout(lasts, &mut dropped).await.is_ok() {
                    return;
                }
            }
        });
        Self { _until_dropped: sender }
    }
}
