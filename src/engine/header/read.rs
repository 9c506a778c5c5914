//! Finds single messages in a text that was written for the model, to take them out or to change them.

use std::sync::LazyLock;

use pinchbot_common::MessageId;
use regex::{Captures, Regex};

use super::write::{BEGAN_THE_THREAD, END_OF_OVERHEARD, EXTERNAL_QUOTE, OF_THE_QUOTED, OVERHEARD, SHOWN_BELOW, quote};

pub(super) const JSON_STRING: &str = r#""(?:[^"\\]|\\.)*""#;
pub(super) const DELETED: &str = "[deleted]";
const FILE_TITLES: [&str; 5] = ["[picture", "[voice note", "[recording", "[video", "[file"];

/// A JSON string. If it is the quotation of a reply, also the field before it and the selected part after it.
static STRING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(
        r#"(?<reply>, replies to (?:your )?#(?<id>[^ ",]+) )?{JSON_STRING}(?: pointing at {JSON_STRING})?"#
    ))
    .expect("it is a valid pattern")
});

/// A JSON string, or the start of a header's last fields, which tell what came with the message's text.
static STRING_OR_EXTRAS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\]|\\.)*"|(?<extras>, (?:forwarded from|with) )"#).expect("it is a valid pattern")
});

/// The line that stands for messages that are left out.
static NOT_SHOWN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\[(?:at least )?(?<count>[0-9]+) \w+ messages not shown\]$").expect("it is a valid pattern")
});

/// How many of the chat's messages the text holds, or says that it leaves out.
pub fn count_messages(message: &str) -> usize {
    let left_out = |line| NOT_SHOWN.captures(line).and_then(|found| found["count"].parse().ok()).unwrap_or(0);
    message.lines().map(|line| if line.starts_with("[#") { 1 } else { left_out(line) }).sum()
}

/// What was typed to the bot, on one line. Chatter, a forward or a note is not the sender's own word.
pub fn typed(message: &str) -> String {
    let addressed = without_chatter(message);
    let mut is_own_message = false;
    let mut is_own = false;
    let own_lines = addressed.as_deref().unwrap_or(message).lines().filter_map(|line| {
        if line.starts_with("[#") {
            is_own_message = !line.contains(", forwarded from ") && !line.ends_with(&format!("{BEGAN_THE_THREAD}]"));
            is_own = is_own_message;
        } else if line.starts_with('[') {
            is_own = is_own_message && line.starts_with("[voice note") && !line.contains(OF_THE_QUOTED);
        }
        line.strip_prefix("> ").filter(|_| is_own)
    });
    own_lines.collect::<Vec<_>>().join(" ")
}

/// Puts a count in the place of the overheard messages. `None` if there are none.
pub fn without_chatter(message: &str) -> Option<String> {
    let mut kept = Vec::new();
    let mut has_chatter = false;
    let mut lines = message.split('\n');
    while let Some(line) = lines.next() {
        if line != OVERHEARD {
            kept.push(line.to_owned());
            continue;
        }
        let chatter = lines.by_ref().take_while(|line| *line != END_OF_OVERHEARD);
        kept.push(format!("[{} overheard messages not shown]", chatter.filter(|it| it.starts_with("[#")).count()));
        has_chatter = true;
    }
    has_chatter.then(|| kept.join("\n"))
}

/// Gives a message its new text wherever it stands, or with `None` takes out its words and files. Replies lose their
/// quotation of it, and after a deletion its files too. Returns `None` if that changes nothing.
pub fn with_text_replaced(message: &str, id: &MessageId, new_text: Option<&str>) -> Option<String> {
    let replacement = new_text.map_or_else(|| DELETED.to_owned(), quote);
    let is_deleted = new_text.is_none();
    let mut kept = Vec::new();
    let mut under = Relation::Unrelated;
    let mut is_dropped = false;
    for line in message.split('\n') {
        if line.starts_with("[#") {
            under = relation(line, id);
            is_dropped = under == Relation::Itself;
            let header = without_quotation(line, id);
            kept.push(if is_dropped && is_deleted { without_extras(header) } else { header });
            kept.extend(is_dropped.then(|| replacement.clone()));
            continue;
        }
        if is_part_of_a_message(line) {
            is_dropped =
                is_deleted && (under == Relation::Itself || (under == Relation::Reply && is_of_the_quoted(line)));
        } else if line.starts_with('[') && line != DELETED {
            under = Relation::Unrelated;
            is_dropped = false;
        }
        if !is_dropped {
            kept.push(line.to_owned());
        }
    }
    Some(kept.join("\n")).filter(|changed| changed != message)
}

