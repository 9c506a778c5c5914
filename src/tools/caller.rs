//! What a tool knows of the turn that calls it.
//!
//! A tool's future may be dropped at any moment, so each use of the database here is a task of its own.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, ensure};
use pinchbot_base::{
    address::parse_url,
    provenance::{NO_SITE, Provenance, Source},
    scope::{Scope, SessionKey},
    text::{self, Limit},
};
use pinchbot_common::{UserId, markdown::reveal_links};
use pinchbot_store::{Origin, Ticket, Trust};

use super::{Inputs, MAX_HOPS, Output, Visits};
use crate::{app::App, turn::TurnContext};

/// The turn that calls a tool.
pub struct Caller<'a> {
    pub app: &'a Arc<App>,
    pub context: &'a Arc<TurnContext>,
    pub session: &'a SessionKey,
    pub ticket: &'a Ticket,
    /// It answers a message that a person wrote.
    pub is_asked: bool,
    pub inputs: Inputs<'a>,
    pub visits: &'a Visits,
    /// What it sets in motion inherits this.
    pub origin: Origin,
}

impl Caller<'_> {
    /// Who asked, unless it was the owner. A guest may touch only what they began.
    pub(super) fn guest(&self) -> Option<&UserId> {
        (!self.origin.from_owner).then_some(&self.origin.message.sender.id)
    }

    pub(super) fn next_hop(&self) -> Result<u8> {
        ensure!(self.ticket.hops < MAX_HOPS, "this has gone on long enough with no person writing; report and stop");
        Ok(self.ticket.hops + 1)
    }

    /// Whether it is a private turn that outside text has reached. A room holds nothing private, and is not guarded.
    pub fn is_exposed(&self) -> bool {
        self.origin.scope == Scope::Private && self.origin.is_exposed
    }

    /// Whether a change to what makes the bot act must wait for the owner.
    pub fn has_new_outside_text(&self) -> bool {
        self.is_exposed() && self.inputs.have_new_outside_text()
    }

    /// Whether the owner has answered "always" for this.
    pub(super) async fn trusts(&self, trust: &Trust) -> Result<bool> {
        let app = self.app.clone();
        let grants = tokio::spawn(async move { app.store.read().await.grants().await }).await??;
        Ok(grants.trusts(&self.origin.agent, trust))
    }

    /// The model's Markdown, in which no address that it made up hides behind a label.
    pub fn with_made_up_links_shown(&self, markdown: String) -> String {
        if !self.is_exposed() {
            return markdown;
        }
        reveal_links(&markdown, |target| {
            parse_url(target).is_ok_and(|url| self.inputs.were_given(&url) || self.inputs.supplier_of(&url).is_some())
        })
    }

    /// For text that has just been read from these files of the scope's own.
    pub(super) async fn text_from_files(&self, text: String, paths: Vec<PathBuf>) -> Result<Output> {
        if self.origin.scope != Scope::Private {
            return Ok(Output::Text(text));
        }
        let app = self.app.clone();
        let agent = self.context.agent.clone();
        let marked = tokio::spawn(async move { app.marked_paths(&*app.store.read().await, &agent).await }).await??;
        if paths.iter().any(|path| self.context.agent.workspace.is_among(&marked, path)) {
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
        text::head_and_tail(text, Limit::Bytes(self.context.tool_output_bytes))
    }
}
