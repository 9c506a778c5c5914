//! What each job's prompt has last sent to its chat. Its next run is shown that.

use anyhow::Result;
use chrono::{DateTime, Utc};
use pinchbot_base::scope::SessionKey;

use crate::db::{Db, now, storable, time};

/// The last answer of a job.
pub struct JobResult {
    pub text: String,
    pub sent_at: DateTime<Utc>,
    /// Outside text had reached the turn that wrote it.
    pub is_exposed: bool,
}

impl Db {
    /// Does nothing if the run's job is gone.
    pub async fn save_job_result(&mut self, run: i64, text: &str, is_exposed: bool) -> Result<()> {
        let sql =
            "INSERT INTO job_results (job, sent_at, is_exposed, text) SELECT job, $2, $3, $4 FROM runs WHERE id = $1
                   ON CONFLICT (job) DO UPDATE SET sent_at = $2, is_exposed = $3, text = $4";
        self.link.execute(sql, &[&run, &now(), &i64::from(is_exposed), &storable(text)]).await.map(drop)
    }

    pub async fn job_result(&self, job: i64) -> Result<Option<JobResult>> {
        let sql = "SELECT text, sent_at, is_exposed FROM job_results WHERE job = $1";
        let read = |(text, sent_at, is_exposed): (_, _, i64)| JobResult {
            text,
            sent_at: time(sent_at),
            is_exposed: is_exposed != 0,
        };
        Ok(self.link.row(sql, &[&job]).await?.map(read))
    }

    /// The chat's jobs whose last result an exposed turn wrote.
    pub async fn jobs_with_exposed_results(&self, chat: &SessionKey) -> Result<Vec<i64>> {
        let sql = "SELECT job FROM job_results JOIN jobs ON id = job WHERE chat = $1 AND is_exposed <> 0";
        self.link.column(sql, &[&chat.as_str()]).await
    }

    pub async fn erase_job_result(&mut self, job: i64) -> Result<()> {
        self.link.execute("DELETE FROM job_results WHERE job = $1", &[&job]).await.map(drop)
    }

    /// A result may quote anything that was said in its chat.
    pub async fn erase_job_results_in(&mut self, chat: &SessionKey) -> Result<()> {
        let sql = "DELETE FROM job_results WHERE job IN (SELECT id FROM jobs WHERE chat = $1)";
        self.link.execute(sql, &[&chat.as_str()]).await.map(drop)
    }
}
