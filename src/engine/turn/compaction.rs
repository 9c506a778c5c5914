//! Shortens a long conversation by having the model summarise its start.
//!
//! Nothing is replaced until a summary is in hand. The request extends the conversation itself, so it is mostly read
//! from the provider's cache, and the same call gives what is to be saved as notes.

use std::path::Path;

use anyhow::Result;
use pinchbot_base::{
    scope::Scope,
    text::{self, Limit},
};
use pinchbot_common::reply;
use pinchbot_model::{FailureClass, Message};
use pinchbot_store::Cause;
use pinchbot_workspace::ROOM_NOTE;
use serde_json::json;
use tracing::warn;

use super::{Halt, Turn, budget, file_changes, input, interrupt, model_failure::WITHDRAWN, request, reset, saving};
use crate::{
    app::HookEvent,
    config::RoomMemory,
    header,
    history::{self, SUMMARY},
    prompt::Prompt,
};

/// A history that has outgrown the window is summarised a piece at a time.
const MAX_CALLS: usize = 8;
const MAX_SUMMARY_TOKENS: usize = 2000;

/// A history of fewer tokens overflows no window.
const MIN_TOKENS_TO_SHRINK: usize = 500;

struct Summary {
    text: String,
    lasting_facts: Option<String>,
}

/// How many tokens a turn's history may take. It shrinks with each overflow.
pub(super) struct Allowance {
    pub tokens: usize,
    /// A model that will not summarise is not paid to refuse again at every step.
    pub has_failed_to_compact: bool,
}

impl Allowance {
    pub fn of(prompt: &Prompt) -> Self {
        Self { tokens: prompt.history_allowance, has_failed_to_compact: false }
    }
}

/// How a compaction went.
#[derive(Default)]
pub(super) struct Compacted {
    pub has_replaced: bool,
    /// How the last request for a summary failed, if it did.
    failure: Option<FailureClass>,
}

/// For a history that the provider takes only in part. What it will not even summarise is hidden from the model.
///
/// `is_blamed` is set if this provider fails the history as in an outage. Otherwise an outage is no refusal.
pub(super) async fn compact_or_leave_out(
    turn: &mut Turn,
    prompt: &Prompt,
    allowance: &mut Allowance,
    is_blamed: bool,
) -> Result<(), Halt> {
    let was_refused = match compact(turn, prompt, allowance, None).await?.failure {
        Some(FailureClass::Overflow | FailureClass::Other) => true,
        Some(FailureClass::Unavailable) => is_blamed,
        _ => false,
    };
    let count = turn.history.index(turn.progress.start);
    if !was_refused || count == 0 {
        return Ok(());
    }
    reset::save_transcript(turn).await;
    turn.progress.remarks.push(turn.app.language.history_refused());
    replace_start(turn, count, history::left_out(count)).await
}

/// Summarises the start of the history. `/compact` gives a `focus`, and then no recent turns are kept whole.
pub(super) async fn compact(
    turn: &mut Turn,
    prompt: &Prompt,
    allowance: &mut Allowance,
    focus: Option<&str>,
) -> Result<Compacted, Halt> {
    let mut compacted = Compacted::default();
    let mut tools = &prompt.tools[..];
    // A refusal in unknown words may have any cause, so it shrinks these requests and not those of the turn.
    let mut piece_tokens = allowance.tokens;
    for _ in 0..MAX_CALLS {
        let Some((count, is_last)) = piece(turn, piece_tokens, focus.is_some()) else { break };
        if budget::exhausted_budget(turn).await?.is_some() {
            break;
        }
        let max_tokens = (piece_tokens / 4).min(MAX_SUMMARY_TOKENS);
        let mut messages = history::fit(&turn.history.messages()[..count], piece_tokens, 0).into_owned();
        let size = history::size(&messages);
        messages.push(Message::User { text: instruction(max_tokens, focus.unwrap_or_default()) });

        let request = request::request_for(turn, prompt, tools, &messages);
        let asking = request::send_to(turn, &turn.context.summary_models, &request);
        let outcome = interrupt::unless_stopped(turn, asking).await;
        budget::read_meter(turn, Cause::Compaction);
        let outcome = outcome?;
        let class = outcome.as_ref().err().map(|failure| failure.class);
        compacted.failure = class;
        let may_fit_smaller = class == Some(FailureClass::Overflow)
            || (class == Some(FailureClass::Other) && may_be_the_history(turn, size));
        let completion = match outcome {
            Ok(completion) => completion,
            Err(_) if may_fit_smaller && size <= piece_tokens => {
                piece_tokens = size * 2 / 3;
                if class == Some(FailureClass::Overflow) {
                    allowance.tokens = piece_tokens;
                }
                continue;
            }
            _ => {
                allowance.has_failed_to_compact = true;
                break;
            }
        };

        let answer = Some(&completion.assistant).filter(|answer| answer.calls.is_empty());
        match answer.filter(|_| !completion.cut_short).and_then(|answer| Summary::read(&answer.text)) {
            Some(summary) => replace_with(turn, count, summary, max_tokens).await?,
            // Some models cannot leave a tool alone while it is on offer.
            None if answer.is_none() && !tools.is_empty() => {
                tools = &[];
                continue;
            }
            None => {
                allowance.has_failed_to_compact = true;
                break;
            }
        }
        compacted.has_replaced = true;
        if is_last {
            break;
        }
    }
    if compacted.has_replaced {
        // ROOM.md goes last, after any older copy in the turns that were kept. `/compact` leaves it to the next turn.
        if focus.is_none()
            && let Some(text) = input::changed_room_memory(turn)
        {
            turn.history.push(Message::User { text });
        }
        turn.app.run_hook(HookEvent::Compaction, || json!({"agent": turn.context.agent.id, "session": turn.session}));
    }
    Ok(compacted)
}

