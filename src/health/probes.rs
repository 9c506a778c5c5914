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
/// Less than a probe usually waits.
const PROBE_TIMEOUT: Duration = Duration::from_millis(500);
const TIME_FOR_FIGURES: Duration = Duration::from_secs(2);

/// It outlives each start of the bot, so that a probe between two of them waits and is not refused.
#[derive(Default)]
pub struct Probes {
    /// With the address that was asked for, whose port may be 0.
    socket: Option<(SocketAddr, TcpListener)>,
}

/// Holds the bot while it takes in messages, or stands by to.
pub type Readiness = watch::Sender<Option<Arc<App>>>;

struct Probed {
    readiness: Readiness,
    /// However many ask, the database has one of their queries before it at a time.
    turn: Mutex<()>,
}

impl Probes {
    /// Answers until the runtime ends, if there is an address.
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
            .route("/healthz", get(async || answer(StatusCode::OK, "alive\n")))
            .route("/readyz", get(ready))
            .route("/metrics", get(figures))
            .with_state(Arc::new(Probed { readiness: readiness.clone(), turn: Mutex::default() }));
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

impl Probed {
    async fn ready_app(&self) -> Option<Arc<App>> {
        let app = self.readiness.borrow().clone()?;
        timeout(PROBE_TIMEOUT, app.store.wait_for_lease()).await.ok()?;
        Some(app)
    }
}

async fn ready(State(probed): State<Arc<Probed>>) -> impl IntoResponse {
    match probed.ready_app().await {
        Some(_) => answer(StatusCode::OK, "ready\n"),
        None => answer(StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    }
}

async fn figures(State(probed): State<Arc<Probed>>) -> impl IntoResponse {
    // A caller who hangs up must not cut a query short.
    let gathering = tokio::spawn(async move {
        let _turn = probed.turn.lock().await;
        metrics::text(probed.ready_app().await.as_deref()).await
    });
    let text = timeout(TIME_FOR_FIGURES, gathering).await.ok().and_then(Result::ok);
    answer(StatusCode::OK, if let Some(text) = text { text } else { metrics::text(None).await })
}

/// A connection that was kept open would break at the next change of settings.
fn answer(status: StatusCode, text: impl Into<String>) -> impl IntoResponse {
    let kind = "text/plain; version=0.0.4; charset=utf-8";
    (status, [(header::CONTENT_TYPE, kind), (header::CONNECTION, "close")], text.into())
}
