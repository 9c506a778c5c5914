//! Commands on the host: whether one may run, the sandbox that it runs in, and the jobs that it becomes.
//!
//! Only [`Shell::judge`] makes a [`PreparedCommand`], and only that can be run, so what runs is what was checked.

mod check;
pub mod child;
mod config;
mod decision;
mod job;
pub mod nodes;
mod output;
mod plain;
pub mod process;
mod sandbox;
mod script;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::{sync::OnceCell, task::spawn_blocking};
use tokio_util::sync::DropGuard;

use self::{
    child::ChildPlan,
    decision::{Facts, decide},
    job::{Ending, Job, JobSpec},
};

pub use self::{
    config::{ElevatedConfig, ExecConfig},
    decision::{Decision, PreparedCommand},
    plain::Plain,
    sandbox::{Access, Confinement, Limits, SandboxConfig},
    script::Script,
};

const MAX_RUNNING_PER_SESSION: usize = 8;
/// Rooms are counted separately, so that they cannot use up the owner's slots.
const MAX_RUNNING: usize = 32;
const MAX_ENDED: usize = 32;
const PROBE_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// The arguments of the `exec` tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    pub command: String,
    pub workdir: Option<PathBuf>,
    pub env: Option<BTreeMap<String, String>>,
    #[serde(alias = "timeoutSeconds")]
    pub timeout: Option<u32>,
    pub background: Option<bool>,
    pub yield_ms: Option<u32>,
    pub elevated: Option<bool>,
    /// This is not in the schema. The model learns of it from a command that had to run without the network.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network: Option<bool>,
}

/// A background job has ended with no one waiting for it, and not because it was killed.
#[derive(Debug)]
pub struct JobEnded {
    pub owner: String,
    pub id: String,
    /// The id, the command and the status, for the model. The output is read with the `process` tool.
    pub text: String,
}

/// Runs all of the bot's commands. Dropping it ends every job. A job's `owner` is the key of the session that began it.
pub struct Shell {
    /// This same program, which watches over each command.
    program: PathBuf,
    path: Vec<PathBuf>,
    on_end: Arc<dyn Fn(JobEnded) + Send + Sync>,
    jobs: Mutex<Vec<Arc<Job>>>,
    probe: OnceCell<Result<&'static str, String>>,
}

impl Shell {
    pub fn new(on_end: impl Fn(JobEnded) + Send + Sync + 'static) -> Self {
        let path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        Self::using(child::own_program(), path, on_end)
    }

    pub fn using(program: PathBuf, given: Vec<PathBuf>, on_end: impl Fn(JobEnded) + Send + Sync + 'static) -> Self {
        let mut path = Vec::new();
        for folder in given.into_iter().chain(DEFAULT_PATH.map(PathBuf::from)) {
            if folder.is_absolute() && folder.to_str().is_some() && !path.contains(&folder) {
                path.push(folder);
            }
        }
        Self { program, path, on_end: Arc::new(on_end), jobs: Mutex::default(), probe: OnceCell::new() }
    }

