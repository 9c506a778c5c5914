//! Runs the tool calls of a step, and saves each result before anything else happens.

use anyhow::Result;
use futures::future::join_all;
use pinchbot_base::{
    provenance::{Provenance, Source},
    scope::Scope,
    secrets,
    text::{self, Limit},
};
use pinchbot_common::markdown::code_block;
use pinchbot_model::{Message, ToolCall};
use pinchbot_store::{BackgroundRun, Origin, Task, Verbosity};
use serde_json::json;

use super::{Halt, Turn, history::INTERRUPTED, repeats};
use crate::tools::{self, Caller, Output, Tool};

const MAX_PARALLEL_CALLS: usize = 8;

impl Turn {
    /// Calls that only read run side by side. Any other runs alone, and in its place.
    pub(super) async fn use_tools(&mut self) -> Result<(), Halt> {
        while let open @ [first, ..] = self.history.open_calls() {
            let max_calls = self.app.config.settings.limits.tool_calls_per_step.max(1);
            let allowed = max_calls.saturating_sub(self.history.answered_calls());
            if allowed == 0 {
                self.history.fail_open_calls(&format!("not run: a step takes {max_calls} calls"));
                self.save().await?;
                break;
            }
            if let Some(refusal) = self.refusal_of(first).await? {
                self.history.answer_open_call(Err(refusal.into()), Provenance::default());
                self.save().await?;
                continue;
            }
            let reading = open.iter().take_while(|call| tools::only_reads(&self.context, call)).count();
            let calls = open[..reading.clamp(1, MAX_PARALLEL_CALLS.min(allowed))].to_vec();
            let outputs = {
                let caller = self.caller();
                let running = join_all(calls.iter().map(|call| tools::run(&caller, call)));
                if calls.iter().any(|call| tools::may_take_long(&self.context, call)) {
                    self.unless_interrupted(running, false).await?.unwrap_or_default()
                } else {
                    running.await
                }
            };
            for (call, output) in calls.iter().zip(outputs) {
                self.take_output(call, output).await?;
            }
        }
        if !self.screenshots.is_empty() {
            self.history.push(Message::User { text: "[the browser's window]".into() });
            std::mem::take(&mut self.screenshots).into_iter().for_each(|it| self.history.push(Message::Picture(it)));
        }
        Ok(())
    }

