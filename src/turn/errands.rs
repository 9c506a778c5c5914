//! Turns that no one wrote a message for. Each goes through the inbox like any other, and so survives a restart.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use chrono::Utc;
use pinchbot_common::{ChatId, Content, Envelope, MessageId, Sender, SenderKind, Trusted, Untrusted, UserId, Venue};

use super::{Turn, header};
use crate::{
    app::{Account, App, Change},
    scope::{Scope, SessionKey},
    secrets,
    store::{Arrival, Cause, Errand, Fate, Recipient, Task, Ticket},
    text::{self, Limit},
};

impl Turn {
    pub(super) fn errand_message(&self) -> String {
        let now = Utc::now().with_timezone(&self.situation.zone).format("%a %F %R");
        let title = format!(
            "{now}: Pinchbot has just started. Work through BOOT.md, below. What you answer goes to your owner, so \
             answer NO_REPLY unless there is something to tell them"
        );
        header::titled(&title, self.lead.envelope.content.text.as_typed())
    }

    pub(super) fn cause(&self) -> Cause {
        match self.lead.ticket.task {
            Task::Errand(Errand::Boot) => Cause::Boot,
            _ => Cause::Chat,
        }
    }
}

impl App {
    /// Gives each agent whose BOOT.md has something to do a turn for it.
    pub async fn boot(self: &Arc<Self>) -> Result<()> {
        for agent in self.agents.iter().filter(|_| self.config.settings.hooks.runs_boot_file()) {
            let list = agent.workspace.files(&Scope::Private).read_text(Path::new("BOOT.md"))?.map(text::unix_lines);
            let Some(list) = list.filter(|list| text::has_tasks(list)) else { continue };
            let most = Limit::Characters(self.config.settings.agents.defaults.bootstrap_max_chars);
            let list = text::head_and_tail(&list, most).unwrap_or(list);

            let (session, mut change) = (Scope::Private.first_session(&agent.id).aside("boot"), self.change().await?);
            let grants = change.db.grants().await?;
            if let Some((account, owner)) = self.find_owner(Some(agent), None, &grants)
                && change.db.count_waiting(&session).await? == 0
            {
                let mut ticket = Ticket::new(&agent.id, Scope::Private, true, Task::Errand(Errand::Boot));
                ticket.recipient = Some(Recipient::Person(owner.clone()));
                change
                    .send_on_errand(account, owners_chat(owner), session, ticket, secrets::scrub(&list).trim())
                    .await?;
            }
            change.commit().await?;
        }
        Ok(())
    }
}

impl Change<'_> {
    /// `origin` says for whom, and where, it is done. Its access is checked again when the turn opens.
    pub async fn send_on_errand(
        &mut self,
        account: &Account,
        origin: Trusted,
        session: SessionKey,
        ticket: Ticket,
        text: &str,
    ) -> Result<()> {
        let message = MessageId::new(format!("errand-{:032x}", fastrand::u128(..)));
        let trusted = Trusted { message, reply_to: None, sent_at: Utc::now(), ..origin };
        let envelope = &Envelope { trusted, content: Content { text: Untrusted::new(text), ..Content::default() } };
        self.db
            .receive(
                &account.name,
                &Arrival { envelope, session: session.clone(), fate: Fate::Waiting, ticket: Some(ticket) },
            )
            .await?;
        self.afterwards(|app| app.wake_session(session));
        Ok(())
    }
}

/// The chat's real id is looked up only when there is something to send.
fn owners_chat(owner: UserId) -> Trusted {
    Trusted {
        bot: UserId::new(""),
        address: ChatId::new(&owner).into(),
        venue: Venue::Direct,
        message: MessageId::new(""),
        sender: Sender { id: owner, kind: SenderKind::Person, roles: Vec::new() },
        reply_to: None,
        mentioned: false,
        sent_at: Utc::now(),
    }
}
