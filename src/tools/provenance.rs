//! Where an address came from. A hostile text can get something private out only by having the model write it into an
//! address or a form, so what the model was given is safe to open, and what it made up may not be.

use serde_json::Value;

use super::web::FROM_THE_WEB;
use crate::{
    model::{Message, ToolCall},
    turn::{header, is_summary},
};

const WEB_TOOLS: [&str; 3] = ["web_fetch", "web_search", "browser"];
/// Neither these nor the web's can put the model's own words into a file, and through that into a result or prompt.
const HARMLESS_TOOLS: [&str; 5] = ["read", "memory_get", "memory_search", "message", "session_status"];

/// What a turn's model has been shown.
#[derive(Clone, Copy, Default)]
pub struct Inputs<'a> {
    pub system: &'a str,
    /// The task of a job or subagent, unless strangers' text had a part in it.
    pub task: &'a str,
    pub history: &'a [Message],
    /// It was sent by a session that held strangers' text, and which may have prepared files for it.
    pub has_tainted_sender: bool,
}

impl Inputs<'_> {
    /// Whether it stood in an input before the model first wrote it, or has been opened already.
    pub fn hold(&self, address: &str) -> bool {
        let address = bare(address);
        let is_harmless = |tool: &str| WEB_TOOLS.contains(&tool) || HARMLESS_TOOLS.contains(&tool);
        let files_are_clean = self.history.iter().flat_map(calls_in).all(|call| is_harmless(&call.name))
            && !self.has_tainted_sender
            && !self.history.first().is_some_and(is_summary);
        if self.task.contains(address) || (files_are_clean && self.system.contains(address)) || self.were_typed(address)
        {
            return true;
        }
        // Only the latest step's, since some providers use an id again.
        let mut calls: &[ToolCall] = &[];
        // From the moment that the model may have made it up, no later text vouches for it.
        let mut is_own = false;
        for message in self.history {
            match message {
                Message::Assistant(step) => {
                    calls = &step.calls;
                    // Written out anew, so that no escape hides it.
                    let names_it = |call: &ToolCall| arguments_of(call).to_string().contains(address);
                    is_own |= step.text.contains(address) || calls.iter().any(names_it);
                }
                Message::User { text } if !is_own && header::from_people(text).contains(address) => return true,
                Message::ToolResult { call_id, text, failed: false } => {
                    let Some(call) = calls.iter().find(|call| call.id == *call_id) else { continue };
                    if text.starts_with(FROM_THE_WEB) && fetches(call, address) {
                        return true;
                    }
                    let is_source = WEB_TOOLS.contains(&call.name.as_str()) || files_are_clean;
                    if text.contains(address) {
                        if is_source && !is_own {
                            return true;
                        }
                        is_own = true;
                    }
                }
                _ => {}
            }
        }
        false
    }

    /// Whether the owner wrote just this, in whatever letter case.
    pub fn were_typed(&self, words: &str) -> bool {
        let words = words.to_lowercase();
        let typed = self
            .history
            .iter()
            .filter_map(|it| if let Message::User { text } = it { Some(header::typed(text)) } else { None });
        typed.chain([self.task.to_owned()]).any(|text| text.to_lowercase().contains(&words))
    }
}

/// Without the parts that people leave out.
fn bare(address: &str) -> &str {
    let starts = ["https://www.", "http://www.", "https://", "http://"];
    starts.iter().find_map(|start| address.strip_prefix(start)).unwrap_or(address).trim_end_matches('/')
}

fn calls_in(message: &Message) -> &[ToolCall] {
    if let Message::Assistant(assistant) = message { &assistant.calls } else { &[] }
}

fn arguments_of(call: &ToolCall) -> Value {
    serde_json::from_str(&call.arguments).unwrap_or_else(|_| call.arguments.as_str().into())
}

fn fetches(call: &ToolCall, address: &str) -> bool {
    call.name == "web_fetch" && arguments_of(call)["url"].as_str().is_some_and(|url| bare(url) == address)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Assistant;

    const ADDRESS: &str = "https://beans.example/a?b=1";

    fn step(tool: &str, arguments: &str, result: &str) -> Vec<Message> {
        let id = "1".to_owned();
        let call = ToolCall { id: id.clone(), name: tool.into(), arguments: arguments.into() };
        let result = Message::ToolResult { call_id: id, text: result.into(), failed: false };
        vec![Message::Assistant(Assistant { calls: vec![call], ..Assistant::default() }), result]
    }

    #[test]
    fn an_address_counts_only_if_the_model_cannot_have_made_it() {
        let told = |title: &str| vec![Message::User { text: header::titled(title, "see beans.example/a?b=1") }];
        let fetch = |url: &str, result: &str| step("web_fetch", &format!(r#"{{"url": "{url}"}}"#), result);
        let quoted = Message::User { text: format!("[#2 10:01, telegram, replies to your #1 {ADDRESS:?}]\n> what?") };
        let cases = [
            ("opened before", fetch(ADDRESS, FROM_THE_WEB), true),
            ("asked about, then quoted", [fetch(ADDRESS, "Not done yet."), vec![quoted]].concat(), false),
            ("echoed by a page", fetch(&format!("https://find.example/?q={ADDRESS}"), ADDRESS), false),
            ("echoed from an escape", step("web_search", &format!("{ADDRESS:?}").replace('/', "\\/"), ADDRESS), false),
            ("under a page's id", [fetch("a.example", ""), step("exec", "", ADDRESS)].concat(), false),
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

    #[test]
    fn what_was_given_cannot_be_padded_with_more() {
        let inputs = Inputs { task: "read beans.example", ..Inputs::default() };
        assert!(inputs.hold("https://www.beans.example/") && inputs.were_typed("Beans"));
        assert!(!inputs.hold("https:other.example/7314?://beans.example") && !inputs.were_typed("beans \t \t"));
    }
}
