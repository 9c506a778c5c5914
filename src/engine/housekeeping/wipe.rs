//! Empties SQLite's write-ahead log after an edit or a deletion, since the log still holds the old words.

use std::time::Duration;

use tokio::time::sleep;
use tracing::error;

use crate::app::App;

/// Deletions that come in a row share one wipe.
const PAUSE: Duration = Duration::from_secs(1);
/// Each try that another process blocks, such as a backup, holds up the writers for a few seconds.
const PAUSE_WHEN_BLOCKED: Duration = Duration::from_secs(60);
/// The hourly clean-up then asks again.
const MAX_TRIES: usize = 5;

pub(super) async fn wipe_when_asked(app: &App) {
    loop {
        app.wipe.notified().await;
        sleep(PAUSE).await;
        for _ in 0..MAX_TRIES {
            match app.store.read().empty_log().await {
                Ok(true) => break,
                Ok(false) => {}
                Err(error) => error!("cannot wipe what was deleted: {error:#}"),
            }
            sleep(PAUSE_WHEN_BLOCKED).await;
        }
    }
}
