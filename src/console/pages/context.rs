//! The context of a request for a page, and the links that it makes.

use std::sync::Arc;

use anyhow::Context;
use axum::{
    extract::FromRequestParts,
    http::request::Parts,
    response::{IntoResponse, Redirect},
};
use chrono::{DateTime, Utc};
use maud::{Markup, html};
use pinchbot_base::{
    scope::{Scope, SessionKey},
    text,
};
use pinchbot_common::UserId;
use pinchbot_engine::{
    account::Account,
    agent::{Agent, Persona},
    app::App,
    gate::Gate,
};
use pinchbot_store::{Approval, Grants, Origin};
use url::form_urlencoded;

use super::error::{PageError, PageResult};
use crate::{
    console::{CONNECTOR, layout::Page, platform},
    terminal::OWNER,
};

/// What every page's handler is given: the app, and the agent that `?agent=` names, or else the first.
#[derive(Clone)]
pub struct PageContext {
    pub app: Arc<App>,
    pub agent: Arc<Agent>,
    pub account: Arc<Account>,
}

impl FromRequestParts<Arc<App>> for PageContext {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, PageError> {
        let mut query = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let wanted = query.find(|(name, _)| name == "agent").map(|(_, id)| id);
        let agent = platform::agents(app).find(|agent| wanted.as_ref().is_none_or(|id| *id == agent.id));
        Ok(Self {
            agent: agent.context("You have no such agent.")?.clone(),
            account: app.account(CONNECTOR.name).context("The console is off.")?.clone(),
            app: app.clone(),
        })
    }
}

impl PageContext {
    pub fn name(&self) -> String {
        self.agent.persona().identity.name.clone().unwrap_or_else(|| "Assistant".into())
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
        let Self { app, agent, account } = self;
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

    pub(super) async fn open_approvals(&self) -> anyhow::Result<Vec<Approval>> {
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
        move |at| {
            let local = at.with_timezone(&zone);
            let format = if local.date_naive() == today { "%R" } else { "%a %-d %b, %R" };
            html! { time title=(local.format("%F %T %Z")) { (local.format(format)) } }
        }
    }
}
