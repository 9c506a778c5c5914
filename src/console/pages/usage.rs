//! Tokens and cost.

use anyhow::Result;
use axum::extract::Query;
use chrono::{Days, NaiveDate};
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
const ROWS: u32 = 6;

/// The query of the Usage page.
#[derive(Deserialize)]
pub struct Params {
    days: Option<u8>,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let language = cx.language;
    let period = params.days.filter(|days| PERIODS.contains(days)).unwrap_or(DEFAULT_PERIOD);
    let since = cx.app.today() - Days::new(u64::from(period) - 1);
    let by_day = cx.app.store.read().spent_by(Breakdown::Day, since, None).await?;
    let mut rankings = Vec::new();
    for (by, title) in [
        (Breakdown::Chat, language.ranked_by_chat()),
        (Breakdown::Person, language.ranked_by_person()),
        (Breakdown::Model, language.ranked_by_model()),
        (Breakdown::Cause, language.ranked_by_cause()),
    ] {
        rankings.push((title, ranked(&cx, by, since, None).await?));
    }
    rankings.retain(|(_, rows)| !rows.is_empty());
    let mut total = Spent::default();
    by_day.iter().for_each(|(_, spent)| total += *spent);

    let content = html! {
        (heading(&language.page_usage(), &language.usage_about()))
        .tabs {
            @for days in PERIODS {
                a href=(cx.link(Page::Usage, &[("days", &days.to_string())])) aria-current=(days == period) {
                    (language.last_days(days))
                }
            }
        }
        #usage .live.stack {
            .tiles {
                (tile(&language.figure_tokens(), &count(total.tokens())))
                (tile(&language.figure_cached(), &format!("{}%", total.cached * 100 / total.input.max(1))))
                (tile(&language.figure_calls(), &count(total.calls)))
                (tile(&language.figure_cost(), &dollars(total.cost).unwrap_or("–".into())))
            }
            (chart(&cx, &by_day, since, period))
            .halves { @for (title, rows) in &rankings { section.card.padded { h2 { (title) } (ranking(rows)) } } }
        }
    };
    cx.show(Page::Usage, content).await
}

fn chart(cx: &PageContext, by_day: &[(String, Spent)], since: NaiveDate, period: u8) -> Markup {
    let language = cx.language;
    let highest = by_day.iter().map(|(_, spent)| spent.tokens()).max().unwrap_or_default();
    let on = |day: String| by_day.iter().find(|(it, _)| *it == day).map(|(_, spent)| *spent).unwrap_or_default();
    html! {
        section.card.padded {
            .between {
                h2 { (language.tokens_a_day()) }
                (legend(&[
                    ("pale", language.legend_cached()),
                    ("first", language.legend_input()),
                    ("second", language.legend_output()),
                ]))
            }
            @if highest > 0 { p.soft.small.axis { (count(highest)) } }
            .columns {
                @for day in since.iter_days().take(period.into()) {
                    @let spent = on(day.to_string());
                    @let fresh = spent.input.saturating_sub(spent.cached);
                    (column(
                        &format!("{}: {}", language.full_date(day), count(spent.tokens())),
                        &[("pale", spent.cached), ("first", fresh), ("second", spent.output)],
                        highest,
                    ))
                }
            }
            .between.soft.small { span { (language.full_date(since)) } span { (language.usage_today()) } }
        }
    }
}

/// The largest rows, in one chat or in all, each under the name that a person knows it by.
pub async fn ranked(
    cx: &PageContext,
    by: Breakdown,
    since: NaiveDate,
    chat: Option<&SessionKey>,
) -> Result<Vec<(String, Spent)>> {
    let mut rows = cx.app.store.read().first_spent_by(by, since, chat, ROWS).await?;
    for (key, _) in &mut rows {
        let name = names::in_usage(&cx.app.store.read(), by, key).await?;
        match (by, name) {
            (Breakdown::Person, Some(person)) => *key = cx.person_label(&person),
            (_, Some(chat)) => *key = cx.chat_label(&chat),
            (Breakdown::Cause, None) => *key = cx.language.usage_cause(key),
            (_, None) => {}
        }
    }
    Ok(rows)
}

/// `rows` must be sorted with the largest first.
pub fn ranking(rows: &[(String, Spent)]) -> Markup {
    let max = rows.first().map_or(0, |(_, spent)| spent.tokens());
    html! {
        @for (name, spent) in rows {
            div {
                .between.small { bdi.cut title=(name) { (name) } (figure(spent)) }
                (bar(&[("first", spent.tokens())], max))
            }
        }
    }
}

pub fn figure(spent: &Spent) -> Markup {
    html! { span.soft.figure { (count(spent.tokens())) @if let Some(cost) = dollars(spent.cost) { " · " (cost) } } }
}

fn dollars(cost: f64) -> Option<String> {
    (cost > 0.0).then(|| if cost < 0.005 { "<$0.01".into() } else { format!("${cost:.2}") })
}
