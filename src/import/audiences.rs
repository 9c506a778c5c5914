//! Sorts a transcript's turns by who may see them.
//!
//! The owner gets their own turns whole. A room gets only what it has seen: what people wrote there and the answers
//! that were sent. Tool calls, results and summaries stay behind, since OpenClaw made them with MEMORY.md in view.

use aho_corasick::AhoCorasick;
use pinchbot_base::{
    clock::Tz,
    ids::Id,
    scope::{Scope, SessionKey},
    secrets,
    text::{self, Limit},
};
use pinchbot_common::{Untrusted, is_number, reply};
use pinchbot_engine::{header, history::SUMMARY};
use pinchbot_model::{Assistant, Message};
use pinchbot_store::Origin;

use super::{
    calls,
    chats::{Chats, Route},
    message::{SourceMessage, UserMessage},
    transcript::Transcript,
};

const UNKNOWN_SENDER: &str = "others could write there too, and OpenClaw did not record who said what";
const UNSEEN: &str = "the room never saw them, and they may hold private notes";
const REVEALS_PRIVATE: &str = "they repeat something from MEMORY.md, USER.md or TOOLS.md";
const NO_SUCH_TOOL: &str = "Pinchbot lacks those tools, and the model would go on calling them";
const MAX_NAME_LENGTH: usize = 64;

/// Whose a session was.
pub enum Audience {
    One(Box<Origin>),
    /// Several people's direct chats may share it. `is_owners` is set if only the owner could write there.
    Mixed {
        is_owners: bool,
    },
}

/// Assigns a transcript's turns to the chats that may see them.
pub struct Sorter<'a> {
    pub agent: &'a str,
    pub chats: &'a Chats<'a>,
    pub private_phrases: &'a AhoCorasick,
    pub zone: Tz,
}

/// The messages that were assigned, and what was left out.
#[derive(Default)]
pub struct Sorted {
    pub messages: Vec<(SessionKey, Message)>,
    /// What was left out, and why, with an entry for each occurrence.
    pub left: Vec<(&'static str, &'static str)>,
}

