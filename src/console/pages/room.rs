//! One room's settings. They are changed by the code that the commands use.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, anyhow, ensure};
use axum::{Form, extract::Query};
use chrono::Days;
use maud::{Markup, html};
use pinchbot_base::{
    scope::{self, Scope, SessionKey},
    text,
};
use pinchbot_common::{Trusted, Venue};
use pinchbot_engine::{
    budgets,
    commands::{self, Activation},
    gate::{Gate, gate_for},
    notice::Language,
};
use pinchbot_store::{Breakdown, Budget, Decision, Grants, RuledPlace};
use pinchbot_workspace::ROOM_NOTE;
use serde::Deserialize;

use super::{
    PageContext, PageResult,
    budget::Meter,
    editor::{self, Draft, SaveForm},
    usage,
};
use crate::console::{
    chart::exact,
    layout::{Page, alert, heading},
};

/// A room that has a record.
pub struct Room {
    chat: SessionKey,
    pub id: scope::Room,
    pub name: String,
    grants: Arc<Grants>,
    /// Its last message, with that message's account. The settings go by that, as they do by a command.
    last: Option<(String, Trusted)>,
}

impl Room {
    pub async fn find(cx: &PageContext, key: &SessionKey) -> Result<Self> {
        let chats = cx.app.store.read().recorded_chats(&cx.agent.id).await?;
        ensure!(chats.iter().any(|(chat, _)| chat == key), cx.language.no_such_room());
        Self::load(cx, key).await
    }

    pub async fn load(cx: &PageContext, chat: &SessionKey) -> Result<Self> {
        let id = chat.room().with_context(|| cx.language.no_such_room())?;
        let name = cx.chat_name(chat).await?;
        let db = cx.app.store.read();
        let last = db.last_envelope(chat).await?.map(|(account, envelope)| (account, envelope.trusted.in_its_room()));
        Ok(Self { chat: chat.clone(), id, name, grants: db.grants().await?, last })
    }

    fn gate<'a>(&'a self, cx: &'a PageContext) -> Option<(Gate<'a>, &'a Trusted)> {
        let (account, message) = self.last.as_ref()?;
        Some((gate_for(&cx.app, account, &cx.agent.id, &self.grants)?, message))
    }

    /// A guest's direct chat has neither activation nor rules.
    fn group_gate<'a>(&'a self, cx: &'a PageContext) -> Option<(Gate<'a>, &'a Trusted)> {
        self.gate(cx).filter(|(_, message)| message.venue != Venue::Direct)
    }

    pub fn activation(&self, cx: &PageContext) -> Option<Activation> {
        self.group_gate(cx).map(|(gate, message)| Activation::at(&gate, message))
    }

    /// Its group's or server's, or in a direct chat the guest's own.
    pub fn budget(&self, cx: &PageContext) -> Option<(Budget, String)> {
        let (gate, message) = self.gate(cx)?;
        let platform = gate.account.connector.name;
        let of_group = budgets::of_group(platform, &Scope::Shared(self.id.clone()), &message.venue);
        Some(of_group.unwrap_or_else(|| budgets::of_guest(platform, &message.sender.id)))
    }

    fn memory_path(&self, cx: &PageContext) -> PathBuf {
        cx.agent.workspace.files(&Scope::Shared(self.id.clone())).own_root().join(ROOM_NOTE)
    }

    fn url(&self, cx: &PageContext, path: &str) -> String {
        cx.url(path, &[("room", self.chat.as_str())])
    }

    fn saved(&self, cx: &PageContext) -> PageResult {
        cx.redirect_to(Page::Rooms, &[("room", self.chat.as_str()), ("saved", "1")])
    }
}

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

/// Whose rules a form is about.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Room,
    Server,
}

impl Level {
    fn place(self, gate: &Gate<'_>, message: &Trusted) -> Option<RuledPlace> {
        match self {
            Self::Room => Some(RuledPlace::Room(gate.room_id(message))),
            Self::Server => message.venue.server().cloned().map(RuledPlace::Server),
        }
    }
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
    let meter = Meter::read(cx, &budget).await?;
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
            #meter .live { (meter.gauge(cx)) (meter.raise_button(cx, room.chat.as_str())) }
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

/// Names the room that a form changes.
#[derive(Deserialize)]
pub struct RoomRef {
    room: SessionKey,
}

/// The form that sets a room's activation.
#[derive(Deserialize)]
pub struct ActivationForm {
    activation: String,
}

pub async fn set_activation(
    cx: PageContext,
    Query(key): Query<RoomRef>,
    Form(form): Form<ActivationForm>,
) -> PageResult {
    let room = Room::find(&cx, &key.room).await?;
    let (gate, message) = room.group_gate(&cx).with_context(|| cx.language.only_in_groups())?;
    let activation = Activation::named(&form.activation).context("The activation is mention, listen or always.")?;
    let mut change = cx.app.change().await?;
    activation.set(&gate, &mut change, message).await?;
    change.commit().await?;
    room.saved(&cx)
}

/// The form that sets rules. An empty text clears them.
#[derive(Deserialize)]
pub struct RulesForm {
    level: Level,
    text: String,
}

pub async fn set_rules(cx: PageContext, Query(key): Query<RoomRef>, Form(form): Form<RulesForm>) -> PageResult {
    let language = cx.language;
    let room = Room::find(&cx, &key.room).await?;
    let (gate, message) = room.group_gate(&cx).with_context(|| language.only_in_groups())?;
    let place = form.level.place(&gate, message).with_context(|| language.no_such_room())?;
    let text = text::unix_lines(form.text);
    let text = Some(text.trim()).filter(|text| !text.is_empty());
    let mut change = cx.app.change().await?;
    let outcome = commands::set_rules(&gate, &mut change, place, text, language).await?;
    change.commit().await?;
    outcome.map_err(|refusal| anyhow!(refusal))?;
    room.saved(&cx)
}

/// The form that sets a budget. If it is empty, the config's holds again.
#[derive(Deserialize)]
pub struct BudgetForm {
    tokens: String,
}

pub async fn set_budget(cx: PageContext, Query(key): Query<RoomRef>, Form(form): Form<BudgetForm>) -> PageResult {
    let room = Room::find(&cx, &key.room).await?;
    let ((gate, _), (_, name)) =
        room.gate(&cx).zip(room.budget(&cx)).with_context(|| cx.language.room_is_out_of_reach())?;
    let digits = form.tokens.replace(char::is_whitespace, "");
    let tokens = (!digits.is_empty()).then(|| digits.parse().ok().with_context(|| cx.language.budget_not_a_number()));
    let decision = Decision::Budget { name, tokens: tokens.transpose()? };
    let mut change = cx.app.change().await?;
    change.db.decide(&gate.account.name, &decision).await?;
    change.commit().await?;
    room.saved(&cx)
}

pub async fn save_memory(cx: PageContext, Query(key): Query<RoomRef>, Form(mut form): Form<SaveForm>) -> PageResult {
    let room = Room::find(&cx, &key.room).await?;
    form.path = room.memory_path(&cx);
    let draft = editor::save(&cx, form).await?;
    if draft.is_unsaved {
        let content = content(&cx, &room, Some(&draft), false).await?;
        return editor::show_clash(&cx, Page::Rooms, &draft.edit, content).await;
    }
    room.saved(&cx)
}
