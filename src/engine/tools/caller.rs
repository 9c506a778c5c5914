//! What a tool knows of the turn that calls it.

use std::sync::Arc;

use anyhow::{Result, ensure};
use pinchbot_base::{
    address::parse_url,
    scope::{Scope, SessionKey},
};
use pinchbot_common::{ChatId, Ping, UserId, markdown::reveal_links};
use pinchbot_model::Meter;
use pinchbot_store::{Origin, TaskApproval, Ticket};
use tokio::sync::{Mutex, OnceCell};

use super::{Inputs, Toolset, Visits};
use crate::{context::TurnContext, sessions::MAX_HOPS};

/// The turn that calls a tool.
pub struct Caller<'a> {
    pub turn: &'a Arc<TurnContext>,
    pub tools: &'a Toolset,
    pub session: &'a SessionKey,
    pub ticket: &'a Ticket,
    /// It answers a message that a person wrote.
    pub is_asked: bool,
    /// The person who wrote all the messages that it answers.
    pub asked_by: Option<Ping>,
    pub inputs: Inputs<'a>,
    pub task_approval: Option<TaskApproval>,
    pub visits: &'a Visits,
    /// The platform's answer on which channels everyone can read. The calls of one step share it.
    pub public_chats: &'a OnceCell<Vec<ChatId>>,
    /// How many pictures this step has read. A call holds it while it decodes, which leaves a decoder for other chats.
    pub pictures_read: &'a Mutex<usize>,
    /// What is reported here is charged to whoever pays for the turn.
    pub picture_meter: &'a Meter,
    /// What the tool sets in motion inherits this.
    pub origin: Origin,
}

impl Caller<'_> {
    /// Who asked, unless it was the owner. A guest may touch only what they began.
    pub fn guest(&self) -> Option<&UserId> {
        (!self.origin.from_owner).then_some(&self.origin.message.sender.id)
    }

    pub fn next_hop(&self) -> Result<u8> {
        ensure!(self.ticket.hops < MAX_HOPS, "this has gone on long enough with no person writing; report and stop");
        Ok(self.ticket.hops + 1)
    }

    /// Whether it is a private turn that outside text has reached. A room holds nothing private, and is not guarded.
    pub fn is_exposed(&self) -> bool {
        self.origin.scope == Scope::Private && self.origin.is_exposed
    }

    /// Whether a change to what makes the bot act must wait for the owner.
    pub fn has_new_outside_text(&self) -> bool {
        self.is_exposed() && self.inputs.have_new_outside_text()
    }

    /// The model's Markdown, in which no address that it made up hides behind a label.
    pub fn with_made_up_links_shown(&self, markdown: String) -> String {
        if !self.is_exposed() {
            return markdown;
        }
        reveal_links(&markdown, |target| {
            parse_url(target).is_ok_and(|url| self.inputs.were_given(&url) || self.inputs.supplier_of(&url).is_some())
        })
    }
}
