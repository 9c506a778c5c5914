//! A model that names every message it answers, and for some of them first leaves a mark in a file.

use std::{collections::HashSet, sync::LazyLock, time::Duration};

use pinchbot_fakes::model::{Seen, Step};
use regex::Regex;

use crate::support::edit;

pub const TALLY: &str = "tally.md";
pub const TALLY_END: &str = "end";
/// Ends an answer whose tool reported success.
pub const MARKED: &str = "marked";
pub const INTERRUPTED: &str = "interrupted";

/// Every request that holds it fails.
pub const POISON: &str = "hemlock";
const MESSAGES_FOR_A_FILE: usize = 250;

/// Whether the answer to this message encloses a file.
pub fn has_file(number: usize) -> bool {
    number % MESSAGES_FOR_A_FILE == MESSAGES_FOR_A_FILE / 2
}

pub fn file_name(number: usize) -> String {
    format!("report{number}.txt")
}

pub fn word(number: usize) -> String {
    format!("item{number}x")
}

pub fn numbers_in(text: &str) -> Vec<usize> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("item([0-9]+)x").unwrap());
    WORD.captures_iter(text).map(|found| found[1].parse().unwrap()).collect()
}

pub fn with_seed(seed: u64) -> impl FnMut(&Seen) -> Step {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut has_failed = HashSet::new();
    move |seen| {
        if seen.contains(POISON) {
            return Step::error(500, "oops");
        }
        let messages = seen.body["messages"].as_array().unwrap();
        let answered = messages.iter().rposition(|it| it["role"] == "assistant" && it["tool_calls"].is_null());
        let texts = |role: &'static str| {
            let of_role = messages[answered.unwrap_or_default()..].iter().filter(move |it| it["role"] == role);
            of_role.map(|it| it["content"].as_str().unwrap())
        };
        let numbers: Vec<_> = texts("user").flat_map(numbers_in).collect();
        let Some(&first) = numbers.first() else { return "Hello.".into() };
        let files = numbers.iter().filter(|number| has_file(**number));
        let files: String = files.map(|number| format!("MEDIA:{}\n", file_name(*number))).collect();
        let answer = files + &numbers.into_iter().map(word).collect::<Vec<_>>().join(" ");
        let step = match texts("tool").next() {
            None if first.is_multiple_of(4) => edit(TALLY, TALLY_END, &format!("{} {TALLY_END}", word(first))),
            None => Step::text(answer),
            Some("Saved.") => Step::text(format!("{answer} {MARKED}")),
            Some(result) if result.contains(INTERRUPTED) => Step::text(format!("{answer} {INTERRUPTED}")),
            Some(result) => Step::text(format!("The tool failed: {result}")),
        };
        match random.u8(..100) {
            0 if has_failed.insert(first) => Step::stall(),
            1 if has_failed.insert(first) => step.cut(),
            2 if has_failed.insert(first) => Step::error(503, "overloaded"),
            3 if has_failed.insert(first) => Step::error(429, "slow down").header("retry-after", "1"),
            _ => step.after(Duration::from_millis(random.u64(..20))),
        }
    }
}
