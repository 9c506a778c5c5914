//! Runs one tool call, and saves its result before anything else happens.

use std::time::Duration;

use anyhow::{Context, Result};
use pinchbot_common::markdown::code_block;
use serde_json::json;
use tokio::task::spawn_blocking;

use super::{Halt, Turn};
use crate::{
    config::RoomMemory,
    gate::approval,
    model::ToolCall,
    scope::Scope,
    secrets,
    store::{Hold, Mission, Origin, Request, Task, Verbosity},
    text::{self, Limit, fingerprint},
    tools::{self, Caller, Output},
    workspace::{Edit, ROOM_NOTE},
};

const SAVED: &str = "Saved.";

impl Turn {
    pub(super) async fn use_tool(&mut self, call: &ToolCall) -> Result<(), Halt> {
        let result = match tools::run(&self.caller(), call).await {
            Ok(Output::Text(text)) => Ok(text),
            Ok(Output::Sent(text, fingerprints)) => {
                self.progress.sent.extend(fingerprints);
                Ok(text)
            }
            Ok(Output::Edit(edit)) if self.situation.scope != Scope::Private => self.write_in_room(edit).await,
            Ok(Output::Edit(edit)) if self.needs_approval(&edit).await? => {
                let (size, agent, session) = (edit.diff().len(), self.situation.agent.id.clone(), self.session.clone());
                return self.ask_owner(call, size, Request::Edit { agent, edit, session }).await;
            }
            Ok(Output::Ask(request)) => return self.ask_owner(call, call.arguments.len(), request).await,
            Ok(Output::Edit(edit)) => return self.write_in_workspace(call, &edit).await,
            Err(error) => Err(error),
        };
        self.take_result(call, result);
        self.save().await
    }

    /// It has the owner's rights only if every message that it answers is the owner's.
    fn caller(&self) -> Caller<'_> {
        let from_owner = self.taken().all(|waiting| waiting.ticket.from_owner);
        let session = match &self.lead.ticket.mission {
            Some(Mission::Job { home, .. } | Mission::Beat(home)) => home.clone(),
            Some(Mission::Boot) => self.situation.scope.first_session(&self.situation.agent.id),
            _ => self.session.clone(),
        };
        let origin = Origin { from_owner, ..self.lead.origin(&session) };
        Caller {
            app: &self.app,
            situation: &self.situation,
            session: &self.session,
            ticket: &self.lead.ticket,
            is_asked: !self.lead.is_errand(),
            origin,
        }
    }

    fn take_result(&mut self, call: &ToolCall, result: Result<String>) {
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

    fn presentable(&self, text: &str) -> String {
        let text = secrets::scrub(text);
        text::head_and_tail(&text, Limit::Bytes(self.situation.tool_output_bytes)).unwrap_or_else(|| text.into_owned())
    }

    pub(super) async fn write_in_room(&mut self, edit: Edit) -> Result<String> {
        let is_memory = edit.is_under(ROOM_NOTE);
        match self.situation.room_memory {
            RoomMemory::Off if is_memory => anyhow::bail!("this chat keeps no memory"),
            RoomMemory::Owner if is_memory && !self.caller().origin.from_owner => {
                anyhow::bail!("only the owner can have {ROOM_NOTE} changed here")
            }
            _ => {}
        }
        let prints = (fingerprint(edit.before.as_deref().unwrap_or_default()), fingerprint(&edit.after));
        let situation = self.situation.clone();
        spawn_blocking(move || situation.files().apply(&edit)).await.context("the tool crashed")??;
        // The model need not be shown what it has just written.
        if is_memory && self.history.marks.room_memory == prints.0 {
            self.history.marks.room_memory = prints.1;
        }
        Ok(SAVED.into())
    }

    async fn write_in_workspace(&mut self, call: &ToolCall, edit: &Edit) -> Result<(), Halt> {
        let (app, agent) = (self.app.clone(), self.situation.agent.clone());
        let mut change = app.change().await?;
        if edit.before.as_ref() == Some(&edit.after) {
            self.take_result(call, Ok(SAVED.into()));
        } else if change.db.is_waiting(self.lead.id).await? {
            let written = change.write(&agent, edit).await?;
            if let Ok(revision) = written {
                change.report_write(&agent, &self.account, edit, revision).await?;
            }
            self.take_result(call, written.map(|_| SAVED.into()).map_err(Into::into));
        }
        self.save_with(change).await
    }

    async fn needs_approval(&self, edit: &Edit) -> Result<bool> {
        let is_seen = self.situation.agent.shows_rooms(edit) && edit.before.as_ref() != Some(&edit.after);
        Ok(is_seen && self.app.allows_a_room(&*self.app.store.read().await.grants().await?))
    }

    async fn ask_owner(&mut self, call: &ToolCall, size: usize, request: Request) -> Result<(), Halt> {
        if size > self.app.config.settings.limits.tool_output_bytes {
            self.take_result(
                call,
                Err(anyhow::anyhow!("the owner must read this, and it is too long; do it in smaller steps")),
            );
            return self.save().await;
        }
        let app = self.app.clone();
        let mut change = app.change().await?;
        if change.db.is_waiting(self.lead.id).await? {
            let approval = approval::open(&mut change, &self.account, request).await?;
            self.say(&mut change, approval::question(app.voice, &approval)).await?;
            self.progress.hold = Some(Hold::Approval(approval.code));
        }
        self.save_with(change).await?;
        Err(Halt::Pause(Duration::ZERO))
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
        self.history.withdraw(self.progress.start);
        (self.history.marks.room_memory, self.history.marks.heard_through) = (0, self.progress.heard_before);
        let output = match tools::run(&self.caller(), &call).await {
            Ok(Output::Text(text)) => text,
            Ok(_) => format!("{}: a command cannot do that", call.name),
            Err(error) => format!("{}: {error:#}", call.name),
        };
        Ok(Some(code_block("", &self.presentable(&output))))
    }
}
