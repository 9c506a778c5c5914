//! The context of a request for a page, and the links that it makes.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, request::Parts},
    response::{IntoResponse, Redirect},
};
use chrono::{DateTime, Utc};
use maud::{Markup, html};
use pinchbot_base::{
    scope::{Scope, SessionKey},
    text,
};
use pinchbot_common::{Sender, UserId};
use pinchbot_engine::{
    account::Account,
    agent::{Agent, Persona},
    app::App,
    gate::Gate,
    names,
    notice::{Language, Name},
};
use pinchbot_store::{Approval, Grants, Origin};
use url::form_urlencoded;

use super::error::{PageError, PageResult};
use crate::{
    console::{CONNECTOR, language, layout::Page, platform},
    terminal::OWNER,
};

/// What every page's handler is given: the app, and the agent that `?agent=` names, or else the first.
#[derive(Clone)]
pub struct PageContext {
    pub app: Arc<App>,
    pub agent: Arc<Agent>,
    pub account: Arc<Account>,
    pub sender: Sender,
    pub language: Language,
}

impl FromRequestParts<Arc<App>> for PageContext {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, PageError> {
        let mut query = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let wanted = query.find(|(name, _)| name == "agent").map(|(_, id)| id);
        Ok(Self::new(app, &parts.headers, wanted.as_deref())?)
    }
}

impl PageContext {
    pub fn new(app: &Arc<App>, headers: &HeaderMap, agent: Option<&str>) -> Result<Self> {
        let language = language::language(app, headers);
        let agent = platform::agents(app).find(|it| agent.is_none_or(|id| id == it.id));
        Ok(Self {
            agent: agent.with_context(|| language.not_your_agent())?.clone(),
            account: app.account(CONNECTOR.name).context("The console is off.")?.clone(),
            app: app.clone(),
            sender: language::sender(headers),
            language,
        })
    }

    /// What a chat is called, or else its id.
    pub(super) fn chat_label(&self, chat: &Name) -> String {
        self.language.plain_name(chat).unwrap_or_else(|| self.language.chat_unnamed(&chat.id))
    }

    pub(super) fn person_label(&self, person: &Name) -> String {
        self.language.plain_name(person).unwrap_or_else(|| self.language.someone_unnamed(&person.id))
    }

    pub(super) async fn chat_name(&self, session: &SessionKey) -> Result<String> {
        let name = names::of_chat(&self.app.store.read(), session).await?;
        Ok(self.chat_label(&Name { id: session.room().map_or(name.id, |room| room.to_string()), ..name }))
    }

    /// The chat that a link names, if it is one of this agent's.
    pub(super) fn own_chat(&self, key: &SessionKey) -> Result<SessionKey> {
        let is_own = key.agent() == self.agent.id && !key.as_str().contains(char::is_control);
        is_own.then(|| key.chat()).with_context(|| self.language.no_such_room())
    }

    pub fn name(&self) -> String {
        self.agent.persona().identity.name.clone().unwrap_or_else(|| self.language.unnamed_assistant())
    }

    pub fn link(&self, page: Page, query: &[(&str, &str)]) -> String {
        self.url(page.path(), query)
    }

    /// The avatar's URL changes with the identity, so that a browser may cache the picture.
    pub fn avatar(&self) -> String {
        let identity = format!("{:?}", self.agent.persona().identity);
        self.url("avatar", &[("of", &text::fingerprint(&identity).to_string())])
    }

    pub(super) fn url(&self, path: &str, query: &[(&str, &str)]) -> String {
        let agent = (self.app.agents.len() > 1).then_some(("agent", self.agent.id.as_str()));
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(agent).extend_pairs(query).finish();
        if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
    }

    pub(super) fn redirect_to(&self, page: Page, query: &[(&str, &str)]) -> PageResult {
        Ok(Redirect::to(&self.link(page, query)).into_response())
    }

    pub(super) fn session(&self) -> SessionKey {
        Scope::Private.first_session(&self.agent.id)
    }

    pub(super) fn origin(&self) -> Origin {
        Origin::of_owner(&self.agent.id, CONNECTOR.name, UserId::new(OWNER))
    }

    pub(super) fn gate<'a>(&'a self, grants: &'a Grants, persona: &'a Persona) -> Gate<'a> {
        let Self { app, agent, account, .. } = self;
        Gate { settings: &app.config.settings, models: &app.models, account, grants, agent, persona }
    }

    pub(super) fn may_answer(&self, grants: &Grants, approval: &Approval) -> bool {
        pinchbot_engine::approvals::may_answer(
            &self.gate(grants, &Persona::nobody()),
            &self.app,
            approval,
            &UserId::new(OWNER),
        )
    }

    pub(super) async fn open_approvals(&self) -> Result<Vec<Approval>> {
        let db = self.app.store.read();
        let mut open = db.open_approvals().await?;
        let grants = db.grants().await?;
        open.retain(|approval| self.may_answer(&grants, approval));
        Ok(open)
    }

    /// Returns a function that shows a time in the owner's zone, with its date unless that is today.
    pub(super) fn time_formatter(&self) -> impl Fn(DateTime<Utc>) -> Markup + use<> {
        let zone = self.agent.zone();
        let today = Utc::now().with_timezone(&zone).date_naive();
        let language = self.language;
        move |at| {
            let local = at.with_timezone(&zone);
            html! {
                time title=(local.format("%F %T %Z")) {
                    @if local.date_naive() != today { (language.full_date(local.date_naive())) " " }
                    (local.format("%R"))
                }
            }
        }
    }
}
