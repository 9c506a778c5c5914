//! Takes up work that another process has added or left: a command, the terminal chat, or another node.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::Destination;
use tokio::time::{MissedTickBehavior, interval, sleep};
use tracing::{debug, error};

use crate::{housekeeping::App, queues::News};

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

pub(super) async fn follow_other_processes(app: &Arc<App>) {
    let sweep = async {
        let mut ticks = interval(SWEEP_INTERVAL);
        let mut seen = None;
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            ticks.tick().await;
            let outcome =
                if app.store.is_shared() { take_up_unclaimed(app).await } else { notice_writes(app, &mut seen).await };
            outcome.unwrap_or_else(|error| error!("cannot look for work: {error:#}"));
        }
    };
    let news = async {
        while let Err(error) = exchange_news(app).await {
            debug!("no notifications for now: {error:#}");
            sleep(SWEEP_INTERVAL).await;
        }
    };
    tokio::join!(sweep, news);
}

async fn notice_writes(app: &Arc<App>, seen: &mut Option<i64>) -> Result<()> {
    let writes = Some(app.store.read().outside_writes().await?);
    if *seen != writes {
        app.queues.look_at_everything(&app.store).await?;
        *seen = writes;
    }
    Ok(())
}

/// Finds work that a node had when it died, or had no time to announce.
async fn take_up_unclaimed(app: &Arc<App>) -> Result<()> {
    app.queues.schedule_changed.notify_one();
    app.queues.check_queued.notify_one();
    let mut sessions = app.store.read().sessions_with_work().await?;
    sessions.retain(|session| !app.queues.sessions.has(session));
    app.store.keep_unclaimed(&mut sessions, SessionKey::as_str).await?;
    sessions.into_iter().for_each(|session| app.queues.look_at_session(session));
    let destinations = app.store.read().destinations_with_work().await?;
    destinations
        .into_iter()
        .filter(|destination| !app.queues.destinations.has(destination))
        .for_each(|destination| app.queues.look_at_destination(destination));
    Ok(())
}

async fn exchange_news(app: &Arc<App>) -> Result<()> {
    let Some((mut node_channel, peers)) = app.store.node_channel().await?.zip(app.queues.peers.as_ref()) else {
        return Ok(());
    };
    // Every node looks at everything, since news may have been lost in either direction.
    node_channel.spread(&[String::new()]).await?;
    let mut untold = peers.untold.lock().await;
    loop {
        let mut own = Vec::new();
        tokio::select! {
            _ = untold.recv_many(&mut own, 100) => node_channel.spread(&own).await?,
            words = node_channel.next() => match serde_json::from_str::<(u64, News)>(&words?) {
                Ok((from, _)) if from == peers.id => {}
                Ok((_, News::Session(session))) => app.queues.look_at_session(session),
                Ok((_, News::Destination(account, recipient))) => {
                    app.queues.look_at_destination(Destination { account, recipient });
                }
                Err(_) => app.queues.look_at_everything(&app.store).await?,
            },
        }
    }
}
