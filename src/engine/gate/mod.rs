//! Decides who is let in, and whether a message addresses the bot.
//!
//! It is a pure function of the settings, the grants and the envelope. Access goes by trusted ids alone. The text
//! decides only whether someone who is already let in has addressed the bot.

mod access;
mod admins;
mod calls;
mod recheck;
mod route;
mod rules;
mod wake;

use std::sync::Arc;

use pinchbot_base::{
    ids::Id,
    scope::{Scope, SessionKey},
};
use pinchbot_common::{Envelope, Form, Rank, SenderKind, Trusted, UserId, Venue};
use pinchbot_store::{Grants, Ticket, Trigger};

use self::access::Access;
use crate::{
    account::Account,
    agent::{Agent, Models, Persona},
    config::Settings,
    notice::Language,
};

pub use self::{
    recheck::{admits, gate_for, still_admits},
    route::route,
    rules::Rules,
    wake::thread_activation_id,
};

/// What `why` says of a message in a room that the owner has not allowed.
pub const NOT_AN_ALLOWED_ROOM: &str = "groupPolicy: the room is not allowed, and /allow there would admit it";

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

/// A message, with who its sender is to the bot and which conversation it belongs to.
pub struct Incoming<'e> {
    pub envelope: &'e Envelope,
    pub standing: Standing,
    pub scope: Scope,
    pub session: SessionKey,
    /// The sender's.
    pub language: Language,
}

/// What a sender is to the bot.
#[derive(Clone, Copy)]
pub struct Standing {
    pub owns_the_bot: bool,
    /// The same person, unless the agent has an owner of its own.
    pub owns_the_agent: bool,
    /// They may change what the chat's session holds for everyone in it. Every owner may.
    pub manages_the_chat: bool,
    /// `None` unless the platform was asked, which it is only for a command that depends on it.
    pub rank: Option<Rank>,
}

impl Standing {
    pub fn is_an_admin(self) -> bool {
        self.rank >= Some(Rank::RoomAdmin)
    }

    pub fn is_an_owner(self) -> bool {
        self.owns_the_bot || self.owns_the_agent
    }
}

/// Whether a message gets past the gate.
pub enum Admission {
    /// Its sender is let in, and the bot may act on it.
    Admitted {
        /// How it addressed the bot in a group.
        trigger: Option<Trigger>,
        /// It addresses the bot, or the bot answers everything here.
        calls_for_an_answer: bool,
        /// A command in it counts as meant for this bot.
        takes_commands: bool,
    },
    /// It is only context for the next turn: an edit, a reaction, or another bot's message.
    Chatter,
    /// A direct message from someone who is not paired.
    Stranger,
    /// It addresses the bot in a room on which the owner has not decided.
    UnknownRoom,
    /// By this rule.
    Refused(&'static str),
}

impl Gate<'_> {
    /// Finds the sender's standing, and the message's scope and session.
    pub fn classify<'e>(&self, envelope: &'e Envelope) -> Incoming<'e> {
        self.classify_with_rank(envelope, None)
    }

    pub fn classify_with_rank<'e>(&self, envelope: &'e Envelope, rank: Option<Rank>) -> Incoming<'e> {
        let standing = Standing { rank, ..self.standing(&envelope.trusted) };
        let scope = self.scope(&envelope.trusted, standing);
        let session = scope.session(&self.agent.id, self.account.id(), &envelope.trusted);
        Incoming { envelope, standing, scope, session, language: self.language(&envelope.trusted) }
    }

    /// The language of the message's sender.
    pub fn language(&self, message: &Trusted) -> Language {
        self.account.language_of_sender(self.settings, self.grants, &message.sender)
    }

    /// The locale that came with the message, unless remembering it would change nothing.
    pub fn unknown_locale<'m>(&self, message: &'m Trusted) -> Option<&'m str> {
        let known = self.grants.locale(self.account.connector.name, &message.sender.id);
        let language = |locale: Option<&str>| locale.and_then(Language::of_locale).unwrap_or_default();
        message.sender.locale.as_deref().filter(|locale| language(Some(locale)) != language(known))
    }

    pub fn rules(&self, message: &Trusted) -> Rules<'_> {
        Rules::of(self.account, self.grants, message)
    }

    /// `has_our_command` is whether the message begins with a command that this bot knows.
    pub fn admission(&self, message: &Incoming<'_>, has_our_command: bool) -> Admission {
        let trusted = &message.envelope.trusted;
        let rules = self.rules(trusted);
        let is_an_owner = message.standing.is_an_owner();
        let is_only_context = matches!(trusted.form, Form::LateEdit | Form::Reaction | Form::Vote);
        let trigger =
            || self.trigger(message.envelope, &rules, has_our_command).filter(|_| trusted.venue != Venue::Direct);
        match self.access(trusted, &rules, message.standing) {
            Access::Allowed => {}
            Access::Stranger if is_only_context => return Admission::Refused("the sender is a stranger"),
            Access::Stranger => return Admission::Stranger,
            Access::UnknownRoom if trigger().is_some() => return Admission::UnknownRoom,
            Access::UnknownRoom => return Admission::Refused(NOT_AN_ALLOWED_ROOM),
            Access::Refused(rule) => return Admission::Refused(rule),
        }
        if is_only_context || !self.hears(trusted) {
            return Admission::Chatter;
        }
        let trigger = trigger();
        let answers_everything = self.answers_everything(trusted, &rules);
        Admission::Admitted {
            trigger,
            calls_for_an_answer: answers_everything || trigger.is_some(),
            takes_commands: is_an_owner
                || answers_everything
                || trigger == Some(Trigger::Command)
                || trusted.form == Form::Press,
        }
    }

    /// Whether a message that was let in would still be, and in the same scope.
    fn still_admits(&self, message: &Trusted, ticket: &Ticket) -> bool {
        let standing = self.standing(message);
        self.scope(message, standing) == ticket.scope
            && (standing.owns_the_agent || !ticket.from_owner)
            && self.lets_in(message)
    }

    /// Whether the sender may speak to the bot where the message was written.
    pub fn lets_in(&self, message: &Trusted) -> bool {
        matches!(self.access(message, &self.rules(message), self.standing(message)), Access::Allowed)
    }

    fn standing(&self, message: &Trusted) -> Standing {
        let is_among = |ids: &[UserId]| message.sender.kind == SenderKind::Person && ids.contains(&message.sender.id);
        let owns_the_bot = is_among(self.account.owners(self.grants));
        let owns_the_agent = is_among(self.agent.owners(self.account, self.grants));
        Standing {
            owns_the_bot,
            owns_the_agent,
            manages_the_chat: owns_the_bot || owns_the_agent || self.is_manager(message),
            rank: None,
        }
    }

    fn scope(&self, message: &Trusted, standing: Standing) -> Scope {
        let chat = self.grants.first_id(&self.account.name, &message.address.chat);
        Scope::of(self.account.connector.name, chat, message, standing.owns_the_agent)
    }

    /// Whether `commands.allowFrom` lists the sender. Without that list, guests manage their own direct chats.
    fn is_manager(&self, trusted: &Trusted) -> bool {
        let connector = &self.account.connector;
        let lists = &self.settings.commands.allow_from;
        let is_sender =
            |id: &Id| (id.platform.is_none() || id.is_on(connector)) && id.matches(trusted.sender.id.as_str());
        let listed = lists.get(connector.name).or(lists.get("*"));
        listed.map_or(trusted.venue == Venue::Direct, |ids| ids.0.iter().any(is_sender))
    }
}
