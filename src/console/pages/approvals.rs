//! Pairings and approvals, worded and answered as in a chat.

use anyhow::Context;
use axum::{Form, extract::Query};
use maud::html;
use pinchbot_base::secrets;
use pinchbot_engine::{
    approvals::{self, Answered, Choice},
    names,
};
use pinchbot_store::Request;
use serde::Deserialize;

use super::{PageContext, PageResult};
use crate::console::{
    layout::{Page, empty, heading},
    markdown,
};

/// The query of the Approvals page.
#[derive(Deserialize)]
pub struct Params {
    /// The code of the request that has just been answered.
    answered: Option<String>,
    /// The answer was meant to cover more, and could not.
    #[serde(default)]
    once: bool,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let language = cx.app.language;
    let format_time = cx.time_formatter();
    let mut open = Vec::new();
    for approval in cx.open_approvals().await? {
        let about = names::in_request(&cx.app.store.read(), &approval.request).await?;
        open.push((approval, about));
    }
    let mut outcome = None;
    if let Some(code) = params.answered {
        let db = cx.app.store.read();
        let found = db.approval(&code).await?;
        let grants = db.grants().await?;
        let found = found.filter(|it| it.outcome.is_some() && cx.may_answer(&grants, it));
        let answered = if params.once { Answered::OnlyOnce } else { Answered::Now };
        outcome = Some(found.map_or(Answered::Never, answered).notice(&db, language).await?);
    }
    let content = html! {
        (heading("Approvals", "Who wants to be let in, and what waits for your yes."))
        @if let Some(outcome) = outcome { .notice role="status" { (markdown::render(&secrets::scrub(&outcome))) } }
        #requests .live.stack {
            @if open.is_empty() { (empty(Page::Approvals, "Nothing is waiting for you.")) }
            @for (it, about) in &open {
                @let question = language.question(it, about);
                section.card.padded {
                    p.soft.small {
                        (kind(&it.request)) " · " (it.account) " · code " (it.code) " · until " (format_time(it.expires_at))
                    }
                    (markdown::render(&secrets::scrub(question.trim_end_matches(&language.how_to_answer(&it.code)))))
                    form.actions method="post" action=(cx.link(Page::Approvals, &[])) {
                        input type="hidden" name="code" value=(it.code);
                        button.primary name="choice" value="yes" { "Allow" }
                        @if approvals::offers_task(&it.request) { button name="choice" value="task" { "Allow for this task" } }
                        @if approvals::lasting_trust(&it.request).is_some() { button name="choice" value="always" { "Always allow" } }
                        button name="choice" value="no" { "Deny" }
                    }
                }
            }
        }
    };
    cx.show(Page::Approvals, content).await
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
pub struct AnswerForm {
    code: String,
    choice: String,
}

pub async fn answer(cx: PageContext, Form(AnswerForm { code, choice }): Form<AnswerForm>) -> PageResult {
    let choice =
        Choice::named(&choice).filter(|_| !choice.is_empty()).context("The answer is yes, task, always or no.")?;
    let code: String = code.chars().filter(char::is_ascii_alphanumeric).collect();
    let mut change = cx.app.change().await?;
    let grants = change.db.grants().await?;
    let answered = approvals::decide(&mut change, &code, choice, |approval| cx.may_answer(&grants, approval)).await?;
    change.commit().await?;
    let once = matches!(answered, Answered::OnlyOnce(_)).to_string();
    cx.redirect_to(Page::Approvals, &[("answered", &code), ("once", &once)])
}
