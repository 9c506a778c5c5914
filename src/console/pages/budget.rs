//! How a daily budget stands, and the button that raises it for today.

use anyhow::{Result, anyhow};
use axum::Form;
use chrono::NaiveDate;
use maud::{Markup, html};
use pinchbot_engine::budgets;
use pinchbot_store::{Budget, Drawn};
use serde::Deserialize;

use super::{PageContext, PageResult};
use crate::console::{
    chart::{bar, exact},
    layout::Page,
};

/// One budget, as it stands today.
pub struct BudgetState {
    drawn: Drawn,
    /// The cap, including what it has been raised by today.
    max_tokens: u64,
    max_dollars: Option<f64>,
}

impl BudgetState {
    pub async fn read(cx: &PageContext, (budget, name): &(Budget, String)) -> Result<Self> {
        let settings = &cx.app.config.settings;
        let db = cx.app.store.read();
        let drawn = db.drawn(cx.app.today(), &[name]).await?.pop().unwrap_or_default();
        let tokens = budgets::daily_tokens(settings, &*db.grants().await?, *budget, name).unwrap_or_default();
        let days = (1 + drawn.raises) as f64;
        let max_dollars = settings.limits.daily_dollars.of(*budget).map(|dollars| dollars * days);
        Ok(Self { drawn, max_tokens: (tokens * days) as u64, max_dollars })
    }

    pub fn gauge(&self, cx: &PageContext) -> Markup {
        let used = self.drawn.tokens.unsigned_abs();
        let is_spent = used >= self.max_tokens || self.max_dollars.is_some_and(|max| self.drawn.cost >= max);
        html! {
            div {
                p.soft.small.failed[is_spent] {
                    (cx.language.budget_drawn(&exact(used), &exact(self.max_tokens)))
                    @if let Some(max) = self.max_dollars { (format!(" · ${:.2} / ${max:.2}", self.drawn.cost)) }
                }
                (bar(&[(if is_spent { "failed" } else { "second" }, used.min(self.max_tokens))], self.max_tokens))
            }
        }
    }

    /// `room` is the page to come back to. Only a budget that has been drawn on today can be raised.
    pub fn raise_button(&self, cx: &PageContext, room: &str) -> Markup {
        html! {
            @if !self.drawn.budget.is_empty() {
                form.actions.quiet method="post" action=(cx.url("rooms-raise", &[])) {
                    input type="hidden" name="room" value=(room);
                    input type="hidden" name="budget" value=(self.drawn.budget);
                    input type="hidden" name="day" value=(cx.app.today());
                    button name="raises" value=(self.drawn.raises) { (cx.language.raise_button()) }
                }
            }
        }
    }
}

/// The form that raises a budget. With the day and the raises so far, a second press adds nothing.
#[derive(Deserialize)]
pub struct RaiseForm {
    room: String,
    budget: String,
    day: NaiveDate,
    raises: i64,
}

pub async fn raise(cx: PageContext, Form(RaiseForm { room, budget, day, raises }): Form<RaiseForm>) -> PageResult {
    let mut change = cx.app.change().await?;
    let is_raised = day == cx.app.today() && change.db.raise_budget(day, &budget, raises).await?;
    change.commit().await?;
    if !is_raised {
        return Err(anyhow!(cx.language.budget_not_raised()).into());
    }
    cx.redirect_to(Page::Rooms, (!room.is_empty()).then_some(("room", &*room)).as_slice())
}
