//! Reads a message's text two ways: as Markdown for the model, and as the prose in which the bot may be named.
//!
//! Only the marks that change the meaning are kept. Bold, italics and the like become plain text.

use std::{cmp::Reverse, iter, ops::Range};

use crate::wire::{Entity, Me};

/// A message's text, with the ranges that Telegram has marked.
#[derive(Default)]
pub(crate) struct Marked {
    pub text: String,
    /// Byte ranges of the text. Where two overlap, the one that starts first counts.
    pub marks: Vec<(Range<usize>, Mark)>,
}

/// What a range of a message's text is marked as.
pub(crate) enum Mark {
    Code,
    Block {
        language: String,
    },
    Link {
        url: String,
    },
    /// A URL or e-mail address that is written out.
    Address,
    Person {
        id: i64,
    },
}

impl Mark {
    /// Reads the type of an entity or of a rich text node, which have nearly the same names.
    pub fn new(kind: &str, url: Option<&str>, language: Option<&str>, user: Option<i64>) -> Option<Self> {
        match (kind, url) {
            ("code", _) => Some(Self::Code),
            ("pre", _) => Some(Self::Block { language: language.unwrap_or_default().into() }),
            ("text_link" | "url", Some(url)) => Some(Self::Link { url: url.into() }),
            ("url" | "email" | "email_address", _) => Some(Self::Address),
            ("text_mention", _) => user.map(|id| Self::Person { id }),
            _ => None,
        }
    }
}

/// A message's text in the forms that the engine needs.
pub(crate) struct ParsedText {
    pub markdown: String,
    /// The text without code, links and other people's mentions. It is set only if it differs from the Markdown.
    pub prose: Option<String>,
    pub mentions_us: bool,
}

impl Marked {
    pub fn from_entities(text: String, entities: impl Iterator<Item = Entity>) -> Self {
        let mut marks: Vec<_> = entities
            .filter_map(|entity| {
                let user = entity.user.as_ref().map(|user| user.id);
                let mark = Mark::new(&entity.kind, entity.url.as_deref(), entity.language.as_deref(), user)?;
                Some((entity.offset..entity.offset.saturating_add(entity.length), mark))
            })
            .collect();
        if !marks.is_empty() {
            // Both halves of a surrogate pair map to their character's start.
            let bytes: Vec<_> = text.char_indices().flat_map(|(at, c)| iter::repeat_n(at, c.len_utf16())).collect();
            let byte = |unit: usize| bytes.get(unit).copied().unwrap_or(text.len());
            for (range, _) in &mut marks {
                *range = byte(range.start)..byte(range.end);
            }
        }
        Self { text, marks }
    }

    pub fn read(self, me: &Me) -> ParsedText {
        let Self { text, mut marks } = self;
        if marks.is_empty() {
            return ParsedText { mentions_us: has_handle(&text, &me.username), markdown: text, prose: None };
        }
        marks.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        let mut markdown = String::new();
        let mut prose = String::new();
        let mut mentions_us = false;
        let mut done = 0;
        for (range, mark) in marks.into_iter().filter(|(range, _)| !range.is_empty()) {
            let (Some(before), Some(inside), Some(after)) =
                (text.get(done..range.start), text.get(range.clone()), text.get(range.end..))
            else {
                continue;
            };
            let is_us = matches!(mark, Mark::Person { id } if id == me.id);
            mentions_us |= is_us;
            prose.extend([before, if is_us { inside } else { " " }]);
            markdown.push_str(before);
            write_marked(&mut markdown, &mark, inside, after);
            done = range.end;
        }
        let rest = text.get(done..).unwrap_or_default();
        markdown.push_str(rest);
        prose.push_str(rest);
        mentions_us |= has_handle(&prose, &me.username);
        ParsedText { prose: (prose != markdown).then_some(prose), markdown, mentions_us }
    }
}

fn write_marked(markdown: &mut String, mark: &Mark, inside: &str, after: &str) {
    match mark {
        Mark::Code => {
            let fence = fence(inside, 1);
            let gap = if inside.starts_with('`') || inside.ends_with('`') { " " } else { "" };
            markdown.extend([&fence, gap, inside, gap, &fence]);
        }
        Mark::Block { language } => {
            let fence = fence(inside, 3);
            let line_break = |neighbour: Option<char>| if neighbour.is_none_or(|c| c == '\n') { "" } else { "\n" };
            let above = line_break(markdown.chars().next_back());
            let below = line_break(after.chars().next());
            markdown.extend([above, &fence, language, "\n", inside.trim_end_matches('\n'), "\n", &fence, below]);
        }
        Mark::Link { url } if url != inside => markdown.extend(["[", inside, "](", url, ")"]),
        Mark::Link { .. } | Mark::Address | Mark::Person { .. } => markdown.push_str(inside),
    }
}

