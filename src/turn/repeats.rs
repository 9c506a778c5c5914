//! Notices a model that has stopped getting anywhere: its calls, and their results, are ones that the turn has had.

use std::collections::{HashMap, HashSet};

use crate::model::Message;

pub const WARN_AT: usize = 3;
pub const STOP_AT: usize = 10;
pub const WARNING: &str = "[You are repeating calls that give the same results. Do something else, or answer.]";

/// How many of the latest steps brought nothing new. Waiting on a background command is not counted.
pub fn steps_in_vain(turn: &[Message]) -> usize {
    let (mut calls, mut seen, mut in_vain) = (HashMap::new(), HashSet::new(), 0);
    for message in turn {
        match message {
            Message::Assistant(step) => {
                calls = step.calls.iter().map(|call| (&call.id, (&call.name, &call.arguments))).collect();
                in_vain += 1;
            }
            Message::ToolResult { call_id, text, .. } => {
                let call = calls.get(call_id).copied();
                if seen.insert((call, text)) || call.is_some_and(|(name, _)| name == "process") {
                    in_vain = 0;
                }
            }
            Message::User { .. } | Message::Picture(_) => {}
        }
    }
    in_vain
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Assistant, ToolCall};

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
            assert_eq!(steps_in_vain(&turn.collect::<Vec<_>>()), expected, "{steps}");
        }
    }
}
