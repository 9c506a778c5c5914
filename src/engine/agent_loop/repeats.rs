//! Notices a model that has stopped getting anywhere: its calls, and their results, are ones that the turn has had.

use std::collections::{HashMap, HashSet};

use pinchbot_host::tool_search;
use pinchbot_model::{Message, ToolCall};
use serde_json::Value;

pub const WARN_AT: usize = 3;
pub const STOP_AT: usize = 10;
pub const MAX_REPEATS: usize = 3;
pub const REFUSAL: &str = "not run: you have made this very call three times already. Do something else, or answer";
pub const WARNING: &str = "[You are repeating calls that give the same results. Do something else, or answer.]";

/// How many of the latest steps brought nothing new. Waiting on a background command is not counted.
pub fn steps_without_progress(turn: &[Message]) -> usize {
    let mut calls: HashMap<&String, &ToolCall> = HashMap::new();
    let mut seen = HashSet::new();
    let mut without_progress = 0;
    for message in turn {
        match message {
            Message::Assistant(step) => {
                calls = step.calls.iter().map(|call| (&call.id, call)).collect();
                without_progress += 1;
            }
            Message::ToolResult { call_id, text, .. } => {
                let call = calls.get(call_id).copied();
                let is_new = seen.insert((call.map(|call| (&call.name, &call.arguments)), text));
                if is_new || call.is_some_and(|call| tool_search::meant(call).name == "process") {
                    without_progress = 0;
                }
            }
            Message::User { .. } | Message::Picture(_) => {}
        }
    }
    without_progress
}

/// How often a call with effects has been made since the last such call that was new. Its results are not compared,
/// since each may hold a fresh id.
///
/// `open` are the turn's last calls, which have not run, and the first of them is asked about. They are not found by
/// their ids, because some providers use the same id in every step.
pub fn times_made(turn: &[Message], open: &[ToolCall], has_effects: impl Fn(&ToolCall) -> bool) -> usize {
    let Some(call) = open.first() else { return 0 };
    // Parsed, so that neither spacing nor the order of keys makes a call new.
    let key = |call: &ToolCall| {
        let call = tool_search::meant(call);
        let arguments =
            serde_json::from_str::<Value>(&call.arguments).map_or(call.arguments.clone(), |it| it.to_string());
        (call.name.clone(), arguments)
    };
    let wanted = key(call);
    let steps =
        turn.iter().filter_map(|message| if let Message::Assistant(step) = message { Some(step) } else { None });
    let calls = steps.flat_map(|step| &step.calls);
    let earlier = calls.clone().take(calls.count().saturating_sub(open.len()));
    let mut seen = HashSet::new();
    let mut count = 0;
    for made in earlier.filter(|made| has_effects(made)).map(key) {
        let is_wanted = made == wanted;
        if seen.insert(made) {
            count = 0;
        }
        count += usize::from(is_wanted);
    }
    count
}

#[cfg(test)]
mod tests {
    use pinchbot_model::Assistant;

    use super::*;

    #[test]
    fn a_call_with_effects_is_counted_until_another_such_call_is_new() {
        // Each letter is a call, and `r` only reads. The last one is asked about.
        for (calls, expected) in [("a", 0), ("aaaa", 3), ("ababababa", 3), ("aaba", 0), ("ararara", 3), ("abacada", 0)]
        {
            let call = |(id, name): (usize, char)| ToolCall {
                id: "call_0".into(),
                name: name.into(),
                arguments: " ".repeat(id) + "{}",
            };
            let made: Vec<_> = calls.chars().enumerate().map(call).collect();
            let turn = [Message::Assistant(Assistant { calls: made.clone(), ..Assistant::default() })];
            assert_eq!(times_made(&turn, &made[made.len() - 1..], |call| call.name != "r"), expected, "{calls}");
        }
    }

    #[test]
    fn only_an_unbroken_run_of_old_calls_with_old_results_counts() {
        for (steps, expected) in
            [("a1", 0), ("a1 a1 a1", 2), ("a1 b1 a1 b1 a1", 3), ("a1 a1 a2", 0), ("a1 a1 b1 a1", 1)]
        {
            let turn = steps.split(' ').flat_map(|step| {
                let (arguments, result) = step.split_at(1);
                let call = ToolCall { id: "1".into(), name: "read".into(), arguments: arguments.into() };
                let result = Message::ToolResult { call_id: "1".into(), text: result.into(), failed: false };
                [Message::Assistant(Assistant { calls: vec![call], ..Assistant::default() }), result]
            });
            assert_eq!(steps_without_progress(&turn.collect::<Vec<_>>()), expected, "{steps}");
        }
    }
}
