//! Sets the bot's reaction to an emoji that Telegram accepts. A bot can have only one reaction on a message.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
};

use pinchbot_common::ack;
use teloxide::{
    payloads::{SetMessageReaction, SetMessageReactionSetters},
    types::{ChatId, MessageId, ReactionType},
};

use crate::{api::Api, failure::Failure};

/// This is enough to cover all turns that are in progress.
const MAX_REMEMBERED_REACTIONS: usize = 256;

/// The Bot API's `ReactionTypeEmoji`, in its spelling.
const REACTIONS: &str = "\
    ❤ 👍 👎 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤\u{200d}🔥 \
    🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 💋 🖕 😈 😴 😭 🤓 👻 👨\u{200d}💻 👀 🎃 🙈 😇 😨 \
    🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷\u{200d}♂ 🤷 🤷\u{200d}♀ 😡";

type Target = (ChatId, MessageId);

/// The bot's latest reactions. They are remembered so that removing an ack does not remove a reaction that has replaced
/// it.
#[derive(Default)]
pub(crate) struct Reactions(Mutex<VecDeque<(Target, &'static str)>>);

impl Reactions {
    pub async fn add(&self, api: &Api, target: Target, emoji: &str) -> Result<(), Failure> {
        let emoji = accepted(emoji);
        set(api, target, Some(emoji)).await?;
        let mut latest = self.latest();
        latest.truncate(MAX_REMEMBERED_REACTIONS - 1);
        latest.push_front((target, emoji));
        Ok(())
    }

    pub async fn remove(&self, api: &Api, target: Target, emoji: &str) -> Result<(), Failure> {
        let shown = self.latest().iter().find_map(|&(known, shown)| (known == target).then_some(shown));
        if shown.is_some_and(|shown| shown != accepted(emoji)) { Ok(()) } else { set(api, target, None).await }
    }

    fn latest(&self) -> MutexGuard<'_, VecDeque<(Target, &'static str)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn set(api: &Api, (chat, message): Target, emoji: Option<&str>) -> Result<(), Failure> {
    let reaction = emoji.map(|emoji| ReactionType::Emoji { emoji: emoji.into() });
    api.call_ignoring_result(SetMessageReaction::new(chat, message).reaction(reaction)).await
}

/// Returns the emoji as Telegram's list spells it, without variation selectors and skin tones, or else the default ack.
fn accepted(emoji: &str) -> &'static str {
    let bare = emoji.trim().replace(|c| matches!(c, '\u{fe0e}' | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}'), "");
    REACTIONS.split(' ').find(|&known| known == bare).unwrap_or(ack::DEFAULT)
}
