//! The way out. All text for a chat enters here, is scrubbed and rendered, and is on disk before it is sent.

mod deliver;

use anyhow::Result;
use chrono::TimeDelta;
pub use deliver::Outbox;
use pinchbot_common::{Address, Button, MessageId};
use tracing::warn;

use crate::{
    app::{Account, Change},
    notice::Notice,
    secrets,
    store::{Lane, Parcel, Recipient},
};

#[derive(Default)]
pub struct Letter {
    pub markdown: String,
    /// Goes on the first part.
    pub reply_to: Option<MessageId>,
    /// Go on the last part.
    pub buttons: Vec<Button>,
}

impl From<Notice<'_>> for Letter {
    fn from(notice: Notice) -> Self {
        Self { markdown: notice.to_string(), ..Self::default() }
    }
}

impl Change<'_> {
    pub async fn say(&mut self, account: &Account, address: &Address, letter: impl Into<Letter>) -> Result<()> {
        self.post(account, Recipient::Chat(address.clone()), letter.into()).await
    }

    /// In the owner's direct chat: on this account if it has an owner, else on another.
    pub async fn tell_owner(&mut self, account: Option<&Account>, letter: impl Into<Letter>) -> Result<()> {
        let (app, grants, letter) = (self.app, self.db.grants().await?, letter.into());
        let others = app.accounts.iter().map(AsRef::as_ref).filter(|other: &&Account| other.is_served);
        match account.into_iter().chain(others).find_map(|it| Some((it, it.owners(&grants).first()?))) {
            Some((account, owner)) => self.post(account, Recipient::Person(owner.clone()), letter).await,
            None => {
                warn!("no one has claimed the bot, so this is only logged: {:?}", letter.markdown);
                Ok(())
            }
        }
    }

    /// Does nothing if the owner has heard just this within the period.
    pub async fn tell_owner_once(&mut self, account: &Account, period: TimeDelta, notice: Notice<'_>) -> Result<()> {
        let letter = Letter::from(notice);
        if self.db.is_news(&letter.markdown, period).await? {
            self.tell_owner(Some(account), letter).await?;
        }
        Ok(())
    }

    async fn post(&mut self, account: &Account, recipient: Recipient, mut letter: Letter) -> Result<()> {
        let lane = Lane { account: account.name.clone(), recipient };
        let mut parts = account.platform.render(&secrets::scrub(&letter.markdown)).into_iter().peekable();
        while let Some(part) = parts.next() {
            let buttons = if parts.peek().is_none() { std::mem::take(&mut letter.buttons) } else { Vec::new() };
            self.db.enqueue(&lane, &Parcel { part, reply_to: letter.reply_to.take(), buttons }).await?;
        }
        self.afterwards(|app| app.wake_lane(lane));
        Ok(())
    }
}
