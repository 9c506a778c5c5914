//! One room and its settings. `page` shows them, and `forms` changes them.

pub mod forms;
pub mod page;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, ensure};
use pinchbot_base::scope::{self, Scope, SessionKey};
use pinchbot_common::{Trusted, Venue};
use pinchbot_engine::{
    budgets,
    commands::Activation,
    gate::{Gate, gate_for},
};
use pinchbot_store::{Budget, Grants, RuledPlace};
use pinchbot_workspace::ROOM_NOTE;
use serde::Deserialize;

use super::{PageContext, PageResult};
use crate::console::layout::Page;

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

    /// The budget that the room draws on: its group's or server's, or in a direct chat the guest's own.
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