/// Returns a fence that is longer than any run of backticks in the code.
fn fence(code: &str, shortest: usize) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest_run + 1))
}

/// Finds `@handle` or `/command@handle`. It reads the text, so that an odd entity cannot hide a mention.
fn has_handle(prose: &str, handle: &str) -> bool {
    prose.match_indices('@').any(|(at, _)| {
        let (before, candidate) = prose.split_at(at);
        let ends_command = || {
            let before_slash = before.trim_end_matches(is_handle_character).strip_suffix('/');
            before_slash.is_some_and(|text| !text.ends_with(is_handle_character))
        };
        after_handle(candidate, handle).is_some()
            && (!before.ends_with(|c| c == '/' || is_handle_character(c)) || ends_command())
    })
}

/// What follows `@handle`, if the text starts with that in any case.
pub(crate) fn after_handle<'a>(text: &'a str, handle: &str) -> Option<&'a str> {
    let (word, rest) = text.strip_prefix('@')?.split_at_checked(handle.len())?;
    (word.eq_ignore_ascii_case(handle) && !rest.starts_with(is_handle_character)).then_some(rest)
}

fn is_handle_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(text: &str, entities: &[Value]) -> ParsedText {
        let entities: Vec<Entity> = serde_json::from_str(&json!(entities).to_string()).unwrap();
        let me = Me { id: 7, username: "wren_bot".into(), can_read_all_group_messages: true };
        Marked::from_entities(text.into(), entities.into_iter()).read(&me)
    }

    fn entity(kind: &str, offset: usize, length: usize) -> Value {
        let mut entity = json!({"type": kind, "offset": offset, "length": length});
        match kind {
            "text_link" => entity["url"] = "https://example.org".into(),
            "pre" => entity["language"] = "sh".into(),
            "text_mention" => entity["user"] = json!({"id": 8}),
            _ => {}
        }
        entity
    }

    #[test]
    fn code_and_links_reach_the_model_but_are_not_prose() {
        let cases = [
            ("🎉🎉 run ls now", vec![entity("code", 9, 2)], "🎉🎉 run `ls` now", Some("🎉🎉 run   now")),
            ("`a`", vec![entity("code", 0, 3)], "`` `a` ``", Some(" ")),
            ("try ls ok", vec![entity("pre", 4, 2)], "try \n```sh\nls\n```\n ok", Some("try   ok")),
            ("```\n", vec![entity("pre", 0, 4)], "````sh\n```\n````", Some(" ")),
            ("see this", vec![entity("text_link", 4, 4)], "see [this](https://example.org)", Some("see  ")),
            ("at wren.io", vec![entity("url", 3, 7)], "at wren.io", Some("at  ")),
            ("ask Wren", vec![entity("text_mention", 4, 4)], "ask Wren", Some("ask  ")),
            ("ask @wren_fan", vec![entity("mention", 4, 9), entity("bold", 0, 3)], "ask @wren_fan", None),
            ("a b", vec![entity("code", 2, 1), entity("text_link", 0, 3)], "[a b](https://example.org)", Some(" ")),
        ];
        for (text, entities, markdown, prose) in cases {
            let parsed = read(text, &entities);
            assert_eq!((parsed.markdown.as_str(), parsed.prose.as_deref()), (markdown, prose), "{text}");
        }
    }

    #[test]
    fn only_our_whole_handle_in_prose_is_a_mention() {
        let us = json!({"type": "text_mention", "offset": 0, "length": 3, "user": {"id": 7}});
        let cases = [
            ("🎉 @Wren_BOT, lunch?", vec![], true),
            ("请问@wren_bot几点了", vec![], true),
            ("/status@wren_bot", vec![], true),
            ("you there?", vec![us], true),
            ("@wren_bot2 hi", vec![], false),
            ("me@wren_bot.org", vec![], false),
            ("example.org/@wren_bot", vec![], false),
            ("/status@other_bot", vec![], false),
            ("type @wren_bot", vec![entity("code", 5, 9)], false),
            ("example.org?u=@wren_bot", vec![entity("url", 0, 23)], false),
            ("@wren_bo語", vec![], false),
        ];
        for (text, entities, expected) in cases {
            assert_eq!(read(text, &entities).mentions_us, expected, "{text}");
        }
    }

    #[test]
    fn entities_at_any_offset_lose_no_text() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let text: String = (0..rng.usize(..12)).map(|_| rng.choice(['a', 'é', '語', '🎈', '@']).unwrap()).collect();
            let entities = [0; 4].map(|_| entity("code", rng.usize(..20), rng.choice([0, 1, 5, usize::MAX]).unwrap()));
            assert_eq!(read(&text, &entities).markdown.replace('`', ""), text, "{entities:?}");
        }
    }
}
