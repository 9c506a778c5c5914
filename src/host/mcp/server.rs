//! Manages one server's life. It runs from its first use until it is idle, and is restarted after a delay if it fails.
//!
//! Each run is a task of its own, so a turn that stops waiting does not cut a start short.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, bail};
use pinchbot_base::home::Home;
use rmcp::model::CallToolResponse;
use serde_json::Value;
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;
use tracing::{debug, warn};

use super::{
    config::{Endpoint, Route, Settings},
    connection::{Connection, Start},
    error::{RequestError, quoted},
    http,
    lists::Lists,
    oauth::{SignIn, SignInFile, SignInNeeded},
    stdio,
    tool::{McpTool, label},
};

/// The timeouts and delays for all servers. Tests use shorter ones.
pub(super) struct Timing {
    /// How long turns wait, in all, for the servers whose lists are unknown.
    pub first_list: Duration,
    /// The least time that a server gets to start, or to list its tools.
    pub start: Duration,
    pub idle: Duration,
    /// The delays before a call may restart a server that has failed once, twice and so on in a row.
    pub restart_delays: [Duration; 5],
    /// The delay before a failed server is restarted only to get its list.
    pub list_again: Duration,
    pub between_lists: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            first_list: Duration::from_secs(5),
            start: Duration::from_secs(60),
            idle: Duration::from_secs(15 * 60),
            restart_delays: [0, 2, 10, 30, 60].map(Duration::from_secs),
            list_again: Duration::from_secs(10 * 60),
            between_lists: Duration::from_secs(1),
        }
    }
}

/// What all of an agent's servers share.
pub(super) struct Shared {
    pub home: Home,
    pub folder: PathBuf,
    pub http: reqwest::Client,
    pub lists: Lists,
    pub timing: Timing,
    pub stop: CancellationToken,
    pub sign_ins_needed: mpsc::UnboundedSender<SignInNeeded>,
}

/// One configured server, whether or not it is running.
pub(super) struct Server {
    pub name: String,
    pub settings: Settings,
    pub sign_in: Option<Arc<SignIn>>,
    shared: Arc<Shared>,
    status: watch::Sender<Status>,
}

struct Status {
    phase: Phase,
    /// The number of failures since it last answered a call.
    failures: usize,
    last_use: Instant,
    /// The sign-in that was on disk when a turn last looked.
    sign_in_id: Option<String>,
}

enum Phase {
    Stopped,
    Starting,
    Running(Arc<Connection>),
    Failed { why: String, at: Instant },
}

impl Status {
    fn is_settled(&self) -> bool {
        match &self.phase {
            Phase::Starting => false,
            Phase::Running(connection) => connection.signals.ending().is_none(),
            Phase::Stopped | Phase::Failed { .. } => true,
        }
    }
}

impl Server {
    pub fn new(name: &str, settings: Settings, shared: Arc<Shared>) -> Arc<Self> {
        let status = Status { phase: Phase::Stopped, failures: 0, last_use: Instant::now(), sign_in_id: None };
        let sign_in = match &settings.route {
            Route::Http(Endpoint { url, oauth: Some(oauth), .. }) => Some(Arc::new(SignIn {
                server: name.to_owned(),
                settings: oauth.clone(),
                url: url.clone(),
                file: SignInFile::new(name, &shared.home, &shared.folder),
                http: shared.http.clone(),
                needed: shared.sign_ins_needed.clone(),
            })),
            _ => None,
        };
        Arc::new(Self { name: name.to_owned(), settings, sign_in, shared, status: watch::Sender::new(status) })
    }

    /// `pinchbot mcp login` is another process. After it, the list that it saved is used, and no delay is left.
    pub async fn take_up_new_sign_in(&self) {
        let Some(sign_in) = &self.sign_in else { return };
        let id = sign_in.id().await;
        if id.is_none() || id == self.status.borrow().sign_in_id {
            return;
        }
        self.shared.lists.load(&self.name, self.settings.fingerprint).await;
        self.status.send_modify(|status| {
            status.sign_in_id = id;
            status.failures = 0;
            if matches!(status.phase, Phase::Failed { .. }) {
                status.phase = Phase::Stopped;
            }
        });
    }

    /// Asks for the tools on a connection of its own, and keeps nothing.
    pub async fn probe(&self) -> Result<Vec<Value>> {
        self.with_start_timeout(async {
            let connection = self.connect().await?;
            let tools = connection.list().await;
            connection.close().await;
            tools
        })
        .await
    }

    pub fn failure(&self) -> Option<String> {
        match &self.status.borrow().phase {
            Phase::Failed { why, .. } => Some(why.clone()),
            _ => None,
        }
    }

    /// Starts the server to get its list. Returns whether it is worth waiting for, which it is not once it has failed.
    pub fn start_for_list(self: &Arc<Self>) -> bool {
        self.start_after(self.shared.timing.list_again);
        self.status.borrow().failures == 0
    }

    pub async fn settled(&self) {
        _ = self.status.subscribe().wait_for(Status::is_settled).await;
    }

    pub async fn call(self: &Arc<Self>, tool: &McpTool, arguments: Value) -> Result<CallToolResponse> {
        let outcome = match self.call_once(tool, &arguments).await? {
            Err(RequestError::Unsent(_)) => self.call_once(tool, &arguments).await?,
            outcome => outcome,
        };
        match outcome {
            Err(RequestError::Unsent(why) | RequestError::SignedOut(why)) => bail!("{why}"),
            Err(RequestError::Unanswered(why)) => bail!("the call may have taken effect, and was not repeated: {why}"),
            answer => {
                self.status.send_modify(|status| status.failures = 0);
                Ok(answer?)
            }
        }
    }

