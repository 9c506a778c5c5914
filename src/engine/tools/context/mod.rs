//! All that a tool can reach. The app is private to this folder, so a tool gets only what is offered here, and that
//! only for the chat that calls it.

mod chats;
mod records;
mod sessions;

use std::{ops::Deref, path::PathBuf, sync::Arc};

use anyhow::Result;
use pinchbot_base::{
    provenance::{NO_SITE, Provenance, Source},
    scope::{Scope, SessionKey},
    text::{self, Limit},
};
use pinchbot_store::{Grants, Job, Permit, RecordedMessage, Trust};
use pinchbot_workspace::memory::Query;
use tokio_util::sync::DropGuard;

use self::{chats::Chats, records::Records, sessions::Sessions};
use super::{Caller, Output, watch};
use crate::{
    agent::Models,
    app::App,
    config::Config,
    edits::{self, CommandWatch},
    media::{Speech, Storage},
    notice::Language,
    record_search::{self, Picked},
    schedule::Jobs,
    startup::Startup,
    toolkit::Toolkit,
};

/// What a tool is given: its caller, the settings, and a few services.
pub struct ToolContext<'a> {
    caller: Caller<'a>,
    pub config: &'a Arc<Config>,
    pub kit: &'a Toolkit,
    pub models: &'a Models,
    pub speech: &'a Speech,
    pub language: Language,
    app: &'a Arc<App>,
}

impl<'a> Deref for ToolContext<'a> {
    type Target = Caller<'a>;

    fn deref(&self) -> &Caller<'a> {
        &self.caller
    }
}

impl<'a> ToolContext<'a> {
    pub fn new(app: &'a Arc<App>, caller: Caller<'a>) -> Self {
        Self {
            caller,
            config: &app.config,
            kit: &app.kit,
            models: &app.models,
            speech: &app.speech,
            language: app.language,
            app,
        }
    }

    pub(super) fn chats(&self) -> Chats<'_> {
        Chats::new(self.app, &self.caller)
    }

    pub(super) fn storage(&self) -> Storage<'_> {
        Storage { config: self.config, agent: &self.turn.agent, scope: &self.turn.scope }
    }

    /// To be called before a file appears in the workspace, since a command that waits for a yes may name it.
    pub(super) async fn lapse_approvals(&self) -> Result<()> {
        let mut change = self.app.change().await?;
        edits::lapse_approvals_in_workspace(&mut change, &self.turn.agent).await?;
        change.commit().await
    }

    pub(super) fn records(&self) -> Records<'_> {
        Records::new(self.app, &self.caller)
    }

    pub(super) fn sessions(&self) -> Sessions<'_> {
        Sessions::new(self.app, &self.caller)
    }

    /// Picks the messages that may answer a query, from the records that the caller may read. Also returns the
    /// chat that was named, or else the caller's own.
    pub(super) async fn search_records(&self, key: Option<&str>, query: &Arc<Query>) -> Result<(SessionKey, Picked)> {
        let chats = self.records().readable(key).await?;
        let own = self.origin.chat();
        let asking = Some(&self.origin.message.message).filter(|_| self.is_asked);
        // It has the very words of the query, and the model has it in view.
        let is_asking = |it: &RecordedMessage| it.chat == own && asking.is_some() && it.message.as_ref() == asking;
        let picked = record_search::pick(&self.app.store.read(), &chats, query, is_asking).await?;
        picked.unindexed.iter().for_each(|chat| self.app.queues.indexing.ask_for(chat.clone()));
        Ok((chats.into_iter().next().unwrap_or(own), picked))
    }

    pub(super) async fn jobs(&self) -> Result<Jobs<'_>> {
        Jobs::open(self.app, &self.origin).await
    }

    /// Fails if the rules of the job's chat forbid its watch.
    pub(super) async fn check_watch(&self, job: &Job) -> Result<()> {
        watch::prepare(self.app, job).await.map(drop)
    }

    pub(super) async fn grants(&self) -> Result<Arc<Grants>> {
        self.app.store.read().grants().await
    }

    /// Whether the owner has let this session's next command leave the sandbox. Asking uses that up.
    pub(super) async fn take_elevation(&self) -> Result<bool> {
        let mut change = self.app.change().await?;
        let is_elevated = change.db.take_permit(Permit::Elevation(self.session)).await;
        change.finish(is_elevated).await
    }

    /// Marks what a command changes in the workspace. The guard is to be dropped when the command has ended.
    pub(super) async fn watch_command(&self) -> Result<(DropGuard, CommandWatch)> {
        edits::watch_command(self.app, self.turn.agent.clone()).await
    }

    /// The folders of every agent, so that a sandbox can hide them.
    pub(super) fn all_workspaces(&self) -> impl Iterator<Item = PathBuf> {
        self.app.agents.iter().map(|agent| agent.workspace.root().to_owned())
    }

    /// Fails as the bot would, if it started with this text as its config.
    pub(super) fn try_config(&self, text: &str) -> Result<Startup> {
        Startup::try_out(&self.config.home, self.app.built_in.clone(), text)
    }

    /// The bot restarts once the turns under way have ended.
    pub(super) fn restart(&self) {
        self.app.restart.notify_one();
    }

    /// Whether the owner has answered "always" for this.
    pub(super) async fn trusts(&self, trust: &Trust) -> Result<bool> {
        let _in_order = self.visits.in_order.lock().await;
        Ok(self.grants().await?.trusts(&self.origin.agent, trust))
    }

    /// For text that has just been read from these files of the scope's own.
    pub(super) async fn text_from_files(&self, text: String, paths: Vec<PathBuf>) -> Result<Output> {
        if self.origin.scope != Scope::Private {
            return Ok(Output::Text(text));
        }
        let marked = edits::marked_paths(self.app, &self.turn.agent).await?;
        if paths.iter().any(|path| self.turn.agent.workspace.is_among(&marked, path)) {
            return Ok(Output::written_by(Source::Exposed, text));
        }
        let provenance = Provenance::of_trusted_text(self.cut(&text).as_deref().unwrap_or(&text));
        Ok(Output::Sourced(text, provenance))
    }

    /// For what was written in a room, where a private turn's words go only by approval.
    pub(super) fn text_from_a_room(&self, text: String) -> Output {
        let provenance = Provenance::of_outside_text(self.cut(&text).as_deref().unwrap_or(&text), NO_SITE);
        Output::Sourced(text, provenance)
    }

    /// What the model is shown of a result that is too long.
    fn cut(&self, text: &str) -> Option<String> {
        text::head_and_tail(text, Limit::Bytes(self.turn.tool_output_bytes))
    }
}
