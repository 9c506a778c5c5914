//! What each watch has last found, and when it is to be checked.

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::{
    OutputChange,
    db::{Db, storable, time},
};

/// How a watch stands between two checks.
pub struct WatchState {
    /// When it was given its command or address.
    pub set_at: DateTime<Utc>,
    pub checked_at: Option<DateTime<Utc>>,
    /// Why the last check failed, if it did.
    pub failure: Option<String>,
    /// The owner has been told that it fails.
    pub is_told: bool,
}

impl Db {
    /// Starts afresh, with nothing to compare with. The result of a check that is under way will be dropped.
    pub async fn begin_watch(&mut self, job: i64, at: DateTime<Utc>) -> Result<()> {
        self.end_watch(job).await?;
        let sql = "INSERT INTO watches (job, set_at) VALUES ($1, $2)";
        self.link.execute(sql, &[&job, &at.timestamp_millis()]).await.map(drop)
    }

    pub async fn end_watch(&mut self, job: i64) -> Result<()> {
        self.link.execute("DELETE FROM watches WHERE job = $1", &[&job]).await.map(drop)
    }

    pub async fn watch_state(&self, job: i64) -> Result<Option<WatchState>> {
        let sql = "SELECT set_at, checked_at, failure, is_told FROM watches WHERE job = $1";
        let read = |(set_at, checked_at, failure, is_told): (i64, Option<i64>, _, i64)| WatchState {
            set_at: time(set_at),
            checked_at: checked_at.map(time),
            failure,
            is_told: is_told != 0,
        };
        Ok(self.link.row(sql, &[&job]).await?.map(read))
    }

    /// Does nothing while a check waits or is under way.
    pub async fn queue_check(&mut self, job: i64, at: DateTime<Utc>) -> Result<()> {
        let sql = "UPDATE watches SET check_at = $2 WHERE job = $1 AND check_at IS NULL";
        self.link.execute(sql, &[&job, &at.timestamp_millis()]).await.map(drop)
    }

    pub async fn cancel_check(&mut self, job: i64) -> Result<()> {
        self.link.execute("UPDATE watches SET check_at = NULL WHERE job = $1", &[&job]).await.map(drop)
    }

    pub async fn next_check_at(&self) -> Result<Option<DateTime<Utc>>> {
        let sql = "SELECT check_at FROM watches WHERE check_at IS NOT NULL ORDER BY check_at LIMIT 1";
        Ok(self.link.value(sql, &[]).await?.map(time))
    }

    /// Takes the checks that are due, the earliest first, and returns their jobs. No one else takes them before `until`.
    pub async fn take_checks(&mut self, at: DateTime<Utc>, until: DateTime<Utc>, max: i64) -> Result<Vec<i64>> {
        self.assert_everything_is_locked();
        let sql = "UPDATE watches SET check_at = $2
                   WHERE job IN (SELECT job FROM watches WHERE check_at <= $1 ORDER BY check_at, job LIMIT $3)
                   RETURNING job";
        self.link.column(sql, &[&at.timestamp_millis(), &until.timestamp_millis(), &max]).await
    }

    /// For checks that were queued or taken while the clock was ahead.
    pub async fn bring_checks_forward(&mut self, latest: DateTime<Utc>) -> Result<()> {
        let sql = "UPDATE watches SET check_at = $1 WHERE check_at > $1";
        self.link.execute(sql, &[&latest.timestamp_millis()]).await.map(drop)
    }

    /// Ends the check that was taken until this time. `false` if it has been cancelled, or taken by someone else.
    pub async fn end_check(&mut self, job: i64, until: DateTime<Utc>, at: DateTime<Utc>) -> Result<bool> {
        let sql = "UPDATE watches SET check_at = NULL, checked_at = $3 WHERE job = $1 AND check_at = $2";
        Ok(self.link.execute(sql, &[&job, &until.timestamp_millis(), &at.timestamp_millis()]).await? > 0)
    }

    pub async fn set_watch_failure(&mut self, job: i64, failure: Option<&str>, is_told: bool) -> Result<()> {
        let sql = "UPDATE watches SET failure = $2, is_told = $3 WHERE job = $1";
        self.link.execute(sql, &[&job, &failure.map(storable), &i64::from(is_told)]).await.map(drop)
    }

    /// `None` until a check has succeeded.
    pub async fn watch_output(&self, job: i64) -> Result<Option<String>> {
        self.link.value("SELECT output FROM watches WHERE job = $1 AND output IS NOT NULL", &[&job]).await
    }

    /// `run` is the one that reports the change. A first output has none.
    pub async fn set_watch_output(&mut self, job: i64, output: &str, run: Option<i64>) -> Result<()> {
        let sql = "UPDATE watches SET output_before = output, output = $2, run = $3 WHERE job = $1";
        self.link.execute(sql, &[&job, &storable(output), &run]).await.map(drop)
    }

    /// The change that this run is to report.
    pub async fn change_for_run(&self, run: i64) -> Result<Option<OutputChange>> {
        let sql = "SELECT output_before, output FROM watches
                   WHERE job = (SELECT job FROM runs WHERE id = $1) AND run = $1";
        Ok(self.link.row(sql, &[&run]).await?.map(|(old, new)| OutputChange { old, new }))
    }

    /// For a run that did not get its change to the chat. The next check then finds that change again.
    pub async fn take_back_change(&mut self, run: i64) -> Result<()> {
        let sql = "UPDATE watches SET output = output_before, output_before = NULL, run = NULL
                   WHERE job = (SELECT job FROM runs WHERE id = $1) AND run = $1";
        self.link.execute(sql, &[&run]).await.map(drop)
    }
}
