//! Scheduled jobs and their latest runs. Only a recorded run moves a job's next time.

use anyhow::Result;
use chrono::{DateTime, NaiveDate, Utc};
use pinchbot_base::scope::SessionKey;

use crate::{
    Job, Run,
    db::{Db, Json, now, storable, time, to_json},
    types::{DamagedRow, Destination, JobPlan, OutboundPart},
};

const RUNS_KEPT: i64 = 20;
/// So that a long queue for one chat does not slow the jobs of others.
const MAX_PARTS_LOOKED_AT: i64 = 100;

type Row = (i64, Option<i64>, i64, Json<JobPlan>);

impl Db {
    fn read_job(&self, (id, next_at, paused, plan): Row) -> Option<Job> {
        let plan = self.readable(plan, || DamagedRow::Job(id))?;
        Some(Job { id, next_at: next_at.map(time), is_paused: paused != 0, plan })
    }

    pub async fn add_job(&mut self, plan: &JobPlan, next_at: DateTime<Utc>) -> Result<i64> {
        let sql = "INSERT INTO jobs (chat, plan, next_at, changed_at) VALUES ($1, $2, $3, $4) RETURNING id";
        let chat = plan.origin.chat();
        let next_at = next_at.timestamp_millis();
        Ok(self.link.value(sql, &[&chat.as_str(), &to_json(plan)?, &next_at, &now()]).await?.unwrap_or_default())
    }

    pub async fn save_job(&mut self, job: &Job) -> Result<()> {
        self.assert_everything_is_locked();
        let sql = "UPDATE jobs SET plan = $2, next_at = $3, paused = $4, changed_at = $5 WHERE id = $1";
        let next_at = job.next_at.map(|at| at.timestamp_millis());
        let paused = i64::from(job.is_paused);
        self.link.execute(sql, &[&job.id, &to_json(&job.plan)?, &next_at, &paused, &now()]).await.map(drop)
    }

    /// Without reading it. One that is done stays so.
    pub async fn pause_job(&mut self, id: i64) -> Result<()> {
        let sql = "UPDATE jobs SET next_at = NULL, paused = 1 WHERE id = $1 AND next_at IS NOT NULL";
        self.link.execute(sql, &[&id]).await.map(drop)
    }

    /// Without reading it. It is then counted nowhere, and expires like any job that is done.
    pub(crate) async fn end_job(&mut self, id: i64) -> Result<()> {
        let sql = "UPDATE jobs SET next_at = NULL, paused = 0, changed_at = $2 WHERE id = $1 AND (next_at IS NOT NULL OR paused <> 0)";
        self.link.execute(sql, &[&id, &now()]).await.map(drop)
    }

    pub async fn remove_job(&mut self, id: i64) -> Result<()> {
        self.link.execute("DELETE FROM jobs WHERE id = $1", &[&id]).await.map(drop)
    }

    pub async fn job(&self, id: i64) -> Result<Option<Job>> {
        let row = self.link.row("SELECT id, next_at, paused, plan FROM jobs WHERE id = $1", &[&id]).await?;
        Ok(row.and_then(|row| self.read_job(row)))
    }

    pub async fn job_of_run(&self, run: i64) -> Result<Option<Job>> {
        let sql = "SELECT id, next_at, paused, plan FROM jobs WHERE id = (SELECT job FROM runs WHERE id = $1)";
        Ok(self.link.row(sql, &[&run]).await?.and_then(|row| self.read_job(row)))
    }

    /// Those that are not done, of the chats whose keys lie in this range, in the order of chat and id.
    pub async fn jobs(&self, first: &SessionKey, last: &SessionKey, max: u32) -> Result<Vec<Job>> {
        let sql = "SELECT id, next_at, paused, plan FROM jobs
                   WHERE chat >= $1 AND chat <= $2 AND (next_at IS NOT NULL OR paused <> 0) ORDER BY chat, id LIMIT $3";
        // Damaged rows must not use up the limit, by which a room's jobs are counted.
        let mut damaged = 0;
        loop {
            let rows = self.link.rows(sql, &[&first.as_str(), &last.as_str(), &(i64::from(max) + damaged)]).await?;
            let count = rows.len();
            let jobs: Vec<_> = rows.into_iter().filter_map(|row| self.read_job(row)).collect();
            let left_out = i64::try_from(count - jobs.len())?;
            if left_out <= damaged {
                return Ok(jobs);
            }
            damaged = left_out;
        }
    }

    /// How many [`Db::jobs`] would find.
    pub async fn count_jobs(&self, first: &SessionKey, last: &SessionKey) -> Result<i64> {
        let sql = "SELECT count(*) FROM jobs WHERE chat >= $1 AND chat <= $2 AND (next_at IS NOT NULL OR paused <> 0)";
        Ok(self.link.value(sql, &[&first.as_str(), &last.as_str()]).await?.unwrap_or_default())
    }

