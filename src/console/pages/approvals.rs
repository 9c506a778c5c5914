//! Pairings and approvals, worded and answered as in a chat.

use anyhow::Context;
use axum::{Form, extract::Query};
use maud::html;
use pinchbot_base::secrets;
use pinchbot_engine::approvals::{self, Choice};
use pinchbot_store::Request;
use serde::Deserialize;

use super::{Answer, Visit};
use crate::console::{
    layout::{Page, empty, heading},
    markdown,
};

/// The query of the Approvals page.
#[derive(Deserialize)]
pub struct Shown {
    /// The code of the one that has just been answered.
    answered: Option<String>,
}

pub async fn show(visit: Visit, Query(shown): Query<Shown>) -> Answer {
    let language = visit.app.language;
    let clock = visit.clock();
    let open = visit.open_approvals().await?;
    let mut outcome = None;
    if let Some(code) = shown.answered {
        let db = visit.app.store.read().await;
        let found = db.approval(&code).await?;
        let grants = db.grants().await?;
        let found = found.filter(|it| it.outcome.is_some() && visit.may_answer(&grants, it));
        outcome = Some(found.map_or_else(|| language.no_such_code(), |approval| language.settled(&approval)));
    }
    let content = html! {
        (heading("Approvals", "Who wants to be let in, and what waits for your yes."))
        @if let Some(outcome) = outcome { .notice role="status" { (markdown::render(&secrets::scrub(&outcome))) } }
        #requests .live.stack {
            @if open.is_empty() { (empty(Page::Approvals, "Nothing is waiting for you.")) }
            @for it in &open {
                @let question = language.question(it);
                section.card.padded {
                    p.soft.small {
                        (kind(&it.request)) " · " (it.account) " · code " (it.code) " · until " (clock(it.expires_at))
                    }
                    (markdown::render(&secrets::scrub(question.trim_end_matches(&language.how_to_answer(&it.code)))))
                    form.actions method="post" action=(visit.link(Page::Approvals, &[])) {
                        input type="hidden" name="code" value=(it.code);
                        button.primary name="choice" value="yes" { "Allow" }
                        @if approvals::lasting_trust(&it.request).is_some() { button name="choice" value="always" { "Always allow" } }
                        button name="choice" value="no" { "Deny" }
                    }
                }
            }
        }
    };
    visit.show(Page::Approvals, content).await
}

fn kind(request: &Request) -> &'static str {
    match request {
        Request::Pair { .. } => "A person",
        Request::Room { .. } => "A group",
        Request::Edit { .. } => "An edit",
        Request::Relay { .. } | Request::Send { .. } => "A message",
        Request::Action { .. } => "An action",
    }
}

/// The form that answers a request.
#[derive(Deserialize)]
pub struct Chosen {
    code: String,
    choice: String,
}

pub async fn answer(visit: Visit, Form(Chosen { code, choice }): Form<Chosen>) -> Answer {
    let choice = Choice::named(&choice).filter(|_| !choice.is_empty()).context("The answer is yes, always or no.")?;
    let code: String = code.chars().filter(char::is_ascii_alphanumeric).collect();
    let mut change = visit.app.change().await?;
    let grants = change.db.grants().await?;
    approvals::decide(&mut change, &code, choice, |approval| visit.may_answer(&grants, approval)).await?;
    change.commit().await?;
    visit.go_to(Page::Approvals, &[("answered", &code)])
}
