//! Whether a group message addresses the bot: by the platform's ids first, then by name and emoji.

use pinchbot_common::{ChatId, Envelope, Form, SenderKind, ThreadId, Trusted, Venue};
use pinchbot_store::Trigger;

use super::{Gate, Rules};
use crate::config::{Bots, DEFAULT_REQUIRE_MENTION};

const CHEAPEST_FIRST: [Trigger; 5] =
    [Trigger::Command, Trigger::Mention, Trigger::Reply, Trigger::Name, Trigger::Emoji];

impl Gate<'_> {
    pub fn answers_everything(&self, message: &Trusted, rules: &Rules) -> bool {
        let by_command = || self.grants.always_on(&self.account.name, &self.activation_id(message));
        message.venue == Venue::Direct || by_command().unwrap_or(!requires_mention(rules) && !self.agent.lurks)
    }

    /// Whether the bot looks at the chatter here after a lull.
    pub fn listens(&self, message: &Trusted) -> bool {
        if message.venue == Venue::Direct {
            return false;
        }
        let room = self.activation_id(message);
        match self.grants.always_on(&self.account.name, &room) {
            Some(_) => self.grants.listens(&self.account.name, &room),
            None => self.agent.lurks && !requires_mention(&self.rules(message)),
        }
    }

    /// Whether messages get a turn here that may be meant for someone else. In a thread that the bot opens for a
    /// conversation, all are meant for it.
    pub fn is_always_on(&self, message: &Trusted) -> bool {
        let rules = self.rules(message);
        message.venue != Venue::Direct
            && self.answers_everything(message, &rules)
            && self.activation_id(message) == self.room_id(message)
            && rules.find(|rule| rule.auto_thread) != Some(true)
    }

    /// A thread that was opened for a conversation is switched on and off by itself, and any other with its room.
    pub fn activation_id(&self, message: &Trusted) -> ChatId {
        let thread = message.address.thread.as_ref().map(|thread| thread_activation_id(&message.address.chat, thread));
        thread
            .filter(|id| self.grants.always_on(&self.account.name, id).is_some())
            .unwrap_or_else(|| self.room_id(message))
    }

    /// Whether `allowBots` lets the message wake the bot, if it would from a person.
    pub(super) fn hears(&self, message: &Trusted) -> bool {
        if message.sender.kind != SenderKind::Bot {
            return true;
        }
        match self.account.channel.allow_bots {
            Bots::None => false,
            Bots::Mentions => message.mentioned,
            Bots::All => true,
        }
    }

    pub(super) fn trigger(&self, envelope: &Envelope, rules: &Rules, is_our_command: bool) -> Option<Trigger> {
        let Envelope { trusted, content } = envelope;
        match trusted.form {
            Form::Press => return Some(Trigger::Reply),
            Form::LateEdit | Form::Reaction | Form::Vote => return None,
            Form::Message | Form::Edit => {}
        }
        if !self.hears(trusted) {
            return None;
        }
        let prose = content.prose.as_ref().unwrap_or(&content.text).as_typed();
        let mut triggers = CHEAPEST_FIRST.into_iter().filter(|it| self.wakes_on(*it, rules));
        triggers.find(|trigger| match trigger {
            Trigger::Command => is_our_command,
            Trigger::Mention => trusted.mentioned,
            Trigger::Reply => trusted.reply_to.as_ref().is_some_and(|reply| reply.ours),
            Trigger::Name => self.persona.patterns.has_name(prose),
            Trigger::Emoji => self.persona.patterns.has_emoji(prose),
            // It depends on what was said before, which only the inbox knows.
            Trigger::Answer => false,
        })
    }

    /// Whether `wakeOn` allows this trigger.
    pub fn wakes_on(&self, trigger: Trigger, rules: &Rules) -> bool {
        let listed = rules.find(|rule| rule.wake_on.as_ref()).or(self.agent.wake_on.as_ref());
        listed.is_none_or(|listed| listed.contains(&trigger))
    }
}

fn requires_mention(rules: &Rules) -> bool {
    rules.find(|rule| rule.require_mention).unwrap_or(DEFAULT_REQUIRE_MENTION)
}

pub fn thread_activation_id(chat: &ChatId, thread: &ThreadId) -> ChatId {
    ChatId::new(format!("{chat}:{thread}"))
}
