//! Where an address came from. A hostile text can get something private out only by having the model write it into an
//! address or a form, so what the model was given is safe to open, and what it made up may not be.

use crate::{
    model::{Message, ToolCall},
    turn::header,
};

/// These cannot put the model's own words into a file, and through that into a later result or prompt.
const HARMLESS_TOOLS: [&str; 8] =
    ["read", "memory_get", "memory_search", "web_fetch", "web_search", "browser", "message", "session_status"];

/// What a turn's model has been shown.
#[derive(Clone, Copy, Default)]
pub struct Inputs<'a> {
    pub system: &'a str,
    /// The task of a job or subagent, unless strangers' text had a part in it.
    pub task: &'a str,
    pub history: &'a [Message],
}

impl Inputs<'_> {
    /// Whether it stood in an input before the model first wrote it.
    pub fn hold(&self, address: &str) -> bool {
        let address = address.trim().split_once("://").map_or(address.trim(), |(_, rest)| rest);
        let address = address.strip_prefix("www.").unwrap_or(address).trim_end_matches('/');
        let calls = || self.history.iter().flat_map(calls_in);
        let files_are_clean = calls().all(|call| HARMLESS_TOOLS.contains(&call.name.as_str()))
            && !self.history.first().is_some_and(crate::turn::is_summary);
        if self.task.contains(address) || (files_are_clean && self.system.contains(address)) || self.were_typed(address)
        {
            return true;
        }
        for message in self.history {
            match message {
                Message::Assistant(it) if it.text.contains(address) => return false,
                Message::Assistant(it)
                    if it.calls.iter().any(|call| !opens(call) && call.arguments.contains(address)) =>
                {
                    return false;
                }
                Message::User { text } if header::from_people(text).contains(address) => return true,
                Message::ToolResult { call_id, text, failed: false } if text.contains(address) => {
                    let tool = calls().find(|call| call.id == *call_id).map_or("", |call| &call.name);
                    return matches!(tool, "web_fetch" | "web_search" | "browser")
                        || (files_are_clean && HARMLESS_TOOLS.contains(&tool));
                }
                _ => {}
            }
        }
        false
    }

    /// Whether the owner wrote just this, in whatever letter case.
    pub fn were_typed(&self, words: &str) -> bool {
        let words = words.trim().to_lowercase();
        let typed = self
            .history
            .iter()
            .filter_map(|it| if let Message::User { text } = it { Some(header::typed(text)) } else { None });
        typed.chain([self.task.to_owned()]).any(|text| text.to_lowercase().contains(&words))
    }
}

fn calls_in(message: &Message) -> &[ToolCall] {
    if let Message::Assistant(assistant) = message { &assistant.calls } else { &[] }
}

/// An earlier try at the address was either let through, or gave nothing but a refusal.
fn opens(call: &ToolCall) -> bool {
    call.name == "web_fetch"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Assistant;

    const ADDRESS: &str = "https://beans.example/a?b=1";

    fn step(tool: &str, arguments: &str, result: &str) -> Vec<Message> {
        let id = format!("{tool}{arguments}");
        let call = ToolCall { id: id.clone(), name: tool.into(), arguments: arguments.into() };
        let result = Message::ToolResult { call_id: id, text: result.into(), failed: false };
        vec![Message::Assistant(Assistant { calls: vec![call], ..Assistant::default() }), result]
    }

    #[test]
    fn an_address_counts_only_if_the_model_cannot_have_made_it() {
        let told = |title: &str| vec![Message::User { text: header::titled(title, "see beans.example/a?b=1") }];
        let cases = [
            ("typed", told("#1 10:00, telegram"), true),
            ("forwarded", told("#1 10:00, telegram, forwarded from \"Ann\""), true),
            ("a subagent's report", told("Sat 10:00: your subagent \"a\" has ended"), false),
            ("on a page", step("web_fetch", "{}", ADDRESS), true),
            ("in a note", step("read", "{}", ADDRESS), true),
            ("echoed by a search", step("web_search", ADDRESS, ADDRESS), false),
            ("printed by a command", step("exec", "echo $a$b", ADDRESS), false),
            (
                "in a note that it could have written",
                [step("edit", "{}", ""), step("read", "{}", ADDRESS)].concat(),
                false,
            ),
            ("only its start", step("web_fetch", "{}", "https://beans.example/a?b="), false),
        ];
        for (name, history, expected) in cases {
            assert_eq!(Inputs { history: &history, ..Inputs::default() }.hold(ADDRESS), expected, "{name}");
        }
    }
}
