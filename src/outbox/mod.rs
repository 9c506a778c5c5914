//! The way out. All text for a chat enters here, is scrubbed and rendered, and is on disk before it is sent.

mod deliver;

use anyhow::Result;
use chrono::TimeDelta;
pub use deliver::Outbox;
use pinchbot_common::{Address, Button, MessageId};
use tracing::warn;

use crate::{
    app::{Account, Agent, Change},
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
    /// The run of a job that has failed if this is refused.
    pub run: Option<i64>,
}

impl From<String> for Letter {
    fn from(markdown: String) -> Self {
        Self { markdown, ..Self::default() }
    }
}

impl Change<'_> {
    pub async fn say(&mut self, account: &Account, address: &Address, letter: impl Into<Letter>) -> Result<()> {
        self.post(account, Recipient::Chat(address.clone()), letter).await
    }

    pub async fn tell_owner(&mut self, account: &Account, letter: impl Into<Letter>) -> Result<()> {
        self.tell_owner_of(None, Some(account), letter).await
    }

    /// Does nothing if the owner has heard just this within the period.
    pub async fn tell_owner_once(&mut self, account: &Account, period: TimeDelta, notice: String) -> Result<()> {
        if self.db.is_news(&notice, period).await? {
            self.tell_owner(account, notice).await?;
        }
        Ok(())
    }

    /// In the direct chat of the agent's own owner, or else the bot's: on this account if they are there, else on another.
    pub async fn tell_owner_of(
        &mut self,
        agent: Option<&Agent>,
        account: Option<&Account>,
        letter: impl Into<Letter>,
    ) -> Result<()> {
        let (grants, letter) = (self.db.grants().await?, letter.into());
        match self.app.find_owner(agent, account, &grants) {
            Some((account, owner)) => self.post(account, Recipient::Person(owner), letter).await,
            None => {
                warn!("no one has claimed the bot, so this is only logged: {:?}", letter.markdown);
                Ok(())
            }
        }
    }

    pub async fn post(&mut self, account: &Account, recipient: Recipient, letter: impl Into<Letter>) -> Result<()> {
        let mut letter = letter.into();
        let lane = Lane { account: account.name.clone(), recipient };
        let mut parts = account.platform.render(&secrets::scrub(&letter.markdown)).into_iter().peekable();
        while let Some(part) = parts.next() {
            let buttons = if parts.peek().is_none() { std::mem::take(&mut letter.buttons) } else { Vec::new() };
            self.db
                .enqueue(&lane, &Parcel { part, reply_to: letter.reply_to.take(), buttons, run: letter.run })
                .await?;
        }
        self.afterwards(|app| app.wake_lane(lane));
        Ok(())
    }
}
