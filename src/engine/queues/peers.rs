//! What this process has to tell the other nodes that share its database.

use pinchbot_base::scope::SessionKey;
use pinchbot_store::Recipient;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, mpsc};

/// News beyond this is dropped. The other nodes find that work when they next look for unclaimed work.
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
    /// Goes with each piece of news, so that this process can skip its own.
    pub id: u64,
    tell: mpsc::Sender<String>,
    pub untold: Mutex<mpsc::Receiver<String>>,
}

impl Default for Peers {
    fn default() -> Self {
        let (tell, untold) = mpsc::channel(MAX_UNTOLD);
        Self { id: getrandom::u64().unwrap_or_else(|_| fastrand::u64(..)), tell, untold: Mutex::new(untold) }
    }
}

impl Peers {
    pub fn tell(&self, news: &News) {
        _ = serde_json::to_string(&(self.id, news)).map(|words| self.tell.try_send(words));
    }
}
