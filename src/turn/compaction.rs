//! Makes room in a long conversation by having the model summarise its start.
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
use pinchbot_model::{Class, Message};
use pinchbot_store::{Cause, MessageStatus};
use pinchbot_workspace::ROOM_NOTE;
use serde_json::json;
use tracing::warn;

use super::{
    Halt, Prompt, Turn, header,
    history::{self, SUMMARY},
};
use crate::{app::Moment, config::RoomMemory};

/// A history that has outgrown the window is summarised a piece at a time.
const MAX_CALLS: usize = 8;
const MAX_SUMMARY_TOKENS: usize = 2000;

struct Summary {
    text: String,
    lasting_facts: Option<String>,
}

/// How a compaction went.
#[derive(Default)]
pub(super) struct Compacted {
    has_replaced: bool,
    /// How the last request for a summary failed, if it did.
    failure: Option<Class>,
}

impl Turn {
    pub(super) async fn compact_on_request(&mut self, focus: &str) -> Result<(), Halt> {
        if let Some((budget, name)) = self.exhausted_budget().await? {
            return self.refuse_over_budget(budget, &name).await;
        }
        self.history.interrupt_open_calls();
        self.progress.start = self.history.end();
        let prompt = self.open_prompt().await?;
        let language = self.app.language;
        let before = self.history.tokens();
        let notice = if self.history.messages().len() < 2 {
            language.nothing_to_compact()
        } else if self.compact(&prompt, &mut prompt.room.clone(), Some(focus)).await?.has_replaced {
            language.compacted(before, self.history.tokens())
        } else {
            language.not_compacted()
        };
        self.end(MessageStatus::Command, Some(notice.into())).await
    }

    /// For a history that the provider takes only in part. What it will not even summarise is hidden from the model.
    ///
    /// `is_blamed` is set if this provider fails the history as in an outage. Otherwise an outage is no refusal.
    pub(super) async fn compact_or_leave_out(
        &mut self,
        prompt: &Prompt,
        mut room: usize,
        is_blamed: bool,
    ) -> Result<(), Halt> {
        let was_refused = match self.compact(prompt, &mut room, None).await?.failure {
            Some(Class::Overflow | Class::Other) => true,
            Some(Class::Unavailable) => is_blamed,
            _ => false,
        };
        let count = self.history.index(self.progress.start);
        if !was_refused || count == 0 {
            return Ok(());
        }
        self.save_transcript().await;
        self.progress.remarks.push(self.app.language.history_refused());
        self.replace_start(count, history::left_out(count)).await
    }

    /// With a `focus` it was asked for, and keeps no recent turns whole.
    pub(super) async fn compact(
        &mut self,
        prompt: &Prompt,
        room: &mut usize,
        focus: Option<&str>,
    ) -> Result<Compacted, Halt> {
        let mut compacted = Compacted::default();
        let mut tools = &prompt.tools[..];
        // A refusal in unknown words may have any cause, so it shrinks these requests and not those of the turn.
        let mut piece_room = *room;
        for _ in 0..MAX_CALLS {
            let Some((count, is_last)) = self.piece(piece_room, focus.is_some()) else { break };
            if self.exhausted_budget().await?.is_some() {
                break;
            }
            let max_tokens = (piece_room / 4).min(MAX_SUMMARY_TOKENS);
            let mut messages = history::fit(&self.history.messages()[..count], piece_room, 0).into_owned();
            let size = history::size(&messages);
            messages.push(Message::User { text: instruction(max_tokens, focus.unwrap_or_default()) });

            let outcome = self.unless_interrupted(self.ask(prompt, tools, &messages, None), false).await;
            self.read_meter(Cause::Compaction);
            let outcome = outcome?;
            let class = outcome.as_ref().and_then(|answer| answer.as_ref().err()).map(|failure| failure.class);
            compacted.failure = class;
            let may_fit_smaller =
                class == Some(Class::Overflow) || (class == Some(Class::Other) && self.may_be_the_history(size));
            let completion = match outcome {
                Some(Ok(completion)) => completion,
                Some(Err(_)) if may_fit_smaller && size <= piece_room => {
                    piece_room = size * 2 / 3;
                    if class == Some(Class::Overflow) {
                        *room = piece_room;
                    }
                    continue;
                }
                _ => {
                    self.has_failed_to_compact = true;
                    break;
                }
            };

            let answer = Some(&completion.assistant).filter(|answer| answer.calls.is_empty());
            match answer.filter(|_| !completion.cut_short).and_then(|answer| Summary::read(&answer.text)) {
                Some(summary) => self.replace_with(count, summary, max_tokens).await?,
                // Some models cannot leave a tool alone while it is on offer.
                None if answer.is_none() && !tools.is_empty() => {
                    tools = &[];
                    continue;
                }
                None => {
                    self.has_failed_to_compact = true;
                    break;
                }
            }
            compacted.has_replaced = true;
            if is_last {
                break;
            }
        }
        if compacted.has_replaced {
            // Last, after any older copy in the turns that were kept. A turn that was asked for leaves it to the next.
            if focus.is_none()
                && let Some(text) = self.news_of_room_memory()
            {
                self.history.push(Message::User { text });
            }
            self.app.run_hook(Moment::Compaction, || json!({"agent": self.context.agent.id, "session": self.session}));
        }
        Ok(compacted)
    }

