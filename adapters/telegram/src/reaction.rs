//! Chooses an emoji that Telegram accepts as a reaction.

use pinchbot_common::ack;

/// The Bot API's `ReactionTypeEmoji`, in its spelling.
const REACTIONS: &str = "\
    ❤ 👍 👎 🔥 🥰 👏 😁 🤔 🤯 😱 🤬 😢 🎉 🤩 🤮 💩 🙏 👌 🕊 🤡 🥱 🥴 😍 🐳 ❤\u{200d}🔥 \
    🌚 🌭 💯 🤣 ⚡ 🍌 🏆 💔 🤨 😐 🍓 🍾 💋 🖕 😈 😴 😭 🤓 👻 👨\u{200d}💻 👀 🎃 🙈 😇 😨 \
    🤝 ✍ 🤗 🫡 🎅 🎄 ☃ 💅 🤪 🗿 🆒 💘 🙉 🦄 😘 💊 🙊 😎 👾 🤷\u{200d}♂ 🤷 🤷\u{200d}♀ 😡";

/// The emoji without the variation selectors and skin tones that the list lacks, or else the default ack.
pub(crate) fn accepted(emoji: &str) -> &'static str {
    let bare = emoji.trim().replace(|c| matches!(c, '\u{fe0e}' | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}'), "");
    REACTIONS.split(' ').find(|&known| known == bare).unwrap_or(ack::DEFAULT)
}
