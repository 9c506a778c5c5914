//! Waiting for what has been posted to go out, and tidying up after a command or a press.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use pinchbot_common::{Action, MessageId, Trusted};
use pinchbot_store::{Destination, Recipient};
use tokio::time::{Instant, timeout_at};
use tracing::debug;

use crate::{
    account::Account,
    app::{App, Change},
};

/// A platform gives up on a menu command by itself after this long.
const MAX_WAIT: Duration = Duration::from_secs(15 * 60);

/// The message's id, or the reason for refusing it. `None` if the part still waits after `patience`.
pub async fn receipt(app: &App, id: i64, timeout: Duration) -> Result<Option<Result<MessageId, String>>> {
    let deadline = Instant::now() + timeout;
    loop {
        let delivery = app.queues.delivered.notified();
        let receipt = app.store.read().receipt(id).await?;
        if receipt.is_some() || Instant::now() >= deadline {
            return Ok(receipt);
        }
        // Another node may be the one that sends it.
        let look_again = if app.store.is_shared() { Instant::now() + Duration::from_millis(100) } else { deadline };
        _ = timeout_at(look_again, delivery).await;
    }
}

/// Once the chat's parts are out, takes away the sign that a menu command awaits its answer, if it got none.
pub fn close_interaction(change: &mut Change<'_>, account: &Arc<Account>, message: &Trusted) {
    let Some(interaction) = message.interaction.clone() else { return };
    let destination =
        Destination { account: account.name.clone(), recipient: Recipient::Chat(message.address.clone()) };
    let platform = account.platform.clone();
    let close = |app: Arc<App>| async move {
        loop {
            let Some(next) = app.store.read().next_unsent(&destination).await? else { break };
            if receipt(&app, next.id, MAX_WAIT).await?.is_none() {
                break;
            }
        }
        anyhow::Ok(platform.dismiss(&interaction).await?)
    };
    change.afterwards(|app| {
        let closing = close(app.clone());
        tokio::spawn(async { closing.await.inspect_err(|error| debug!("cannot close a command: {error:#}")) });
    });
}

/// Takes the buttons off the message on which one was pressed, once the change is committed.
pub fn remove_buttons(change: &mut Change<'_>, account: &Account, press: &Trusted) {
    let platform = account.platform.clone();
    let address = press.address.clone();
    let message = press.reply_to.as_ref().map_or(&press.message, |it| &it.message).clone();
    change.afterwards(|_| {
        tokio::spawn(async move {
            if let Err(error) = platform.act(&address, &message, &Action::RemoveButtons).await {
                debug!("cannot remove buttons: {error}");
            }
        });
    });
}