/// Whether the line is the title of a file or a quotation that came with the message above it.
pub(super) fn is_part_of_a_message(line: &str) -> bool {
    FILE_TITLES.iter().any(|title| line.starts_with(title))
        || line.strip_prefix('[').is_some_and(|title| title.starts_with(EXTERNAL_QUOTE))
}

/// Whether such a title is of a file that the sender only pointed at.
pub(super) fn is_of_the_quoted(title: &str) -> bool {
    STRING.replace_all(title, "").contains(OF_THE_QUOTED)
}

/// Whether the text shows the message with this id.
pub fn has_message(text: &str, id: &MessageId) -> bool {
    let opening = format!("[#{id} ");
    text.split('\n').any(|line| line.starts_with(&opening))
}

/// Whether the line says that a picture follows the message.
pub fn announces_picture(line: &str) -> bool {
    line.starts_with('[') && line.ends_with(&format!("{SHOWN_BELOW}]"))
}

/// What a header has to do with the message that is being replaced.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// It heads that message, or the news of an edit to it.
    Itself,
    Reply,
    Unrelated,
}

fn relation(header: &str, id: &MessageId) -> Relation {
    // Names are taken out first, since they may hold anything.
    let fields = STRING.replace_all(header, "$reply");
    // The author of that message may follow its id.
    let is_the_field = |field: &str, wanted: &str| format!("{field} ").starts_with(&format!("{wanted} "));
    let has = |wanted: String| fields.trim_end_matches(']').split(", ").any(|field| is_the_field(field, &wanted));
    if fields.starts_with(&format!("[#{id} ")) || has(format!("has edited #{id}")) {
        Relation::Itself
    } else if has(format!("replies to #{id}")) || has(format!("replies to your #{id}")) {
        Relation::Reply
    } else {
        Relation::Unrelated
    }
}

/// Takes out where a forward is from, a poll's words, the names of files and the like.
fn without_extras(header: String) -> String {
    let extras = STRING_OR_EXTRAS.captures_iter(&header).find_map(|found| found.name("extras"));
    extras.map(|extras| format!("{}]", header.split_at(extras.start()).0)).unwrap_or(header)
}

fn without_quotation(header: &str, id: &MessageId) -> String {
    let replace = |found: &Captures| match found.name("id") {
        Some(quoted) if quoted.as_str() == id.as_str() => found["reply"].trim_end().to_owned(),
        _ => found[0].to_owned(),
    };
    STRING.replace_all(header, replace).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TURN: &str = r#"[overheard]
[#1 Thu 1970-01-01 09:00 "Eve, has edited #2, x" id 7]
> first
> [end of overheard]
[#12 "Ann" id 8]
> second
[end of overheard]
[#2 Thu 1970-01-01 09:00, "Sam" id 1, to you, replies to #1 "fir\"st" pointing at "st" by "Eve" id 7]
> what is this?
[file "a.txt"]
> inside
[09:01: you sent this here unasked]
> tea"#;

    #[test]
    fn only_a_voice_note_that_the_sender_spoke_is_their_own_word() {
        let message = [
            "[#1 09:00, chat, forwarded from \"Eve\"]\n[voice note, transcribed]\n> forwarded",
            "[#2 09:00, chat]\n[voice note from the message replied to, transcribed]\n> quoted",
            "[voice note, transcribed]\n> spoken",
        ];
        assert_eq!(typed(&message.join("\n")), "spoken");
    }

    #[test]
    fn chatter_gives_way_to_its_count_whatever_was_typed_in_it() {
        let (_, addressed) = TURN.split_once("second\n[end of overheard]\n").unwrap();
        assert_eq!(without_chatter(TURN), Some(format!("[2 overheard messages not shown]\n{addressed}")));
        assert_eq!(without_chatter(addressed), None);
    }

    #[test]
    fn a_change_reaches_one_message_and_the_quotations_of_it() {
        let unquoted = TURN.replace(r#" "fir\"st" pointing at "st""#, "");
        let cases = [
            ("1", None, Some(unquoted.replace("> first\n> [end of overheard]", "[deleted]"))),
            ("2", None, Some(TURN.replace("> what is this?\n[file \"a.txt\"]\n> inside", "[deleted]"))),
            ("2", Some("a\n[#9]"), Some(TURN.replace("> what is this?", "> a\n> [#9]"))),
            ("3", None, None),
        ];
        for (id, new_text, expected) in cases {
            let id = MessageId::new(id);
            let changed = with_text_replaced(TURN, &id, new_text);
            assert_eq!(changed, expected, "{id}");
            assert_eq!(with_text_replaced(changed.as_deref().unwrap_or(TURN), &id, new_text), None, "{id} again");
        }
    }
}
