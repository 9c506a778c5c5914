//! Decides what each message gets: a turn, a command's answer, a pairing code, or nothing.
//!
//! Judging is a pure function of the settings, the grants and the envelope. Access goes by trusted ids alone; the text
//! decides only whether someone who is already let in has addressed the bot.

mod access;
mod admit;
mod again;
pub mod approval;
mod bot_talk;
mod buttons;
mod commands;
mod queue;
mod route;
mod rules;
#[cfg(test)]
pub mod tests;
mod wake;

use std::sync::Arc;

use access::Access;
use anyhow::Result;
pub use bot_talk::BotTalk;
pub use buttons::Pressed;
pub use commands::COMMANDS;
use commands::{Command, Invocation};
use pinchbot_common::{Envelope, Form, SenderKind, Trusted, UserId, Venue};
use pinchbot_store::MessageKind;
pub use route::route;
pub use rules::Rules;
use tracing::debug;
pub use wake::thread_activation_id;

use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_store::{Arrival, Grants, MessageStatus, Origin, Preferences, Task, Ticket, Trigger};

use crate::{
    app::{Account, Agent, Change, Models, Persona},
    config::Settings,
};

const NOT_AN_ALLOWED_ROOM: &str = "groupPolicy: the room is not allowed, and /allow there would admit it";

/// The gate of one account, for one agent.
#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub settings: &'a Settings,
    pub models: &'a Models,
    pub account: &'a Arc<Account>,
    pub grants: &'a Grants,
    pub agent: &'a Arc<Agent>,
    pub persona: &'a Persona,
}

/// A message with the gate's verdict on it.
pub struct Judged<'e> {
    envelope: &'e Envelope,
    standing: Standing,
    pub scope: Scope,
    pub session: SessionKey,
    verdict: Verdict,
}

#[derive(Clone, Copy)]
struct Standing {
    owns_the_bot: bool,
    /// The same person, unless the agent has an owner of its own.
    owns_the_agent: bool,
    runs_the_chat: bool,
}

impl Standing {
    fn is_an_owner(self) -> bool {
        self.owns_the_bot || self.owns_the_agent
    }
}

#[derive(Clone, Debug, PartialEq)]
struct TurnRequest {
    task: Task,
    /// The settings that hold for this turn alone.
    once: Preferences,
    /// The message without its commands, where it had any.
    text: Option<String>,
    /// A command inside the message, which is answered beside it.
    report: Option<Command>,
}

