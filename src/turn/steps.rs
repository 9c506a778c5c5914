//! The agent loop: ask the model, run the tools that it calls, and ask again.
//!
//! A call is on disk before its tool begins, so that after a crash it is reported as interrupted and never run twice.

use std::time::Duration;

use anyhow::{Context, Result};
use chrono::TimeDelta;
use tokio::task::spawn_blocking;
use tracing::{debug, warn};

use super::{Audience, Halt, Prompt, Turn};
use crate::{
    app::App,
    gate::{Rules, approval},
    model::{Class, Completion, Failure, Message, Request, ToolCall},
    notice::Notice,
    scope::Scope,
    secrets,
    store::{self, Fate, Hold},
    text::{self, Limit},
    tools::{self, Output},
    workspace::{Edit, Mode},
};

/// Times that a request is made smaller after a provider has found it too long.
const MOST_SHRINKS: usize = 4;

impl Turn {
    pub(super) async fn converse(&mut self) -> Result<(), Halt> {
        let prompt = self.prompt().await?;
        let mut room = self.app.agent.window.saturating_sub(prompt.reserved_tokens);
        let most_calls = self.app.config.settings.limits.model_calls_per_turn;
        loop {
            while let Some(call) = self.history.open_call().cloned() {
                self.use_tool(call).await?;
            }
            if self.progress.model_calls >= most_calls {
                return self.end(Fate::Failed, Some(Notice::TooManySteps(most_calls).into())).await;
            }
            let completion = match self.ask_within(&prompt, &mut room).await? {
                Ok(completion) => completion,
                Err(failure) => return self.fail(&failure).await,
            };
            debug!("{}: {:?}", self.session.as_str(), completion.usage);
            self.progress.model_calls += 1;
            if completion.assistant.calls.is_empty() {
                return self.answer(completion).await;
            }
            self.history.push(Message::Assistant(completion.assistant));
            self.save().await?;
        }
    }

    async fn prompt(&self) -> Result<Prompt> {
        let (app, message) = (&self.app, &self.lead.envelope.trusted);
        let grants = app.store.read().await.grants().await?;
        let audience = Audience {
            scope: &self.lead.ticket.scope,
            mode: Mode::Full,
            platform: self.account.connector.name,
            address: &message.address,
            venue: &message.venue,
            instructions: Rules::of(&self.account, &grants, message).find(|rule| rule.system_prompt.as_deref()),
        };
        let prompt = Prompt::build(&app.agent, &app.config.settings, &audience);
        for (name, trouble) in &prompt.troubles {
            let mut change = app.change().await?;
            change.tell_owner_once(&self.account, TimeDelta::days(7), Notice::FileTrouble { name, trouble }).await?;
            change.commit().await?;
        }
        Ok(prompt)
    }

    /// `room` is the tokens that the history may take, and learns from each overflow.
    async fn ask_within(&mut self, prompt: &Prompt, room: &mut usize) -> Result<Result<Completion, Failure>, Halt> {
        let mut size = self.history.fit(*room);
        for _ in 0..MOST_SHRINKS {
            let overflow = match self.ask(prompt).await? {
                Err(failure) if failure.class == Class::Overflow => failure,
                other => return Ok(other),
            };
            warn!("{overflow}");
            *room = size * 2 / 3;
            match self.history.fit(*room) {
                smaller if smaller < size => size = smaller,
                _ => return Ok(Err(overflow)),
            }
        }
        self.ask(prompt).await
    }

    async fn ask(&mut self, prompt: &Prompt) -> Result<Result<Completion, Failure>, Halt> {
        let (app, messages, session) = (&self.app, self.history.messages(), self.session.as_str());
        let asking = async {
            let _slot = app.turns.model_slots.acquire().await;
            app.agent
                .models
                .complete(&Request {
                    system: &prompt.system,
                    tools: prompt.tools,
                    messages,
                    session,
                    thinking: None,
                    show_reasoning: false,
                })
                .await
        };
        let stopped = async {
            loop {
                self.pokes.next().await;
                // Its own task, so that the answer's arrival cannot cut a use of the database short.
                let (app, id) = (app.clone(), self.lead.id);
                let check = tokio::spawn(async move { app.store.read().await.is_waiting(id).await });
                if matches!(check.await, Ok(Ok(false))) {
                    return;
                }
            }
        };
        tokio::select! {
            answer = asking => Ok(answer),
            () = stopped => Err(Halt::Stopped),
        }
    }

    async fn use_tool(&mut self, call: ToolCall) -> Result<(), Halt> {
        // A token is about four bytes, so no one result takes more than a quarter of the window.
        let most_bytes = self.app.config.settings.limits.tool_output_bytes.min(self.app.agent.window);
        let result =
            match self.on_disk(move |app, scope| tools::run(&call, app.agent.workspace.files(scope), most_bytes)).await
            {
                Ok(Output::Text(text)) => Ok(text),
                Ok(Output::Edit(edit)) if self.needs_approval(&edit).await? => return self.ask_owner(edit).await,
                Ok(Output::Edit(edit)) => {
                    self.on_disk(move |app, scope| {
                        Ok(app.agent.workspace.files(scope).apply(&edit).map(|()| "Saved.".into())?)
                    })
                    .await
                }
                Err(error) => Err(error),
            };
        let presentable = |text: String| {
            let text = secrets::scrub(&text);
            text::head_and_tail(&text, Limit::Bytes(most_bytes)).unwrap_or_else(|| text.into_owned())
        };
        self.history.answer_open_call(result.map(presentable).map_err(|error| presentable(format!("{error:#}"))));
        self.save().await
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&App, &Scope) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (app, scope) = (self.app.clone(), self.lead.ticket.scope.clone());
        spawn_blocking(move || work(&app, &scope)).await.context("the tool crashed")?
    }

    async fn needs_approval(&self, edit: &Edit) -> Result<bool> {
        let (app, scope) = (&self.app, &self.lead.ticket.scope);
        if !app.agent.workspace.files(scope).is_shared(edit) || edit.before.as_ref() == Some(&edit.after) {
            return Ok(false);
        }
        let by_config = app.config.settings.channels.values().any(|channel| channel.admits_a_room());
        Ok(by_config || app.store.read().await.grants().await?.allow_a_room())
    }

    async fn ask_owner(&mut self, edit: Edit) -> Result<(), Halt> {
        if edit.diff().len() > self.app.config.settings.limits.tool_output_bytes {
            self.history
                .answer_open_call(Err("the owner must read this change, and it is too long; make smaller ones".into()));
            return self.save().await;
        }
        let app = self.app.clone();
        let mut change = app.change().await?;
        if change.db.is_waiting(self.lead.id).await? {
            let request = store::Request::Edit { edit, session: self.session.clone() };
            let (code, question) = approval::open(&mut change, &self.account, request).await?;
            change.say(&self.account, &self.lead.envelope.trusted.address, question).await?;
            self.progress.hold = Some(Hold::Approval(code));
            self.record(&mut change).await?;
        }
        change.commit().await?;
        Err(Halt::Pause(Duration::ZERO))
    }
}