    /// How many messages to summarise next, and whether that is all of them. The present turn is never among them.
    fn piece(&self, room: usize, is_asked_for: bool) -> Option<(usize, bool)> {
        let messages = self.history.messages();
        let own = self.history.index(self.progress.start);
        let total = history::size(messages);
        let mut seams = history::seams(&messages[..own]);
        seams.push((own, history::size(&messages[..own])));
        // A piece must hold more than the last summary, or no call would get any further.
        seams.retain(|(index, _)| *index > usize::from(messages.first().is_some_and(history::is_summary)));
        let keep = if is_asked_for { 0 } else { room / 4 };
        let &(goal, size) = seams.iter().find(|(_, before)| total - before <= keep).or(seams.last())?;
        if !is_asked_for && size < room / 4 {
            return None;
        }
        let (count, _) = seams.iter().rfind(|(index, before)| *index <= goal && *before <= room).or(seams.first())?;
        Some((*count, *count == goal))
    }

    async fn replace_with(&mut self, count: usize, summary: Summary, max_tokens: usize) -> Result<(), Halt> {
        if self.app.config.settings.agents.defaults.compaction.memory_flush.enabled
            && let Err(error) = self.save_facts(&summary).await
        {
            warn!("cannot save notes before compaction: {error:#}");
        }
        let text = text::head_and_tail(&summary.text, Limit::Bytes((max_tokens * 4).max(1000))).unwrap_or(summary.text);
        self.replace_start(count, Message::User { text: header::titled(SUMMARY, &text) }).await
    }

    async fn replace_start(&mut self, count: usize, replacement: Message) -> Result<(), Halt> {
        let own_messages = self.history.end() - self.progress.start;
        // The room's memory may have stood in what is replaced.
        self.history.positions.room_memory = 0;
        self.history.replace_start(count, Some(replacement));
        self.progress.start = self.history.end() - own_messages;
        self.save().await
    }

    async fn save_facts(&mut self, summary: &Summary) -> Result<()> {
        match (&self.context.scope, &summary.lasting_facts) {
            (_, Some(facts)) if facts.is_empty() => Ok(()),
            (Scope::Private, facts) => self.add_to_days_note(facts.as_ref().unwrap_or(&summary.text)).await,
            (Scope::Shared(_), Some(facts)) if self.context.room_memory == RoomMemory::Everyone => {
                let edit = self.context.files().plan_append(Path::new(ROOM_NOTE), facts)?;
                self.write_in_room(vec![edit]).await
            }
            (Scope::Shared(_), _) => Ok(()),
        }
    }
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
