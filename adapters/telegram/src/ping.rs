//! Writes a message that notifies one person and no one else.
//!
//! Telegram has no list of allowed mentions. It notifies every `@handle` that it finds outside code and addresses.

use pinchbot_common::{Part, Ping};

use crate::render::{self, MAX_LENGTH, MENTION_LINK, escape};

const MAX_NAME_LENGTH: usize = 64;
/// It is invisible, and after an `@` keeps Telegram from finding a handle.
const WORD_JOINER: char = '\u{2060}';

pub(crate) fn render(markdown: &str, limit: Option<usize>, ping: &Ping) -> Vec<Part> {
    let name: String = ping.name.as_typed().trim().chars().take(MAX_NAME_LENGTH).collect();
    let name = if name.is_empty() { ping.person.as_str() } else { &name };
    let mut mention = format!("<a href=\"{MENTION_LINK}{}\">", ping.person);
    escape(name, &mut mention);
    mention.push_str("</a>");

    let joiners = name.matches('@').count() + markdown.matches('@').count().min(MAX_LENGTH / 2);
    let room = MAX_LENGTH - name.encode_utf16().count() - 1 - joiners;
    let mut parts = render::render(markdown, Some(limit.map_or(room, |limit| limit.min(room))));
    if let Some(first) = parts.first_mut() {
        let gap = if first.markup.starts_with(char::is_alphabetic) { ' ' } else { '\n' };
        first.markup = format!("{mention}{gap}{}", first.markup);
    }
    parts.iter().map(|part| Part { markup: without_handles(&part.markup) }).collect()
}

fn without_handles(markup: &str) -> String {
    let mut out = String::new();
    let mut is_code = false;
    for piece in markup.split_inclusive('>') {
        let (text, tag) = piece.split_once('<').unwrap_or((piece, ""));
        for word in text.split_inclusive(char::is_whitespace) {
            for (index, stretch) in word.split_inclusive('@').enumerate() {
                out.push_str(stretch);
                if let Some(start) = stretch.strip_suffix('@').filter(|_| !is_code) {
                    let is_in_an_address = index == 0 && ends_inside_an_address(start);
                    out.extend((!is_in_an_address).then_some(WORD_JOINER));
                }
            }
        }
        if !tag.is_empty() {
            out.extend(["<", tag]);
            is_code = tag.starts_with("code") || tag.starts_with("pre");
        }
    }
    out
}

/// Whether an `@` after this start of a word belongs to a mail address or to the path of a web address.
fn ends_inside_an_address(start: &str) -> bool {
    let is_a_path = start.starts_with("https://") && start.ends_with('/') && url::Url::parse(start).is_ok();
    start.ends_with(|c: char| c.is_ascii_alphanumeric()) || (is_a_path && start.contains('.'))
}

#[cfg(test)]
mod tests {
    use pinchbot_common::{Untrusted, UserId};

    use super::*;

    fn markups(name: &str, markdown: &str) -> Vec<String> {
        let ping = Ping { person: UserId::new(7), name: Untrusted::new(name) };
        render(markdown, None, &ping).into_iter().map(|part| part.markup.replace(WORD_JOINER, "^")).collect()
    }

    #[test]
    fn a_name_stays_text() {
        assert_eq!(markups("</a><b>@bob", "Tea"), [r#"<a href="tg://user?id=7">&lt;/a&gt;&lt;b&gt;@^bob</a> Tea"#]);
    }

    #[test]
    fn handles_are_broken_and_code_and_addresses_are_not() {
        let cases = [
            ("Ask @bob,@eve and **@sam**", "Ask @^bob,@^eve and <b>@^sam</b>"),
            ("Run `npm i @a/b` for @bob", "Run <code>npm i @a/b</code> for @^bob"),
            ("See ann@example.org https://example.org/@ann", "See ann@example.org https://example.org/@ann"),
            ("See https://@bob", "See https://@^bob"),
        ];
        for (markdown, expected) in cases {
            assert_eq!(markups("A", markdown), [format!(r#"<a href="tg://user?id=7">A</a> {expected}"#)]);
        }
    }

    #[test]
    fn the_mention_and_the_joiners_fit_within_a_part() {
        for markdown in ["word ".repeat(819), "@".repeat(4000)] {
            for markup in markups(&"名".repeat(200), &markdown) {
                assert!(render::plain(&markup).encode_utf16().count() <= MAX_LENGTH);
            }
        }
    }
}
