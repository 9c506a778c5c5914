//! Shows an answer while it is being written. The preview is only a sign: the answer still goes through the outbox, and
//! takes its place. Its id is on disk, so that none is left behind by a crash.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use pinchbot_base::{
    scope::{Scope, SessionKey},
    secrets,
};
use pinchbot_common::{Address, MessageId, markdown::reveal_links, reply};
use pinchbot_store::{Destination, Lock, Recipient};
use tokio::{sync::watch, task::JoinHandle, time::timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use tracing::debug;

use super::Turn;
use crate::{account::Account, app::App, sessions};

/// How long an answer waits for a preview that is on its way.
const PREVIEW_TIMEOUT: Duration = Duration::from_secs(5);
/// The wait after a look that found nothing new to show. Each look parses the whole text.
const MIN_PREVIEW_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Stream {
    written: watch::Sender<Written>,
    previewer: Arc<Previewer>,
    task: JoinHandle<()>,
    until_dropped: DropGuard,
}

#[derive(Default)]
struct Written {
    /// Counts the times that the model has started over: after a tool, or a failure.
    attempt: u32,
    text: String,
}

struct Previewer {
    app: Arc<App>,
    account: Arc<Account>,
    address: Address,
    session: SessionKey,
    row: i64,
    /// In private, a preview hides no address behind a label, since it is not known yet which are made up.
    shows_addresses: bool,
}

pub(super) fn start_stream(turn: &Turn, address: Address) -> Option<Stream> {
    if !turn.account.channel.streaming.0 || turn.lead.envelope.trusted.interaction.is_some() {
        return None;
    }
    let shows_addresses = turn.context.scope == Scope::Private;
    let previewer = Arc::new(Previewer {
        app: turn.app.clone(),
        account: turn.account.clone(),
        address,
        session: turn.session.clone(),
        row: turn.lead.id,
        shows_addresses,
    });
    let (written, changes) = watch::channel(Written::default());
    let ended = CancellationToken::new();
    let until_dropped = ended.clone().drop_guard();
    let follower = previewer.clone();
    let task = tokio::spawn(async move {
        follower.follow(changes, ended).await.unwrap_or_else(|error| debug!("no more previews: {error:#}"));
    });
    Some(Stream { written, previewer, task, until_dropped })
}

impl Stream {
    /// Takes all that the model has written so far, which either extends what it had or is empty.
    pub fn show(&self, so_far: &str) {
        self.written.send_if_modified(|Written { attempt, text }| {
            let before = text.len();
            match so_far.get(before..) {
                Some(more) => text.push_str(more),
                None => (*attempt, *text) = (*attempt + 1, so_far.to_owned()),
            }
            text.len() != before
        });
    }

    /// An edit that is still on its way could land on top of the answer, which then must not take the preview's place.
    pub async fn finish(self) {
        drop(self.until_dropped);
        if timeout(PREVIEW_TIMEOUT, self.task).await.is_err() {
            self.previewer.keep(None).await.unwrap_or_else(|error| debug!("cannot drop a preview: {error:#}"));
        }
    }
}

impl Previewer {
    async fn follow(&self, mut changes: watch::Receiver<Written>, ended: CancellationToken) -> Result<()> {
        let platform = &self.account.platform;
        let destination =
            Destination { account: self.account.name.clone(), recipient: Recipient::Chat(self.address.clone()) };
        let mut attempt = None;
        let mut shown = None;
        let mut message = self.app.store.read().preview(self.row).await?;
        loop {
            let is_live = matches!(ended.run_until_cancelled(changes.changed()).await, Some(Ok(())));
            // Other messages may have followed the preview of an earlier attempt, and the answer belongs below them.
            let latest = Some(changes.borrow().attempt);
            let text = is_live.then(|| showable(&changes.borrow().text));
            if std::mem::replace(&mut attempt, latest) != latest || text.as_deref() == Some("") {
                shown = None;
                if message.take().is_some() {
                    self.keep(None).await?;
                }
            }
            let Some(text) = text.filter(|_| !ended.is_cancelled()) else { return Ok(()) };
            let text = if self.shows_addresses { reveal_links(&text, |_| false) } else { text };
            let part = platform.render(&text).into_iter().next().filter(|_| !text.is_empty());
            let mut pause = MIN_PREVIEW_INTERVAL;
            // A new preview waits for the outbox, so that it does not overtake what was said before.
            if let Some(part) = part.filter(|part| Some(part) != shown.as_ref())
                && (message.is_some() || self.app.store.read().next_unsent(&destination).await?.is_none())
            {
                let preview = platform.preview(&self.address, message.as_ref(), &part).await?;
                if preview.message != message {
                    self.keep(preview.message.as_ref()).await?;
                }
                message = preview.message;
                shown = Some(part);
                pause = preview.again_after;
            }
            _ = timeout(pause, ended.cancelled()).await;
        }
    }

    /// Makes this the preview on record, and deletes the one that is thereby left over.
    async fn keep(&self, preview: Option<&MessageId>) -> Result<()> {
        let mut change = self.app.change_with(Lock::Session(&self.session)).await?;
        let before = change.db.preview(self.row).await?;
        let stale = if change.db.set_preview(self.row, preview).await? { before } else { preview.cloned() };
        stale
            .into_iter()
            .for_each(|stale| sessions::delete_later(&mut change, &self.account, self.address.clone(), stale));
        change.commit().await
    }
}

/// A word that is still growing may be the start of a secret, which is known only once it is whole.
fn showable(so_far: &str) -> String {
    let settled = reply::settled(&secrets::scrub(so_far));
    let is_in_a_word = so_far.ends_with(|c: char| c.is_ascii_graphic());
    settled.trim_end_matches(|c: char| is_in_a_word && c.is_ascii_graphic()).trim_end().to_owned()
}
