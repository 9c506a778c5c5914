//! Sorts a transcript's turns by who may see them.
//!
//! The owner gets their own turns whole. A room gets only what it has seen: what people wrote there and the answers
//! that were sent. Tool calls, results and summaries stay behind, since OpenClaw made them with MEMORY.md in view.

use aho_corasick::AhoCorasick;
use chrono_tz::Tz;
use pinchbot_base::{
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
    chats::{Chats, Route},
    said::{Asked, Said},
    transcript::Transcript,
};

const UNKNOWN_SENDER: &str = "others could write there too, and OpenClaw did not record who said what";
const UNSEEN: &str = "the room never saw them, and they may hold private notes";
const TELLING: &str = "they repeat something from MEMORY.md, USER.md or TOOLS.md";
const MAX_NAME_LENGTH: usize = 64;

/// Whose a session was.
pub enum Audience {
    One(Box<Origin>),
    /// Direct chats. `is_owners` if no one else could write there.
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
    /// What was left out, and why. Each stands once for every time.
    pub left: Vec<(&'static str, &'static str)>,
}

impl Sorter<'_> {
    pub fn sort(&self, transcript: Transcript, audience: &Audience) -> Sorted {
        let private = Scope::Private.first_session(self.agent);
        let mut sorted = Sorted::default();
        let turns = turns(transcript.said);
        let has_guest = turns.iter().any(|(asked, _)| asked.sender.is_some() && !self.is_owner(asked));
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
        // The place of the first question that still waits for an answer.
        let mut unanswered: Option<Result<SessionKey, &str>> = None;
        for (asked, mut steps) in turns {
            let place = whole.clone().map_or_else(|| self.place_of_sender(&asked), Ok);
            let end = steps.iter().position(|step| matches!(step, Said::Answer(it) if it.calls.is_empty()));
            // What follows the answer, or answers two people at once, may have gone to someone else.
            let is_joint = unanswered.as_ref().is_some_and(|other| *other != place);
            if end.is_some() {
                unanswered = None;
            } else if !is_joint {
                unanswered = Some(place.clone());
            }
            if whole.as_ref() != Some(&private) {
                steps.truncate(if is_joint { 0 } else { end.map_or(usize::MAX, |end| end + 1) });
            }
            let (session, messages) = match place {
                Ok(session) if session == private => (session, self.for_owner(&asked, steps)),
                Ok(session) if asked.is_from_chat => (session, self.for_room(&asked, steps, &mut sorted.left)),
                other => {
                    sorted.left.push(("turns", other.err().unwrap_or(UNSEEN)));
                    continue;
                }
            };
            sorted.messages.extend(messages.into_iter().map(|message| (session.clone(), message)));
        }
        sorted
    }

    fn is_owner(&self, asked: &Asked) -> bool {
        let id = Id { platform: asked.platform.clone(), value: asked.sender.clone().unwrap_or_default() };
        self.chats.owners.may_include(&id)
    }

    fn place_of_sender(&self, asked: &Asked) -> Result<SessionKey, &'static str> {
        let sender = asked.sender.as_ref().ok_or(UNKNOWN_SENDER)?;
        if self.is_owner(asked) {
            return Ok(Scope::Private.first_session(self.agent));
        }
        let platform = Some(asked.platform.clone().ok_or(UNKNOWN_SENDER)?);
        let route = Route { platform, account: asked.account.clone(), to: Some(format!("user:{sender}")) };
        Ok(self.chats.origin(self.agent, &route, None)?.session)
    }

    /// Every call gets one result, or a provider would refuse the whole chat.
    fn for_owner(&self, asked: &Asked, steps: Vec<Said>) -> Vec<Message> {
        let is_silent = |step: &Said| matches!(step, Said::Answer(it) if reply::parse(&it.text).text.is_empty());
        if asked.text.is_empty() || (!asked.is_from_chat && steps.last().is_some_and(is_silent)) {
            return Vec::new();
        }
        let max = Limit::Bytes(self.chats.config.settings.limits.tool_output_bytes);
        let mut messages = vec![self.question(asked, asked.platform.as_deref().unwrap_or("OpenClaw"))];
        let mut steps = steps.into_iter().peekable();
        while let Some(step) = steps.next() {
            let Said::Answer(answer) = step else { continue };
            let mut results: Vec<_> =
                std::iter::from_fn(|| steps.next_if(|it| !matches!(it, Said::Answer(_)))).collect();
            let ids: Vec<_> = answer.calls.iter().map(|call| call.id.clone()).collect();
            if !answer.text.is_empty() || !ids.is_empty() {
                messages.push(Message::Assistant(answer));
            }
            for call_id in ids {
                let found =
                    results.iter().position(|it| matches!(it, Said::Result { call_id: id, .. } if *id == call_id));
                let (text, failed) = match found.map(|at| results.remove(at)) {
                    Some(Said::Result { text, failed, .. }) => {
                        (text::head_and_tail(&text, max).unwrap_or(text), failed)
                    }
                    _ => ("Error: no result was recorded".into(), true),
                };
                messages.push(Message::ToolResult { call_id, text, failed });
            }
        }
        messages
    }

    fn for_room(&self, asked: &Asked, steps: Vec<Said>, left: &mut Vec<(&'static str, &'static str)>) -> Vec<Message> {
        let name = header::quoted(&Untrusted::new(asked.name.as_deref().unwrap_or_default()), MAX_NAME_LENGTH);
        let id = asked.sender.as_ref().filter(|id| is_number(id)).map(|id| format!(" id {id}"));
        let mut messages = vec![self.question(asked, &(name + &id.unwrap_or_default()))];
        for step in steps {
            let Said::Answer(answer) = step else { continue };
            let text = reply::parse(&answer.text).text;
            if !answer.calls.is_empty() {
                left.push(("tool calls", UNSEEN));
            } else if self.private_phrases.is_match(&text) {
                left.push(("answers", TELLING));
            } else if !text.is_empty() {
                messages.push(Message::Assistant(Assistant { text, ..Assistant::default() }));
            }
        }
        messages
    }

    fn question(&self, asked: &Asked, from: &str) -> Message {
        let time = asked.at.map(|at| at.with_timezone(&self.zone).format(" %a %F %R").to_string());
        Message::User { text: header::titled(&format!("#-{}, {from}", time.unwrap_or_default()), &asked.text) }
    }
}

/// Each question, with all that follows it. A compaction may have cut off the first one's start.
fn turns(said: Vec<Said>) -> Vec<(Asked, Vec<Said>)> {
    let mut turns = Vec::<(Asked, Vec<Said>)>::new();
    for said in said {
        match (said, turns.last_mut()) {
            (Said::Asked(asked), _) => turns.push((asked, Vec::new())),
            (_, None) => {}
            (step, Some((_, steps))) => steps.push(step),
        }
    }
    turns
}
