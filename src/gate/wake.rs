//! Whether a group message addresses the bot: by the platform's ids first, then by name and emoji.

use pinchbot_common::{Envelope, SenderKind, Trusted, Venue};

use super::{Gate, Rules};
use crate::config::Trigger;

const CHEAPEST_FIRST: [Trigger; 5] =
    [Trigger::Command, Trigger::Mention, Trigger::Reply, Trigger::Name, Trigger::Emoji];

impl Gate<'_> {
    pub(super) fn answers_everything(&self, message: &Trusted, rules: &Rules) -> bool {
        let by_command = || self.grants.always_on(&self.account.name, &self.room_id(message));
        message.venue == Venue::Direct || by_command().unwrap_or(rules.find(|rule| rule.require_mention) == Some(false))
    }

    pub(super) fn trigger(&self, envelope: &Envelope, rules: &Rules, is_our_command: bool) -> Option<Trigger> {
        let Envelope { trusted, content } = envelope;
        if trusted.sender.kind == SenderKind::Bot {
            return None;
        }
        let wake_on = rules.find(|rule| rule.wake_on.as_ref()).or(self.agent.wake_on.as_ref());
        let prose = content.prose.as_ref().unwrap_or(&content.text).as_typed();
        let mut triggers = CHEAPEST_FIRST.into_iter().filter(|it| wake_on.is_none_or(|listed| listed.contains(it)));
        triggers.find(|trigger| match trigger {
            Trigger::Command => is_our_command,
            Trigger::Mention => trusted.mentioned,
            Trigger::Reply => trusted.reply_to.as_ref().is_some_and(|reply| reply.ours),
            Trigger::Name => self.persona.patterns.has_name(prose),
            Trigger::Emoji => self.persona.patterns.has_emoji(prose),
        })
    }
}
