//! IDENTITY.md. Each value is checked against what its field can hold.

use serde::Deserialize;
use unicode_segmentation::UnicodeSegmentation;

use super::fields::{custom_emoji, fields, trim_markup};

const MAX_NAME_LENGTH: usize = 64;

/// The assistant's name and persona.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Identity {
    /// The assistant's name, which wakes it in a group.
    pub name: Option<String>,
    /// Its emoji, which wakes it too, and is the ack.
    pub emoji: Option<String>,
    /// What kind of being it is.
    #[serde(alias = "creature")]
    #[schemars(extend("aliases" = ["creature"]))]
    pub theme: Option<String>,
    /// How it comes across.
    pub vibe: Option<String>,
    /// Its picture.
    pub avatar: Option<String>,
    /// What it says to `/start` and `/new`.
    pub greeting: Option<String>,
}

impl Identity {
    pub fn parse(text: &str) -> Self {
        let mut identity = Self::default();
        for (label, value) in fields(text) {
            let (field, value) = match label.as_str() {
                "name" | "名字" | "名称" | "名稱" | "姓名" | "昵称" | "暱稱" => {
                    (&mut identity.name, name(&value))
                }
                "emoji" | "signature emoji" | "表情" | "表情符号" | "表情符號" | "图标" | "圖示" => {
                    (&mut identity.emoji, emoji(&value))
                }
                "theme" | "creature" | "主题" | "主題" | "物种" | "物種" | "生物" | "形象" => {
                    (&mut identity.theme, Some(value))
                }
                "vibe" | "风格" | "風格" | "气质" | "氣質" | "氛围" | "性格" => {
                    (&mut identity.vibe, Some(value))
                }
                "avatar" | "头像" | "頭像" => (&mut identity.avatar, Some(value)),
                "greeting" | "问候" | "問候" | "问候语" | "問候語" | "开场白" | "開場白" | "欢迎语" => {
                    (&mut identity.greeting, Some(value))
                }
                _ => continue,
            };
            *field = value.or(field.take());
        }
        identity
    }

    /// Returns the fields that go into the prompt, one to a line.
    pub fn lines(&self) -> Vec<String> {
        let fields = [("Name", &self.name), ("Emoji", &self.emoji), ("Theme", &self.theme), ("Vibe", &self.vibe)];
        fields.iter().filter_map(|(label, value)| Some(format!("{label}: {}", value.as_ref()?))).collect()
    }

    /// Fills each gap from `other`.
    pub fn or(self, other: &Self) -> Self {
        let fill =
            |own: Option<String>, other: &Option<String>| own.or_else(|| other.clone().filter(|it| !it.is_empty()));
        Self {
            name: fill(self.name, &other.name),
            emoji: fill(self.emoji, &other.emoji),
            theme: fill(self.theme, &other.theme),
            vibe: fill(self.vibe, &other.vibe),
            avatar: fill(self.avatar, &other.avatar),
            greeting: fill(self.greeting, &other.greeting),
        }
    }
}

/// Returns the name without the remark that often follows it, as in `Wren (like the bird)` or `Wren — your assistant`.
fn name(value: &str) -> Option<String> {
    let remarks = ["(", "（", " — ", " – ", " - ", "——"];
    let name = remarks.iter().fold(value, |name, mark| name.split(mark).next().unwrap_or(name));
    let name = trim_markup(name);
    (1..=MAX_NAME_LENGTH).contains(&name.chars().count()).then(|| name.to_owned())
}

