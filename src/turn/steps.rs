//! The agent loop: ask the model, run the tools that it calls, and ask again.

use std::sync::Arc;

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::scope::SessionKey;
use pinchbot_model::{Chain, Completion, Failure, Message, Request, ToolSpec, Watcher};
use pinchbot_store::{BackgroundRun, MessageStatus, Preferences, QueueMode, Verbosity, Waiting};
use pinchbot_workspace::Trouble;

use super::{Halt, Prompt, Turn, history, refusals::Attempts, repeats};
use crate::{app::App, config::Warning, schedule::sleep_until};

const MAX_CUT_STEPS: u8 = 3;
const CUT_OFF: &str = "not run: your output reached its length limit and was cut off. Do it in smaller pieces";

pub(super) type Answer = Result<Completion, Failure>;

impl Turn {
    pub(super) async fn run_agent_loop(&mut self) -> Result<(), Halt> {
        if let Some(output) = self.dispatch_skill().await? {
            return self.end(MessageStatus::Command, Some(output.into())).await;
        }
        let prompt = self.open_prompt().await?;
        self.report(&prompt.troubles).await?;
        let mut room = prompt.room;
        let max_calls = self.app.config.settings.limits.model_calls_per_turn;
        loop {
            self.use_tools().await?;
            let own = self.history.since(self.progress.start);
            let has_results = matches!(own.last(), Some(Message::ToolResult { .. }));
            match repeats::steps_in_vain(own) {
                repeats::WARN_AT if has_results => self.history.push(Message::User { text: repeats::WARNING.into() }),
                repeats::STOP_AT.. => {
                    return self.end(MessageStatus::Failed, Some(self.app.language.going_in_circles().into())).await;
                }
                _ => {}
            }
            if self.progress.model_calls >= max_calls {
                return self.end(MessageStatus::Failed, Some(self.app.language.too_many_steps(max_calls).into())).await;
            }
            if self.progress.model_calls > 0
                && matches!(self.context.queue_mode, QueueMode::Steer | QueueMode::Interrupt)
            {
                self.let_sender_steer().await?;
            }
            let completion = match self.ask_within(&prompt, &mut room).await? {
                Ok(completion) => completion,
                Err(failure) => return self.fail(&failure).await,
            };
            self.progress.model_calls += 1;
            self.show_reasoning(&completion.reasoning);
            if completion.assistant.calls.is_empty() {
                return self.answer(completion).await;
            }
            // On disk before any tool begins, so that after a crash a call is reported as interrupted, never run twice.
            self.history.push(Message::Assistant(completion.assistant));
            if completion.cut_short {
                self.progress.setbacks.cut_steps += 1;
                self.history.fail_open_calls(CUT_OFF);
            }
            if self.progress.setbacks.cut_steps >= MAX_CUT_STEPS {
                return self.end(MessageStatus::Failed, Some(self.app.language.calls_cut_short().into())).await;
            }
            self.save().await?;
        }
    }

    async fn report(&self, troubles: &[(String, Trouble)]) -> Result<()> {
        let app = &self.app;
        let agent = &self.context.agent;
        for (name, trouble) in troubles {
            let period = match (trouble, app.config.settings.agents.defaults.bootstrap_prompt_truncation_warning) {
                (Trouble::Cut, Warning::Off) => continue,
                (Trouble::Cut, Warning::Always) => TimeDelta::zero(),
                _ => TimeDelta::days(30),
            };
            let notice = app.language.file_trouble(name, trouble);
            let mut change = app.change().await?;
            if change.db.is_news(&format!("{} {notice}", agent.id), period).await? {
                change.tell_owner_of(Some(agent), Some(&self.account), notice).await?;
            }
            change.commit().await?;
        }
        Ok(())
    }

    async fn let_sender_steer(&mut self) -> Result<(), Halt> {
        self.refresh_queue().await?;
        match self.join(Self::is_from_same_sender) {
            ids if ids.is_empty() => Ok(()),
            ids => self.hear(&ids).await.map(drop),
        }
    }

    fn show_reasoning(&mut self, reasoning: &str) {
        if self.shows_reasoning() && !reasoning.trim().is_empty() {
            let quoted = reasoning.trim().lines().map(|line| format!("> {line}\n")).collect();
            self.asides.push(self.caller().with_made_up_links_shown(quoted));
        }
    }

    pub(super) fn shows_reasoning(&self) -> bool {
        self.context.preferences.reasoning.unwrap_or_default() != Verbosity::Off
    }

    /// `room` is the tokens that the history may take, and learns from each overflow.
    async fn ask_within(&mut self, prompt: &Prompt, room: &mut usize) -> Result<Answer, Halt> {
        let mut attempts = Attempts::default();
        loop {
            if self.history.tokens() > *room && !self.has_failed_to_compact && !attempts.is_guessing {
                self.compact(prompt, room, None).await?;
            }
            let Some((answer, size)) = self.ask_once(prompt, *room).await? else { continue };
            let mut failure = match answer {
                Ok(completion) => {
                    self.forget_failures();
                    if attempts.is_guessing {
                        Box::pin(self.compact_or_leave_out(prompt, *room, attempts.is_blamed)).await?;
                    }
                    return Ok(Ok(completion));
                }
                Err(failure) => failure,
            };
            if !Box::pin(self.prepare_next_attempt(prompt, &mut attempts, &mut failure, size, room)).await? {
                return Ok(Err(failure));
            }
            self.log_failure(&failure);
        }
    }

