//! Pairings and approvals, worded and answered as in a chat.

use anyhow::{Context, Result};
use axum::{Form, extract::Query};
use maud::{Markup, html};
use pinchbot_base::secrets;
use pinchbot_common::Body;
use pinchbot_engine::{
    approvals::{self, Answered, Choice},
    names,
};
use pinchbot_store::{Approval, Outcome, Request};
use serde::Deserialize;
use tokio::fs::File;

use super::{PageContext, PageResult, uploads};
use crate::console::{
    layout::{Page, empty, heading},
    markdown,
};

/// The query of the Approvals page.
#[derive(Deserialize)]
pub struct Params {
    /// The code of the request that has just been answered.
    answered: Option<String>,
    /// What [`effect_of`] says of that answer.
    #[serde(default)]
    effect: String,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let language = cx.language;
    let mut cards = Vec::new();
    for approval in cx.open_approvals().await? {
        cards.push(card(&cx, &approval).await?);
    }
    let outcome = if let Some(code) = &params.answered {
        outcome(&cx, code, &params.effect).await?
    } else {
        html! {}
    };
    let content = html! {
        (heading(&language.page_approvals(), &language.approvals_about()))
        (outcome)
        #requests .live.stack {
            @if cards.is_empty() { (empty(Page::Approvals, &language.nothing_to_approve())) }
            @for card in cards { (card) }
        }
    };
    cx.show(Page::Approvals, content).await
}

async fn card(cx: &PageContext, approval: &Approval) -> Result<Markup> {
    let language = cx.language;
    let Approval { code, request, .. } = approval;
    let question = language.question(approval, &names::in_request(&cx.app.store.read(), request).await?);
    let can_last = approvals::lasting_trust(request).is_some();
    Ok(html! {
        section.card.padded {
            p.soft.small {
                @if let Some((agent, _)) = request.asker() { b.asker { (language.asked_by_agent(agent)) } " · " }
                (approval.account) " · " (language.request_expires()) " " (cx.time_formatter()(approval.expires_at))
            }
            (markdown::render(&secrets::scrub(question.trim_end_matches(&language.how_to_answer(code)))))
            @for (index, body) in enclosures(request).iter().enumerate() {
                @if let Body::File { name, kind, .. } = body {
                    @let url = cx.url("approvals-file", &[("code", code), ("index", &index.to_string())]);
                    article { (uploads::preview(&url, name, *kind)) }
                }
            }
            form.actions method="post" action=(cx.link(Page::Approvals, &[])) {
                input type="hidden" name="code" value=(code);
                button.primary name="choice" value="yes" {
                    @if can_last { (language.once_button()) } @else { (language.yes_button()) }
                }
                @if approvals::offers_task(request) { button name="choice" value="task" { (language.task_button()) } }
                @if can_last { button name="choice" value="always" { (language.always_button()) } }
                button name="choice" value="no" { (language.no_button()) }
            }
        }
    })
}

async fn outcome(cx: &PageContext, code: &str, effect: &str) -> Result<Markup> {
    let db = cx.app.store.read();
    let grants = db.grants().await?;
    let found = db.approval(code).await?.filter(|it| it.outcome.is_some() && cx.may_answer(&grants, it));
    let answered = match effect {
        "once" => Answered::OnlyOnce,
        "none" => Answered::Before,
        _ => Answered::Now,
    };
    let notice = found.map_or(Answered::Never, answered).notice(&db, cx.language).await?;
    Ok(html! {
        .notice.wary[matches!(effect, "once" | "none")] role="status" {
            (markdown::render(&secrets::scrub(&notice)))
            @if effect == "lasting" { p { (cx.language.permission_lasts()) } }
        }
    })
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
    cx.redirect_to(Page::Approvals, &[("answered", &code), ("effect", effect_of(&answered, choice))])
}

/// The stored request does not say how far an answer has reached, so the next page is told.
fn effect_of(answered: &Answered, choice: Choice) -> &'static str {
    match answered {
        Answered::Now(Approval { outcome: Some(Outcome::Approved), request: Request::Action { .. }, .. })
            if choice == Choice::Always =>
        {
            "lasting"
        }
        Answered::Now(_) => "now",
        Answered::OnlyOnce(_) => "once",
        Answered::NotATask(_) | Answered::Before(_) | Answered::Never | Answered::NotTheirs => "none",
    }
}

/// What a request would send to another chat beside its text.
fn enclosures(request: &Request) -> &[Body] {
    if let Request::Send { outbound, .. } = request { &outbound.enclosures } else { &[] }
}

/// Names one of a request's [`enclosures`].
#[derive(Deserialize)]
pub struct FileRef {
    code: String,
    index: usize,
}

pub async fn file(cx: PageContext, Query(FileRef { code, index }): Query<FileRef>) -> PageResult {
    let gone = || cx.language.no_longer_kept();
    let open = cx.open_approvals().await?;
    let body = open.iter().find(|it| it.code == code).and_then(|it| enclosures(&it.request).get(index));
    let file = if let Some(Body::File { path, name, .. }) = body { Some((path, name)) } else { None };
    let (path, name) = file.with_context(gone)?;
    Ok(uploads::as_response(File::open(path).await.ok().with_context(gone)?, name).await?)
}
