//! Changes a room's settings, with the code that the chat commands use.

use anyhow::{Context, anyhow};
use axum::{Form, extract::Query};
use pinchbot_base::{scope::SessionKey, text};
use pinchbot_engine::commands::{self, Activation};
use pinchbot_store::Decision;
use serde::Deserialize;

use super::{Level, Room, page::content};
use crate::console::{
    layout::Page,
    pages::{
        PageContext, PageResult,
        editor::{self, SaveForm},
    },
};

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
