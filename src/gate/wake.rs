//! Whether a group message addresses the bot: by the platform's ids first, then by name and emoji.

use pinchbot_common::{Envelope, SenderKind};

use super::{Command, Gate, Rules};
use crate::config::Trigger;

const CHEAPEST_FIRST: [Trigger; 5] =
    [Trigger::Command, Trigger::Mention, Trigger::Reply, Trigger::Name, Trigger::Emoji];

impl Gate<'_> {
    pub(super) fn trigger(&self, envelope: &Envelope, rules: &Rules) -> Option<Trigger> {
        let Envelope { trusted, content } = envelope;
        if trusted.sender.kind == SenderKind::Bot {
            return None;
        }
        let agent_wide = || self.settings.agents.default_entry()?.group_chat.wake_on.as_ref();
        let wake_on = rules.find(|rule| rule.wake_on.as_ref()).or_else(agent_wide);
        let wake_on = wake_on.or(self.settings.messages.group_chat.wake_on.as_ref());
        let prose = content.prose.as_ref().unwrap_or(&content.text).as_typed();
        let mut triggers = CHEAPEST_FIRST.into_iter().filter(|it| wake_on.is_none_or(|listed| listed.contains(it)));
        triggers.find(|trigger| match trigger {
            Trigger::Command => content.command.as_ref().is_some_and(|it| Command::named(&it.name).is_some()),
            Trigger::Mention => trusted.mentioned,
            Trigger::Reply => trusted.reply_to.as_ref().is_some_and(|reply| reply.ours),
            Trigger::Name => self.persona.patterns.has_name(prose),
            Trigger::Emoji => self.persona.patterns.has_emoji(prose),
        })
    }
}
