//! Runs a command for its whole output, as a watch does. It is no session's job, and takes none of their slots.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use pinchbot_base::text::{self, Limit};

use super::{
    Confinement, Plain, PreparedCommand, Shell,
    child::{self, ChildPlan},
    job::{Ending, Job, JobSpec},
    output::MAX_WHOLE_BYTES,
};

const MAX_LENGTH_IN_AN_ERROR: usize = 500;

impl Shell {
    /// Runs a command in the sandbox, and fails unless it exits with 0. Dropping the future ends the command.
    pub async fn output_of(
        &self,
        confinement: Confinement,
        prepared: PreparedCommand,
        time_limit: Duration,
    ) -> Result<String> {
        let PreparedCommand { arguments, plain, timeout, .. } = prepared;
        let words = plain.map_or_else(|| child::in_shell(&arguments.command), Plain::into_words);
        let plan = ChildPlan::new(confinement, &self.path, words);
        let job = Job::start(&self.program, JobSpec::new("", "", plan, timeout.min(time_limit)), Arc::new(drop))?;
        let _stop_if_dropped = job.stopper.clone().drop_guard();
        let ending = job.ended().await;
        let output = job.output();
        ensure!(
            matches!(ending, Ending::Exit(0)),
            ending.after(&text::cut_to_fit(output, Limit::Characters(MAX_LENGTH_IN_AN_ERROR)))
        );
        ensure!(job.has_whole_output(), "it prints more than {MAX_WHOLE_BYTES} bytes; narrow that with grep or tail");
        Ok(output)
    }
}