    /// Returns the name of the sandbox that works here, or why none does and the fix. The first call tests it with a
    /// command.
    pub async fn sandbox(&self) -> Result<&'static str, &str> {
        let probe = async || match self.try_sandbox().await {
            Ok(()) => Ok(sandbox::NAME),
            Err(error) => Err(format!("{error:#}. {}", sandbox::fix())),
        };
        self.probe.get_or_init(probe).await.as_ref().copied().map_err(String::as_str)
    }

    async fn try_sandbox(&self) -> Result<()> {
        let confinement = Confinement { folder: "/var/empty".into(), access: Access::None, ..Confinement::default() };
        let plan = ChildPlan::new(confinement, &self.path, child::in_shell("exit 0"));
        let launch = JobSpec::new("", "", plan, PROBE_TIMEOUT);
        let job = Job::start(&self.program, launch, Arc::new(drop))?;
        match job.ended().await {
            Ending::Exit(0) => Ok(()),
            Ending::Failed(why) => bail!(why),
            ending => bail!("a trial command gave: {}", ending.after(&job.take_unread())),
        }
    }

    /// Decides whether a command may run. `always` holds the programs that earlier decisions offered as `may_remember`.
    pub async fn judge(
        &self,
        (exec, elevated): (&ExecConfig, &ElevatedConfig),
        confinement: &Confinement,
        always: &[String],
        arguments: Arguments,
    ) -> Decision {
        let line = arguments.command.clone();
        let seen = confinement.clone();
        let path = self.path.clone();
        let plain = spawn_blocking(move || Plain::find(&line, &seen, &path)).await.ok().flatten();
        let facts = Facts { plain, always, has_sandbox: self.sandbox().await.is_ok(), is_room: confinement.is_room };
        decide(exec, elevated, facts, arguments)
    }

    /// Notes in a command which script it runs, if it only runs one from these skills' folders.
    pub async fn find_script(&self, command: &mut PreparedCommand, confinement: &Confinement, skills: Vec<PathBuf>) {
        let arguments = command.arguments.clone();
        let seen = confinement.clone();
        let path = self.path.clone();
        let script = spawn_blocking(move || Script::find(&arguments, &seen, &path, &skills)).await;
        command.script = script.ok().flatten().map(Box::new);
    }

    /// Dropping the future ends the command, unless it has gone to the background.
    pub async fn exec(&self, owner: &str, confinement: &Confinement, prepared: PreparedCommand) -> Result<String> {
        self.exec_with_guard(owner, confinement, prepared, None).await
    }

    /// As [`Self::exec`], and drops `guard` when the command has ended, however and whenever that is.
    pub async fn exec_with_guard(
        &self,
        owner: &str,
        confinement: &Confinement,
        prepared: PreparedCommand,
        guard: Option<DropGuard>,
    ) -> Result<String> {
        let PreparedCommand { arguments, plain, script, is_confined, timeout, foreground_time } = prepared;
        ensure!(is_confined || !confinement.is_room, decision::NOT_IN_A_ROOM);
        let words = plain.map_or_else(|| child::in_shell(&arguments.command), Plain::into_words);
        // Only a background command gets input. Any other would wait for input that never comes.
        let takes_input = arguments.background == Some(true);
        let plan = ChildPlan::new(confinement.clone(), &self.path, words);
        let mut plan = ChildPlan { is_confined, takes_input, workdir: arguments.workdir, ..plan };
        plan.confinement.variables.extend(arguments.env.unwrap_or_default());
        if script.is_some() {
            // Python would otherwise write into the skill's folder, which ends the owner's "always".
            plan.confinement.variables.insert("PYTHONDONTWRITEBYTECODE".into(), "1".into());
        }
        let job = self.start(JobSpec { guard, ..JobSpec::new(owner, &arguments.command, plan, timeout) })?;
        self.wait_or_background(&job, if takes_input { Duration::ZERO } else { foreground_time }).await
    }

    async fn wait_or_background(&self, job: &Job, foreground_time: Duration) -> Result<String> {
        let stop_if_dropped = job.stopper.clone().drop_guard();
        let Some(ending) = job.wait(foreground_time).await else {
            stop_if_dropped.disarm();
            let output = job.take_unread();
            return Ok(output::with_status(&output, &format!("running; process sessionId {}", job.id)));
        };
        self.forget(job);
        match ending {
            Ending::Failed(why) if job.output().is_empty() => bail!(why),
            ending => Ok(ending.after(&job.output())),
        }
    }

    fn start(&self, launch: JobSpec) -> Result<Arc<Job>> {
        let mut jobs = self.jobs();
        let running = || jobs.iter().filter(|job| job.ending().is_none());
        let is_room = launch.plan.confinement.is_room;
        ensure!(
            running().filter(|job| job.owner == launch.owner).count() < MAX_RUNNING_PER_SESSION,
            "{MAX_RUNNING_PER_SESSION} commands are running in this session; wait for one, or kill one with process"
        );
        ensure!(
            running().filter(|job| job.is_room == is_room).count() < MAX_RUNNING,
            "{MAX_RUNNING} commands are running already; try again later"
        );
        let has_ended = |job: &Arc<Job>| job.is_room == is_room && job.ending().is_some();
        let surplus = jobs.iter().filter(|job| has_ended(job)).count().saturating_sub(MAX_ENDED);
        jobs.extract_if(.., |job| has_ended(job)).take(surplus).for_each(drop);
        let job = Job::start(&self.program, launch, self.on_end.clone())?;
        jobs.push(job.clone());
        Ok(job)
    }

    /// Kills a session's commands, and returns how many were running once they have all ended.
    pub async fn kill_all(&self, owner: &str) -> usize {
        self.kill_where(|job| job.is_for(owner)).await
    }

    /// Ends the commands of these sessions, and drops their text and output.
    pub async fn erase(&self, is_selected: impl Fn(&str) -> bool) {
        self.kill_where(|job| is_selected(&job.owner)).await;
        self.jobs().retain(|job| !is_selected(&job.owner));
    }

    pub fn is_busy_for(&self, owner: &str) -> bool {
        self.jobs().iter().any(|job| job.ending().is_none() && job.is_for(owner))
    }

    /// Kills the sandboxed commands that use this folder. Call it before replacing a protected file, which lifts its
    /// protection.
    pub async fn kill_in(&self, folder: &Path) -> usize {
        self.kill_where(|job| job.confined_to.as_deref() == Some(folder)).await
    }

    async fn kill_where(&self, is_selected: impl Fn(&Job) -> bool) -> usize {
        let selected: Vec<_> =
            self.jobs().iter().filter(|job| job.ending().is_none() && is_selected(job)).cloned().collect();
        join_all(selected.iter().map(|job| job.kill())).await.len()
    }

    fn find(&self, owner: &str, id: &str) -> Result<Arc<Job>> {
        let job = self.jobs().iter().find(|job| job.owner == owner && job.id == id).cloned();
        job.context("this session has no job with that sessionId; none outlives a restart")
    }

    fn forget(&self, job: &Job) {
        self.jobs().retain(|other| other.id != job.id);
    }

    fn jobs(&self) -> MutexGuard<'_, Vec<Arc<Job>>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.jobs().iter().for_each(|job| job.stopper.cancel());
    }
}
