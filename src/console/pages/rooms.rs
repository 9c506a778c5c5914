//! The Rooms page: the list of an agent's rooms, or one of them.

use anyhow::Result;
use axum::extract::Query;
use chrono::{DateTime, Utc};
use maud::{Markup, html};
use pinchbot_base::scope::SessionKey;
use pinchbot_engine::budgets;
use serde::Deserialize;

use super::{
    PageContext, PageResult,
    budget::BudgetState,
    room::{self, Room, page::activation_title},
};
use crate::console::layout::{Page, empty, heading};

const PAGE_SIZE: usize = 25;

/// The query of the Rooms page.
#[derive(Deserialize)]
pub struct Params {
    room: Option<SessionKey>,
    saved: Option<String>,
    #[serde(default)]
    skip: usize,
}

pub async fn show(cx: PageContext, Query(params): Query<Params>) -> PageResult {
    let content = match &params.room {
        Some(key) => room::page::content(&cx, &Room::find(&cx, key).await?, None, params.saved.is_some()).await?,
        None => list(&cx, params.skip).await?,
    };
    cx.show(Page::Rooms, content).await
}

async fn list(cx: &PageContext, skip: usize) -> Result<Markup> {
    let language = cx.language;
    let mut chats = cx.app.store.read().recorded_chats(&cx.agent.id).await?;
    chats.retain(|(chat, _)| !chat.is_private());
    let mut rows = Vec::new();
    for (chat, active_at) in chats.iter().skip(skip).take(PAGE_SIZE) {
        rows.push(row(cx, chat, *active_at).await?);
    }
    let total = BudgetState::read(cx, &budgets::of_all_rooms()).await?;
    let next = skip.saturating_add(PAGE_SIZE);
    Ok(html! {
        (heading(&language.page_rooms(), &language.rooms_about()))
        section #total .live.card.padded {
            h2 { (language.budget_of_rooms()) } (total.gauge(cx)) (total.raise_button(cx, ""))
        }
        #rooms .live.card.rows {
            @if rows.is_empty() { (empty(Page::Rooms, &language.rooms_is_empty())) }
            @for row in rows { (row) }
        }
        .actions {
            @if skip > 0 { a href=(cx.link(Page::Rooms, &[])) { (language.newest_link()) } }
            @if next < chats.len() {
                a rel="next" href=(cx.link(Page::Rooms, &[("skip", &next.to_string())])) { (language.older_link()) }
            }
        }
    })
}

async fn row(cx: &PageContext, chat: &SessionKey, active_at: DateTime<Utc>) -> Result<Markup> {
    let language = cx.language;
    let room = Room::load(cx, chat).await?;
    let state = match room.budget(cx) {
        Some(budget) => Some(BudgetState::read(cx, &budget).await?),
        None => None,
    };
    Ok(html! {
        a href=(cx.link(Page::Rooms, &[("room", chat.as_str())])) {
            @if let Some(activation) = room.activation(cx) { span.pill { (activation_title(language, activation)) } }
            p { b { bdi { (room.name) } } }
            p.soft.small { (room.id) " · " (cx.time_formatter()(active_at)) }
            @if let Some(state) = state { (state.gauge(cx)) }
        }
    })
}