    async fn refusal_of(&self, call: &ToolCall) -> Result<Option<&'static str>> {
        if call.name == Tool::SessionsSpawn.name() && self.is_unattended_budget_exhausted().await? {
            return Ok(Some("not run: today's budget for subagents and jobs is used up"));
        }
        Ok(self.is_repeated(call).then_some(repeats::REFUSAL))
    }

    fn is_repeated(&self, call: &ToolCall) -> bool {
        let has_effects = |call: &ToolCall| !tools::only_reads(&self.context, call);
        let turn = self.history.since(self.progress.start);
        has_effects(call)
            && !tools::is_meant_to_repeat(&self.context, call)
            && repeats::times_made(turn, self.history.open_calls(), has_effects) >= repeats::MAX_REPEATS
    }

    pub(super) async fn take_output(&mut self, call: &ToolCall, output: Result<Output>) -> Result<(), Halt> {
        match output {
            Ok(Output::Edits(edits)) => return self.make_edits(call, edits).await,
            Ok(Output::Ask(request)) => return self.ask_owner(call, request).await,
            Ok(Output::Needs(action)) => return self.ask_about(call, action).await,
            Ok(output) => {
                let (text, provenance) = self.unpack(output);
                self.take_result_from(call, Ok(text), provenance);
            }
            Err(error) => self.take_result(call, Err(error)),
        }
        self.save().await
    }

    /// What the model is told, and where that came from. Whatever else comes of it is noted in the turn.
    pub(super) fn unpack(&mut self, output: Output) -> (String, Provenance) {
        match output {
            Output::Text(text) => (text, Provenance::default()),
            Output::Sourced(text, provenance) if self.context.scope == Scope::Private => (text, provenance),
            // No guard applies in a room, so its addresses need not be kept.
            Output::Sourced(text, provenance) => (text, Provenance::of(provenance.source)),
            Output::Picture(text, picture) => {
                self.screenshots.push(picture);
                (text, Provenance::of(Source::Outside))
            }
            Output::Sent(text, fingerprints) => {
                self.progress.sent.extend(fingerprints);
                (text, Provenance::default())
            }
            Output::Edits(_) | Output::Ask(_) | Output::Needs(_) => {
                ("That cannot be done in this way.".into(), Provenance::default())
            }
        }
    }

    /// It has the owner's rights only if every message that it answers is the owner's.
    pub(super) fn caller(&self) -> Caller<'_> {
        let lead = &self.lead;
        let from_owner = self.taken().all(|waiting| waiting.ticket.from_owner);
        let session = match &lead.ticket.background {
            Some(BackgroundRun::Job { home, .. } | BackgroundRun::Beat(home)) => home.clone(),
            Some(BackgroundRun::Boot) => self.context.scope.first_session(&self.context.agent.id),
            _ => self.session.clone(),
        };
        Caller {
            app: &self.app,
            context: &self.context,
            session: &self.session,
            ticket: &lead.ticket,
            is_asked: !lead.is_internal(),
            inputs: self.inputs(),
            visits: &self.visits,
            origin: Origin { from_owner, is_exposed: self.is_exposed(), ..lead.origin(&session) },
        }
    }

    /// For a result that code wrote.
    pub(super) fn take_result(&mut self, call: &ToolCall, result: Result<String>) {
        self.take_result_from(call, result, Provenance::default());
    }

    fn take_result_from(&mut self, call: &ToolCall, result: Result<String>, provenance: Provenance) {
        let result =
            result.map(|text| self.presentable(&text)).map_err(|error| self.presentable(&format!("{error:#}")));
        let (Ok(text) | Err(text)) = &result;
        let heading = format!("{} {}", call.name, text::clip(&call.arguments, 200));
        match self.context.preferences.verbose.unwrap_or_default() {
            Verbosity::Off => {}
            Verbosity::On => self.asides.push(code_block("", &heading)),
            Verbosity::Full => self.asides.push(code_block("", &format!("{heading}\n{}", text::clip(text, 1000)))),
        }
        self.history.answer_open_call(result, provenance);
    }

    pub(super) fn presentable(&self, text: &str) -> String {
        let text = secrets::scrub(text);
        text::head_and_tail(&text, Limit::Bytes(self.context.tool_output_bytes)).unwrap_or_else(|| text.into_owned())
    }

    /// A skill with `command-dispatch: tool` goes straight to that tool, with no model.
    pub(super) async fn dispatch_skill(&mut self) -> Result<Option<String>, Halt> {
        let Task::Skill { name, input } = &self.lead.ticket.task else { return Ok(None) };
        let shelf = self.context.agent.skills.shelf();
        let skill = shelf.eligible(self.context.skills()).find(|skill| skill.name == *name);
        let Some((skill, tool)) = skill.and_then(|skill| Some((skill, skill.tool.clone()?))) else { return Ok(None) };
        // The input also stands in for the one argument that reading and searching need.
        let arguments =
            json!({"command": input, "commandName": skill.command, "skillName": name, "query": input, "path": input});
        let call = ToolCall { id: name.clone(), name: tool, arguments: arguments.to_string() };
        // It is on disk that the tool has begun, so that a crash does not run it twice.
        if self.progress.model_calls > 0 {
            return Ok(None);
        }
        let before_note = self.history.end();
        self.progress.model_calls = 1;
        self.history.push(Message::User { text: format!("[That command's tool was {INTERRUPTED}.]") });
        self.save().await?;
        let output = self.unless_interrupted(Box::pin(tools::run(&self.caller(), &call)), false).await?;
        self.history.withdraw(before_note);
        let output = match output {
            // The model takes it from here, and its call will be put to the owner.
            Some(Ok(Output::Needs(_))) | None => return Ok(None),
            Some(Ok(Output::Text(text))) => text,
            Some(Ok(Output::Sourced(text, provenance))) => {
                // The chat is shown it, and a later message may quote it.
                if provenance.source != Source::Trusted {
                    self.history.expose();
                }
                text
            }
            Some(Ok(_)) => format!("{}: a command cannot do that", call.name),
            Some(Err(error)) => format!("{}: {error:#}", call.name),
        };
        self.history.withdraw(self.progress.start);
        self.history.positions.room_memory = 0;
        self.history.positions.heard_through = self.progress.heard_before;
        Ok(Some(code_block("", &self.presentable(&output))))
    }
}
