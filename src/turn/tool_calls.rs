//! Runs the tool calls of a step, and saves each result before anything else happens.

use anyhow::Result;
use futures::future::join_all;
use pinchbot_common::{FileKind, markdown::code_block};
use serde_json::json;

use super::{Halt, Turn, history::INTERRUPTED, repeats};
use crate::{
    model::{Message, ToolCall},
    secrets,
    store::{Mission, Origin, Task, Verbosity},
    text::{self, Limit},
    tools::{self, Caller, Inputs, Output},
};

const MOST_SIDE_BY_SIDE: usize = 8;

impl Turn {
    /// Calls that only read run side by side. Any other runs alone, and in its place.
    pub(super) async fn use_tools(&mut self, system: &str) -> Result<(), Halt> {
        while let open @ [first, ..] = self.history.open_calls() {
            let max_calls = self.app.config.settings.limits.tool_calls_per_step.max(1);
            let allowed = max_calls.saturating_sub(self.history.answered_calls());
            if allowed == 0 {
                self.history.fail_open_calls(&format!("not run: a step takes {max_calls} calls"));
                self.save().await?;
                break;
            }
            if self.is_repeated(first) {
                self.history.answer_open_call(Err(repeats::REFUSAL.into()));
                self.save().await?;
                continue;
            }
            let reading = open.iter().take_while(|call| tools::only_reads(&self.situation, call)).count();
            let calls = open[..reading.clamp(1, MOST_SIDE_BY_SIDE.min(allowed))].to_vec();
            let outputs = {
                let caller = self.caller(system);
                let running = join_all(calls.iter().map(|call| tools::run(&caller, call)));
                if calls.iter().any(|call| tools::may_take_long(&self.situation, call)) {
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

    fn is_repeated(&self, call: &ToolCall) -> bool {
        let has_effects = |call: &ToolCall| !tools::only_reads(&self.situation, call);
        let turn = self.history.since(self.progress.start);
        has_effects(call)
            && !tools::is_meant_to_repeat(&self.situation, call)
            && repeats::times_made(turn, call, has_effects) >= repeats::MAX_REPEATS
    }

    pub(super) async fn take_output(&mut self, call: &ToolCall, output: Result<Output>) -> Result<(), Halt> {
        let result = match output {
            Ok(Output::Edits(edits)) => return self.make_edits(call, edits).await,
            Ok(Output::Ask(request)) => return self.ask_owner(call, request).await,
            Ok(Output::Needs(deed)) => return self.ask_about(call, deed).await,
            output => output.map(|output| self.text_of(output)),
        };
        self.take_result(call, result);
        self.save().await
    }

    /// What the model is told, with whatever else comes of it noted in the turn.
    pub(super) fn text_of(&mut self, output: Output) -> String {
        match output {
            Output::Text(text) => text,
            Output::Outside(text) => {
                self.is_tainted = true;
                text
            }
            Output::Picture(text, picture) => {
                self.is_tainted = true;
                self.screenshots.push(picture);
                text
            }
            Output::Sent(text, fingerprints) => {
                self.progress.sent.extend(fingerprints);
                text
            }
            Output::Edits(_) | Output::Ask(_) | Output::Needs(_) => "That cannot be done in this way.".into(),
        }
    }

    /// It has the owner's rights only if every message that it answers is the owner's.
    pub(super) fn caller<'a>(&'a self, system: &'a str) -> Caller<'a> {
        let (lead, from_owner) = (&self.lead, self.taken().all(|waiting| waiting.ticket.from_owner));
        let session = match &lead.ticket.mission {
            Some(Mission::Job { home, .. } | Mission::Beat(home)) => home.clone(),
            Some(Mission::Boot) => self.situation.scope.first_session(&self.situation.agent.id),
            _ => self.session.clone(),
        };
        let has_clean_task = lead.ticket.mission.is_some() && !lead.ticket.is_tainted;
        let task = if has_clean_task { lead.envelope.content.text.as_typed() } else { "" };
        let has_tainted_sender = self.taken().any(|waiting| waiting.ticket.is_tainted);
        Caller {
            app: &self.app,
            situation: &self.situation,
            session: &self.session,
            ticket: &lead.ticket,
            is_asked: !lead.is_errand(),
            inputs: Inputs { system, task, history: self.history.messages(), has_tainted_sender },
            origin: Origin { from_owner, is_tainted: self.holds_outside_text(), ..lead.origin(&session) },
        }
    }

    pub(super) fn holds_outside_text(&self) -> bool {
        self.is_tainted
            || self.taken().any(|waiting| {
                let content = &waiting.envelope.content;
                let mut files = content.attachments.iter().chain(&content.quoted_attachments);
                // What is replied to may be a forward, or from another chat.
                let quotes_others = waiting.envelope.trusted.reply_to.as_ref().is_none_or(|reply| !reply.ours);
                waiting.ticket.is_tainted
                    || (content.quoted.is_some() && quotes_others)
                    || content.forwarded_from.is_some()
                    || files.any(|file| file.kind != FileKind::Voice)
            })
    }

    pub(super) fn take_result(&mut self, call: &ToolCall, result: Result<String>) {
        let result =
            result.map(|text| self.presentable(&text)).map_err(|error| self.presentable(&format!("{error:#}")));
        let (Ok(text) | Err(text)) = &result;
        let heading = format!("{} {}", call.name, text::clip(&call.arguments, 200));
        match self.situation.preferences.verbose.unwrap_or_default() {
            Verbosity::Off => {}
            Verbosity::On => self.asides.push(code_block("", &heading)),
            Verbosity::Full => self.asides.push(code_block("", &format!("{heading}\n{}", text::clip(text, 1000)))),
        }
        self.history.answer_open_call(result);
    }

    pub(super) fn presentable(&self, text: &str) -> String {
        let text = secrets::scrub(text);
        text::head_and_tail(&text, Limit::Bytes(self.situation.tool_output_bytes)).unwrap_or_else(|| text.into_owned())
    }

    /// A skill with `command-dispatch: tool` goes straight to that tool, with no model.
    pub(super) async fn dispatch_skill(&mut self) -> Result<Option<String>, Halt> {
        let Task::Skill { name, input } = &self.lead.ticket.task else { return Ok(None) };
        let shelf = self.situation.agent.skills.shelf();
        let skill = shelf.eligible(self.situation.skills()).find(|skill| skill.name == *name);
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
        let output = self.unless_interrupted(Box::pin(tools::run(&self.caller(""), &call)), false).await?;
        self.history.withdraw(before_note);
        let output = match output {
            // The model takes it from here, and its call will be put to the owner.
            Some(Ok(Output::Needs(_))) | None => return Ok(None),
            Some(Ok(Output::Text(text) | Output::Outside(text))) => text,
            Some(Ok(_)) => format!("{}: a command cannot do that", call.name),
            Some(Err(error)) => format!("{}: {error:#}", call.name),
        };
        self.history.withdraw(self.progress.start);
        (self.history.marks.room_memory, self.history.marks.heard_through) = (0, self.progress.heard_before);
        Ok(Some(code_block("", &self.presentable(&output))))
    }
}
