//! Assertions and model steps that many subjects use.

use chrono::{Timelike, Utc};
use chrono_tz::Tz;
use pinchbot_fakes::model::{Seen, Step};
use serde_json::json;

use crate::harness::{Bot, OWNER, Seat, workspace::CANARIES};

/// These words are in every request for a summary, so they serve as its cue.
pub const SUMMARISE: &str = "about to be replaced";
pub const PARKED: &str = "keep trying";

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "{part:?} is in:\n{text}"));
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    assert_has(text, parts);
    assert!(parts.iter().map(|part| text.find(part)).is_sorted(), "{parts:?} are out of order in:\n{text}");
}

#[track_caller]
pub fn assert_nothing_private(request: &Seen) {
    assert_lacks(&request.raw, &CANARIES);
}

/// No fake had to refuse a request for breaking its service's rules.
#[track_caller]
pub fn assert_nothing_refused(bot: &Bot) {
    assert_eq!([bot.telegram.refusals(), bot.discord.refusals(), bot.model.refusals()].concat(), [""; 0]);
}

/// The first word in `text` that looks like a claim, pairing or approval code.
#[track_caller]
pub fn code_in(text: &str, length: usize) -> String {
    let is_code = |word: &&str| word.len() == length && word.chars().all(|c| matches!(c, 'A'..='Z' | '2'..='9'));
    let code = text.split(|c: char| !c.is_ascii_alphanumeric()).find(is_code);
    code.unwrap_or_else(|| panic!("no code in:\n{text}")).to_owned()
}

/// The owner writes `text` in the seat's chat, and the bot answers with `answer`.
pub async fn owner_says(bot: &Bot, seat: Seat, text: &str, answer: &str) -> String {
    bot.say(seat.by(OWNER), text);
    bot.wait_for_text(seat, answer).await
}

/// A failure that asks for a long wait, so the turn is parked at once.
pub fn rate_limited() -> Step {
    Step::error(429, json!({"error": {"message": "Slow down"}})).header("retry-after", "300")
}

/// A failure that is not tried again.
pub fn refused() -> Step {
    Step::error(400, json!({"error": {"message": "Content Exists Risk"}}))
}

/// A zone whose date is not UTC's and will not change within the hour, and the path of its note for today.
pub fn far_zone() -> (&'static str, String) {
    let now = Utc::now();
    let zone = if now.hour() >= 11 { Tz::Pacific__Kiritimati } else { Tz::Etc__GMTPlus12 };
    (zone.name(), format!("memory/{}.md", now.with_timezone(&zone).date_naive()))
}

/// Where the bot keeps a Telegram group's ROOM.md.
pub fn room_note(group: Seat) -> String {
    format!("rooms/telegram-{}/ROOM.md", group.chat)
}

pub fn search(query: &str) -> Step {
    Step::call("memory_search", json!({"query": query}))
}

pub fn get(path: &str) -> Step {
    Step::call("memory_get", json!({"path": path}))
}

pub fn read(path: &str) -> Step {
    Step::call("read", json!({"path": path}))
}

pub fn write(path: &str, content: &str) -> Step {
    Step::call("write", json!({"path": path, "content": content}))
}

pub fn edit(path: &str, old: &str, new: &str) -> Step {
    Step::call("edit", json!({"path": path, "oldText": old, "newText": new}))
}

#[track_caller]
pub fn json_of(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

/// What a command prints with `--json`. Its arguments hold no spaces.
pub async fn report(bot: &Bot, command: &str) -> serde_json::Value {
    json_of(&bot.cli(&command.split(' ').chain(["--json"]).collect::<Vec<_>>()).await.success())
}

/// Runs the command again and again, until its report is as wanted.
pub async fn until(bot: &Bot, command: &str, is_wanted: impl Fn(&serde_json::Value) -> bool) -> serde_json::Value {
    let start = std::time::Instant::now();
    loop {
        let latest = report(bot, command).await;
        if is_wanted(&latest) {
            return latest;
        }
        assert!(start.elapsed() < pinchbot_fakes::TEST_TIMEOUT, "`{command}` stays at {latest}");
    }
}
