//! `pinchbot run`.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::future::join_all;
use tokio::{
    signal::unix::{SignalKind, signal},
    time::timeout,
};
use tracing::info;

use super::{chat, first_run, setup};
use crate::{
    app::{App, Keys},
    home::Home,
    inbox,
    startup::{Role, Startup},
};

const TIME_TO_FINISH_SENDING: Duration = Duration::from_secs(5);

pub async fn run(home: &Home) -> Result<()> {
    let startup = first_run::complete(Startup::load(home)?)?;
    let accounts = startup.accounts(Role::Bot)?;
    if !accounts.iter().any(|account| account.is_served) {
        println!("There is no bot token, so this is the terminal chat.");
        return chat::run(home, &chat::Options { group: false }).await;
    }
    home.create()?;
    let _only_bot = home.try_lock("bot")?.with_context(|| {
        format!("another Pinchbot is running in {}; set PINCHBOT_HOME for a second", home.path().display())
    })?;
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);

    let agent = startup.agent(Keys::Required)?;
    setup::if_new(&startup.config, &agent)?;
    info!("model {}, workspace {}", agent.models.primary().reference(), agent.workspace.root().display());
    let app = App::open(startup.config, agent, accounts).await?;

    let served = app.accounts.iter().filter(|account| account.is_served);
    let listeners = join_all(served.map(|account| tokio::spawn(inbox::listen(app.clone(), account.clone()))));
    tokio::spawn(app.clone().keep_house());
    tokio::select! {
        _ = listeners => bail!("no platform is left to listen to"),
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    // A turn under way needs no waiting for: it goes on from its last step at the next start.
    _ = timeout(TIME_TO_FINISH_SENDING, app.outbox.close()).await;
    Ok(())
}
