//! Erases what holds a chat's words outside its sessions: approvals, unsent parts, past jobs and revisions.

use std::path::PathBuf;

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::Body;

use crate::{
    db::{Db, Json, to_json},
    types::{Destination, OutboundPart, Outcome, Recipient, Request},
};

impl Db {
    /// Erases the chat's sessions too. Returns the spooled files that only the erased rows knew of.
    pub async fn erase_chat(&mut self, chat: &SessionKey, asked_in: &Destination) -> Result<Vec<PathBuf>> {
        let mut files = self.erase_approvals(chat).await?;
        for destination in self.destinations_with_work().await? {
            if destination == *asked_in || self.leads_to(&destination, chat).await? {
                files.extend(self.erase_unsent(&destination).await?);
            }
        }
        self.erase_parts_set_aside(chat, asked_in).await?;
        self.erase_job_results_in(chat).await?;
        let statements = [
            "UPDATE watches SET output = NULL, output_before = NULL, run = NULL, failure = NULL
             WHERE job IN (SELECT id FROM jobs WHERE chat = $1)",
            "DELETE FROM runs WHERE job IN (SELECT id FROM jobs WHERE chat = $1)",
            "DELETE FROM jobs WHERE chat = $1 AND next_at IS NULL AND paused = 0",
        ];
        for statement in statements {
            self.link.execute(statement, &[&chat.as_str()]).await?;
        }
        if chat.is_private() {
            self.erase_earlier_versions(chat.agent()).await?;
        }
        self.erase_outage_details().await?;
        // Last, since the destinations are found by the chat's messages.
        self.erase_sessions(chat).await?;
        Ok(files)
    }

    /// Text that was taken out of the agent's files is in its revisions, and in the prompts that its rooms were given.
    async fn erase_earlier_versions(&mut self, agent: &str) -> Result<()> {
        self.link.execute("DELETE FROM revisions WHERE agent = $1", &[&agent]).await?;
        let [first, last] = SessionKey::bounds_of(agent);
        let sql = "DELETE FROM prompts WHERE chat > $1 AND chat < $2";
        self.link.execute(sql, &[&first.as_str(), &last.as_str()]).await.map(drop)
    }

    /// Those that the chat's turns asked for and those that quote its files, open or answered.
    async fn erase_approvals(&mut self, chat: &SessionKey) -> Result<Vec<PathBuf>> {
        let sql = "SELECT code, request, outcome, replace(request, $1, '') <> request FROM approvals";
        type Row = (String, Json<Request>, Option<Json<Outcome>>, bool);
        let rows: Vec<Row> = self.link.rows(sql, &[&chat.as_str()]).await?;
        let mut files = Vec::new();
        for (code, Json(request), outcome, names_the_chat) in rows {
            let is_the_chats = match &request {
                Some(request) => {
                    request.asker().is_some_and(|(_, session)| session.is_within(chat)) || request.edits_files_of(chat)
                }
                None => names_the_chat,
            };
            if !is_the_chats {
                continue;
            }
            self.link.execute("DELETE FROM approvals WHERE code = $1", &[&code]).await?;
            // After a yes, the files belong to the outbox.
            if let Some(Request::Send { outbound, .. }) = request
                && outcome.and_then(|it| it.0) != Some(Outcome::Approved)
            {
                files.extend(outbound.enclosures.into_iter().filter_map(spooled_file));
            }
        }
        Ok(files)
    }

    /// Whether one of the chat's messages came from the destination's address.
    async fn leads_to(&self, destination: &Destination, chat: &SessionKey) -> Result<bool> {
        let Recipient::Chat(address) = &destination.recipient else { return Ok(false) };
        // The whole address is compared, since a private thread is another room with the same chat id.
        let sql = "SELECT 1 FROM inbox
                   WHERE account = $2 AND chat = $3 AND (session = $1 OR (session > $1 || ':' AND session < $1 || ';'))
                   AND replace(envelope, $4, '') <> envelope LIMIT 1";
        self.link.finds(sql, &[&chat.as_str(), &destination.account, &address.chat.as_str(), &to_json(address)?]).await
    }

    /// One whose recipient cannot be read may be this chat's, so it goes too.
    async fn erase_parts_set_aside(&mut self, chat: &SessionKey, asked_in: &Destination) -> Result<()> {
        let sql = "SELECT id, account, recipient FROM outbox WHERE state = 'set aside'";
        let rows: Vec<(i64, String, Json<Recipient>)> = self.link.rows(sql, &[]).await?;
        for (id, account, recipient) in rows {
            let is_the_chats = match recipient.0.map(|recipient| Destination { account, recipient }) {
                Some(destination) => destination == *asked_in || self.leads_to(&destination, chat).await?,
                None => true,
            };
            if is_the_chats {
                self.link.execute("DELETE FROM outbox WHERE id = $1", &[&id]).await?;
            }
        }
        Ok(())
    }

    async fn erase_unsent(&mut self, destination: &Destination) -> Result<Vec<PathBuf>> {
        let sql = "SELECT parcel FROM outbox WHERE account = $1 AND recipient = $2 AND state = 'pending'";
        let parts: Vec<Json<OutboundPart>> =
            self.link.column(sql, &[&destination.account, &to_json(&destination.recipient)?]).await?;
        self.cancel_unsent(destination).await?;
        Ok(parts.into_iter().filter_map(|part| spooled_file(part.0?.body)).collect())
    }
}

pub(super) fn spooled_file(body: Body) -> Option<PathBuf> {
    if let Body::File { path, .. } = body { Some(path) } else { None }
}
