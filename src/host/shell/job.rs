//! The bot's end of one command: its output, its input, and the socket whose closing ends it.

use std::{
    fmt, io,
    os::{fd::OwnedFd, unix::net},
    path::{Path, PathBuf},
    process::Stdio,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};
use pinchbot_base::text;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::UnixStream,
    process::{Child, ChildStdin, ChildStdout},
    sync::watch,
    time::{sleep, timeout},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    JobEnded,
    child::{self, ChildPlan, Stage},
    output::{Output, with_status},
    sandbox::has_hit_file_limit,
};

/// How long a watcher gets to clean up, and a command to take its input.
const GRACE_PERIOD: Duration = Duration::from_secs(5);
/// The most bytes that a pipe holds.
const MAX_PIPE_BYTES: usize = 1 << 20;
const MAX_TITLE_LENGTH: usize = 80;

/// All that is needed to start a command.
pub(crate) struct JobSpec {
    pub owner: String,
    pub title: String,
    pub plan: ChildPlan,
    pub timeout: Duration,
    /// It is dropped when the command has ended.
    pub guard: Option<DropGuard>,
}

impl JobSpec {
    pub fn new(owner: &str, command: &str, plan: ChildPlan, timeout: Duration) -> Self {
        let title = text::clip(command.trim(), MAX_TITLE_LENGTH).replace('\n', " ");
        Self { owner: owner.to_owned(), title, plan, timeout, guard: None }
    }
}

/// How a command has ended.
#[derive(Clone, Debug)]
pub(crate) enum Ending {
    Exit(i32),
    FileTooLarge {
        code: i32,
        max_mb: u32,
    },
    TimedOut(Duration),
    Killed,
    /// It could not start, or its sandbox could not go on.
    Failed(String),
}

impl Ending {
    pub fn after(&self, output: &str) -> String {
        with_status(output, &self.to_string())
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exit(code) => write!(f, "exit {code}"),
            Self::FileTooLarge { code, max_mb } => {
                write!(f, "exit {code}; a file may have at most {max_mb} MB (sandbox.maxFileMb)")
            }
            Self::TimedOut(time) => write!(f, "killed at its time limit of {} s", time.as_secs()),
            Self::Killed => write!(f, "killed"),
            Self::Failed(why) => write!(f, "failed: {why}"),
        }
    }
}

/// A command that has been started.
pub(crate) struct Job {
    pub id: String,
    pub owner: String,
    pub title: String,
    pub is_room: bool,
    pub confined_to: Option<PathBuf>,
    pub started_at: DateTime<Utc>,
    pub stopper: CancellationToken,
    printed: Mutex<Printed>,
    input: tokio::sync::Mutex<Option<ChildStdin>>,
    ending: watch::Sender<Option<Ending>>,
}

#[derive(Default)]
struct Printed {
    all: Output,
    unread: Output,
}

impl Job {
    pub fn start(program: &Path, launch: JobSpec, on_end: Arc<dyn Fn(JobEnded) + Send + Sync>) -> Result<Arc<Self>> {
        let JobSpec { owner, title, plan, timeout, guard } = launch;
        let (ours, theirs) = net::UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let lifeline = UnixStream::from_std(ours)?;
        let mut watcher = tokio::process::Command::from(child::command(program, Stage::Watch, &plan)?)
            .stdin(if plan.takes_input { Stdio::piped() } else { Stdio::null() })
            .stdout(Stdio::piped())
            .stderr(OwnedFd::from(theirs))
            .spawn()
            .context("the command could not be started")?;
        let output = watcher.stdout.take().context("the command has no output")?;
        let max_mb = plan.confinement.limits.file_mb;
        let job = Arc::new(Self {
            // The id is random, so that an id from before a restart names no job after it.
            id: format!("{:08x}", fastrand::u32(..)),
            owner,
            title,
            is_room: plan.confinement.is_room,
            confined_to: plan.is_confined.then_some(plan.confinement.folder),
            started_at: Utc::now(),
            stopper: CancellationToken::new(),
            printed: Mutex::default(),
            input: watcher.stdin.take().into(),
            ending: watch::Sender::new(None),
        });
        let running = job.clone();
        tokio::spawn(async move {
            let ending = match running.follow(watcher, output, lifeline, timeout).await {
                Ending::Exit(code) if running.confined_to.is_some() && has_hit_file_limit(code, &running.output()) => {
                    Ending::FileTooLarge { code, max_mb }
                }
                ending => ending,
            };
            drop(guard);
            let is_unobserved = running.ending.receiver_count() == 0 && !running.stopper.is_cancelled();
            running.ending.send_replace(Some(ending));
            if is_unobserved {
                on_end(JobEnded { owner: running.owner.clone(), id: running.id.clone(), text: running.summary() });
            }
            running.input.lock().await.take();
        });
        Ok(job)
    }

