//! Parses the `<@id>`, `<@&id>` and `<#id>` mentions in a message. Inside code they are plain text, as Discord shows
//! them.

use serenity::all::{ChannelId, GuildId, RoleId, UserId};

use crate::{directory::Directory, wire::User};

#[derive(Clone, Copy)]
enum Mention {
    User(UserId),
    Role(RoleId),
    Channel(ChannelId),
}

/// A message's text with its mentions written as names.
#[derive(Default)]
pub(crate) struct ResolvedText {
    /// The text with a name in place of each mention.
    pub text: String,
    /// The text with a space in place of each mention of someone else, so that their name cannot wake the bot.
    pub prose: String,
    pub mentions_us: bool,
}

/// Looks up the names behind a message's mentions.
pub(crate) struct MentionResolver<'a> {
    pub directory: &'a Directory,
    pub server: Option<GuildId>,
}

impl MentionResolver<'_> {
    /// Replaces each mention with a name. `users` are those whom Discord lists as mentioned.
    pub fn resolve(&self, content: &str, users: &[User]) -> ResolvedText {
        let mut resolved = ResolvedText::default();
        let mut rest = content;
        while !rest.is_empty() {
            if let Some((mention, after)) = leading_mention(rest) {
                let name = self.name(mention, users);
                let ours = self.is_ours(mention);
                resolved.text.push_str(&name);
                resolved.prose.push_str(if ours { &name } else { " " });
                resolved.mentions_us |= ours;
                rest = after;
            } else {
                let (plain, after) = rest.split_at(plain_length(rest));
                resolved.text.push_str(plain);
                resolved.prose.push_str(plain);
                rest = after;
            }
        }
        resolved
    }

    /// Returns the text after a leading mention of the bot, or all of the text if there is none.
    pub fn after_own_mention<'t>(&self, content: &'t str) -> &'t str {
        leading_mention(content.trim_start())
            .filter(|(mention, _)| self.is_ours(*mention))
            .map_or(content, |(_, rest)| rest)
    }

    fn is_ours(&self, mention: Mention) -> bool {
        match mention {
            Mention::User(user) => user == self.directory.bot,
            Mention::Role(role) => Some(role) == self.directory.own_role(self.server),
            Mention::Channel(_) => false,
        }
    }

    fn name(&self, mention: Mention, users: &[User]) -> String {
        if self.is_ours(mention) {
            return format!("@{}", self.directory.handle);
        }
        match mention {
            Mention::User(id) => {
                let user = users.iter().find(|user| user.id == id);
                format!("@{}", user.map_or("unknown-user", |user| user.name_as(&user.member)))
            }
            Mention::Role(id) => format!("@{}", self.directory.role_name(self.server, id).unwrap_or("unknown-role")),
            Mention::Channel(id) => format!("#{}", self.directory.channel_name(id).unwrap_or("unknown-channel")),
        }
    }
}

fn leading_mention(text: &str) -> Option<(Mention, &str)> {
    let inner = text.strip_prefix('<')?;
    let (sigil, id) = ["@!", "@&", "@", "#"].into_iter().find_map(|sigil| Some((sigil, inner.strip_prefix(sigil)?)))?;
    let (id, rest) = id.split_at(id.find(|c: char| !c.is_ascii_digit())?);
    let mention = match sigil {
        "@&" => Mention::Role(id.parse().ok()?),
        "#" => Mention::Channel(id.parse().ok()?),
        _ => Mention::User(id.parse().ok()?),
    };
    Some((mention, rest.strip_prefix('>')?))
}

/// Returns the length of the prefix that can hold no mention: a code span, an escape, or the text before the next `<`.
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

    fn resolve(content: &str) -> ResolvedText {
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
        MentionResolver { directory: &directory, server: Some(server) }.resolve(content, &[ann])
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
            let resolved = resolve(content);
            assert_eq!(
                (&*resolved.text, &*resolved.prose, resolved.mentions_us),
                (text, prose, mentions_us),
                "{content}"
            );
        }
    }

    #[test]
    fn code_and_near_misses_stay_as_typed() {
        let cases = ["`<@1>`", "``a`<@1>``", "```\n`<@1>\n```", "\\<@1>", "@everyone", "<@0>", "<@1", "<@1 >", "<@+1>"];
        for content in cases.into_iter().chain(["<@99999999999999999999999>", "<:wave:12>"]) {
            let resolved = resolve(content);
            assert_eq!((&*resolved.text, resolved.mentions_us), (content, false));
        }
    }

    #[test]
    fn text_without_an_id_is_never_changed() {
        let mut rng = fastrand::Rng::with_seed(1);
        let pieces = ["<", "@", "#", "&", "!", ">", "`", "```", "\\", "語", "🦀", " "];
        for _ in 0..2000 {
            let content: String = (0..rng.usize(..12)).map(|_| rng.choice(pieces).unwrap()).collect();
            assert_eq!(resolve(&content).text, content);
        }
    }
}
