//! The Health page: the state of each model and connection, and the length of the queues.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::join_all;
use maud::{Markup, html};
use pinchbot_model::{Meter, probe::TEST_PROMPT};
use pinchbot_store::{Connection, ModelOutage, OutageCause, State};

use super::{PageContext, PageResult};
use crate::{
    console::{
        chart::{count, tile},
        layout::{Page, empty, heading},
        markdown,
    },
    health,
};

pub async fn show(cx: PageContext) -> PageResult {
    let app = &cx.app;
    let language = cx.language;
    let connections = health::read(app).await?;
    let outages = health::outages(app).await?;
    let work = app.store.read().workload().await?;
    let facts = [
        (language.fact_database(), if app.store.is_shared() { "PostgreSQL" } else { "SQLite" }.to_owned()),
        (language.page_workspace(), cx.agent.workspace.root().display().to_string()),
        (language.fact_zone(), cx.agent.zone().to_string()),
        (language.fact_version(), env!("CARGO_PKG_VERSION").to_owned()),
    ];
    let queues = [
        (language.queue_received(), work.received),
        (language.queue_waiting(), work.waiting),
        (language.queue_sent(), work.queued - work.unsent),
        (language.queue_unsent(), work.unsent),
    ];
    let content = html! {
        (heading(&language.page_health(), &language.health_about()))
        #models .live.card.rows {
            @for model in models(&cx, &outages) { (model_row(&cx, model, outages.iter().find(|it| it.model == model))) }
            form.quiet method="post" action=(cx.link(Page::Health, &[])) { button { (language.check_models_button()) } }
        }
        #health .live.stack {
            @if connections.is_empty() { (empty(Page::Health, &language.health_no_token())) }
            @else { .card.rows { @for it in &connections { (connection_row(&cx, it)) } } }
            .tiles { @for (name, figure) in queues { (tile(&name, &count(figure.unsigned_abs()))) } }
            @for trouble in app.config.warnings.iter().chain(&app.kit.mcp.failures()) {
                p.notice.wary { (language.reason(trouble)) }
            }
            dl.card.rows { @for (name, value) in facts { div { dt.soft { (name) } dd.grow { (value) } } } }
        }
    };
    cx.show(Page::Health, content).await
}

/// The agent's models in the order in which they are tried, and then any other that is failing.
fn models<'a>(cx: &'a PageContext, outages: &'a [ModelOutage]) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    let all = cx.agent.models.iter().chain(outages.iter().map(|outage| &outage.model));
    all.map(String::as_str).filter(|model| seen.insert(*model)).collect()
}

fn model_row(cx: &PageContext, model: &str, outage: Option<&ModelOutage>) -> Markup {
    let language = cx.language;
    html! {
        div {
            @if let Some(outage) = outage {
                span.pill.bad { (language.state_failing()) }
                p { b { (model) } }
                .notice.bad.small { (markdown::render(&language.outage(outage, cx.agent.zone()))) }
            } @else if let Some(at) = cx.app.health.models.answered_at(model) {
                span.pill.good { (language.model_is_answering()) }
                p { b { (model) } }
                p.soft.small { (language.model_last_answer()) " " (cx.time_formatter()(at)) }
            } @else {
                span.pill { (language.model_not_asked()) }
                p { b { (model) } }
            }
        }
    }
}

fn connection_row(cx: &PageContext, connection: &Connection) -> Markup {
    let language = cx.language;
    let (tone, state) = match connection.state {
        State::Connected => ("good", language.state_connected()),
        State::Connecting => ("wary", language.state_connecting()),
        State::Failing => ("wary", language.state_failing()),
        State::StandingBy => ("wary", language.state_standing_by()),
        State::Stopped => ("bad", language.state_stopped()),
        State::Offline => ("bad", language.bot_is_offline()),
    };
    html! {
        div {
            span.pill.(tone) { (state) }
            p { b { (connection.title) } @if let Some(handle) = &connection.handle { span.soft { " · " (handle) } } }
            @if let Some(since) = connection.since {
                p.soft.small { (language.state_since()) " " (cx.time_formatter()(since)) }
            }
            @for words in connection.trouble.iter().chain(&connection.advice) {
                p.notice.wary.small { (language.reason(words)) }
            }
        }
    }
}

/// Asks each listed model for one word, so that the page says how they stand now.
pub async fn check(cx: PageContext) -> PageResult {
    let outages = health::outages(&cx.app).await?;
    let checks = models(&cx, &outages).into_iter().map(|model| check_model(&cx, model));
    join_all(checks).await.into_iter().collect::<Result<()>>()?;
    cx.redirect_to(Page::Health, &[])
}

async fn check_model(cx: &PageContext, reference: &str) -> Result<()> {
    let health = &cx.app.health.models;
    match cx.app.models.get(reference)?.send_test_request(TEST_PROMPT, &[], &Meter::default()).await {
        Ok(()) => health.note_answer(reference),
        Err(failure) if OutageCause::of(failure.class).is_some() => health.note_failure(&failure),
        Err(failure) => return Err(failure.into()),
    }
    Ok(())
}
