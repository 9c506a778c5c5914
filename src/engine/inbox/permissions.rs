//! Tells the owner of a permission that the bot lacks in a chat.

use std::sync::Arc;

use chrono::TimeDelta;
use pinchbot_common::{Address, ChatId};
use tracing::error;

use crate::{account::Account, app::App, names, notice::plain, outbox::tell_owner};

/// Once a month at most, for each chat and switch.
pub(super) fn report_missing(app: &Arc<App>, account: &Arc<Account>, chat: &ChatId, advice: &str) {
    const PERIOD: TimeDelta = TimeDelta::days(30);
    let topic = format!("permission {} {chat} {advice}", account.name);
    let app = app.clone();
    let account = account.clone();
    let address = Address::from(chat.clone());
    let advice = advice.to_owned();
    let advising = async move {
        // Each ack in that chat fails, and a read holds up no writer.
        if !app.store.read().would_be_news(&topic, PERIOD).await? {
            return Ok(());
        }
        let mut change = app.change().await?;
        if change.db.is_news(&topic, PERIOD).await? {
            let language = app.owners_language(None);
            let chat = language.name_with_id(&names::of_address(&change.db, &account.name, &address).await?);
            let notice =
                language.permission_missing(&plain(&account.title()), &chat, &plain(&language.reason(&advice)));
            tell_owner(&mut change, &account, notice).await?;
        }
        change.commit().await
    };
    tokio::spawn(async { advising.await.inspect_err(|error| error!("cannot advise the owner: {error:#}")) });
}
