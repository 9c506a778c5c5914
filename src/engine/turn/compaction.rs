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

use super::{
    Halt, Turn, allowance::Allowance, budget, file_changes, input, interrupt, model_failure::WITHDRAWN, request, reset,
    saving,
};
use crate::{
    app::HookEvent,
    config::{Compaction, RoomMemory},
    header,
    history::{self, Bulk},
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

/// Why a conversation is summarised, which decides how much of it stays as it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason<'a> {
    /// It has outgrown its allowance.
    Full,
    /// Its chat has fallen silent.
    Pause,
    /// `/compact`, with its focus. Nothing stays.
    Asked(&'a str),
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
    let was_refused = match compact(turn, prompt, allowance, Reason::Full).await?.failure {
        Some(FailureClass::Overflow | FailureClass::Other) => true,
        Some(FailureClass::Unavailable) => is_blamed,
        _ => false,
    };
    let count = turn.history.index(turn.progress.start);
    if !was_refused || count == 0 {
        return Ok(());
    }
    reset::save_transcript(turn).await;
    turn.progress.remarks.push(turn.context.language.history_refused());
    replace_start(turn, count, history::left_out(count)).await
}

/// For a history that has outgrown its allowance. In a room, dropping old chatter and results is often enough.
pub(super) async fn make_space(turn: &mut Turn, prompt: &Prompt, allowance: &mut Allowance) -> Result<(), Halt> {
    if turn.context.scope == Scope::Private {
        return compact(turn, prompt, allowance, Reason::Full).await.map(drop);
    }
    // Well under the allowance, since each change costs the cache.
    let goal = allowance.for_next_request(turn) * 2 / 3;
    if enough_to_prune(turn, goal).is_none() {
        compact(turn, prompt, allowance, Reason::Full).await?;
    }
    let own = turn.history.index(turn.progress.start);
    turn.history.prune(enough_to_prune(turn, goal).unwrap_or(own), Bulk::All);
    turn.progress.start = turn.history.position(own);
    Ok(())
}

/// How many of the first messages to prune, for the history to fit. `None` if even all the earlier ones are too few.
fn enough_to_prune(turn: &Turn, max_tokens: usize) -> Option<usize> {
    let own = turn.history.index(turn.progress.start);
    let messages = turn.history.messages();
    let last_exchange = history::exchange_starts(&messages[..own]).pop().unwrap_or_default();
    let is_enough =
        |count: &usize| history::size_of_talk(&messages[..*count]) + history::size(&messages[*count..]) <= max_tokens;
    [last_exchange, own].into_iter().find(is_enough)
}

/// Summarises the start of the history.
pub(super) async fn compact(
    turn: &mut Turn,
    prompt: &Prompt,
    allowance: &mut Allowance,
    reason: Reason<'_>,
) -> Result<Compacted, Halt> {
    let mut compacted = Compacted::default();
    let mut tools = &prompt.tools[..];
    // A refusal in unknown words may have any cause, so it shrinks these requests and not those of the turn.
    let window = turn.context.summary_models.primary().context_window();
    let mut piece_tokens = allowance.tokens.min((window * 3 / 4).saturating_sub(prompt.tokens).max(window / 4));
    for _ in 0..MAX_CALLS {
        let Some(goal) = goal(turn, allowance.for_next_request(turn).min(piece_tokens), reason) else { break };
        let Some(count) = piece(turn, goal, piece_tokens) else { break };
        if budget::exhausted_budget(turn).await?.is_some() {
            break;
        }
        // The provider has the whole of the earlier conversation cached, and perhaps no shorter part of it.
        let earlier = &turn.history.messages()[..turn.history.index(turn.progress.start)];
        let shown = if history::size(earlier) <= piece_tokens { earlier } else { &earlier[..count] };
        let mut messages = history::fit(shown, piece_tokens, 0).into_owned();
        let size = history::size(&messages);
        let max_tokens = summary_tokens(turn, size, reason).min(piece_tokens / 4);
        messages.push(Message::User { text: instruction(max_tokens, reason) });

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
        match answer.filter(|_| completion.cut_short.is_none()).and_then(|answer| Summary::read(&answer.text)) {
            Some(summary) => replace_with(turn, count, summary, max_tokens, reason).await?,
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
        if count == goal {
            break;
        }
    }
    if compacted.has_replaced {
        // ROOM.md goes last, after any older copy in the turns that were kept. With no turn under way, it waits for the next.
        if turn.progress.start < turn.history.end()
            && let Some(text) = input::changed_room_memory(turn)
        {
            turn.history.push(Message::User { text });
        }
        turn.app.run_hook(HookEvent::Compaction, || json!({"agent": turn.context.agent.id, "session": turn.session}));
    }
    Ok(compacted)
}

/// How many of the first messages are to be summarised. The present turn is never among them.
fn goal(turn: &Turn, max_tokens: usize, reason: Reason) -> Option<usize> {
    let messages = turn.history.messages();
    let earlier = &messages[..turn.history.index(turn.progress.start)];
    match reason {
        Reason::Asked(_) => Some(earlier.len()),
        Reason::Pause => history::to_summarise_when_idle(earlier, settings(turn).idle_tokens),
        Reason::Full => {
            let total = history::size(messages);
            let kept_tokens = max_tokens / 4;
            let cut_point = history::cut_points(earlier).into_iter().find(|(_, before)| total - before <= kept_tokens);
            let count = cut_point.map_or(earlier.len(), |(index, _)| index);
            // The last exchange stays beside a long present turn too, if it is short itself. A room's is then pruned.
            let size = if turn.context.scope == Scope::Private { history::size } else { history::size_of_talk };
            let last_exchange = history::exchange_starts(earlier).pop();
            let last_exchange = last_exchange.filter(|start| size(&earlier[*start..]) <= kept_tokens / 2);
            let count = count.min(last_exchange.unwrap_or(count));
            (history::size(&earlier[..count]) >= kept_tokens).then_some(count)
        }
    }
}

/// How many of the first `goal` messages one request can summarise.
fn piece(turn: &Turn, goal: usize, max_tokens: usize) -> Option<usize> {
    let messages = &turn.history.messages()[..goal];
    let mut cut_points = history::cut_points(messages);
    cut_points.push((goal, history::size(messages)));
    // A piece must hold more than the last summary, or no call would get any further.
    cut_points.retain(|(index, _)| *index > usize::from(messages.first().is_some_and(history::is_summary)));
    cut_points.iter().rfind(|(_, before)| *before <= max_tokens).or(cut_points.first()).map(|(count, _)| *count)
}

/// A summary is sent with every later request, so it is as short as the length of the conversation allows.
fn summary_tokens(turn: &Turn, summarised_tokens: usize, reason: Reason) -> usize {
    if reason != Reason::Pause && turn.context.scope == Scope::Private {
        return MAX_SUMMARY_TOKENS;
    }
    (summarised_tokens / 16).max(settings(turn).idle_tokens / 4).min(MAX_SUMMARY_TOKENS)
}

fn settings(turn: &Turn) -> &Compaction {
    &turn.app.config.settings.agents.defaults.compaction
}

async fn replace_with(
    turn: &mut Turn,
    count: usize,
    summary: Summary,
    max_tokens: usize,
    reason: Reason<'_>,
) -> Result<(), Halt> {
    // Pauses are many, so at one the summary does not stand in for a missing list of facts.
    let has_notes = summary.lasting_facts.is_some() || reason != Reason::Pause;
    if has_notes
        && settings(turn).memory_flush.enabled
        && let Err(error) = save_facts(turn, &summary).await
    {
        warn!("cannot save notes before compaction: {error:#}");
    }
    let text = text::cut_to_fit(summary.text, Limit::Bytes((max_tokens * 5).max(1000)));
    replace_start(turn, count, history::summary(&text, &turn.history.messages()[..count])).await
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
            // The facts may come from anyone whose words the model was shown.
            let texts = turn.history.messages().iter().map(|message| match message {
                Message::User { text } => text.as_str(),
                _ => "",
            });
            let speakers = texts.flat_map(header::senders).collect();
            file_changes::write_in_room(turn, vec![edit], &speakers).await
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

fn instruction(max_tokens: usize, reason: Reason) -> String {
    let request = format!(
        "[The conversation above is about to be replaced. Call no tool. Summarise it for yourself, in its own language \
         and at most {} words: who wants what, facts, decisions, promises and open questions, with exact names and \
         numbers. Then, between <save> and </save>, list any new facts that will matter in a month and are not yet in \
         your notes, or nothing.]",
        (max_tokens / 2).max(50),
    );
    match reason {
        Reason::Asked(focus) if !focus.is_empty() => format!("{request}\n{}", header::titled("Focus on this", focus)),
        _ => request,
    }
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
