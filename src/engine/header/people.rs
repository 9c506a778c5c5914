//! Finds one person's words in a text that was written for the model, to take them out.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use pinchbot_common::UserId;
use regex::{Captures, Regex};

use super::{
    read::{DELETED, JSON_STRING, is_of_the_quoted, is_part_of_a_message},
    write::VOTES_IN,
};

/// The start of a header, up to its sender. An overheard message may have only the name.
static SENDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r#"^\[#[^"]*(?<name>{JSON_STRING})(?: id (?<id>[^ ,\]]+))?"#)).expect("it is a valid pattern")
});

/// The field that says what a message refers to. Any other JSON string matches too, so that nothing in it is taken for
/// that field.
static REPLY: LazyLock<Regex> = LazyLock::new(|| {
    let target = r#"(?<target>, (?<verb>[a-z ]+?) (?<ours>your )?#[^ ",\]]+)"#;
    let quotation = format!("(?: {JSON_STRING})?(?: pointing at {JSON_STRING})?");
    let author = format!(r"(?: by {JSON_STRING}(?: id (?<author>[^ ,\]]+))?)?");
    Regex::new(&format!("{target}{quotation}{author}|{JSON_STRING}")).expect("it is a valid pattern")
});

/// How much goes with a person's messages.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The quotations of them.
    Quotations,
    /// All but other people's own words, since notes, results of polls and the bot's posts may repeat theirs.
    AllThatMayRepeatThem,
}

/// Knows who wrote each message, if it is given a text's headers in order.
#[derive(Default)]
struct Senders<'a> {
    ids_by_name: HashMap<&'a str, &'a str>,
}

impl<'a> Senders<'a> {
    /// `None` for a message of the bot's.
    fn of(&mut self, header: &'a str) -> Option<&'a str> {
        let found = SENDER.captures(header)?;
        let name = found.name("name")?.as_str();
        if let Some(id) = found.name("id") {
            self.ids_by_name.insert(name, id.as_str());
        }
        self.ids_by_name.get(name).copied()
    }
}

/// Everyone who has a message in the text.
pub fn senders(text: &str) -> HashSet<UserId> {
    let mut senders = Senders::default();
    text.split('\n').filter_map(|line| senders.of(line)).map(UserId::new).collect()
}

/// Puts a count in the place of the person's messages. Returns `None` if that changes nothing.
pub fn without_person(text: &str, person: &UserId, reach: Reach) -> Option<String> {
    let takes_all = reach == Reach::AllThatMayRepeatThem;
    let mut senders = Senders::default();
    let mut kept = Vec::new();
    let mut removed = 0;
    let mut drops_message = false;
    let mut drops_quoted_files = false;
    let mut is_dropped = false;
    let mut lines = text.split('\n').peekable();
    while let Some(line) = lines.next() {
        let mut line_to_keep = line.to_owned();
        if line.starts_with("[#") {
            let sender = senders.of(line);
            drops_message = sender == Some(person.as_str()) || (takes_all && (sender.is_none() || is_a_vote(line)));
            is_dropped = drops_message;
            removed += usize::from(drops_message);
            line_to_keep = without_quotation(line, person, takes_all);
            drops_quoted_files = line_to_keep != line;
        } else if is_part_of_a_message(line) {
            is_dropped = drops_message || (drops_quoted_files && is_of_the_quoted(line));
        } else if line.starts_with('[') && line != DELETED {
            let heads_a_text = lines.peek().is_some_and(|next| next.starts_with('>'));
            is_dropped = takes_all && heads_a_text;
            removed += usize::from(is_dropped);
            drops_message = false;
        }
        if !is_dropped {
            kept.extend(count_of(std::mem::take(&mut removed)));
            kept.push(line_to_keep);
        }
    }
    kept.extend(count_of(removed));
    Some(kept.join("\n")).filter(|changed| changed != text)
}

fn count_of(removed: usize) -> Option<String> {
    (removed > 0).then(|| format!("[{removed} removed messages not shown]"))
}

/// Its text names all who have voted.
fn is_a_vote(header: &str) -> bool {
    REPLY.captures_iter(header).any(|found| found.name("verb").is_some_and(|verb| verb.as_str() == VOTES_IN))
}

/// `also_unknown` covers quotations of the bot, and those whose author the platform did not give.
fn without_quotation(header: &str, person: &UserId, also_unknown: bool) -> String {
    let replace = |found: &Captures| {
        let is_theirs = found.name("author").map_or(also_unknown, |author| author.as_str() == person.as_str());
        found.name("target").filter(|_| is_theirs).map_or(&found[0], |target| target.as_str()).to_owned()
    };
    REPLY.replace_all(header, replace).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TURN: &str = r#"[ROOM.md as it now is]
> a note
[overheard]
[#1 09:00 "Eve" id 7]
> first
[#2 "Eve", forwarded from "x"]
> second
[#3 "Eve" id 71]
> a namesake
[#4 "Eve"]
> [#5 "Eve" id 7]
[end of overheard]
[#- 09:01, "Sam" id 1, is the latest to vote in your #9]
> "Yes": 1 ("Eve")
[#6 09:02, "Sam, replies to #1 by \"Eve\" id 7" id 1, to you, replies to #1 "first" by "Eve" id 7]
> what is this?
[file "hers.txt" from the message replied to]
> inside hers
[file "his.txt"]
> inside his
[#7 09:02, "Sam" id 1, to you, replies to your #8 "She said first"]
> and this?"#;

    fn lines_lost(reach: Reach) -> Vec<&'static str> {
        let eve = UserId::new(7);
        let changed = without_person(TURN, &eve, reach).unwrap();
        assert_eq!(without_person(&changed, &eve, reach), None, "a second time");
        assert!(changed.contains("[overheard]\n[2 removed messages not shown]\n[#3"), "{changed}");
        assert!(changed.contains(r#"\"Eve\" id 7" id 1, to you, replies to #1]"#), "{changed}");
        assert_eq!(changed.contains("She said"), reach == Reach::Quotations);
        TURN.lines().filter(|line| line.starts_with('>') && !changed.lines().any(|kept| kept == *line)).collect()
    }

    #[test]
    fn only_that_persons_messages_and_the_quotations_of_them_go() {
        assert_eq!(lines_lost(Reach::Quotations), ["> first", "> second", "> inside hers"]);
    }

    #[test]
    fn notes_and_votes_go_too_where_they_may_repeat_the_person() {
        let expected = ["> a note", "> first", "> second", r#"> "Yes": 1 ("Eve")"#, "> inside hers"];
        assert_eq!(lines_lost(Reach::AllThatMayRepeatThem), expected);
    }

    #[test]
    fn a_name_or_a_typed_line_makes_no_sender() {
        assert_eq!(senders(TURN), ["7", "71", "1"].map(UserId::new).into());
    }
}
