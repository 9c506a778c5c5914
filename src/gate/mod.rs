//! Decides what each message gets: a turn, a command's answer, a pairing code, or nothing.
//!
//! Judging is a pure function of the settings, the grants and the envelope. Access goes by trusted ids alone; the text
//! decides only whether someone who is already let in has addressed the bot.

mod access;
mod admit;
pub mod approval;
mod commands;
mod grant;
mod queue;
mod rules;
#[cfg(test)]
pub mod tests;
mod wake;

use std::sync::Arc;

use access::Access;
use anyhow::Result;
pub use commands::Command;
use pinchbot_common::{Envelope, SenderKind, Venue};
pub use rules::Rules;
use tracing::debug;

use crate::{
    app::{Account, Change, Persona},
    config::{Settings, Trigger},
    scope::{Scope, SessionKey},
    store::{Arrival, Fate, Grants, Task},
};

#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub settings: &'a Settings,
    pub account: &'a Arc<Account>,
    pub grants: &'a Grants,
    pub persona: &'a Persona,
}

pub struct Judged<'e> {
    envelope: &'e Envelope,
    from_owner: bool,
    scope: Scope,
    session: SessionKey,
    verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq)]
enum Verdict {
    Queue(Task),
    Command(Command),
    Claim,
    /// Gets a pairing code.
    Stranger,
    /// The owner is asked about it.
    UnknownRoom,
    Chatter,
    /// By this rule.
    Refused(&'static str),
}

impl Gate<'_> {
    pub fn judge<'e>(&self, agent: &str, envelope: &'e Envelope) -> Judged<'e> {
        let trusted = &envelope.trusted;
        let from_owner =
            trusted.sender.kind == SenderKind::Person && self.account.owners(self.grants).contains(&trusted.sender.id);
        let chat = self.grants.first_id(&self.account.name, &trusted.address.chat);
        let scope = Scope::of(self.account.connector.name, chat, trusted, from_owner);
        let verdict = self.verdict(envelope, from_owner);
        debug!("{} message {} in {}: {verdict:?}", self.account.name, trusted.message, trusted.address.chat);
        Judged { envelope, from_owner, session: scope.session(agent, trusted), scope, verdict }
    }

    fn verdict(&self, envelope: &Envelope, from_owner: bool) -> Verdict {
        let trusted = &envelope.trusted;
        let command = envelope.content.command.as_ref().and_then(|command| Command::named(&command.name));
        if self.is_claim(envelope) {
            return Verdict::Claim;
        } else if let Some(command) = command.filter(|command| from_owner && command.works_anywhere()) {
            return Verdict::Command(command);
        }

        let rules = Rules::of(self.account, self.grants, trusted);
        let trigger = || self.trigger(envelope, &rules);
        match self.access(trusted, &rules, from_owner) {
            Access::Allowed => {}
            Access::Stranger => return Verdict::Stranger,
            Access::UnknownRoom if trigger().is_some() => return Verdict::UnknownRoom,
            Access::UnknownRoom => return Verdict::Refused("the room is not allowed"),
            Access::Refused(rule) => return Verdict::Refused(rule),
        }

        let is_direct = trusted.venue == Venue::Direct;
        let trigger = if is_direct { None } else { trigger() };
        let answers_everything = is_direct || rules.find(|rule| rule.require_mention) == Some(false);
        match command {
            _ if trusted.sender.kind == SenderKind::Bot => Verdict::Chatter,
            Some(command) if from_owner || answers_everything || trigger == Some(Trigger::Command) => {
                self.verdict_on(command, trusted, from_owner)
            }
            _ if answers_everything || trigger.is_some() => Verdict::Queue(Task::Answer(trigger)),
            _ => Verdict::Chatter,
        }
    }

    /// For a message that is neither quiet nor for a turn.
    pub async fn act(&self, change: &mut Change<'_>, message: &Judged<'_>) -> Result<()> {
        if change.db.receive(&self.account.name, &message.arrival()).await?.is_none() {
            return Ok(());
        }
        match message.verdict {
            Verdict::Command(command) => self.run(change, command, message).await,
            Verdict::Claim => self.claim(change, message.envelope).await,
            Verdict::Stranger => self.offer_pairing(change, message.envelope).await,
            Verdict::UnknownRoom => {
                let title = message.envelope.content.chat_title.clone().unwrap_or_default();
                self.ask_about_room(change, &self.room_id(&message.envelope.trusted), &title).await
            }
            Verdict::Queue(_) | Verdict::Chatter | Verdict::Refused(_) => Ok(()),
        }
    }
}

impl<'e> Judged<'e> {
    /// It is stored, and nothing else happens.
    pub fn is_quiet(&self) -> bool {
        matches!(self.verdict, Verdict::Chatter | Verdict::Refused(_))
    }

    pub fn is_for_a_turn(&self) -> bool {
        matches!(self.verdict, Verdict::Queue(_))
    }

    pub fn arrival(&self) -> Arrival<'e> {
        let fate = match self.verdict {
            Verdict::Queue(_) => Fate::Waiting,
            Verdict::Command(_) | Verdict::Claim => Fate::Command,
            Verdict::Chatter => Fate::NotAddressed,
            Verdict::Stranger | Verdict::UnknownRoom | Verdict::Refused(_) => Fate::NotAllowed,
        };
        Arrival { envelope: self.envelope, session: self.session.clone(), fate, ticket: None }
    }
}