impl Sorter<'_> {
    pub fn sort(&self, transcript: Transcript, audience: &Audience) -> Sorted {
        let private = Scope::Private.first_session(self.agent);
        let mut sorted = Sorted::default();
        let turns = turns(transcript.messages);
        let has_guest =
            turns.iter().any(|(user_message, _)| user_message.sender.is_some() && !self.is_owner(user_message));
        let whole = match audience {
            Audience::One(origin) => Some(origin.session.clone()),
            Audience::Mixed { is_owners } => (*is_owners && !has_guest).then(|| private.clone()),
        };
        match transcript.summary {
            Some(summary) if whole.as_ref() == Some(&private) => {
                let text = header::titled(SUMMARY, &secrets::scrub(&summary));
                sorted.messages.push((private.clone(), Message::User { text }));
            }
            Some(_) => sorted.left.push(("summaries", "they may tell one audience what another said")),
            None => {}
        }
        // The session of the first message that still waits for an answer.
        let mut unanswered: Option<Result<SessionKey, &str>> = None;
        for (user_message, mut steps) in turns {
            let place = whole.clone().map_or_else(|| self.session_of_sender(&user_message), Ok);
            let end = steps.iter().position(|step| matches!(step, SourceMessage::Assistant(it) if it.calls.is_empty()));
            // What follows the answer, or answers two people at once, may have gone to someone else.
            let is_joint = unanswered.as_ref().is_some_and(|other| *other != place);
            if end.is_some() {
                unanswered = None;
            } else if !is_joint {
                unanswered = Some(place.clone());
            }
            if whole.as_ref() != Some(&private) {
                if is_joint {
                    steps.clear();
                } else if let Some(end) = end {
                    steps.truncate(end + 1);
                }
            }
            let (session, messages) = match place {
                Ok(session) if session == private => (session, self.for_owner(&user_message, steps, &mut sorted.left)),
                Ok(session) if user_message.is_from_chat => {
                    (session, self.for_room(&user_message, steps, &mut sorted.left))
                }
                other => {
                    sorted.left.push(("turns", other.err().unwrap_or(UNSEEN)));
                    continue;
                }
            };
            sorted.messages.extend(messages.into_iter().map(|message| (session.clone(), message)));
        }
        sorted
    }

    fn is_owner(&self, user_message: &UserMessage) -> bool {
        let id = Id { platform: user_message.platform.clone(), value: user_message.sender.clone().unwrap_or_default() };
        self.chats.owners.may_include(&id)
    }

    fn session_of_sender(&self, user_message: &UserMessage) -> Result<SessionKey, &'static str> {
        let sender = user_message.sender.as_ref().ok_or(UNKNOWN_SENDER)?;
        if self.is_owner(user_message) {
            return Ok(Scope::Private.first_session(self.agent));
        }
        let platform = Some(user_message.platform.clone().ok_or(UNKNOWN_SENDER)?);
        let route = Route { platform, account: user_message.account.clone(), to: Some(format!("user:{sender}")) };
        Ok(self.chats.origin(self.agent, &route, None)?.session)
    }

    /// Converts a turn for the owner's session. Every tool call gets one result, or a provider would refuse the
    /// history.
    fn for_owner(
        &self,
        user_message: &UserMessage,
        steps: Vec<SourceMessage>,
        left: &mut Vec<(&'static str, &'static str)>,
    ) -> Vec<Message> {
        let is_silent = |step: &SourceMessage| match step {
            SourceMessage::Assistant(answer) => reply::parse(&answer.text).text.is_empty(),
            _ => false,
        };
        if user_message.text.is_empty() || (!user_message.is_from_chat && steps.last().is_some_and(is_silent)) {
            return Vec::new();
        }
        let max = Limit::Bytes(self.chats.config.settings.limits.tool_output_bytes);
        let mut messages = vec![self.question(user_message, user_message.platform.as_deref().unwrap_or("OpenClaw"))];
        let mut steps = steps.into_iter().peekable();
        while let Some(step) = steps.next() {
            let SourceMessage::Assistant(mut answer) = step else { continue };
            let made = std::mem::take(&mut answer.calls);
            let count = made.len();
            answer.calls.extend(made.into_iter().filter_map(calls::translate));
            left.extend(std::iter::repeat_n(("tool calls", NO_SUCH_TOOL), count - answer.calls.len()));
            let mut results: Vec<_> =
                std::iter::from_fn(|| steps.next_if(|it| !matches!(it, SourceMessage::Assistant(_)))).collect();
            let ids: Vec<_> = answer.calls.iter().map(|call| call.id.clone()).collect();
            if !answer.text.is_empty() || !ids.is_empty() {
                messages.push(Message::Assistant(answer));
            }
            for call_id in ids {
                let found = results
                    .iter()
                    .position(|it| matches!(it, SourceMessage::ToolResult { call_id: id, .. } if *id == call_id));
                let (text, failed) = match found.map(|at| results.remove(at)) {
                    Some(SourceMessage::ToolResult { text, failed, .. }) => (text::cut_to_fit(text, max), failed),
                    _ => ("Error: no result was recorded".into(), true),
                };
                messages.push(Message::ToolResult { call_id, text, failed });
            }
        }
        messages
    }

    fn for_room(
        &self,
        user_message: &UserMessage,
        steps: Vec<SourceMessage>,
        left: &mut Vec<(&'static str, &'static str)>,
    ) -> Vec<Message> {
        let name = header::quoted(&Untrusted::new(user_message.name.as_deref().unwrap_or_default()), MAX_NAME_LENGTH);
        let id = user_message.sender.as_ref().filter(|id| is_number(id)).map(|id| format!(" id {id}"));
        let mut messages = vec![self.question(user_message, &(name + &id.unwrap_or_default()))];
        for step in steps {
            let SourceMessage::Assistant(answer) = step else { continue };
            let text = reply::parse(&answer.text).text;
            if !answer.calls.is_empty() {
                left.push(("tool calls", UNSEEN));
            } else if self.private_phrases.is_match(&text) {
                left.push(("answers", REVEALS_PRIVATE));
            } else if !text.is_empty() {
                messages.push(Message::Assistant(Assistant { text, ..Assistant::default() }));
            }
        }
        messages
    }

    /// The record is filled from this format, by the engine's `released_format.rs`.
    fn question(&self, user_message: &UserMessage, from: &str) -> Message {
        let time = user_message.at.map(|at| at.with_timezone(&self.zone).format(" %a %F %R").to_string());
        Message::User { text: header::titled(&format!("#-{}, {from}", time.unwrap_or_default()), &user_message.text) }
    }
}

/// Groups each user message with all that follows it. What comes before the first is dropped, as a compaction cut its
/// start.
fn turns(messages: Vec<SourceMessage>) -> Vec<(UserMessage, Vec<SourceMessage>)> {
    let mut turns = Vec::<(UserMessage, Vec<SourceMessage>)>::new();
    for message in messages {
        match (message, turns.last_mut()) {
            (SourceMessage::User(user_message), _) => turns.push((user_message, Vec::new())),
            (_, None) => {}
            (step, Some((_, steps))) => steps.push(step),
        }
    }
    turns
}
