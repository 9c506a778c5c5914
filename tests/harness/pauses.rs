//! Lets time pass in a chat, by moving the stored times back.

use chrono::Utc;

use super::{Bot, eventually};

impl Bot {
    /// As if each chat had only just been used, so that its next turn is sent the whole history.
    pub async fn undo_pauses(&self) {
        self.run_sql(&format!("UPDATE sessions SET active_at = {}", Utc::now().timestamp_millis())).await;
    }

    /// As if no one had spoken for so long, and no bot had been running meanwhile.
    pub async fn pause_unnoticed(&self, minutes: i64) {
        self.wait_until_at_rest().await;
        let sql = format!("UPDATE sessions SET active_at = active_at - {}, summarise_at = NULL", minutes * 60_000);
        self.run_sql(&sql).await;
    }

    /// Brings each summary that waits for a silence forward to now, without waiting for it.
    pub async fn begin_silence(&self) {
        self.wait_until_at_rest().await;
        self.run_sql("UPDATE sessions SET summarise_at = 1 WHERE summarise_at IS NOT NULL").await;
    }

    /// As if no one had spoken for so long. Returns once the bot has done what it does in such a pause.
    pub async fn pause(&self, minutes: i64) {
        self.begin_silence().await;
        let due = "SELECT count(*) FROM sessions WHERE summarise_at IS NOT NULL";
        eventually("the summaries to begin", async || self.count_rows(due).await == 0).await;
        self.pause_unnoticed(minutes).await;
    }
}
