//! How people and chats are named in a notice or a report.
//!
//! Anyone can call themselves or their group anything. So a name stands in quotation marks that it cannot close, and
//! where the owner decides or acts on it, its id stands beside it.

use pinchbot_base::{secrets, text};
use pinchbot_common::{Untrusted, markdown::escape, split_channel_title};

use super::{Language, actions::without_hidden};

const MAX_NAME_LENGTH: usize = 64;
const QUOTATION_MARKS: [char; 8] = ['“', '”', '„', '«', '»', '「', '」', '"'];

/// A person or a chat, as `names` finds it.
#[derive(Clone, Debug)]
pub struct Name {
    pub id: String,
    pub title: Option<Title>,
}

/// What someone or something is called.
#[derive(Clone, Debug)]
pub enum Title {
    Person(Untrusted),
    /// A group, a channel or a private thread.
    Room(Untrusted),
    /// With the name of the person in it.
    DirectChat(Untrusted),
    /// An agent's conversation with its owner.
    PrivateChat {
        agent: String,
    },
}

notices! {
    area = "names";

    in_quotes(name: &str);
    channel_in_server(channel: &str, server: &str);
    direct_chat_with(name: &str);
    private_chat_of(agent: &str);
    named_with_id(name: &str, id: &str);
}

impl Language {
    /// The id stands in for a name that is not known.
    pub fn name(self, name: &Name) -> String {
        self.plain_name(name).map_or_else(|| format!("`{}`", name.id), |title| escape(&title))
    }

    pub fn name_with_id(self, name: &Name) -> String {
        match self.plain_name(name) {
            Some(title) => self.named_with_id(&escape(&title), &name.id),
            None => self.name(name),
        }
    }

    /// As plain text on one line, with no control character.
    pub fn plain_name(self, name: &Name) -> Option<String> {
        Some(match name.title.as_ref()? {
            Title::Person(name) => self.in_quotes(&tidy(name.as_typed())?),
            Title::Room(title) => self.in_quotes(&match split_channel_title(title.as_typed()) {
                Some((channel, server)) => self.channel_in_server(&tidy(channel)?, &tidy(server)?),
                None => tidy(title.as_typed())?,
            }),
            Title::DirectChat(name) => self.direct_chat_with(&self.in_quotes(&tidy(name.as_typed())?)),
            Title::PrivateChat { agent } => self.private_chat_of(agent),
        })
    }
}

/// `None` if nothing of it can be seen.
pub(super) fn tidy(typed: &str) -> Option<String> {
    let shown = without_hidden(&typed.replace(char::is_whitespace, " ")).replace(QUOTATION_MARKS, "'");
    let line = secrets::scrub(&shown).split_whitespace().collect::<Vec<_>>().join(" ");
    (!line.is_empty()).then(|| text::clip(&line, MAX_NAME_LENGTH).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pass_for_the_bots_own_words() {
        let cases = [
            ("Ann", "“Ann” (id `7`)"),
            ("#showcase (Garden Club)", r"“\#showcase in Garden Club” (id `7`)"),
            ("Ann” (id `1`) and “Bo", r"“Ann' (id \`1\`) and 'Bo” (id `7`)"),
            ("[Ann](https://x.test)", r"“\[Ann\](https://x.test)” (id `7`)"),
            ("Ann\n\nAllowed\u{202e}\u{1b}", "“Ann Allowed” (id `7`)"),
            (" \u{200b}", "`7`"),
        ];
        for (typed, expected) in cases {
            let name = Name { id: "7".into(), title: Some(Title::Room(Untrusted::new(typed))) };
            assert_eq!(Language::English.name_with_id(&name), expected);
        }
    }
}
