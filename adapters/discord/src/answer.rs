//! Defers each command and press at once, and answers it later. A private answer has no way into a channel.
//!
//! The first part of an answer replaces Discord's "thinking…" message, and the other parts follow it. Discord is asked
//! whether that message is still there, so a restart changes nothing.

use std::sync::Arc;

use pinchbot_common::Outgoing;
use serenity::all::{CreateInteractionResponse, CreateInteractionResponseMessage, MessageFlags, MessageId};

use crate::{
    client::Discord,
    rest::{self, Failure, InteractionHandle, Target},
    wire::{Interaction, Invocation, Message},
};

impl Discord {
    /// Tells Discord that an answer will follow. It returns at once, since Discord allows only three seconds for this.
    pub fn defer(&self, interaction: &mut Interaction) {
        let (response, is_private, pressed) = match interaction.invocation() {
            None => return,
            Some(Invocation::Press { message, .. }) => {
                let is_private = message.flags.contains(MessageFlags::EPHEMERAL);
                (CreateInteractionResponse::Acknowledge, is_private, is_private.then_some(message.id))
            }
            Some(Invocation::Call { .. }) => {
                (CreateInteractionResponse::Defer(CreateInteractionResponseMessage::new()), false, None)
            }
            Some(Invocation::Command { .. }) => {
                let is_private = self.menu.is_private(interaction.command_name());
                let thinking = CreateInteractionResponseMessage::new().ephemeral(is_private);
                (CreateInteractionResponse::Defer(thinking), is_private, None)
            }
        };
        interaction.is_private = is_private;
        let handle = InteractionHandle::of(interaction);
        let rest = self.rest.clone();
        let deferring = Arc::new(tokio::sync::Mutex::new(()));
        let deferring_guard = deferring.clone().try_lock_owned();
        self.interactions.add(handle.clone(), deferring, pressed);
        tokio::spawn(async move {
            // An idle connection may have died unnoticed, and there is time for a second try.
            if rest.acknowledge(&handle, &response).await.is_err()
                && let Err(error) = rest.acknowledge(&handle, &response).await
            {
                tracing::debug!(%error, "could not acknowledge an interaction");
            }
            drop(deferring_guard);
        });
    }

    /// Sends an answer. Returns `None` if the interaction has expired.
    pub async fn answer(
        &self,
        handle: &InteractionHandle,
        outgoing: &Outgoing,
        is_private: bool,
    ) -> Result<Option<MessageId>, Failure> {
        let answer = unless_expired(self.try_answer(handle, outgoing, is_private).await)?;
        if let Some(answer) = answer.filter(|_| is_private) {
            self.interactions.confirm(handle.id, answer);
        }
        Ok(answer)
    }

    async fn try_answer(
        &self,
        handle: &InteractionHandle,
        outgoing: &Outgoing,
        is_private: bool,
    ) -> Result<MessageId, Failure> {
        let payload = self.compose(&outgoing.body, &outgoing.buttons);
        let first = Target::Original(handle.clone());
        let is_retry = outgoing.unconfirmed_since.is_some();
        match self.original(handle).await? {
            // The deferral fixed who sees the first message, so a private answer cannot replace a public one.
            Some(thinking) if is_thinking(&thinking) && is_private && !thinking.is_private() => {
                self.rest.delete(&first).await?
            }
            Some(thinking) if is_thinking(&thinking) => {
                return self.rest.replace_body(&first, &payload).await.map(|()| thinking.id);
            }
            Some(answered) if is_retry && answered.shows(&outgoing.body) => return Ok(answered.id),
            _ => {}
        }
        match self.interactions.echo_of(handle.id, &outgoing.body).filter(|_| is_retry) {
            Some(arrived) => Ok(arrived),
            None => self.rest.follow_up(handle, &if is_private { payload.private() } else { payload }).await,
        }
    }

    /// Deletes the "thinking…" message, unless an answer has replaced it.
    pub async fn stop_thinking(&self, handle: &InteractionHandle) -> Result<(), Failure> {
        match unless_expired(self.original(handle).await)?.flatten() {
            Some(original) if is_thinking(&original) => self.rest.delete(&Target::Original(handle.clone())).await,
            _ => Ok(()),
        }
    }

    /// Returns the interaction's first response, or `None` if it was deleted.
    async fn original(&self, handle: &InteractionHandle) -> Result<Option<Message>, Failure> {
        self.interactions.until_deferred(handle.id).await;
        match self.rest.message(&Target::Original(handle.clone())).await {
            Err(Failure::Refused { code: rest::UNKNOWN_MESSAGE, .. }) => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}

fn is_thinking(message: &Message) -> bool {
    message.flags.contains(MessageFlags::LOADING)
}

/// Turns the error for an expired token into `None`. A token expires after 15 minutes, or at once if the deferral was
/// late.
fn unless_expired<T>(outcome: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match outcome {
        Err(Failure::Refused { code: rest::INVALID_WEBHOOK_TOKEN | rest::UNKNOWN_WEBHOOK, .. }) => Ok(None),
        outcome => outcome.map(Some),
    }
}