    /// The outer error is that the server cannot be started.
    async fn call_once(
        self: &Arc<Self>,
        tool: &McpTool,
        arguments: &Value,
    ) -> Result<Result<CallToolResponse, RequestError>> {
        let connection = self.connection().await?;
        let time = self.settings.timeout;
        self.status.send_modify(|status| status.last_use = Instant::now());
        let outcome = timeout(time, connection.call(tool, arguments)).await;
        if !matches!(outcome, Ok(Ok(_))) {
            // The list is fetched again, because the tool may be gone. A server that hangs fails that too, which ends
            // its run.
            connection.signals.list_may_be_stale.notify_one();
        }
        Ok(outcome.unwrap_or_else(|_| Err(RequestError::Unanswered(format!("no answer in {time:?} (timeoutSeconds)")))))
    }

    async fn connection(self: &Arc<Self>) -> Result<Arc<Connection>> {
        self.settled().await;
        self.start_after(self.pause());
        self.settled().await;
        let pause = self.pause();
        match &self.status.borrow().phase {
            Phase::Running(connection) => Ok(connection.clone()),
            Phase::Failed { why, at } => {
                bail!(
                    "{why}; it can be tried again in {:.0} s",
                    pause.saturating_sub(at.elapsed()).as_secs_f32().ceil()
                )
            }
            Phase::Stopped | Phase::Starting => bail!("it was stopped"),
        }
    }

    fn pause(&self) -> Duration {
        let restart_delays = self.shared.timing.restart_delays;
        restart_delays[self.status.borrow().failures.clamp(1, restart_delays.len()) - 1]
    }

    fn start_after(self: &Arc<Self>, pause: Duration) {
        let is_due = self.status.send_if_modified(|status| {
            let is_due = match status.phase {
                Phase::Stopped => true,
                Phase::Failed { at, .. } => at.elapsed() >= pause,
                Phase::Starting | Phase::Running(_) => false,
            };
            if is_due {
                status.phase = Phase::Starting;
            }
            is_due
        });
        if is_due {
            let server = self.clone();
            tokio::spawn(async move {
                let outcome = server.shared.stop.run_until_cancelled(server.run()).await;
                server.finish(outcome.unwrap_or(Ok(())));
            });
        }
    }

    /// Returns when the server is idle.
    async fn run(&self) -> Result<()> {
        let connection = Arc::new(self.with_start_timeout(self.start()).await?);
        debug!("MCP server {} has started", self.name);
        let phase = Phase::Running(connection.clone());
        self.status.send_modify(|status| {
            status.phase = phase;
            status.last_use = Instant::now();
        });
        tokio::select! {
            biased;
            why = connection.signals.ended() => Err(anyhow!(why)),
            () = self.idle() => Ok(()),
            outcome = self.follow_list(&connection) => outcome,
            () = connection.listen() => Ok(()),
        }
    }

    fn finish(&self, outcome: Result<()>) {
        self.status.send_modify(|status| {
            let Err(error) = outcome else {
                status.phase = Phase::Stopped;
                return;
            };
            // A server that ran is restarted at once. One that could not start would fail again, so it gets a delay.
            let min_failures = if matches!(status.phase, Phase::Starting) { 2 } else { 1 };
            let why = quoted(&format!("{error:#}"));
            warn!("MCP server {}: {why}", self.name);
            status.failures = min_failures.max(status.failures + 1);
            status.phase = Phase::Failed { why, at: Instant::now() };
        });
    }

    async fn start(&self) -> Result<Connection> {
        let connection = self.connect().await?;
        self.shared.lists.save(&self.name, self.settings.fingerprint, connection.list().await?).await;
        Ok(connection)
    }

    /// The handshake is tried first, since older servers may ignore anything else or die of it.
    async fn connect(&self) -> Result<Connection> {
        match self.connect_by(Start::Handshake).await {
            Err(refusal) if matches!(refusal.downcast_ref(), Some(RequestError::Refused(_))) => {
                self.connect_by(Start::Discovery).await.map_err(|_| refusal)
            }
            outcome => outcome,
        }
    }

    async fn connect_by(&self, start: Start) -> Result<Connection> {
        let Shared { home, folder, http, .. } = &*self.shared;
        match &self.settings.route {
            Route::Stdio(program) => {
                let folder = folder.join(label(&self.name));
                Connection::open(start, |signals| stdio::spawn(&self.name, program, home, &folder, signals)).await
            }
            Route::Http(endpoint) => {
                Connection::open(start, |signals| Ok(http::transport(http, endpoint, self.sign_in.clone(), signals)))
                    .await
            }
        }
    }

    async fn follow_list(&self, connection: &Connection) -> Result<()> {
        loop {
            connection.signals.list_may_be_stale.notified().await;
            match self.with_start_timeout(async { Ok(connection.list().await) }).await? {
                Ok(tools) => self.shared.lists.save(&self.name, self.settings.fingerprint, tools).await,
                Err(error) => debug!("MCP server {} keeps its last list: {error:#}", self.name),
            }
            sleep(self.shared.timing.between_lists).await;
        }
    }

    async fn idle(&self) {
        // No call lasts longer than the time-out.
        let end = || self.status.borrow().last_use + self.settings.timeout.max(self.shared.timing.idle);
        while Instant::now() < end() {
            sleep_until(end()).await;
        }
    }

    async fn with_start_timeout<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let time = self.shared.timing.start.max(self.settings.timeout);
        timeout(time, work).await.ok().with_context(|| format!("it did not list its tools in {time:?}"))?
    }
}
