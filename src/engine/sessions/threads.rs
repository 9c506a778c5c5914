//! Limits how many threads a guest can have the bot open.

use anyhow::Result;
use pinchbot_common::UserId;

use crate::{account::Account, app::App};

/// Counts one more that a guest has had opened, unless they are at the limit.
pub async fn admits_a_thread(app: &App, account: &Account, guest: &UserId) -> Result<bool> {
    let max = app.config.settings.limits.guest_turns_per_minute;
    app.store.read().admit(&format!("{} threads", account.name), guest, max).await
}
