//! Defers each command and press at once, and answers it later. A private answer has no way into a channel.
//!
//! The first part takes the place of "thinking…", and the rest follow it. Discord is asked which is due, so that a
//! restart changes nothing. A private message is in no history: only its echo on the gateway shows that it arrived,
//! and only its interaction's token can change it.

use std::{
    collections::BTreeMap,
    str::FromStr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use pinchbot_common::{Body, Outgoing, SendError};
use serenity::all::{
    ApplicationId, CreateInteractionResponse, CreateInteractionResponseMessage, InteractionId, MessageFlags, MessageId,
};

use crate::{
    Discord,
    rest::{self, Failure, Target},
    send::shows,
    wire::{Interaction, Invoked, Message},
};

const TOKEN_LIFE: Duration = Duration::from_secs(15 * 60);

/// All that an answer needs. It holds a token, and so has no `Debug`.
#[derive(Clone)]
pub struct Handle {
    pub application: ApplicationId,
    pub id: InteractionId,
    pub token: String,
}

impl Handle {
    pub fn of(interaction: &Interaction) -> Self {
        Self { application: interaction.application_id, id: interaction.id, token: interaction.token.clone() }
    }

    pub fn encode(&self) -> String {
        format!("{} {} {}", self.application, self.id, self.token)
    }
}

impl FromStr for Handle {
    type Err = SendError;

    fn from_str(text: &str) -> Result<Self, SendError> {
        let mut words = text.splitn(3, ' ');
        let mut read = || {
            Some(Self {
                application: words.next()?.parse().ok()?,
                id: words.next()?.parse().ok()?,
                token: words.next()?.into(),
            })
        };
        read().ok_or_else(|| SendError::Refused("this is not a Discord interaction".into()))
    }
}

struct Open {
    handle: Handle,
    since: Instant,
    /// Held until Discord has the deferral, before which it takes no answer.
    deferring: Arc<tokio::sync::Mutex<()>>,
    /// The private message that was pressed.
    pressed: Option<MessageId>,
    /// Its private answers, each with its echo until a send is known to have made it.
    answers: BTreeMap<MessageId, Option<Message>>,
}

/// Those whose tokens still work.
#[derive(Default)]
pub struct Interactions(Mutex<BTreeMap<InteractionId, Open>>);

impl Interactions {
    pub fn note_echo(&self, message: Message) {
        let mut all = self.open();
        if let Some(open) = message.interaction_metadata.as_ref().and_then(|source| all.get_mut(&source.id)) {
            open.answers.entry(message.id).or_insert(Some(message));
        }
    }

    /// `None` for a message that is not a private one.
    pub async fn way_to(&self, message: MessageId) -> Option<Target> {
        let (id, target) = self.open().iter().rev().find_map(|(id, open)| match open.pressed == Some(message) {
            true => Some((*id, Target::Original(open.handle.clone()))),
            false => open.answers.contains_key(&message).then(|| (*id, Target::FollowUp(open.handle.clone(), message))),
        })?;
        self.until_deferred(id).await;
        Some(target)
    }

    fn echo_of(&self, id: InteractionId, body: &Body) -> Option<MessageId> {
        self.open().get(&id)?.answers.values().flatten().find(|echo| shows(echo, body)).map(|echo| echo.id)
    }

    fn confirm(&self, id: InteractionId, answer: MessageId) {
        if let Some(open) = self.open().get_mut(&id) {
            open.answers.insert(answer, None);
        }
    }

    async fn until_deferred(&self, id: InteractionId) {
        let deferring = self.open().get(&id).map(|open| open.deferring.clone());
        if let Some(deferring) = deferring {
            drop(deferring.lock().await);
        }
    }

    fn open(&self) -> MutexGuard<'_, BTreeMap<InteractionId, Open>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        while let Some(lapsed) = all.first_entry().filter(|oldest| oldest.get().since.elapsed() > TOKEN_LIFE) {
            lapsed.remove();
        }
        all
    }
}

