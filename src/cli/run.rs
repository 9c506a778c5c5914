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
    time::{Instant, timeout},
};
use tracing::{info, warn};

use super::{
    block_on, chat, onboard,
    outage::{self, Outage},
    reload::{self, Sources, TRIAL, Watch},
    setup,
};
use crate::{
    console,
    health::{self, Probes},
    startup,
};

const SEND_TIMEOUT: Duration = Duration::from_secs(5);
/// Before new settings. A turn that takes longer goes on from its last step.
const TURN_END_TIMEOUT: Duration = Duration::from_secs(15);
/// A command that asks whether a bot is running holds its lock for an instant.
const LOCK_TIMEOUT: Duration = Duration::from_millis(100);
const OPEN_FILES: u64 = 10_240;

enum Ending {
    Stop,
    Reload(Box<Startup>),
    Restart,
    /// The database's disk has failed, or its server is gone and every claim with it.
    Lost,
}

/// What one start of the bot hands to the next.
#[derive(Default)]
struct Past {
    /// The config to go back to, while a new one is on trial.
    last_good: Option<Sources>,
    /// The accounts that had stopped listening.
    failed: Vec<String>,
    /// For the owner.
    notice: Option<String>,
    has_run: bool,
    outage: Option<Outage>,
    probes: Probes,
}

pub fn run(home: &Home) -> Result<()> {
    // Now, since an update takes the file away from under the process.
    let program = env::current_exe()?;
    let mut startup = onboard::complete(startup::load(home, Keys::Required)?)?;
    if !startup.has_a_chat()? {
        println!("There is no bot token, so this is the terminal chat.");
        return block_on(chat::open_chat(startup, &chat::Options::default()));
    }
    let mut watch = Watch::new(&startup.config);
    startup.check_prices()?;
    home.create()?;
    let is_one_of_many = matches!(startup.config.database()?, Location::Server(_));
    let mut lock = home.try_lock(BOT_LOCK)?;
    if lock.is_none() {
        std::thread::sleep(LOCK_TIMEOUT);
        lock = home.try_lock(BOT_LOCK)?;
    }
    ensure!(
        lock.is_some() || is_one_of_many,
        "another Pinchbot is running in {}; set PINCHBOT_HOME for a second",
        home.path().display()
    );
    allow_many_sockets();
    reload::confirm(&startup.config);

    let mut past = Past::default();
    loop {
        let sources = Sources::of(&startup.config);
        let language = startup.config.language();
        startup = match (block_on(serve(startup, &mut past, &mut watch)), past.last_good.take()) {
            (Ok(Ending::Stop), _) => return Ok(()),
            (Ok(Ending::Restart), _) => return Err(Command::new(program).arg("run").exec().into()),
            (Ok(Ending::Lost), last_good) => {
                past.last_good = last_good;
                sources.start_again(home)?
            }
            (Ok(Ending::Reload(new)), _) => {
                past.last_good = Some(sources);
                *new
            }
            (Err(error), Some(last_good)) => {
                past.notice = Some(watch.go_back(&sources, language, &error));
                last_good.start_again(home)?
            }
            (Err(error), None) => return Err(error),
        };
    }
}

/// Each turn that waits on a model holds a socket, and macOS starts a process with 256.
fn allow_many_sockets() {
    let files = getrlimit(Resource::Nofile);
    let current = files.current.max(Some(files.maximum.unwrap_or(u64::MAX).min(OPEN_FILES)));
    _ = setrlimit(Resource::Nofile, Rlimit { current, ..files });
}

async fn serve(startup: Startup, past: &mut Past, watch: &mut Watch) -> Result<Ending> {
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
    let readiness = past.probes.serve(&startup.config)?;
    let app = tokio::select! {
        opened = outage::open(startup, &mut past.outage) => opened?,
        _ = terminate.recv() => return Ok(Ending::Stop),
        _ = interrupt.recv() => return Ok(Ending::Stop),
    };
    let Some(app) = app else { return Ok(Ending::Lost) };
    console::serve(&app).await?;
    let keeper = app.clone();
    let lease = tokio::spawn(async move { keeper.store.keep_lease().await });
    let engine = Engine::start(&app, Role::Bot);
    tokio::spawn(health::keep_written(app.clone()));
    readiness.send_replace(Some(app.clone()));
    tokio::spawn(begin(app.clone(), !past.has_run, past.notice.take()));
    past.has_run = true;

    let next = async {
        let ending = tokio::select! {
            new = watch.next_good_config(&app) => Ending::Reload(new.into()),
            () = app.restart.notified() => Ending::Restart,
        };
        _ = timeout(TURN_END_TIMEOUT, app.queues.idle()).await;
        ending
    };
    let ending = tokio::select! {
        error = lease => {
            readiness.send_replace(None);
            past.outage = Some(Outage::begin(&app, error?).await);
            return Ok(Ending::Lost);
        }
        error = listen(&app, past) => Err(error),
        ending = next => Ok(ending),
        _ = terminate.recv() => Ok(Ending::Stop),
        _ = interrupt.recv() => Ok(Ending::Stop),
    };
    readiness.send_replace(None);
    engine.wind_down().await;
    let browsers = join_all(app.agents.iter().filter_map(|agent| agent.browser.as_ref()).map(Browser::close));
    _ = timeout(SEND_TIMEOUT, join(engine.stop_sending(), browsers)).await;
    let was_told_to_stop = terminate.recv().now_or_never().or(interrupt.recv().now_or_never()).is_some();
    if was_told_to_stop { Ok(Ending::Stop) } else { ending }
}

/// Returns when no account is left, or when one fails that the config before this one served well.
async fn listen(app: &Arc<App>, past: &mut Past) -> anyhow::Error {
    let served = app.accounts.iter().filter(|account| account.is_served);
    let start = |account| async move { (account, tokio::spawn(inbox::listen(app.clone(), Arc::clone(account))).await) };
    let mut listeners: FuturesUnordered<_> = served.map(start).collect();
    let failed_before = std::mem::take(&mut past.failed);
    let mut refused = Vec::new();
    let trial_ends = Instant::now() + TRIAL;
    loop {
        let next = tokio::select! {
            next = listeners.next() => next,
            () = tokio::time::sleep_until(trial_ends), if past.last_good.is_some() => {
                past.last_good = None;
                reload::confirm(&app.config);
                continue;
            }
        };
        let Some((account, fatal)) = next else { break };
        let fatal = fatal.unwrap_or_else(|error| Fatal::Other(error.to_string()));
        if past.last_good.is_some() && !failed_before.contains(&account.name) {
            return anyhow!("{}: {fatal}", account.title());
        }
        past.failed.push(account.name.clone());
        if matches!(fatal, Fatal::TokenRefused) {
            refused.push(account.as_ref());
        }
    }
    let asked = onboard::ask_again(&app.config, refused.into_iter());
    asked.err().unwrap_or_else(|| anyhow!("no platform is left to listen to"))
}

async fn begin(app: Arc<App>, is_first: bool, notice: Option<String>) {
    if let Some(notice) = notice {
        reload::tell_owner(&app, notice).await;
    }
    if is_first {
        app.run_hook(HookEvent::Start, || json!({}));
        schedule::boot(&app).await.unwrap_or_else(|error| warn!("cannot run BOOT.md: {error:#}"));
    }
}
