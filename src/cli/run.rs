//! `pinchbot run`.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use futures::future::join_all;
use pinchbot_common::Fatal;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::json;
use tokio::{
    signal::unix::{SignalKind, signal},
    time::timeout,
};
use tracing::{info, warn};

use super::{chat, first_run, setup};
use crate::{
    app::{App, Keys, Moment},
    config::Caps,
    home::Home,
    inbox,
    startup::{Role, Startup},
};

const TIME_TO_FINISH_SENDING: Duration = Duration::from_secs(5);

pub async fn run(home: &Home) -> Result<()> {
    let startup = first_run::complete(Startup::load(home, Keys::Required)?)?;
    let accounts = startup.accounts(Role::Bot)?;
    if !accounts.iter().any(|account| account.is_served) {
        println!("There is no bot token, so this is the terminal chat.");
        return chat::converse(startup, &chat::Options::default()).await;
    }
    home.create()?;
    let _only_bot = home.try_lock("bot")?.with_context(|| {
        format!("another Pinchbot is running in {}; set PINCHBOT_HOME for a second", home.path().display())
    })?;
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);

    // Each turn that waits on a model holds a socket, and macOS starts a process with 256.
    let files = getrlimit(Resource::Nofile);
    _ = setrlimit(
        Resource::Nofile,
        Rlimit { current: files.current.max(Some(files.maximum.unwrap_or(u64::MAX).min(10_240))), ..files },
    );
    setup::if_new(&startup)?;
    for agent in &startup.agents {
        info!(
            "agent {}: model {}, workspace {}",
            agent.id,
            agent.models.join(" or "),
            agent.workspace.root().display()
        );
        let Caps { guest, group, rooms, owner } = startup.config.settings.limits.daily_dollars;
        let is_unpriced = |name: &&String| startup.models.get(name).is_ok_and(|model| !model.has_price());
        if let Some(model) =
            agent.models.iter().find(is_unpriced).filter(|_| guest.or(group).or(rooms).or(owner).is_some())
        {
            bail!(startup.config.error_at(
                &["limits", "dailyDollars"],
                format!("{model} has no price; give its entry a `cost`, or use dailyTokens")
            ));
        }
    }
    let app = App::open(startup, accounts).await?;
    let served: Vec<_> = app.accounts.iter().filter(|account| account.is_served).collect();
    let listeners = join_all(served.iter().map(|&account| tokio::spawn(inbox::listen(app.clone(), account.clone()))));
    tokio::spawn(app.clone().keep_house());
    tokio::spawn(app.clone().keep_schedule(Role::Bot));
    tokio::spawn(begin(app.clone()));
    tokio::select! {
        reasons = listeners => {
            let refused = served.iter().zip(reasons).filter(|(_, reason)| matches!(reason, Ok(Fatal::TokenRefused)));
            first_run::ask_again(&app.config, refused.map(|(account, _)| &***account))?;
            bail!("no platform is left to listen to");
        }
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    // A turn under way needs no waiting for: it goes on from its last step at the next start.
    _ = timeout(TIME_TO_FINISH_SENDING, app.outbox.close()).await;
    Ok(())
}

async fn begin(app: Arc<App>) {
    app.run_hook(Moment::Start, || json!({}));
    if let Err(error) = app.boot().await {
        warn!("cannot run BOOT.md: {error:#}");
    }
}
