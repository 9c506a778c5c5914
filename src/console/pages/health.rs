//! The Health page: the state of each connection, and the length of the queues.

use maud::html;
use pinchbot_store::State;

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
    let format_time = cx.time_formatter();
    let connections = health::read(app).await?;
    let outages = health::outages(app).await?;
    let work = app.store.read().workload().await?;
    let tone = |state| match state {
        State::Connected => "good",
        State::Stopped | State::Offline => "bad",
        State::Connecting | State::Failing | State::StandingBy => "wary",
    };
    let facts = [
        ("Model", cx.agent.models.join(", then ")),
        ("Database", if app.store.is_shared() { "PostgreSQL" } else { "SQLite" }.to_owned()),
        ("Workspace", cx.agent.workspace.root().display().to_string()),
        ("Time zone", cx.agent.zone().to_string()),
        ("Version", env!("CARGO_PKG_VERSION").to_owned()),
    ];
    let queues = [
        ("Received", work.received),
        ("Being answered", work.waiting),
        ("Sent", work.queued - work.unsent),
        ("To be sent", work.unsent),
    ];
    let content = html! {
        (heading("Health", "How each connection stands, and what waits."))
        #health .live.stack {
            @for outage in &outages { .notice.bad { (markdown::render(&app.language.outage(outage, cx.agent.zone()))) } }
            @if connections.is_empty() {
                (empty(Page::Health, "There is no bot token, so the console is the only way in."))
            } @else {
                ul.card.rows {
                    @for it in &connections {
                        li {
                            span.pill.(tone(it.state)) { (it.state.as_str()) }
                            p { b { (it.title) } @if let Some(handle) = &it.handle { span.soft { " as " (handle) } } }
                            @if let Some(since) = it.since { p.soft.small { "Since " (format_time(since)) } }
                            @for words in it.trouble.iter().chain(&it.advice) { p.notice.wary.small { (words) } }
                        }
                    }
                }
            }
            .tiles { @for (name, figure) in queues { (tile(name, &count(figure.unsigned_abs()))) } }
            @for trouble in app.config.warnings.iter().chain(&app.kit.mcp.failures()) { p.notice.wary { (trouble) } }
            dl.card.rows { @for (name, value) in facts { div { dt.soft { (name) } dd.grow { (value) } } } }
        }
    };
    cx.show(Page::Health, content).await
}