    async fn follow(
        &self,
        mut watcher: Child,
        mut output: ChildStdout,
        mut lifeline: UnixStream,
        time: Duration,
    ) -> Ending {
        let mut buffer = vec![0; 16 * 1024];
        let reading = async {
            while let Ok(length @ 1..) = output.read(&mut buffer).await {
                self.record(&buffer[..length]);
            }
            std::future::pending().await
        };
        let ending = tokio::select! {
            biased;
            () = self.stopper.cancelled() => Ending::Killed,
            status = watcher.wait() => status.map_or(Ending::Killed, |status| Ending::Exit(child::code(status).into())),
            () = sleep(time) => Ending::TimedOut(time),
            never = reading => never,
        };
        _ = lifeline.shutdown().await;
        if timeout(GRACE_PERIOD, watcher.wait()).await.is_err() {
            _ = watcher.kill().await;
        }
        // This reads only what is there already, since a stray process may hold the pipe open and go on writing.
        for _ in 0..MAX_PIPE_BYTES / buffer.len() {
            let Ok(length @ 1..) = rustix::io::read(&output, &mut buffer[..]) else { break };
            self.record(&buffer[..length]);
        }
        match rustix::io::read(&lifeline, &mut buffer[..]) {
            Ok(length @ 1..) => Ending::Failed(String::from_utf8_lossy(&buffer[..length]).trim().to_owned()),
            _ => ending,
        }
    }

    fn record(&self, bytes: &[u8]) {
        let mut printed = self.printed();
        printed.all.push(bytes);
        printed.unread.push(bytes);
    }

    fn printed(&self) -> MutexGuard<'_, Printed> {
        self.printed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the job belongs to this session or to its background work, such as a subagent.
    pub fn is_for(&self, session: &str) -> bool {
        self.owner.strip_prefix(session).is_some_and(|rest| rest.is_empty() || rest.starts_with(":~"))
    }

    pub fn output(&self) -> String {
        self.printed().all.text()
    }

    pub fn has_whole_output(&self) -> bool {
        self.printed().all.is_whole()
    }

    pub fn take_unread(&self) -> String {
        self.printed().unread.take()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending.borrow().clone()
    }

    pub fn status(&self) -> String {
        self.ending().map_or_else(|| "running".into(), |ending| ending.to_string())
    }

    pub fn summary(&self) -> String {
        format!("{} [{}] {}", self.id, self.status(), self.title)
    }

    pub async fn ended(&self) -> Ending {
        let mut endings = self.ending.subscribe();
        endings.wait_for(Option::is_some).await.ok().and_then(|ending| ending.clone()).unwrap_or(Ending::Killed)
    }

    /// Waits for the job to end. Returns `None` if it is still running after `max_wait`.
    pub async fn wait(&self, max_wait: Duration) -> Option<Ending> {
        if !max_wait.is_zero() {
            _ = timeout(max_wait, self.ended()).await;
        }
        self.ending()
    }

    pub async fn kill(&self) -> Ending {
        self.stopper.cancel();
        self.ended().await
    }

    pub async fn write(&self, data: &str, is_last: bool) -> Result<()> {
        let mut input = self.input.lock().await;
        let pipe = input.as_mut().context("only a running job started with background: true takes input, until eof")?;
        match timeout(GRACE_PERIOD, pipe.write_all(data.as_bytes())).await {
            Err(_) => bail!("the job is not reading its input, and may have taken only a part"),
            Ok(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => bail!("the job has closed its input"),
            Ok(written) => written?,
        }
        if is_last {
            *input = None;
        }
        Ok(())
    }
}