    /// The earliest first, but for the first `skip`. A damaged one is `None`.
    pub async fn due_jobs(&self, at: DateTime<Utc>, skip: i64, max: i64) -> Result<Vec<Option<Job>>> {
        let sql =
            "SELECT id, next_at, paused, plan FROM jobs WHERE next_at <= $1 ORDER BY next_at, id LIMIT $2 OFFSET $3";
        let rows = self.link.rows(sql, &[&at.timestamp_millis(), &max, &skip]).await?;
        Ok(rows.into_iter().map(|row| self.read_job(row)).collect())
    }

    /// Those with a next run that were saved later than `at`, each with the time of that.
    pub async fn jobs_saved_after(&self, at: DateTime<Utc>) -> Result<Vec<(Job, DateTime<Utc>)>> {
        let sql = "SELECT id, next_at, paused, plan, changed_at FROM jobs WHERE changed_at > $1 AND next_at > $1";
        let read =
            |(id, next_at, paused, plan, saved_at)| Some((self.read_job((id, next_at, paused, plan))?, time(saved_at)));
        Ok(self.link.rows(sql, &[&at.timestamp_millis()]).await?.into_iter().filter_map(read).collect())
    }

    /// Counts one more of a guest's reminders, and returns how many the day has now had.
    pub async fn count_reminder(&mut self, guest: &str, day: NaiveDate) -> Result<i64> {
        let sql = "INSERT INTO reminder_counts (guest, day, reminders, changed_at) VALUES ($1, $2, 1, $3)
                   ON CONFLICT (guest) DO UPDATE SET day = $2, changed_at = $3,
                   reminders = 1 + CASE WHEN reminder_counts.day = $2 THEN reminder_counts.reminders ELSE 0 END
                   RETURNING reminders";
        Ok(self.link.value(sql, &[&guest, &day.to_string(), &now()]).await?.unwrap_or_default())
    }

    pub async fn next_job_at(&self, skip: i64) -> Result<Option<DateTime<Utc>>> {
        let sql = "SELECT next_at FROM jobs WHERE next_at IS NOT NULL ORDER BY next_at LIMIT 1 OFFSET $1";
        Ok(self.link.value(sql, &[&skip]).await?.map(time))
    }

    pub async fn begin_run(&mut self, job: i64, at: DateTime<Utc>, outcome: &str) -> Result<i64> {
        let sql = "DELETE FROM runs WHERE job = $1 AND id <= (SELECT id FROM runs WHERE job = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)";
        self.link.execute(sql, &[&job, &(RUNS_KEPT - 1)]).await?;
        let sql = "INSERT INTO runs (job, ran_at, outcome) VALUES ($1, $2, $3) RETURNING id";
        Ok(self.link.value(sql, &[&job, &at.timestamp_millis(), &outcome]).await?.unwrap_or_default())
    }

    /// Returns the run's job, if that is still there.
    pub async fn end_run(&mut self, run: i64, outcome: &str, has_failed: bool) -> Result<Option<i64>> {
        let sql = "UPDATE runs SET outcome = $2, failed = $3 WHERE id = $1 RETURNING job";
        self.link.value(sql, &[&run, &storable(outcome), &i64::from(has_failed)]).await
    }

    /// Whether what the run had to say still waits to be sent.
    pub async fn is_undelivered(&self, run: i64, destination: &Destination) -> Result<bool> {
        let sql = "SELECT parcel FROM outbox
                   WHERE account = $1 AND recipient = $2 AND state = 'pending' ORDER BY id DESC LIMIT $3";
        let parts: Vec<Json<OutboundPart>> = self
            .link
            .column(sql, &[&destination.account, &to_json(&destination.recipient)?, &MAX_PARTS_LOOKED_AT])
            .await?;
        Ok(parts.into_iter().filter_map(|part| part.0).any(|part| part.run == Some(run)))
    }

    /// So that a job that is resumed starts with a clean slate.
    pub async fn forgive_runs(&mut self, job: i64) -> Result<()> {
        self.link.execute("UPDATE runs SET failed = 0 WHERE job = $1", &[&job]).await.map(drop)
    }

    /// Newest first.
    pub async fn runs(&self, job: i64) -> Result<Vec<Run>> {
        let sql = "SELECT id, ran_at, outcome, failed FROM runs WHERE job = $1 ORDER BY id DESC";
        let read =
            |(id, at, outcome, failed): (_, _, _, i64)| Run { id, at: time(at), outcome, has_failed: failed != 0 };
        Ok(self.link.rows(sql, &[&job]).await?.into_iter().map(read).collect())
    }
}
