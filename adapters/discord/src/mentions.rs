//! Reads the `<@id>`, `<@&id>` and `<#id>` marks in a message. In code they are text, as Discord shows them.

use serenity::all::{ChannelId, GuildId, RoleId, UserId};

use crate::{directory::Directory, wire::User};

#[derive(Clone, Copy)]
enum Mark {
    User(UserId),
    Role(RoleId),
    Channel(ChannelId),
}

/// A message's text with its mentions written as names.
#[derive(Default)]
pub struct Spelled {
    /// With a name for each mark.
    pub text: String,
    /// With a space for each mark that is not the bot's, so that another's name cannot wake it.
    pub prose: String,
    pub mentions_us: bool,
}

/// Looks up the names behind a message's mentions.
pub struct Reader<'a> {
    pub directory: &'a Directory,
    pub server: Option<GuildId>,
}

impl Reader<'_> {
    /// `users` are those whom Discord lists as mentioned.
    pub fn spell(&self, content: &str, users: &[User]) -> Spelled {
        let mut spelled = Spelled::default();
        let mut rest = content;
        while !rest.is_empty() {
            if let Some((mark, after)) = leading_mark(rest) {
                let name = self.name(mark, users);
                let ours = self.is_ours(mark);
                spelled.text.push_str(&name);
                spelled.prose.push_str(if ours { &name } else { " " });
                spelled.mentions_us |= ours;
                rest = after;
            } else {
                let (plain, after) = rest.split_at(plain_length(rest));
                spelled.text.push_str(plain);
                spelled.prose.push_str(plain);
                rest = after;
            }
        }
        spelled
    }

    /// What follows the mention of the bot that opens the message, or else all of it.
    pub fn after_own_mention<'t>(&self, content: &'t str) -> &'t str {
        leading_mark(content.trim_start()).filter(|(mark, _)| self.is_ours(*mark)).map_or(content, |(_, rest)| rest)
    }

    fn is_ours(&self, mark: Mark) -> bool {
        match mark {
            Mark::User(user) => user == self.directory.bot,
            Mark::Role(role) => Some(role) == self.directory.own_role(self.server),
            Mark::Channel(_) => false,
        }
    }

    fn name(&self, mark: Mark, users: &[User]) -> String {
        match mark {
            _ if self.is_ours(mark) => format!("@{}", self.directory.handle),
            Mark::User(id) => {
                let user = users.iter().find(|user| user.id == id);
                format!("@{}", user.map_or("unknown-user", |user| user.name_as(&user.member)))
            }
            Mark::Role(id) => format!("@{}", self.directory.role_name(self.server, id).unwrap_or("unknown-role")),
            Mark::Channel(id) => format!("#{}", self.directory.channel_name(id).unwrap_or("unknown-channel")),
        }
    }
}

fn leading_mark(text: &str) -> Option<(Mark, &str)> {
    let inner = text.strip_prefix('<')?;
    let (sigil, id) = ["@!", "@&", "@", "#"].into_iter().find_map(|sigil| Some((sigil, inner.strip_prefix(sigil)?)))?;
    let (id, rest) = id.split_at(id.find(|c: char| !c.is_ascii_digit())?);
    let mark = match sigil {
        "@&" => Mark::Role(id.parse().ok()?),
        "#" => Mark::Channel(id.parse().ok()?),
        _ => Mark::User(id.parse().ok()?),
    };
    Some((mark, rest.strip_prefix('>')?))
}

/// How much of the text's start can hold no mark: a span of code, an escape, or the run up to the next of any.
fn plain_length(text: &str) -> usize {
    if let Some((fence, code)) = ["```", "``", "`"].into_iter().find_map(|f| Some((f, text.strip_prefix(f)?))) {
        return fence.len() + code.find(fence).map_or(0, |length| length + fence.len());
    }
    let skipped = if text.starts_with('\\') { 2 } else { 1 };
    text.char_indices().skip(skipped).find(|(_, c)| matches!(c, '<' | '`' | '\\')).map_or(text.len(), |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spell(content: &str) -> Spelled {
        let mut directory = Directory::new(UserId::new(1), "wren".into());
        let server = GuildId::new(9);
        for role in [
            r#"{"id": "2", "name": "Wren", "tags": {"bot_id": "1"}}"#,
            r#"{"id": "3", "name": "Robin", "tags": {"bot_id": "7"}}"#,
        ] {
            directory.add_role(server, serde_json::from_str(role).unwrap());
        }
        directory.add_channel(serde_json::from_str(r#"{"id": "5", "type": 0, "name": "seeds"}"#).unwrap());
        let ann = serde_json::from_str(r#"{"id": "4", "username": "a1", "member": {"nick": "Ann"}}"#).unwrap();
        Reader { directory: &directory, server: Some(server) }.spell(content, &[ann])
    }

    #[test]
    fn marks_become_names_and_only_ours_count() {
        let cases = [
            ("<@1> hi", "@wren hi", "@wren hi", true),
            ("語<@!1>", "語@wren", "語@wren", true),
            ("<@&2> hi", "@wren hi", "@wren hi", true),
            ("<@&3>,<@4> in <#5>", "@Robin,@Ann in #seeds", " ,  in  ", false),
            ("<@8>", "@unknown-user", " ", false),
            ("a ` b <@1>", "a ` b @wren", "a ` b @wren", true),
            ("\\`<@1>`", "\\`@wren`", "\\`@wren`", true),
        ];
        for (content, text, prose, mentions_us) in cases {
            let spelled = spell(content);
            assert_eq!((&*spelled.text, &*spelled.prose, spelled.mentions_us), (text, prose, mentions_us), "{content}");
        }
    }

    #[test]
    fn code_and_near_misses_stay_as_typed() {
        let cases = ["`<@1>`", "``a`<@1>``", "```\n`<@1>\n```", "\\<@1>", "@everyone", "<@0>", "<@1", "<@1 >", "<@+1>"];
        for content in cases.into_iter().chain(["<@99999999999999999999999>", "<:wave:12>"]) {
            let spelled = spell(content);
            assert_eq!((&*spelled.text, spelled.mentions_us), (content, false));
        }
    }

    #[test]
    fn text_without_an_id_is_never_changed() {
        let mut rng = fastrand::Rng::with_seed(1);
        let pieces = ["<", "@", "#", "&", "!", ">", "`", "```", "\\", "語", "🦀", " "];
        for _ in 0..2000 {
            let content: String = (0..rng.usize(..12)).map(|_| rng.choice(pieces).unwrap()).collect();
            assert_eq!(spell(&content).text, content);
        }
    }
}