impl TurnRequest {
    fn answer(trigger: Option<Trigger>) -> Self {
        Self { task: Task::Answer(trigger), once: Preferences::default(), text: None, report: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Verdict {
    Queue(Box<TurnRequest>),
    Command(Command, String),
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
    pub fn judge<'e>(&self, envelope: &'e Envelope) -> Judged<'e> {
        let trusted = &envelope.trusted;
        let (standing, scope) = self.place(trusted);
        let verdict = self.verdict(envelope, standing, &scope);
        let judged = Judged {
            envelope,
            standing,
            session: scope.session(&self.agent.id, self.account.id(), trusted),
            scope,
            verdict,
        };
        debug!("{} message {} in {}: {}", self.account.name, trusted.message, trusted.address.chat, judged.outcome());
        judged
    }

    /// Whether a message that was let in would still be, and in the same scope.
    pub fn still_admits(&self, message: &Trusted, ticket: &Ticket) -> bool {
        let (standing, scope) = self.place(message);
        let rules = Rules::of(self.account, self.grants, message);
        scope == ticket.scope
            && standing.owns_the_agent >= ticket.from_owner
            && matches!(self.access(message, &rules, standing.is_an_owner()), Access::Allowed)
    }

    fn origin(&self, message: &Judged) -> Origin {
        Origin {
            agent: self.agent.id.clone(),
            account: self.account.name.clone(),
            message: Trusted { interaction: None, ..message.envelope.trusted.clone() },
            scope: message.scope.clone(),
            session: message.session.clone(),
            from_owner: message.standing.owns_the_agent,
            recipient: None,
            is_exposed: false,
        }
    }

    fn place(&self, message: &Trusted) -> (Standing, Scope) {
        let is_among = |ids: &[UserId]| message.sender.kind == SenderKind::Person && ids.contains(&message.sender.id);
        let owns_the_bot = is_among(self.account.owners(self.grants));
        let owns_the_agent = is_among(self.agent.owners(self.account, self.grants));
        let runs_the_chat = owns_the_bot || owns_the_agent || self.is_manager(message);
        let chat = self.grants.first_id(&self.account.name, &message.address.chat);
        (
            Standing { owns_the_bot, owns_the_agent, runs_the_chat },
            Scope::of(self.account.connector.name, chat, message, owns_the_agent),
        )
    }

    fn verdict(&self, envelope: &Envelope, standing: Standing, scope: &Scope) -> Verdict {
        let trusted = &envelope.trusted;
        let rules = Rules::of(self.account, self.grants, &envelope.trusted);
        let is_mere_context = matches!(trusted.form, Form::LateEdit | Form::Reaction);
        let invocation = match self.invocation(envelope, &rules, scope) {
            _ if trusted.sender.kind == SenderKind::Bot => None,
            _ if self.is_claim(envelope) => return Verdict::Claim,
            Some(Invocation::BuiltIn(command, arguments)) if standing.owns_the_bot && command.works_anywhere() => {
                return Verdict::Command(command, arguments);
            }
            other => other,
        };
        let trigger =
            || self.trigger(envelope, &rules, invocation.is_some()).filter(|_| trusted.venue != Venue::Direct);
        match self.access(trusted, &rules, standing.is_an_owner()) {
            Access::Allowed => {}
            Access::Stranger if is_mere_context => return Verdict::Refused("the sender is a stranger"),
            Access::Stranger => return Verdict::Stranger,
            Access::UnknownRoom if trigger().is_some() => return Verdict::UnknownRoom,
            Access::UnknownRoom => return Verdict::Refused(NOT_AN_ALLOWED_ROOM),
            Access::Refused(rule) => return Verdict::Refused(rule),
        }

        let trigger = trigger();
        let answers_everything = self.answers_everything(trusted, &rules);
        let takes_commands = standing.is_an_owner()
            || answers_everything
            || trigger == Some(Trigger::Command)
            || trusted.form == Form::Press;
        if is_mere_context || !self.hears(trusted) {
            return Verdict::Chatter;
        }
        match invocation.filter(|_| takes_commands) {
            Some(Invocation::BuiltIn(command, arguments)) => self.verdict_on(command, arguments, standing, trigger),
            Some(Invocation::Skill(task)) => {
                Verdict::Queue(Box::new(TurnRequest { task, ..TurnRequest::answer(trigger) }))
            }
            None if answers_everything || trigger.is_some() => {
                let is_typed_now = trusted.form.is_message()
                    && trusted.sender.kind != SenderKind::Bot
                    && envelope.content.forwarded_from.is_none();
                let own_words = if is_typed_now { envelope.content.text.as_typed() } else { "" };
                Verdict::Queue(Box::new(self.order_in(own_words, standing, trigger)))
            }
            None => Verdict::Chatter,
        }
    }

    /// Stores a message, and does what its verdict says.
    pub async fn act(&self, change: &mut Change<'_>, message: &Judged<'_>) -> Result<()> {
        if message.is_for_a_turn() {
            self.queue(change, message).await
        } else {
            self.act_at_once(change, message).await
        }
    }

    async fn act_at_once(&self, change: &mut Change<'_>, message: &Judged<'_>) -> Result<()> {
        change.close_interaction(self.account, &message.envelope.trusted);
        if change.db.receive(&self.account.name, &message.arrival()).await?.is_none() {
            return Ok(());
        }
        match &message.verdict {
            Verdict::Command(command, arguments) => self.run(change, *command, arguments, message).await,
            Verdict::Claim => self.claim(change, message.envelope).await,
            Verdict::Stranger => self.offer_pairing(change, message.envelope).await,
            Verdict::UnknownRoom => {
                let chat = self.room_id(&message.envelope.trusted);
                let title = message.envelope.content.chat_title.clone();
                self.ask_about_room(change, &chat, &title.unwrap_or_default(), message.standing.owns_the_bot).await
            }
            Verdict::Queue(..) | Verdict::Chatter | Verdict::Refused(_) => Ok(()),
        }
    }
}

impl<'e> Judged<'e> {
    /// It is stored, and nothing else happens.
    pub fn is_quiet(&self) -> bool {
        matches!(self.verdict, Verdict::Chatter | Verdict::Refused(_))
            && !self.may_mean_stop()
            && self.envelope.trusted.interaction.is_none()
    }

    pub fn is_for_a_turn(&self) -> bool {
        matches!(self.verdict, Verdict::Queue(..)) || self.may_mean_stop()
    }

    fn may_mean_stop(&self) -> bool {
        if !self.envelope.trusted.form.is_message() {
            return false;
        }
        match &self.verdict {
            Verdict::Chatter => commands::is_stop_word(self.envelope, false),
            Verdict::Queue(order) if let Task::Answer(trigger) = order.task => {
                commands::is_stop_word(self.envelope, matches!(trigger, Some(Trigger::Mention | Trigger::Name)))
            }
            _ => false,
        }
    }

    /// For the log, which is to hold nothing that was typed.
    fn outcome(&self) -> &'static str {
        if let Verdict::Refused(rule) = self.verdict { rule } else { self.arrival().status.as_str() }
    }

    pub fn arrival(&self) -> Arrival<'e> {
        let status = match self.verdict {
            Verdict::Queue(..) => MessageStatus::Waiting,
            Verdict::Command(..) | Verdict::Claim => MessageStatus::Command,
            Verdict::Chatter => MessageStatus::NotAddressed,
            Verdict::Stranger | Verdict::UnknownRoom | Verdict::Refused(_) => MessageStatus::NotAllowed,
        };
        let rule = match &self.verdict {
            Verdict::Refused(rule) => rule,
            Verdict::Stranger => "dmPolicy: the sender is not paired",
            Verdict::UnknownRoom => NOT_AN_ALLOWED_ROOM,
            Verdict::Command(command, _) => command.spec().names[0],
            Verdict::Claim => "start",
            Verdict::Queue(_) | Verdict::Chatter => "",
        };
        Arrival {
            kind: MessageKind::Received,
            envelope: self.envelope,
            session: self.session.clone(),
            status,
            ticket: None,
            rule,
        }
    }
}
