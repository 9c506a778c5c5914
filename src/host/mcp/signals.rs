//! What a connection tells the task that supervises its server.

use tokio::sync::{Notify, SetOnce};

/// Shared by a connection, its transport and its server.
#[derive(Default)]
pub(super) struct Signals {
    pub list_may_be_stale: Notify,
    ending: SetOnce<String>,
}

impl Signals {
    /// Ends the connection. Only the first reason is kept.
    pub fn end(&self, why: impl Into<String>) {
        _ = self.ending.set(why.into());
    }

    pub fn ending(&self) -> Option<&String> {
        self.ending.get()
    }

    pub async fn ended(&self) -> String {
        self.ending.wait().await.clone()
    }
}
