//! Advises the owner when a platform keeps a group's messages from the bot.

use std::sync::Arc;

use chrono::TimeDelta;
use pinchbot_common::ChatId;
use tracing::error;

use super::tell_owner;
use crate::{
    account::Account,
    app::{App, Change},
    notice::plain,
};

/// Tells the owner if the platform would keep the group's messages, and so the bot's name, from it.
pub fn advise_on_hearing(change: &mut Change<'_>, account: &Arc<Account>, chat: &ChatId) {
    if !account.is_served {
        return;
    }
    let account = account.clone();
    let chat = chat.clone();
    let advise = |app: Arc<App>| async move {
        let Some(advice) = account.platform.visibility_advice(&chat).await else { return Ok(()) };
        let mut change = app.change().await?;
        if change.db.is_news(&format!("hearing {} {chat}", account.name), TimeDelta::minutes(10)).await? {
            tell_owner(&mut change, &account, plain(&app.owners_language(None).reason(&advice))).await?;
        }
        change.commit().await
    };
    change.afterwards(|app| {
        let advising = advise(app.clone());
        tokio::spawn(async { advising.await.inspect_err(|error| error!("cannot advise the owner: {error:#}")) });
    });
}
