//! The page of one room.

use anyhow::Result;
use chrono::Days;
use maud::{Markup, html};
use pinchbot_common::Venue;
use pinchbot_engine::{commands::Activation, notice::Language};
use pinchbot_store::Breakdown;
use pinchbot_workspace::ROOM_NOTE;

use super::{Level, Room};
use crate::console::{
    chart::exact,
    layout::{Page, alert, heading},
    pages::{
        PageContext,
        budget::BudgetState,
        editor::{self, Draft},
        usage,
    },
};

pub fn activation_title(language: Language, activation: Activation) -> String {
    match activation {
        Activation::Mention => language.activation_mention(),
        Activation::Listen => language.activation_listen(),
        Activation::Always => language.activation_always(),
    }
}

/// `memory` is the owner's text, if its save was refused.
pub async fn content(cx: &PageContext, room: &Room, memory: Option<&Draft>, is_saved: bool) -> Result<Markup> {
    let language = cx.language;
    let memory_form = |draft: &Draft| {
        editor::form(cx, &room.url(cx, "rooms-memory"), draft, &language.memory_heading(), &language.memory_about())
    };
    let memory = match memory {
        Some(draft) => memory_form(draft),
        None => editor::open(cx, &room.memory_path(cx))
            .await?
            .as_ref()
            .map_or_else(|why| alert(&format!("{}: {why}", language.cannot_open_path(ROOM_NOTE))), memory_form),
    };
    let budget = budget_card(cx, room).await?;
    let spending = spending_card(cx, room).await?;
    let chat = [("chat", room.chat.as_str())];
    Ok(html! {
        (heading(&room.name, &room.id.to_string()))
        .tabs {
            a href=(cx.link(Page::Rooms, &[])) { "← " (language.page_rooms()) }
            a href=(cx.link(Page::Activity, &chat)) { (language.page_activity()) }
            a href=(cx.link(Page::Record, &chat)) { (language.page_record()) }
        }
        @if is_saved { p #saved .notice role="status" { (language.is_saved()) } }
        @if room.gate(cx).is_none() { p.notice.wary { (language.room_is_out_of_reach()) } }
        @if let Some(current) = room.activation(cx) {
            form #activation .live.card.padded method="post" action=(room.url(cx, "rooms-activation")) {
                h2 { (language.activation_heading()) }
                .actions {
                    @for it in Activation::ALL {
                        button.primary[it == current] name="activation" value=(it.as_str()) aria-pressed=(it == current) {
                            (activation_title(language, it))
                        }
                    }
                }
                p.soft.small { (language.activation_about()) }
            }
        }
        .thirds { (budget) (spending) }
        (rules_forms(cx, room))
        (memory)
    })
}

fn rules_forms(cx: &PageContext, room: &Room) -> Markup {
    let language = cx.language;
    let Some((gate, message)) = room.group_gate(cx) else { return html! {} };
    let levels = [
        (Level::Room, "room", language.rules_heading(), language.rules_about()),
        (Level::Server, "server", language.server_rules_heading(), language.server_rules_about()),
    ];
    html! {
        @for (level, name, title, about) in levels {
            @if let Some(place) = level.place(&gate, message) {
                form.card.editor method="post" action=(room.url(cx, "rooms-rules"))
                    data-draft={ (name) " rules " (room.chat.as_str()) } {
                    input type="hidden" name="level" value=(name);
                    (editor::top(cx, &title, &about))
                    textarea name="text" dir="auto" aria-label=(title) {
                        (gate.room_settings().and_then(|it| it.rules(&place)).unwrap_or_default())
                    }
                }
            }
        }
    }
}

async fn budget_card(cx: &PageContext, room: &Room) -> Result<Markup> {
    let language = cx.language;
    let (Some(budget), Some((_, message))) = (room.budget(cx), &room.last) else { return Ok(html! {}) };
    let state = BudgetState::read(cx, &budget).await?;
    let (kind, name) = budget;
    let title = match message.venue {
        Venue::Direct | Venue::Anywhere => language.budget_of_guest(),
        Venue::Group => language.budget_of_group(),
        Venue::Channel(_) | Venue::PrivateThread(_) => language.budget_of_server(),
    };
    let usual = cx.app.config.settings.limits.daily_tokens().of(kind).unwrap_or_default();
    Ok(html! {
        section.card.padded {
            div { h2 { (title) } p.soft.small { (language.budget_counts_cached()) } }
            #meter .live { (state.gauge(cx)) (state.raise_button(cx, room.chat.as_str())) }
            form method="post" action=(room.url(cx, "rooms-budget")) {
                label.soft.small for="tokens" { (language.budget_field()) }
                .between {
                    input #tokens .grow name="tokens" inputmode="numeric" placeholder=(exact(usual as u64))
                        value=[room.grants.daily_tokens(&name)];
                    button { (language.save_button()) }
                }
            }
        }
    })
}

async fn spending_card(cx: &PageContext, room: &Room) -> Result<Markup> {
    let language = cx.language;
    let today = cx.app.today();
    let month = today - Days::new(29);
    let spent_today = cx.app.store.read().spent(today, Some(&room.chat)).await?;
    let spent_in_the_month = cx.app.store.read().spent(month, Some(&room.chat)).await?;
    let by_person = usage::ranked(cx, Breakdown::Person, month, Some(&room.chat)).await?;
    Ok(html! {
        section #spending .live.card.padded {
            h2 { (language.spending_heading()) }
            @for (period, spent) in [(language.usage_today(), spent_today), (language.usage_month(), spent_in_the_month)] {
                .between.small { b { (period) } (usage::figure(&spent)) }
            }
            (usage::ranking(&by_person))
        }
    })
}
