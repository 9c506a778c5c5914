//! IDENTITY.md. Each value is checked against what its field can hold.

use serde::Deserialize;
use unicode_segmentation::UnicodeSegmentation;

use super::{
    fields::{custom_emoji, fields, trim_markup},
    labels::Field,
};

const MAX_NAME_LENGTH: usize = 64;
/// One of a pair is left over where a quoted value holds several names.
const QUOTE_MARKS: [char; 7] = ['"', '“', '”', '「', '」', '«', '»'];

/// The assistant's name and persona.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Identity {
    /// The assistant's name, which wakes it in a group.
    pub name: Option<String>,
    /// Further names from IDENTITY.md, which wake it too.
    #[serde(skip)]
    pub other_names: Vec<String>,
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
            let Some(field) = Field::labelled(&label) else { continue };
            match field {
                Field::Name => {
                    let Some((name, others)) = names(&value) else { continue };
                    identity.name = Some(name);
                    identity.other_names = others;
                }
                Field::Emoji => identity.emoji = emoji(&value).or(identity.emoji.take()),
                Field::Theme => identity.theme = Some(value),
                Field::Vibe => identity.vibe = Some(value),
                Field::Avatar => identity.avatar = Some(value),
                Field::Greeting => identity.greeting = Some(value),
            }
        }
        identity
    }

    /// Returns every name that wakes it.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.name.iter().chain(&self.other_names).map(String::as_str)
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
            other_names: if self.name.is_some() { self.other_names } else { other.other_names.clone() },
            name: fill(self.name, &other.name),
            emoji: fill(self.emoji, &other.emoji),
            theme: fill(self.theme, &other.theme),
            vibe: fill(self.vibe, &other.vibe),
            avatar: fill(self.avatar, &other.avatar),
            greeting: fill(self.greeting, &other.greeting),
        }
    }
}

/// Returns the first name and the others, as in `Nora (小诺)`, without a remark such as `Wren — your assistant`.
fn names(value: &str) -> Option<(String, Vec<String>)> {
    let dashes = [" — ", " – ", " - ", "——"];
    let value = dashes.iter().fold(value, |names, dash| names.split(dash).next().unwrap_or(names));
    // A slash between Latin letters is part of a name, as in `R2/D2`.
    let slash = if value.is_ascii() { " / " } else { "/" };
    let pieces = value.split(['(', ')', '（', '）', ',', '，', '、', '／']);
    let mut pieces = pieces.flat_map(|piece| piece.split(slash)).flat_map(|piece| piece.split(" or ")).map(trim_markup);
    let first = pieces.next()?.trim_matches(QUOTE_MARKS);
    let others = pieces.map(without_lead_in).filter(|piece| looks_like_a_name(piece)).map(str::to_owned);
    (1..=MAX_NAME_LENGTH).contains(&first.chars().count()).then(|| (first.to_owned(), others.collect()))
}

fn without_lead_in(piece: &str) -> &str {
    let lead_ins = ["or ", "aka ", "a.k.a. ", "also ", "也叫", "又名", "小名"];
    let name = lead_ins.iter().find_map(|lead_in| piece.strip_prefix(lead_in)).unwrap_or(piece);
    trim_markup(name).trim_matches(QUOTE_MARKS)
}

/// Tells `Nori` and `小诺` from `the garden helper`, `AI` and `你的助手`, on which the bot must not wake.
fn looks_like_a_name(piece: &str) -> bool {
    let length = piece.chars().count();
    if !piece.starts_with(char::is_alphabetic) || piece.contains([':', '：', '/']) {
        return false;
    }
    if !piece.contains(|c: char| c.is_lowercase() || c.is_uppercase()) {
        return (2..=6).contains(&length) && !piece.contains(['的', 'の', '의']);
    }
    let words: Vec<_> = piece.split_whitespace().collect();
    let letters = piece.chars().filter(|c| c.is_alphabetic()).count();
    let is_capitalised = words.iter().all(|word| word.starts_with(char::is_uppercase));
    is_capitalised && words.len() <= 2 && letters >= 3 && length <= MAX_NAME_LENGTH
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
    fn further_names_are_told_from_remarks() {
        let cases: [(_, &[_]); _] = [
            ("Nora (小诺)", &["Nora", "小诺"]),
            ("小诺（Nora）", &["小诺", "Nora"]),
            ("Nora/小诺", &["Nora", "小诺"]),
            ("Eleanor, Nora or Nell", &["Eleanor", "Nora", "Nell"]),
            ("**Nora** (aka \"Nori\")", &["Nora", "Nori"]),
            ("Wren, the garden helper", &["Wren"]),
            ("Wren (like the bird)", &["Wren"]),
            ("Wren (She/Her, AI)", &["Wren"]),
            ("Wren — Garden Helper", &["Wren"]),
            ("小爪（你的助手）", &["小爪"]),
            ("R2/D2", &["R2/D2"]),
        ];
        for (value, expected) in cases {
            assert_eq!(Identity::parse(&format!("Name: {value}")).names().collect::<Vec<_>>(), expected, "{value}");
        }
    }

    #[test]
    fn labels_are_read_in_other_languages() {
        let files = [
            "- **Nombre:** Lola\n- **Emoji:** 🦄\n- **Saludo:** Hi",
            "- Nome: Lola\n- Emoji: 🦄\n- Saudação: Hi",
            "- Имя: Lola\n- Эмодзи: 🦄\n- Приветствие: Hi",
            "- Name: Lola\n- Emoji: 🦄\n- Begrüßung: Hi",
            "- Nom : Lola\n- Émoji : 🦄\n- Salutation : Hi",
            "- 名前：Lola\n- 絵文字：🦄\n- 挨拶：Hi",
        ];
        for text in files {
            assert_eq!(Identity::parse(text), Identity::parse("Name: Lola\nEmoji: 🦄\nGreeting: Hi"), "{text}");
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
            _ = (patterns.has_name(text), patterns.has_emoji(text), crate::WrittenZone::in_user_file(text));
        });
    }
}
