//! The way out. All text for a chat enters here, is scrubbed and rendered, and is on disk before it is sent.

mod deliver;
mod duty;
mod receipts;
mod stuck;

use anyhow::Result;
use chrono::TimeDelta;
pub use deliver::Outbox;
use pinchbot_base::secrets;
use pinchbot_common::{Address, Body, Button, Trusted};
use pinchbot_store::OutboundMessage;
use pinchbot_store::{Destination, OutboundPart, Recipient};
use tracing::warn;

use crate::{
    app::{Account, Agent, Change},
    gate::Pressed,
};

fn asks_for_approval(buttons: &[Vec<Button>]) -> bool {
    buttons.iter().flatten().any(|button| matches!(Pressed::read(&button.data), Some(Pressed::Approval { .. })))
}

impl Change<'_> {
    pub async fn say(
        &mut self,
        account: &Account,
        address: &Address,
        outbound: impl Into<OutboundMessage>,
    ) -> Result<()> {
        self.post(account, Recipient::Chat(address.clone()), outbound).await
    }

    /// Where the message was written, and by way of its menu command if it was one.
    pub async fn answer(
        &mut self,
        account: &Account,
        message: &Trusted,
        outbound: impl Into<OutboundMessage>,
    ) -> Result<()> {
        self.say(
            account,
            &message.address,
            OutboundMessage { interaction: message.interaction.clone(), ..outbound.into() },
        )
        .await
    }

    pub async fn tell_owner(&mut self, account: &Account, outbound: impl Into<OutboundMessage>) -> Result<()> {
        self.tell_owner_of(None, Some(account), outbound).await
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
        outbound: impl Into<OutboundMessage>,
    ) -> Result<()> {
        let grants = self.db.grants().await?;
        let outbound = outbound.into();
        match self.app.find_owner(agent, account, &grants) {
            Some((account, owner)) => self.post(account, Recipient::Person(owner), outbound).await,
            None => {
                warn!("no one has claimed the bot, so this is only logged: {:?}", outbound.markdown);
                Ok(())
            }
        }
    }

    pub async fn post(
        &mut self,
        account: &Account,
        recipient: Recipient,
        outbound: impl Into<OutboundMessage>,
    ) -> Result<()> {
        self.post_tracked(account, recipient, outbound.into()).await.map(drop)
    }

    /// Returns the ids by which the parts' receipts can be asked for.
    pub async fn post_tracked(
        &mut self,
        account: &Account,
        recipient: Recipient,
        outbound: OutboundMessage,
    ) -> Result<Vec<i64>> {
        let OutboundMessage { markdown, enclosures, mut reply_to, mut replaces, mut buttons, interaction, run } =
            outbound;
        let mut parts = account.platform.render(&secrets::scrub(&markdown));
        parts.retain(|part| !part.markup.is_empty());
        let mut bodies: Vec<_> = parts.into_iter().map(Body::Text).chain(enclosures).collect();
        // The owner must see the whole of what they approve.
        if !asks_for_approval(&buttons) {
            self.cut_to_limit(account, &mut bodies);
        }
        let with_buttons = bodies.iter().rposition(|body| matches!(body, Body::Text(_))).unwrap_or_default();
        let destination = Destination { account: account.name.clone(), recipient };
        let mut parts = Vec::new();
        for (index, body) in bodies.into_iter().enumerate() {
            let buttons = if index == with_buttons { std::mem::take(&mut buttons) } else { Vec::new() };
            let reply_to = reply_to.take();
            let replaces = replaces.take();
            let interaction = interaction.clone();
            parts.push(OutboundPart { body, reply_to, buttons, replaces, interaction, run });
        }
        let ids = self.db.enqueue(&destination, &parts).await?;
        self.posted.extend(&ids);
        self.afterwards(|app| app.wake_destination(destination));
        Ok(ids)
    }

    /// The last part then says how many are left out.
    fn cut_to_limit(&self, account: &Account, bodies: &mut Vec<Body>) {
        let max = self.app.config.settings.limits.parts_per_answer.max(2);
        if bodies.len() > max {
            let notice = self.app.language.parts_left_out(bodies.drain(max - 1..).count());
            bodies.extend(account.platform.render(&notice).into_iter().map(Body::Text));
        }
    }
}
