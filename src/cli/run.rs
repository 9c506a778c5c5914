//! `pinchbot run`. All work is on disk, so taking up new settings is a stop and a start within the same process.

use std::{env, os::unix::process::CommandExt, process::Command, sync::Arc, time::Duration};

use anyhow::{Result, anyhow, ensure};
use futures::{
    FutureExt, StreamExt,
    future::{join, join_all},
    stream::FuturesUnordered,
};
use pinchbot_base::home::{BOT_LOCK, Home};
use pinchbot_common::Fatal;
use pinchbot_engine::{
    Engine,
    agent::Keys,
    app::{App, HookEvent},
    inbox, schedule,
    startup::{Role, Startup},
};
use pinchbot_host::browser::Browser;
use pinchbot_store::Location;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::json;
use tokio::{
    signal::unix::{SignalKind, signal},
    task::spawn_blocking,
    time::{Instant, timeout},
};
use tracing::{info, warn};

use super::{
    block_on, chat, onboard,
    outage::{self, Outage},
    reload::{self, ConfigSnapshot, ConfigWatcher, ROLLBACK_WINDOW},
    setup,
};
use crate::{
    console,
    health::{self, Probes},
    startup, webhooks,
};

const SEND_TIMEOUT: Duration = Duration::from_secs(5);
/// How long running turns get to finish before a reload or restart. One that takes longer resumes from its last step.
const TURN_END_TIMEOUT: Duration = Duration::from_secs(15);
/// A command that asks whether a bot is running holds its lock for an instant.
const LOCK_TIMEOUT: Duration = Duration::from_millis(100);
const OPEN_FILES: u64 = 10_240;

/// Why one run of the bot ended.
enum StopReason {
    Signal,
    Reload(Box<Startup>),
    Restart,
    /// The database's disk has failed, or its server has gone and taken this node's claims with it.
    DatabaseLost,
}

/// What is kept from one run of the bot to the next, within the same process.
#[derive(Default)]
struct RunState {
    /// The config to roll back to, until the new one has lasted for [`ROLLBACK_WINDOW`].
    last_good: Option<ConfigSnapshot>,
    /// The accounts that had stopped listening.
    failed: Vec<String>,
    /// A message to send to the owner once the bot is up again.
    notice: Option<String>,
    has_run: bool,
    outage: Option<Outage>,
    probes: Probes,
}

pub fn run(home: &Home) -> Result<()> {
    // Find the program's path now, because an update may delete the file while the bot runs.
    let program = env::current_exe()?;
    let mut startup = onboard::complete(startup::load(home, Keys::Required)?)?;
    if !startup.has_a_chat()? {
        println!("There is no bot token, so this is the terminal chat.");
        return block_on(chat::open_chat(startup, &chat::Options::default()));
    }
    let mut watcher = ConfigWatcher::new(&startup.config);
    startup.check_prices()?;
    home.create()?;
    let has_shared_database = matches!(startup.config.database()?, Location::Server(_));
    let mut lock = home.try_lock(BOT_LOCK)?;
    if lock.is_none() {
        std::thread::sleep(LOCK_TIMEOUT);
        lock = home.try_lock(BOT_LOCK)?;
    }
    ensure!(
        lock.is_some() || has_shared_database,
        "another Pinchbot is running in {}; set PINCHBOT_HOME for a second",
        home.path().display()
    );
    raise_open_file_limit();
    reload::confirm(&startup.config);

    let mut state = RunState::default();
    loop {
        let snapshot = ConfigSnapshot::of(&startup.config);
        let language = startup.config.language();
        startup = match block_on(serve(startup, &mut state, &mut watcher)) {
            Ok(StopReason::Signal) => return Ok(()),
            Ok(StopReason::Restart) => return Err(Command::new(program).arg("run").exec().into()),
            Ok(StopReason::DatabaseLost) => snapshot.load(home)?,
            Ok(StopReason::Reload(new)) => {
                state.last_good = Some(snapshot);
                *new
            }
            Err(error) => {
                let Some(last_good) = state.last_good.take() else { return Err(error) };
                state.notice = Some(watcher.roll_back(&snapshot, language, &error));
                last_good.load(home)?
            }
        };
    }
}

/// Raises the limit on open files. Each turn that waits on a model holds a socket, and macOS allows only 256 at first.
fn raise_open_file_limit() {
    let files = getrlimit(Resource::Nofile);
    let wanted = files.maximum.unwrap_or(u64::MAX).min(OPEN_FILES);
    let current = files.current.max(Some(wanted));
    _ = setrlimit(Resource::Nofile, Rlimit { current, ..files });
}

