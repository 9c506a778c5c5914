//! The way out. All text for a chat enters here, is scrubbed and rendered, and is on disk before it is sent.

mod advice;
mod receipts;

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::secrets;
use pinchbot_common::{Address, Body, Button, Trusted};
use pinchbot_store::{Destination, OutboundMessage, OutboundPart, Recipient};
use tracing::warn;

use crate::{account::Account, agent::Agent, app::Change, buttons::Pressed};

pub use self::{
    advice::advise_on_hearing,
    receipts::{close_interaction, receipt, remove_buttons},
};

fn asks_for_approval(buttons: &[Vec<Button>]) -> bool {
    buttons.iter().flatten().any(|button| matches!(Pressed::read(&button.data), Some(Pressed::Approval { .. })))
}

pub async fn say(
    change: &mut Change<'_>,
    account: &Account,
    address: &Address,
    outbound: impl Into<OutboundMessage>,
) -> Result<()> {
    post(change, account, Recipient::Chat(address.clone()), outbound).await
}

/// Where the message was written, and by way of its menu command if it was one.
pub async fn reply_to(
    change: &mut Change<'_>,
    account: &Account,
    message: &Trusted,
    outbound: impl Into<OutboundMessage>,
) -> Result<()> {
    say(
        change,
        account,
        &message.address,
        OutboundMessage { interaction: message.interaction.clone(), ..outbound.into() },
    )
    .await
}

pub async fn tell_owner(
    change: &mut Change<'_>,
    account: &Account,
    outbound: impl Into<OutboundMessage>,
) -> Result<()> {
    tell_owner_of(change, None, Some(account), outbound).await
}

/// The period of a notice that is given only once.
pub const NEVER_AGAIN: TimeDelta = TimeDelta::days(36_500);

/// Does nothing if the owner has heard just this within the period.
pub async fn tell_owner_once(
    change: &mut Change<'_>,
    account: &Account,
    period: TimeDelta,
    notice: String,
) -> Result<()> {
    if change.db.is_news(&notice, period).await? {
        tell_owner(change, account, notice).await?;
    }
    Ok(())
}

/// In the direct chat of the agent's own owner, or else the bot's: on this account if they are there, else on another.
pub async fn tell_owner_of(
    change: &mut Change<'_>,
    agent: Option<&Agent>,
    account: Option<&Account>,
    outbound: impl Into<OutboundMessage>,
) -> Result<()> {
    let grants = change.db.grants().await?;
    let outbound = outbound.into();
    match change.app.find_owner(agent, account, &grants) {
        Some((account, owner)) => post(change, account, Recipient::Person(owner), outbound).await,
        None => {
            warn!("no one has claimed the bot, so this is only logged: {:?}", outbound.markdown);
            Ok(())
        }
    }
}

pub async fn post(
    change: &mut Change<'_>,
    account: &Account,
    recipient: Recipient,
    outbound: impl Into<OutboundMessage>,
) -> Result<()> {
    post_tracked(change, account, recipient, outbound.into()).await.map(drop)
}

/// Returns the ids by which the parts' receipts can be asked for.
pub async fn post_tracked(
    change: &mut Change<'_>,
    account: &Account,
    recipient: Recipient,
    outbound: OutboundMessage,
) -> Result<Vec<i64>> {
    let OutboundMessage {
        markdown,
        enclosures,
        mut reply_to,
        ping,
        mut replaces,
        mut buttons,
        interaction,
        run,
        recording,
    } = outbound;
    let markdown = secrets::scrub(&markdown);
    let mut parts = match &ping {
        Some(ping) => account.platform.render_with_ping(&markdown, ping),
        None => account.platform.render(&markdown),
    };
    let mut ping = ping.map(|ping| ping.person);
    parts.retain(|part| !part.markup.is_empty());
    let mut bodies: Vec<_> = parts.into_iter().map(Body::Text).chain(enclosures).collect();
    // The owner must see the whole of what they approve.
    if !asks_for_approval(&buttons) {
        cut_to_limit(change, account, &recipient, &mut bodies).await?;
    }
    let with_buttons = bodies.iter().rposition(|body| matches!(body, Body::Text(_))).unwrap_or_default();
    let destination = Destination { account: account.name.clone(), recipient };
    let mut parts = Vec::new();
    for (index, body) in bodies.into_iter().enumerate() {
        let buttons = if index == with_buttons { std::mem::take(&mut buttons) } else { Vec::new() };
        let reply_to = reply_to.take();
        let ping = ping.take();
        let replaces = replaces.take();
        let interaction = interaction.clone();
        parts.push(OutboundPart {
            body,
            reply_to,
            ping,
            buttons,
            replaces,
            interaction,
            run,
            recording: recording.clone(),
        });
    }
    let ids = change.db.enqueue(&destination, &parts).await?;
    change.posted.extend(&ids);
    change.afterwards(|app| app.queues.wake_destination(destination));
    Ok(ids)
}

/// The last part then says how many are left out.
async fn cut_to_limit(
    change: &mut Change<'_>,
    account: &Account,
    to: &Recipient,
    bodies: &mut Vec<Body>,
) -> Result<()> {
    let max = change.app.config.settings.limits.parts_per_answer.max(2);
    if bodies.len() > max {
        let language = change.app.recipients_language(&change.db, account, to).await?;
        let notice = language.parts_left_out(bodies.drain(max - 1..).count());
        bodies.extend(account.platform.render(&notice).into_iter().map(Body::Text));
    }
    Ok(())
}