impl Discord {
    /// Waits for nothing, since Discord allows three seconds.
    pub fn defer(&self, interaction: &mut Interaction) {
        let (response, is_private, pressed) = match interaction.invoked() {
            None => return,
            Some(Invoked::Press { message, .. }) => {
                let is_private = message.flags.contains(MessageFlags::EPHEMERAL);
                (CreateInteractionResponse::Acknowledge, is_private, is_private.then_some(message.id))
            }
            Some(Invoked::Command { .. }) => {
                let is_private = self.menu.is_private(interaction.command_name());
                let thinking = CreateInteractionResponseMessage::new().ephemeral(is_private);
                (CreateInteractionResponse::Defer(thinking), is_private, None)
            }
        };
        interaction.is_private = is_private;
        let handle = Handle::of(interaction);
        let rest = self.rest.clone();
        let deferring = Arc::new(tokio::sync::Mutex::new(()));
        let under_way = deferring.clone().try_lock_owned();
        let open = Open { handle: handle.clone(), since: Instant::now(), deferring, pressed, answers: BTreeMap::new() };
        self.interactions.open().insert(handle.id, open);
        tokio::spawn(async move {
            // An idle connection may have died unnoticed, and there is time for a second try.
            if rest.acknowledge(&handle, &response).await.is_err()
                && let Err(error) = rest.acknowledge(&handle, &response).await
            {
                tracing::debug!(%error, "could not acknowledge an interaction");
            }
            drop(under_way);
        });
    }

    /// `None` once the interaction has lapsed.
    pub async fn answer(
        &self,
        handle: &Handle,
        outgoing: &Outgoing,
        is_private: bool,
    ) -> Result<Option<MessageId>, Failure> {
        let answer = unless_lapsed(self.try_answer(handle, outgoing, is_private).await)?;
        if let Some(answer) = answer.filter(|_| is_private) {
            self.interactions.confirm(handle.id, answer);
        }
        Ok(answer)
    }

    async fn try_answer(&self, handle: &Handle, outgoing: &Outgoing, is_private: bool) -> Result<MessageId, Failure> {
        let payload = self.compose(&outgoing.body, &outgoing.buttons);
        let first = Target::Original(handle.clone());
        let is_retry = outgoing.unconfirmed_since.is_some();
        match self.original(handle).await? {
            // Who sees the first message was fixed when it was deferred.
            Some(thinking) if is_thinking(&thinking) && is_private && !thinking.is_private() => {
                self.rest.delete(&first).await?
            }
            Some(thinking) if is_thinking(&thinking) => {
                return self.rest.fill(&first, &payload).await.map(|()| thinking.id);
            }
            Some(answered) if is_retry && shows(&answered, &outgoing.body) => return Ok(answered.id),
            _ => {}
        }
        match self.interactions.echo_of(handle.id, &outgoing.body).filter(|_| is_retry) {
            Some(arrived) => Ok(arrived),
            None => self.rest.follow_up(handle, &if is_private { payload.private() } else { payload }).await,
        }
    }

    /// Takes "thinking…" away, but never an answer.
    pub async fn stop_thinking(&self, handle: &Handle) -> Result<(), Failure> {
        match unless_lapsed(self.original(handle).await)?.flatten() {
            Some(original) if is_thinking(&original) => self.rest.delete(&Target::Original(handle.clone())).await,
            _ => Ok(()),
        }
    }

    /// `None` if it was deleted.
    async fn original(&self, handle: &Handle) -> Result<Option<Message>, Failure> {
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

/// A token lapses after 15 minutes, or at once if its deferral came too late.
fn unless_lapsed<T>(outcome: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match outcome {
        Err(Failure::Refused { code: rest::INVALID_WEBHOOK_TOKEN | rest::UNKNOWN_WEBHOOK, .. }) => Ok(None),
        outcome => outcome.map(Some),
    }
}