async fn serve(startup: Startup, state: &mut RunState, watcher: &mut ConfigWatcher) -> Result<StopReason> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    setup::if_new(&startup)?;
    for agent in &startup.agents {
        info!(
            "agent {}: model {}, workspace {}",
            agent.id,
            agent.models.join(" or "),
            agent.workspace.root().display()
        );
    }
    let readiness = state.probes.serve(&startup.config)?;
    let app = tokio::select! {
        opened = outage::open(startup, &mut state.outage) => opened?,
        _ = terminate.recv() => return Ok(StopReason::Signal),
        _ = interrupt.recv() => return Ok(StopReason::Signal),
    };
    let Some(app) = app else { return Ok(StopReason::DatabaseLost) };
    console::serve(&app).await?;
    webhooks::serve(&app).await?;
    let lease_holder = app.clone();
    let lease = tokio::spawn(async move { lease_holder.store.keep_lease().await });
    // The grants hold people's languages, which a reminder that is overdue needs at once.
    if let Err(error) = app.store.read().grants().await {
        warn!("cannot read the grants yet: {error:#}");
    }
    let engine = Engine::start(&app, Role::Bot);
    tokio::spawn(health::save_changes(app.clone()));
    readiness.send_replace(Some(app.clone()));
    tokio::spawn(after_start(app.clone(), !state.has_run, state.notice.take()));
    state.has_run = true;

    let next = async {
        let reason = tokio::select! {
            new = watcher.next_good_config(&app) => StopReason::Reload(new.into()),
            () = app.restart.notified() => StopReason::Restart,
        };
        _ = timeout(TURN_END_TIMEOUT, app.queues.idle()).await;
        reason
    };
    let reason = tokio::select! {
        error = lease => {
            readiness.send_replace(None);
            state.outage = Some(Outage::begin(&app, error?));
            return Ok(StopReason::DatabaseLost);
        }
        error = listen(&app, state) => Err(error),
        reason = next => Ok(reason),
        _ = terminate.recv() => Ok(StopReason::Signal),
        _ = interrupt.recv() => Ok(StopReason::Signal),
    };
    readiness.send_replace(None);
    engine.wind_down().await;
    let browsers = join_all(app.agents.iter().filter_map(|agent| agent.browser.as_ref()).map(Browser::close));
    _ = timeout(SEND_TIMEOUT, join(engine.stop_sending(), browsers)).await;
    let was_told_to_stop = terminate.recv().now_or_never().or(interrupt.recv().now_or_never()).is_some();
    if was_told_to_stop { Ok(StopReason::Signal) } else { reason }
}

/// Listens on every account. Returns when none is left, or when a new config breaks one that worked before.
async fn listen(app: &Arc<App>, state: &mut RunState) -> anyhow::Error {
    let served = app.accounts.iter().filter(|account| account.is_served);
    let start = |account| async move { (account, tokio::spawn(inbox::listen(app.clone(), Arc::clone(account))).await) };
    let mut listeners: FuturesUnordered<_> = served.map(start).collect();
    let failed_before = std::mem::take(&mut state.failed);
    let mut refused = Vec::new();
    let rollback_deadline = Instant::now() + ROLLBACK_WINDOW;
    loop {
        let next = tokio::select! {
            next = listeners.next() => next,
            () = tokio::time::sleep_until(rollback_deadline), if state.last_good.is_some() => {
                state.last_good = None;
                let app = app.clone();
                _ = spawn_blocking(move || reload::confirm(&app.config)).await;
                continue;
            }
        };
        let Some((account, fatal)) = next else { break };
        let fatal = fatal.unwrap_or_else(|error| Fatal::Other(error.to_string()));
        if state.last_good.is_some() && !failed_before.contains(&account.name) {
            return anyhow!("{}: {fatal}", account.title());
        }
        state.failed.push(account.name.clone());
        if matches!(fatal, Fatal::TokenRefused) {
            refused.push(account.as_ref());
        }
    }
    let asked = onboard::ask_again(&app.config, refused.into_iter());
    asked.err().unwrap_or_else(|| anyhow!("no platform is left to listen to"))
}

/// Sends the notice that the last run left, and on the first run also runs the start hook and BOOT.md.
async fn after_start(app: Arc<App>, is_first: bool, notice: Option<String>) {
    if let Some(notice) = notice {
        reload::tell_owner(&app, notice).await;
    }
    if is_first {
        app.run_hook(HookEvent::Start, || json!({}));
        schedule::boot(&app).await.unwrap_or_else(|error| warn!("cannot run BOOT.md: {error:#}"));
    }
}
