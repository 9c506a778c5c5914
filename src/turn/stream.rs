//! Shows an answer while it is being written. The preview is only a sign: the answer still goes through the outbox, and
//! takes its place. Its id is on disk, so that none is left behind by a crash.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use pinchbot_common::{Action, Address, MessageId, reply};
use tokio::{sync::watch, task::JoinHandle, time::timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use tracing::debug;

use super::Turn;
use crate::{
    app::{Account, App, Change},
    secrets,
    store::{Lane, Recipient, Waiting},
};

/// How long an answer waits for a preview that is on its way.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Stream {
    text: watch::Sender<String>,
    task: JoinHandle<()>,
    until_dropped: DropGuard,
}

struct Previewer {
    app: Arc<App>,
    account: Arc<Account>,
    address: Address,
    row: i64,
}

impl Turn {
    pub(super) fn start_stream(&self, address: Address) -> Option<Stream> {
        if !self.account.channel.streaming.0 || self.lead.envelope.trusted.interaction.is_some() {
            return None;
        }
        let previewer = Previewer { app: self.app.clone(), account: self.account.clone(), address, row: self.lead.id };
        let ((text, changes), ended) = (watch::channel(String::new()), CancellationToken::new());
        let until_dropped = ended.clone().drop_guard();
        let task = tokio::spawn(async move {
            previewer.follow(changes, ended).await.unwrap_or_else(|error| debug!("no more previews: {error:#}"));
        });
        Some(Stream { text, task, until_dropped })
    }
}

impl Stream {
    /// Takes all that the model has written so far, which either extends what it had or is empty.
    pub fn show(&self, so_far: &str) {
        self.text.send_if_modified(|text| {
            let before = text.len();
            match so_far.get(before..) {
                Some(more) => text.push_str(more),
                None => so_far.clone_into(text),
            }
            text.len() != before
        });
    }

    pub async fn finish(self) {
        drop(self.until_dropped);
        _ = timeout(PATIENCE, self.task).await;
    }
}

impl Previewer {
    async fn follow(&self, mut changes: watch::Receiver<String>, ended: CancellationToken) -> Result<()> {
        let (platform, mut shown) = (&self.account.platform, None);
        let lane = Lane { account: self.account.name.clone(), recipient: Recipient::Chat(self.address.clone()) };
        let mut message = self.app.store.read().await.preview(self.row).await?;
        while !ended.is_cancelled() && matches!(ended.run_until_cancelled(changes.changed()).await, Some(Ok(()))) {
            let text = showable(&changes.borrow_and_update());
            let part = platform.render(&text).into_iter().next().filter(|_| !text.is_empty());
            // It must not overtake what was said before.
            if part == shown || (message.is_none() && self.app.store.read().await.next_in_lane(&lane).await?.is_some())
            {
                continue;
            }
            let (now, pause) = match &part {
                Some(part) => platform
                    .preview(&self.address, message.as_ref(), part)
                    .await
                    .map(|it| (it.message, it.again_after))?,
                None => (None, Duration::ZERO),
            };
            if now != message {
                let mut change = self.app.change().await?;
                let is_wanted = change.db.set_preview(self.row, now.as_ref()).await?;
                let stale = if is_wanted { message.take() } else { now.clone() };
                stale.into_iter().for_each(|stale| change.delete_later(&self.account, self.address.clone(), stale));
                change.commit().await?;
            }
            (message, shown) = (now, part);
            _ = timeout(pause, ended.cancelled()).await;
        }
        Ok(())
    }
}

/// A word that is still growing may be the start of a secret, which is known only once it is whole.
fn showable(so_far: &str) -> String {
    let settled = reply::settled(&secrets::scrub(so_far));
    let is_in_a_word = so_far.ends_with(|c: char| c.is_ascii_graphic());
    settled.trim_end_matches(|c: char| is_in_a_word && c.is_ascii_graphic()).trim_end().to_owned()
}

impl Change<'_> {
    /// The message's preview, if it has one, which is now the caller's to replace or delete.
    pub(super) async fn take_preview(&mut self, waiting: &Waiting) -> Result<Option<MessageId>> {
        if !self.app.account(&waiting.account).is_some_and(|account| account.channel.streaming.0) {
            return Ok(None);
        }
        let preview = self.db.preview(waiting.id).await?;
        Ok(if preview.is_some() && self.db.set_preview(waiting.id, None).await? { preview } else { None })
    }

    pub(super) fn delete_later(&mut self, account: &Account, address: Address, message: MessageId) {
        let platform = account.platform.clone();
        self.afterwards(|_| {
            tokio::spawn(async move {
                let deleted = platform.act(&address, &message, &Action::Delete).await;
                deleted.inspect_err(|error| debug!("cannot delete a preview: {error}"))
            });
        });
    }
}
