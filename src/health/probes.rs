//! `/healthz`, `/readyz` and `/metrics`. They take no token, so they say nothing that anyone wrote, and no chat's id.

use std::{
    net::{SocketAddr, TcpListener},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use axum::{
    Router,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use pinchbot_engine::{app::App, config::Config};
use tokio::{
    sync::{Mutex, watch},
    time::timeout,
};
use tracing::info;

use super::metrics;

const VARIABLE: &str = "PINCHBOT_HEALTH";
/// This is shorter than the time that a prober usually waits.
const PROBE_TIMEOUT: Duration = Duration::from_millis(500);
const METRICS_TIMEOUT: Duration = Duration::from_secs(2);

/// The health server's socket. It stays open across reloads, so that a probe during one waits and is not refused.
#[derive(Default)]
pub struct Probes {
    /// The socket, and the configured address, whose port may be 0.
    socket: Option<(SocketAddr, TcpListener)>,
}

/// Holds the app while the bot is ready, which means that it takes in messages or stands by to.
pub type Readiness = watch::Sender<Option<Arc<App>>>;

struct ProbeState {
    readiness: Readiness,
    /// Lets only one request for metrics query the database at a time.
    metrics_lock: Mutex<()>,
}

impl Probes {
    /// Serves the probes until the runtime ends, if an address is configured.
    pub fn serve(&mut self, config: &Config) -> Result<Readiness> {
        let by_variable = config.env.get(VARIABLE).map(|written| written.parse()).transpose();
        let by_variable = by_variable.with_context(|| format!("{VARIABLE} is not an address such as 0.0.0.0:9090"))?;
        let wanted = by_variable.or(config.settings.health.listen);
        let readiness = Readiness::default();
        self.socket.take_if(|(address, _)| Some(*address) != wanted);
        let Some(address) = wanted else { return Ok(readiness) };
        let (_, socket) = match self.socket.take() {
            Some(kept) => self.socket.insert(kept),
            None => self.socket.insert((address, bind(address)?)),
        };
        let socket = tokio::net::TcpListener::from_std(socket.try_clone()?)?;
        let router = Router::new()
            .route("/healthz", get(async || respond(StatusCode::OK, "alive\n")))
            .route("/readyz", get(ready))
            .route("/metrics", get(serve_metrics))
            .with_state(Arc::new(ProbeState { readiness: readiness.clone(), metrics_lock: Mutex::default() }));
        tokio::spawn(axum::serve(socket, router).into_future());
        Ok(readiness)
    }
}

fn bind(address: SocketAddr) -> Result<TcpListener> {
    let socket = TcpListener::bind(address)
        .with_context(|| format!("cannot listen on {address}; change {VARIABLE} or health.listen"))?;
    socket.set_nonblocking(true)?;
    info!("health checks and metrics are at http://{}", socket.local_addr()?);
    Ok(socket)
}

impl ProbeState {
    async fn ready_app(&self) -> Option<Arc<App>> {
        let app = self.readiness.borrow().clone()?;
        timeout(PROBE_TIMEOUT, app.store.wait_for_lease()).await.ok()?;
        Some(app)
    }
}

async fn ready(State(state): State<Arc<ProbeState>>) -> impl IntoResponse {
    match state.ready_app().await {
        Some(_) => respond(StatusCode::OK, "ready\n"),
        None => respond(StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    }
}

async fn serve_metrics(State(state): State<Arc<ProbeState>>) -> impl IntoResponse {
    // The queries run in their own task, so that a caller who hangs up cannot cancel one.
    let gathering = tokio::spawn(async move {
        let _guard = state.metrics_lock.lock().await;
        metrics::text(state.ready_app().await.as_deref()).await
    });
    let text = timeout(METRICS_TIMEOUT, gathering).await.ok().and_then(Result::ok);
    respond(StatusCode::OK, if let Some(text) = text { text } else { metrics::text(None).await })
}

/// Each response closes its connection, since one that was kept open would break at the next reload.
fn respond(status: StatusCode, text: impl Into<String>) -> impl IntoResponse {
    let kind = "text/plain; version=0.0.4; charset=utf-8";
    (status, [(header::CONTENT_TYPE, kind), (header::CONNECTION, "close")], text.into())
}
