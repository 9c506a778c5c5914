//! Tells the owner what their press of a button has done.

use anyhow::Result;
use pinchbot_common::Trusted;
use pinchbot_store::Recipient;

use crate::{
    account::{Account, AccountKind},
    app::Change,
    outbox,
};

/// Sends it to the owner's direct chat. The console has one for each agent, so there it goes where they pressed.
pub(super) async fn answer_press(
    change: &mut Change<'_>,
    account: &Account,
    press: &Trusted,
    notice: String,
) -> Result<()> {
    let recipient = match account.kind() {
        AccountKind::Console => Recipient::Chat(press.address.clone()),
        _ => Recipient::Person(press.sender.id.clone()),
    };
    outbox::post(change, account, recipient, notice).await
}
