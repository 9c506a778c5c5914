//! What the fakes share: a loopback server, and state that a test can wait on.

use std::{sync::Arc, time::Duration};

use axum::{Router, serve::ListenerExt};
use tokio::{net::TcpListener, sync::watch, task::JoinHandle};

/// Only a failing test waits this long.
pub const TEST_TIMEOUT: Duration = Duration::from_secs(60);

/// Serves on a free loopback port until it is dropped.
pub(crate) struct Server {
    pub url: String,
    task: JoinHandle<()>,
}

impl Server {
    /// `router` is given the server's own URL.
    pub async fn start(router: impl FnOnce(&str) -> Router) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let serving = axum::serve(listener.tap_io(|socket| socket.set_nodelay(true).unwrap()), router(&url));
        Self { url, task: tokio::spawn(async move { serving.await.unwrap() }) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Shared state whose every change wakes those who wait on it.
pub struct Watched<T>(Arc<watch::Sender<T>>);

impl<T> Clone for Watched<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Default> Default for Watched<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Watched<T> {
    pub fn new(state: T) -> Self {
        Self(Arc::new(watch::Sender::new(state)))
    }

    pub fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        look(&self.0.borrow())
    }

    pub fn change<R>(&self, edit: impl FnOnce(&mut T) -> R) -> R {
        let mut result = None;
        self.0.send_modify(|state| result = Some(edit(state)));
        result.unwrap()
    }

    /// The probe's first `Some`, or `None` when the time is up.
    pub async fn within<R>(&self, time: Duration, mut probe: impl FnMut(&T) -> Option<R>) -> Option<R> {
        let mut changes = self.0.subscribe();
        let mut found = None;
        let waiting = changes.wait_for(|state| {
            found = probe(state);
            found.is_some()
        });
        drop(tokio::time::timeout(time, waiting).await);
        found
    }

    /// The probe's first `Some`. Panics, naming `what`, if none comes.
    pub async fn until<R>(&self, what: &str, probe: impl FnMut(&T) -> Option<R>) -> R {
        self.within(TEST_TIMEOUT, probe).await.unwrap_or_else(|| panic!("gave up waiting for {what}"))
    }
}