/// Returns the first emoji in the value. A word must not count, or the bot would wake on it.
fn emoji(value: &str) -> Option<String> {
    let is_pictograph = |c| matches!(c, '\u{2190}'..='\u{21ff}' | '\u{2300}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' | '\u{fe0f}' | '\u{20e3}');
    custom_emoji(value).or_else(|| value.graphemes(true).find(|it| it.chars().any(is_pictograph))).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_is_found_however_it_is_typed() {
        let spellings = [
            "- **Name:** Wren",
            "- **Name**: Wren",
            "**Name: Wren**",
            "NAME : Wren  ",
            "* _name:_ __Wren__",
            "1. Name: \"Wren\"",
            "- **Name:** `Wren`",
            "- 🏷️ **Name**：\u{3000}Wren",
            "- **名字：** Wren",
            "- 名字 (Name)：「Wren」",
            "# Me\r\n\r\n- Name: Wren\r\n- Vibe: dry\r\n",
            "Vibe: dry\rName: Wren\r",
            "- **Name:** Wren _(pick something you like)_",
            "- **Name:**\n  Wren\n- **Vibe:**",
            "- Name: Wren — your assistant",
            "- Name: Robin\n- Name: Wren\n- Name: _(pick something you like)_",
            "- Name: Wren <!-- short -->\n<!--\n- Name: Robin\n-->",
            "| Field | Value |\n|---|---|\n| **Name** | Wren |",
            "- Name: Wren\n- Owner's name: Sam",
        ];
        for text in spellings {
            assert_eq!(Identity::parse(text).name.as_deref(), Some("Wren"), "{text:?}");
        }
    }

    #[test]
    fn a_placeholder_is_no_value() {
        let texts = [
            "- **Name:**\n  _(pick something you like)_\n- **Emoji:**\n  _(your signature — pick one that feels right)_",
            "- Name: Pick something you like\n- Creature: AI? robot? familiar? ghost?",
            "- Name: <your name>\n- Emoji: TBD\n- Greeting: ...",
            "- 名字：（取一个你喜欢的）\n- 表情：无",
            "- Name:\n- Emoji: a small bird",
        ];
        for text in texts {
            assert_eq!(Identity::parse(text), Identity::default(), "{text:?}");
        }
    }

    #[test]
    fn the_emoji_is_one_whole_emoji() {
        let cases = [("🐈‍⬛ (a black cat)", "🐈‍⬛"), ("sun ☀️", "☀️"), ("🦄🦞", "🦄"), ("<:wren:123>", "<:wren:123>")];
        for (typed, expected) in cases {
            assert_eq!(Identity::parse(&format!("- **Emoji:** {typed}")).emoji.as_deref(), Some(expected));
        }
    }

    #[test]
    fn colours_from_a_terminal_are_no_part_of_a_name() {
        assert_eq!(Identity::parse("\x1b[1m- Name:\x1b[0m \x1b[32mWren\x1b[0m").name.as_deref(), Some("Wren"));
    }

    #[test]
    fn the_file_wins_and_the_config_fills_its_gaps() {
        let identity = Identity::parse("Name: Wren\nGreeting: Hi: tea?").or(&Identity::parse("Name: Robin\nEmoji: 🐦"));
        assert_eq!(identity, Identity::parse("Name: Wren\nEmoji: 🐦\nGreeting: Hi: tea?"));
        assert_eq!(identity.greeting.as_deref(), Some("Hi: tea?"));
    }

    #[test]
    fn a_damaged_file_gives_a_name_and_emoji_that_can_be_listened_for() {
        let samples = &[
            "# Me\r\n- **Name:** \"Wren\" (a bird) — yours\n- **Emoji:**\n  🐈‍⬛ _(pick one)_\n<!-- Name: Robin -->",
            "| **Name** | Señor İ. 🦄 |\n|---|---|\n| Emoji | <:wren:123> |\nGreeting: Hi: tea?\nTimezone: UTC+8",
            "- 名字 (Name)：「小爪」\n- 表情：☀️\n- 时区：Asia/Shanghai (GMT-05:30)",
        ];
        pinchbot_fakes::mutate::texts(samples, |text, _| {
            let Identity { name, emoji, .. } = Identity::parse(text);
            assert!(name.iter().all(|it| it.chars().count() <= MAX_NAME_LENGTH && !it.contains(['\n', '\r'])));
            let patterns = pinchbot_common::mention::Patterns::for_identity(name.as_deref(), emoji.as_deref());
            assert!(!patterns.has_name("") && !patterns.has_emoji(""));
            _ = (patterns.has_name(text), patterns.has_emoji(text), crate::files::zone::owners_zone(text));
        });
    }
}
