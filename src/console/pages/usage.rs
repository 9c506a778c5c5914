//! Tokens and cost.

use axum::extract::Query;
use chrono::Days;
use maud::{Markup, html};
use pinchbot_base::scope::SessionKey;
use pinchbot_engine::names;
use pinchbot_store::{Breakdown, Spent};
use serde::Deserialize;

use super::{PageContext, PageResult};
use crate::console::{
    chart::{bar, column, count, legend, tile},
    layout::{Page, heading},
};

const PERIODS: [u8; 3] = [7, 30, 90];
const DEFAULT_PERIOD: u8 = 30;
const ROWS: usize = 6;

/// The query of the Usage page.
#[derive(Deserialize)]
pub struct Params {
    days: Option<u8>,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let period = params.days.filter(|days| PERIODS.contains(days)).unwrap_or(DEFAULT_PERIOD);
    let since = cx.app.today() - Days::new(u64::from(period) - 1);
    let store = &cx.app.store;
    // Each query takes the connection anew, so that a turn can use the database in between.
    let by_day = store.read().spent_by(Breakdown::Day, since, None).await?;
    let by_model = store.read().spent_by(Breakdown::Model, since, None).await?;
    let by_cause = store.read().spent_by(Breakdown::Cause, since, None).await?;
    let mut by_chat = store.read().first_spent_by(Breakdown::Chat, since, None, ROWS as u32).await?;
    for (key, _) in &mut by_chat {
        let name = names::of_chat(&store.read(), &SessionKey(key.clone())).await?;
        *key = cx.app.language.plain_name(&name).unwrap_or(name.id);
    }
    let mut total = Spent::default();
    by_day.iter().for_each(|(_, spent)| total += *spent);
    let highest = by_day.iter().map(|(_, spent)| spent.tokens()).max().unwrap_or_default();
    let on = |day: String| by_day.iter().find(|(it, _)| *it == day).map(|(_, spent)| *spent).unwrap_or_default();

    let content = html! {
        (heading("Usage", "What the models were paid for, by all agents and chats."))
        .tabs {
            @for days in PERIODS {
                a href=(cx.link(Page::Usage, &[("days", &days.to_string())])) aria-current=(days == period) {
                    (days) " days"
                }
            }
        }
        .tiles {
            (tile("Tokens", &count(total.tokens())))
            (tile("Input cached", &format!("{}%", total.cached * 100 / total.input.max(1))))
            (tile("Model calls", &count(total.calls)))
            (tile("Known cost", &dollars(total.cost).unwrap_or("–".into())))
        }
        section.card.padded {
            .between {
                h2 { "Tokens a day" } (legend(&[("pale", "Cached"), ("first", "New input"), ("second", "Output")]))
            }
            @if highest > 0 { p.soft.small.axis { (count(highest)) } }
            .columns {
                @for day in since.iter_days().take(period.into()) {
                    @let spent = on(day.to_string());
                    @let fresh = spent.input.saturating_sub(spent.cached);
                    (column(
                        &format!("{}: {} tokens", day.format("%a %-d %b"), count(spent.tokens())),
                        &[("pale", spent.cached), ("first", fresh), ("second", spent.output)],
                        highest,
                    ))
                }
            }
            .between.soft.small { span { (since.format("%-d %b")) } span { "Today" } }
        }
        @if total.calls > 0 {
            .thirds { (ranking("By chat", &by_chat)) (ranking("By model", &by_model)) (ranking("By cause", &by_cause)) }
        }
    };
    cx.show(Page::Usage, content).await
}

/// `rows` must be sorted with the largest first.
fn ranking(title: &str, rows: &[(String, Spent)]) -> Markup {
    let max = rows.first().map_or(0, |(_, spent)| spent.tokens());
    html! {
        section.card.padded {
            h2 { (title) }
            @for (name, spent) in rows.iter().take(ROWS) {
                div {
                    .between.small {
                        span.cut title=(name) { (name) }
                        span.soft.figure {
                            (count(spent.tokens())) @if let Some(cost) = dollars(spent.cost) { " · " (cost) }
                        }
                    }
                    (bar(&[("first", spent.tokens())], max))
                }
            }
        }
    }
}

fn dollars(cost: f64) -> Option<String> {
    (cost > 0.0).then(|| if cost < 0.005 { "<$0.01".into() } else { format!("${cost:.2}") })
}
