//! Fills the record from what was stored before there was one, and from imported histories.
//!
//! It goes a few rows at a time, and each step saves its place together with its messages. So it goes on after a
//! crash, and of several nodes that take the same step only one saves it.

mod from_history;
mod from_inbox;
mod released_format;

use anyhow::Result;

use crate::app::App;

/// Returns once nothing is left to read.
pub async fn backfill(app: &App) -> Result<()> {
    while let Some(backfill) = app.store.read().next_backfill().await? {
        match backfill.session.clone() {
            None => from_inbox::read_some(app, backfill).await?,
            Some(session) => from_history::read_all(app, &session, backfill).await?,
        }
    }
    Ok(())
}
