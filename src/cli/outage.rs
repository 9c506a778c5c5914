//! Waits out the loss of the database's server. The bot has stopped meanwhile, so it confirms no message.

use std::{sync::Arc, time::Duration};

use anyhow::{Error, Result};
use pinchbot_engine::{
    app::{ALARM_DELAY, AlarmChannel, App},
    startup::{Role, Startup},
};
use pinchbot_store::Store;
use tokio::time::{Instant, sleep};
use tracing::{error, info};

use crate::startup;

const BETWEEN_TRIES: Duration = Duration::from_millis(500);

/// A loss of the database that has not ended yet.
pub struct Outage {
    since: Instant,
    /// Until it has been used.
    alarm_channel: Option<AlarmChannel>,
}

impl Outage {
    pub fn begin(app: &App, why: Error) -> Self {
        error!("the database is lost, so nothing is taken in until it is back: {why:#}");
        // Of several nodes, one speaks.
        let is_on_duty = app.accounts.iter().any(|account| app.queues.sending_since(&account.name).is_some());
        Self { since: Instant::now(), alarm_channel: app.alarm_channel().filter(|_| is_on_duty) }
    }
}

/// `None` if the server came back and went again. A database that cannot be opened at the first start is an error.
pub async fn open(startup: Startup, outage: &mut Option<Outage>) -> Result<Option<Arc<App>>> {
    while let Some(Outage { since, alarm_channel }) = outage
        && let Err(why) = Store::open(startup.config.database()?).await
    {
        if let Some(alarm_channel) = alarm_channel.take_if(|_| since.elapsed() > ALARM_DELAY) {
            alarm_channel.call(&why).await;
        }
        sleep(BETWEEN_TRIES).await;
    }

    let opening = async {
        let app = startup::open(startup, Role::Bot, None).await?;
        app.store.become_a_node().await?;
        if outage.is_some() {
            app.store.forget_attempts().await?;
        }
        Ok(app)
    };
    match opening.await {
        Err(why) if outage.is_some() => {
            error!("the database cannot be used yet: {why:#}");
            sleep(BETWEEN_TRIES).await;
            Ok(None)
        }
        opened => {
            if outage.take().is_some() {
                info!("the database is back");
            }
            opened.map(Some)
        }
    }
}