    /// Returns the outcome with the tokens of the history that was sent. `None` if the request is to be made anew.
    async fn ask_once(&mut self, prompt: &Prompt, room: usize) -> Result<Option<(Answer, usize)>, Halt> {
        if let Some((budget, name)) = self.exhausted_budget().await? {
            return self.refuse_over_budget(budget, &name).await.and(Err(Halt::Stopped));
        }
        let messages = history::fit(self.history.messages(), room, self.history.index(self.progress.start));
        let size = history::size(&messages);
        let may_yield = self.context.queue_mode == QueueMode::Interrupt
            && self.progress.model_calls + 1 < self.app.config.settings.limits.model_calls_per_turn;
        let watcher = |text: &str| self.stream.iter().for_each(|stream| stream.show(text));
        watcher("");
        let was_looking = self.models_for_pictures().is_some();
        let asking = self.ask(prompt, &prompt.tools, &messages, self.stream.as_ref().map(|_| &watcher as Watcher));
        let outcome = self.unless_interrupted(asking, may_yield).await;
        self.read_meter(self.cause());
        let Some(answer) = outcome? else {
            self.progress.model_calls += 1;
            self.save_charges().await?;
            return self.let_sender_steer().await.map(|()| None);
        };
        self.note_request(&answer, room);
        let was_blind = answer.as_ref().is_ok_and(|completion| completion.was_blind);
        let has_one_that_sees = !was_looking && self.models_for_pictures().is_some();
        Ok((!(was_blind && has_one_that_sees)).then_some((answer, size)))
    }

    /// Fails as soon as the turn is no longer wanted. `None` if its sender has written again and `may_yield`.
    /// Rare work comes boxed, or every turn would hold room for it.
    pub(super) async fn unless_interrupted<T>(
        &self,
        work: impl Future<Output = T>,
        may_yield: bool,
    ) -> Result<Option<T>, Halt> {
        let mut pokes = self.pokes.clone();
        let watching = async {
            loop {
                pokes.next().await;
                // Its own task, so that the answer's arrival cannot cut a use of the database short.
                let look = tokio::spawn(queue_behind(self.app.clone(), self.session.clone(), self.lead.id));
                match look.await {
                    Ok(Ok(None)) => return Err(Halt::Stopped),
                    Ok(Ok(Some(queue)))
                        if may_yield
                            && !self.joinable(&queue, Self::is_from_same_sender).is_empty()
                            && !self.is_over_limit(None).await? =>
                    {
                        return Ok(None);
                    }
                    _ => {}
                }
            }
        };
        tokio::select! {
            done = work => Ok(Some(done)),
            news = watching => news,
            () = sleep_until(self.lead.ticket.subagent().map(|it| it.deadline)) => Err(Halt::OutOfTime),
        }
    }

    pub(super) fn has_pictures(&self) -> bool {
        self.history.since(self.progress.start).iter().any(|it| matches!(it, Message::Picture(_)))
    }

    /// The models that stand in for a turn with pictures, when its own is known not to see.
    fn models_for_pictures(&self) -> Option<Chain> {
        let is_needed = !self.context.models.primary().sees() && self.has_pictures();
        is_needed.then(|| self.app.models.for_pictures(&self.app.config.settings)).flatten()
    }

    pub(super) async fn ask(
        &self,
        prompt: &Prompt,
        tools: &[ToolSpec],
        messages: &[Message],
        watcher: Option<Watcher<'_>>,
    ) -> Answer {
        let context = &self.context;
        let session = self.session.as_str();
        let _slot = self.app.turns.model_slot(context, &self.lead).await;
        let thinking = context.thinking;
        let show_reasoning = self.shows_reasoning();
        let stand_ins = self.models_for_pictures();
        let request = Request { system: &prompt.system, tools, messages, session, thinking, show_reasoning, watcher };
        let models = stand_ins.as_ref().unwrap_or(&context.models);
        self.app.store.while_held(Box::pin(models.complete(&request, &self.meter))).await
    }
}

/// `None` if the message no longer waits, is no longer let in, or is a heartbeat that a person is waiting behind.
async fn queue_behind(app: Arc<App>, session: SessionKey, id: i64) -> Result<Option<Vec<Waiting>>> {
    let db = app.store.read().await;
    let mut queue = db.waiting(&session).await?;
    let grants = db.grants().await?;
    let Some(lead) = queue.iter().position(|waiting| waiting.id == id).map(|index| queue.remove(index)) else {
        return Ok(None);
    };
    if let Some(BackgroundRun::Beat(watched)) = &lead.ticket.background
        && db.count_waiting(watched).await? > 0
    {
        return Ok(None);
    }
    Ok(app.context_of(&lead, &grants, Preferences::default())?.map(|_| queue))
}
