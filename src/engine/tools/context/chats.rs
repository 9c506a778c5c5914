//! What a tool may do in the chat that calls it.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use chrono::TimeDelta;
use pinchbot_common::{Action, Address, ChatId, MessageId, Moderation, Trusted, Untrusted};
use pinchbot_store::{Line, Origin, OutboundMessage, Recipient};

use crate::{
    account::Account, app::App, job_runs, moderation, outbox, polls::Results, record, sessions, tools::Caller,
};

/// Sends only through the caller's own account. For any other, a tool must ask the owner.
pub struct Chats<'a> {
    app: &'a Arc<App>,
    caller: &'a Caller<'a>,
}

impl<'a> Chats<'a> {
    pub(super) fn new(app: &'a Arc<App>, caller: &'a Caller<'a>) -> Self {
        Self { app, caller }
    }

    pub fn accounts(&self) -> impl Iterator<Item = &'a Account> + use<'a> {
        self.app.accounts.iter().map(AsRef::as_ref)
    }

    pub fn account(&self, name: &str) -> Option<&'a Account> {
        self.app.account(name).map(AsRef::as_ref)
    }

    pub fn own_account(&self) -> Result<&'a Account> {
        self.account(&self.caller.origin.account).context("this chat's account is gone")
    }

    /// Returns the ids by which the parts' receipts can be asked for.
    pub async fn post(&self, recipient: Recipient, outbound: OutboundMessage) -> Result<Vec<i64>> {
        let account = self.own_account()?;
        let mut change = self.app.change().await?;
        if self.caller.ticket.background.is_some() && !outbound.markdown.is_empty() {
            sessions::note_sent_unasked(&mut change, &self.caller.origin, &outbound.markdown).await?;
            let background = self.caller.ticket.background.as_ref();
            job_runs::save_result(&mut change, background, &self.caller.origin, &outbound.markdown).await?;
        }
        let outbound = OutboundMessage { recording: Some(record::recording_in(&self.caller.origin)), ..outbound };
        let parts = outbox::post_tracked(&mut change, account, recipient, outbound).await?;
        change.commit().await.map(|()| parts)
    }

    pub async fn say_in_thread(&self, thread: &Address, markdown: String) -> Result<()> {
        let account = self.own_account()?;
        let mut change = self.app.change().await?;
        let origin = &self.caller.origin;
        let in_thread = Trusted { address: thread.clone(), ..origin.message.clone() };
        let session = origin.scope.session(&origin.agent, account.id(), &in_thread);
        let recording = Some(record::recording_in(&Origin { session, ..origin.clone() }));
        outbox::say(&mut change, account, thread, OutboundMessage { recording, ..markdown.into() }).await?;
        change.commit().await
    }

    /// Does something to a message in the caller's chat. The record follows an edit or a deletion.
    pub async fn act(&self, address: &Address, message: &MessageId, action: &Action) -> Result<()> {
        let account = self.own_account()?;
        account.platform.act(address, message, action).await?;
        let new_text = match action {
            Action::Edit(part) => Some(part),
            Action::Delete => None,
            _ => return Ok(()),
        };
        let mut change = self.app.change().await?;
        match new_text {
            Some(part) => {
                record::follow_our_edit(&mut change, account, &self.caller.origin, &address.chat, message, part).await?
            }
            None => record::follow_deletion(&mut change, account, &address.chat, message).await?,
        }
        change.commit().await
    }

    /// Asks the sender of the caller's message to confirm it, if they could do it by hand.
    pub async fn ask_to_moderate(&self, proposal: Moderation, role_name: &Untrusted) -> Result<()> {
        moderation::ask(self.app, self.own_account()?, &self.caller.origin.message, proposal, role_name).await
    }

    /// The sent message's id, or why it was refused. `None` if the part still waits after the timeout.
    pub async fn receipt(&self, part: i64, timeout: Duration) -> Result<Option<Result<MessageId, String>>> {
        outbox::receipt(self.app, part, timeout).await
    }

    /// Where a message is, if the bot sent it.
    pub async fn address_of_own_message(&self, chat: &ChatId, message: &MessageId) -> Result<Option<Address>> {
        self.app.store.read().address_of_own_message(&self.caller.origin.account, chat, message).await
    }

    /// The bot's poll in this message, or else its latest at the address, with its results.
    pub async fn poll(&self, address: &Address, message: Option<&MessageId>) -> Result<Option<(MessageId, String)>> {
        let account = &self.caller.origin.account;
        let db = self.app.store.read();
        let poll = db.poll_at(account, address, message).await?;
        let Some(poll) = poll.filter(|it| it.session.chat() == self.caller.origin.chat()) else { return Ok(None) };
        let results = Results::of(&db, account, &poll).await?.in_full();
        Ok(Some((poll.message, results)))
    }

    /// Counts one more thread for whoever asked, unless they are at the limit.
    pub async fn admits_a_thread(&self) -> Result<bool> {
        sessions::admits_a_thread(self.app, self.own_account()?, &self.caller.origin.message.sender.id).await
    }

    /// `false` if the chat has `max` pages already. The owner is then told.
    pub async fn add_canvas(&self, line: &Line, html: &str, max: i64) -> Result<bool> {
        let chat = self.caller.origin.chat();
        let mut change = self.app.change().await?;
        let has_space = change.db.count_canvases(&chat).await? < max;
        if has_space {
            change.db.add_line(&chat, line, Some(html)).await?;
        } else if let Ok(account) = self.own_account() {
            outbox::tell_owner_once(
                &mut change,
                account,
                TimeDelta::days(1),
                self.app.owners_language(None).canvas_full(max),
            )
            .await?;
        }
        change.commit().await.map(|()| has_space)
    }
}
