//! A file for each page. All lie side by side behind the door, so their links are relative and never name it.

mod activity;
mod approvals;
mod avatar;
mod canvas;
mod chat;
mod health;
mod jobs;
mod prompt;
mod usage;
mod workspace;

use std::sync::Arc;

use anyhow::Context;
use axum::{
    Router,
    extract::{DefaultBodyLimit, FromRequestParts},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use chrono::{DateTime, Utc};
use maud::{Markup, html};
use pinchbot_base::{
    scope::{Scope, SessionKey},
    secrets, text,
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

use super::{
    CONNECTOR,
    layout::{self, Page},
    platform,
};
use crate::terminal::OWNER;

/// A form's encoding makes up to six bytes of one.
const MAX_FORM_BYTES: usize = 7 * workspace::MAX_EDITED_BYTES;

pub fn router() -> Router<Arc<App>> {
    Router::new()
        .route("/{door}/", get(async || Redirect::to(Page::Chat.path())))
        .route("/{door}/activity", get(activity::show))
        .route("/{door}/approvals", get(approvals::show).post(approvals::answer))
        .route("/{door}/avatar", get(avatar::show))
        .route("/{door}/canvas", get(canvas::show).post(canvas::remove))
        .route("/{door}/chat", get(chat::show).post(chat::say))
        .route("/{door}/file", get(chat::file))
        .route("/{door}/frame", get(canvas::frame))
        .route("/{door}/health", get(health::show))
        .route("/{door}/jobs", get(jobs::show).post(jobs::act))
        .route("/{door}/press", post(chat::press))
        .route("/{door}/prompt", get(prompt::show))
        .route("/{door}/usage", get(usage::show))
        .route("/{door}/workspace", get(workspace::show).post(workspace::save))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
}

type Answer = Result<Response, Refusal>;

/// Shown to the owner as a page.
pub struct Refusal(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = if pinchbot_store::is_database_error(&self.0) {
            StatusCode::SERVICE_UNAVAILABLE
        } else {
            StatusCode::BAD_REQUEST
        };
        layout::refusal(status, &secrets::scrub(&format!("{:#}", self.0)))
    }
}

/// The owner's request, about the agent that `?agent=` names or else the first.
pub struct Visit {
    pub app: Arc<App>,
    pub agent: Arc<Agent>,
    account: Arc<Account>,
}

impl FromRequestParts<Arc<App>> for Visit {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Refusal> {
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

impl Visit {
    pub fn name(&self) -> String {
        self.agent.persona().identity.name.clone().unwrap_or_else(|| "Assistant".into())
    }

    pub fn link(&self, page: Page, query: &[(&str, &str)]) -> String {
        self.address(page.path(), query)
    }

    /// It changes with the identity, so that a browser may keep the picture.
    pub fn avatar(&self) -> String {
        let identity = format!("{:?}", self.agent.persona().identity);
        self.address("avatar", &[("of", &text::fingerprint(&identity).to_string())])
    }

    fn address(&self, path: &str, query: &[(&str, &str)]) -> String {
        let agent = (self.app.agents.len() > 1).then_some(("agent", self.agent.id.as_str()));
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(agent).extend_pairs(query).finish();
        if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
    }

    async fn show(&self, page: Page, content: Markup) -> Answer {
        Ok(layout::page(self, page, self.open_approvals().await?.len(), content).into_response())
    }

    fn go_to(&self, page: Page, query: &[(&str, &str)]) -> Answer {
        Ok(Redirect::to(&self.link(page, query)).into_response())
    }

    fn session(&self) -> SessionKey {
        Scope::Private.first_session(&self.agent.id)
    }

    fn origin(&self) -> Origin {
        Origin::of_owner(&self.agent.id, CONNECTOR.name, UserId::new(OWNER))
    }

    fn gate<'a>(&'a self, grants: &'a Grants, persona: &'a Persona) -> Gate<'a> {
        let Self { app, agent, account } = self;
        Gate { settings: &app.config.settings, models: &app.models, account, grants, agent, persona }
    }

    fn may_answer(&self, grants: &Grants, approval: &Approval) -> bool {
        pinchbot_engine::approvals::may_answer(
            &self.gate(grants, &Persona::nobody()),
            &self.app,
            approval,
            &UserId::new(OWNER),
        )
    }

    async fn open_approvals(&self) -> anyhow::Result<Vec<Approval>> {
        let db = self.app.store.read().await;
        let mut open = db.open_approvals().await?;
        let grants = db.grants().await?;
        open.retain(|approval| self.may_answer(&grants, approval));
        Ok(open)
    }

    /// Writes a moment in the owner's zone, with its day unless that is today.
    fn clock(&self) -> impl Fn(DateTime<Utc>) -> Markup + use<> {
        let zone = self.agent.zone();
        let today = Utc::now().with_timezone(&zone).date_naive();
        move |at| {
            let local = at.with_timezone(&zone);
            let format = if local.date_naive() == today { "%R" } else { "%a %-d %b, %R" };
            html! { time title=(local.format("%F %T %Z")) { (local.format(format)) } }
        }
    }
}
