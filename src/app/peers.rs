//! Taking up work that another process has added or left: a command, the terminal chat, or another node.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use pinchbot_base::scope::SessionKey;
use pinchbot_store::{Destination, NodeChannel, Recipient};
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{Mutex, mpsc},
    time::{MissedTickBehavior, interval, sleep},
};
use tracing::{debug, error};

use super::App;

const SWEEP: Duration = Duration::from_secs(1);
/// What does not fit is found by a sweep.
const MAX_UNTOLD: usize = 10_000;

/// Where there is something new to look at.
#[derive(Serialize, Deserialize)]
pub enum News {
    Session(SessionKey),
    #[serde(rename = "Lane")]
    Destination(String, Recipient),
}

/// This process's link to the other nodes.
pub struct Peers {
    /// By which this process knows its own news.
    id: u64,
    tell: mpsc::Sender<String>,
    untold: Mutex<mpsc::Receiver<String>>,
}

impl Default for Peers {
    fn default() -> Self {
        let (tell, untold) = mpsc::channel(MAX_UNTOLD);
        Self { id: getrandom::u64().unwrap_or_else(|_| fastrand::u64(..)), tell, untold: Mutex::new(untold) }
    }
}

impl App {
    pub fn tell_peers(&self, news: impl FnOnce() -> News) {
        if self.store.is_shared() {
            _ = serde_json::to_string(&(self.peers.id, news())).map(|words| self.peers.tell.try_send(words));
        }
    }

    pub(super) async fn follow_other_processes(self: &Arc<Self>) {
        let sweep = async {
            let mut ticks = interval(SWEEP);
            let mut seen = None;
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            loop {
                ticks.tick().await;
                let outcome = if self.store.is_shared() {
                    self.take_up_orphans().await
                } else {
                    self.notice_writes(&mut seen).await
                };
                outcome.unwrap_or_else(|error| error!("cannot look for work: {error:#}"));
            }
        };
        let gossip = async {
            while let Err(error) = self.gossip().await {
                debug!("no notifications for now: {error:#}");
                sleep(SWEEP).await;
            }
        };
        tokio::join!(sweep, gossip);
    }

    async fn notice_writes(self: &Arc<Self>, seen: &mut Option<i64>) -> Result<()> {
        let writes = Some(self.store.read().await.outside_writes().await?);
        if *seen != writes {
            self.look_at_everything().await?;
            *seen = writes;
        }
        Ok(())
    }

    pub async fn look_at_everything(self: &Arc<Self>) -> Result<()> {
        let db = self.store.read().await;
        self.schedule_changed.notify_one();
        db.sessions_with_work().await?.into_iter().for_each(|session| self.look_at_session(session));
        db.destinations_with_work().await?.into_iter().for_each(|destination| self.look_at_destination(destination));
        Ok(())
    }

    /// What a node had when it died, or had no time to tell of.
    async fn take_up_orphans(self: &Arc<Self>) -> Result<()> {
        self.schedule_changed.notify_one();
        let mut sessions = self.store.read().await.sessions_with_work().await?;
        sessions.retain(|session| !self.turns.sessions.has(session));
        self.store.keep_unclaimed(&mut sessions, SessionKey::as_str).await?;
        sessions.into_iter().for_each(|session| self.look_at_session(session));
        let destinations = self.store.read().await.destinations_with_work().await?;
        destinations
            .into_iter()
            .filter(|destination| !self.outbox.destinations.has(destination))
            .for_each(|destination| self.look_at_destination(destination));
        Ok(())
    }

    async fn gossip(self: &Arc<Self>) -> Result<()> {
        let Some(mut node_channel): Option<NodeChannel> = self.store.node_channel().await? else { return Ok(()) };
        // Every node looks at everything, since news may have been lost in either direction.
        node_channel.spread(&[String::new()]).await?;
        let mut untold = self.peers.untold.lock().await;
        loop {
            let mut own = Vec::new();
            tokio::select! {
                _ = untold.recv_many(&mut own, 100) => node_channel.spread(&own).await?,
                words = node_channel.next() => match serde_json::from_str::<(u64, News)>(&words?) {
                    Ok((from, _)) if from == self.peers.id => {}
                    Ok((_, News::Session(session))) => self.look_at_session(session),
                    Ok((_, News::Destination(account, recipient))) => self.look_at_destination(Destination { account, recipient }),
                    Err(_) => self.look_at_everything().await?,
                },
            }
        }
    }
}