/// How many messages to summarise next, and whether that is all of them. The present turn is never among them.
fn piece(turn: &Turn, max_tokens: usize, is_asked_for: bool) -> Option<(usize, bool)> {
    let messages = turn.history.messages();
    let own = turn.history.index(turn.progress.start);
    let total = history::size(messages);
    let mut cut_points = history::cut_points(&messages[..own]);
    cut_points.push((own, history::size(&messages[..own])));
    // A piece must hold more than the last summary, or no call would get any further.
    cut_points.retain(|(index, _)| *index > usize::from(messages.first().is_some_and(history::is_summary)));
    let keep = if is_asked_for { 0 } else { max_tokens / 4 };
    let &(goal, size) = cut_points.iter().find(|(_, before)| total - before <= keep).or(cut_points.last())?;
    if !is_asked_for && size < max_tokens / 4 {
        return None;
    }
    let (count, _) =
        cut_points.iter().rfind(|(index, before)| *index <= goal && *before <= max_tokens).or(cut_points.first())?;
    Some((*count, *count == goal))
}

async fn replace_with(turn: &mut Turn, count: usize, summary: Summary, max_tokens: usize) -> Result<(), Halt> {
    if turn.app.config.settings.agents.defaults.compaction.memory_flush.enabled
        && let Err(error) = save_facts(turn, &summary).await
    {
        warn!("cannot save notes before compaction: {error:#}");
    }
    let text = text::head_and_tail(&summary.text, Limit::Bytes((max_tokens * 4).max(1000))).unwrap_or(summary.text);
    replace_start(turn, count, Message::User { text: header::titled(SUMMARY, &text) }).await
}

async fn replace_start(turn: &mut Turn, count: usize, replacement: Message) -> Result<(), Halt> {
    let own_messages = turn.history.end() - turn.progress.start;
    // The room's memory may have stood in what is replaced.
    turn.history.positions.room_memory = 0;
    turn.history.replace_start(count, Some(replacement));
    turn.progress.start = turn.history.end() - own_messages;
    saving::save(turn).await
}

async fn save_facts(turn: &mut Turn, summary: &Summary) -> Result<()> {
    match (&turn.context.scope, &summary.lasting_facts) {
        (_, Some(facts)) if facts.is_empty() => Ok(()),
        (Scope::Private, facts) => reset::save_note(turn, facts.as_ref().unwrap_or(&summary.text)).await,
        (Scope::Shared(_), Some(facts)) if turn.context.room_memory == RoomMemory::Everyone => {
            let edit = turn.context.files().plan_append(Path::new(ROOM_NOTE), facts)?;
            file_changes::write_in_room(turn, vec![edit]).await
        }
        (Scope::Shared(_), _) => Ok(()),
    }
}

/// Whether a refusal may be due to the request's size, or to something in the turns before this one.
pub(super) fn may_be_the_history(turn: &Turn, size: usize) -> bool {
    let earlier = &turn.history.messages()[..turn.history.index(turn.progress.start)];
    let follows_a_refusal = matches!(earlier, [_, .., Message::User { text }] if text.starts_with(WITHDRAWN));
    size >= MIN_TOKENS_TO_SHRINK || follows_a_refusal
}

fn instruction(max_tokens: usize, focus: &str) -> String {
    let request = format!(
        "[The conversation above is about to be replaced. Call no tool. Summarise it for yourself, in its own language \
         and at most {} words: who wants what, facts, decisions, promises and open questions, with exact names and \
         numbers. Then, between <save> and </save>, list any new facts that will matter in a month and are not yet in \
         your notes, or nothing.]",
        (max_tokens / 2).max(50),
    );
    if focus.is_empty() { request } else { format!("{request}\n{}", header::titled("Focus on this", focus)) }
}

fn is_nothing(facts: &str) -> bool {
    let word = facts.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    matches!(word.as_str(), "" | "none" | "nothing" | "nothing new" | "n/a" | "无" | "没有" | "暂无")
}

impl Summary {
    /// `None` if the answer holds no summary.
    fn read(answer: &str) -> Option<Self> {
        let visible = reply::parse(answer).text;
        let (text, facts) = match visible.split_once("<save>") {
            Some((before, rest)) => {
                let (facts, after) = rest.split_once("</save>").unwrap_or((rest, ""));
                (
                    format!("{before}{after}"),
                    Some(Some(facts.trim()).filter(|facts| !is_nothing(facts)).unwrap_or_default().to_owned()),
                )
            }
            None => (visible, None),
        };
        (!text.trim().is_empty()).then(|| Self { text: text.trim().to_owned(), lasting_facts: facts })
    }
}
