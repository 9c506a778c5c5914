//! The server at which other programs report events: `POST /hooks/NAME`. `pinchbot-engine` decides what becomes of one.

mod credential;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use axum::{
    Router,
    body::{self, Body},
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::post,
    serve::ListenerExt,
};
use pinchbot_engine::{
    app::App,
    webhooks::{self, Event, Receipt},
};
use tokio::{net::TcpListener, time::timeout};
use tracing::{debug, error, info, warn};

use self::credential::Credential;

/// The headers that name a delivery: the usual one, GitHub's, and that of Standard Webhooks.
const DELIVERY_ID_HEADERS: [&str; 3] = ["idempotency-key", "x-github-delivery", "webhook-id"];
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
/// GitHub waits ten seconds for an answer.
const STORE_TIMEOUT: Duration = Duration::from_secs(8);
const RETRY_AFTER_SECONDS: &str = "60";

/// Serves the webhooks until the runtime ends, if there are any.
pub async fn serve(app: &Arc<App>) -> Result<()> {
    let settings = &app.config.settings.webhooks;
    if settings.entries.is_empty() {
        return Ok(());
    }
    app.config.require_webhook_tokens()?;
    let address = settings.listen;
    let socket = TcpListener::bind(address).await;
    let socket = socket.with_context(|| format!("the webhooks cannot listen on {address}; change webhooks.listen"))?;
    if !address.ip().is_loopback() {
        warn!("the webhooks are on the network and speak plain HTTP; reach them only by a VPN or a proxy with TLS");
    }
    info!("webhooks take events at http://{}/hooks/NAME", socket.local_addr()?);
    let router = Router::new().route("/hooks/{name}", post(take_event)).with_state(app.clone());
    let socket = socket.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(socket, router).into_future());
    Ok(())
}

async fn take_event(State(app): State<Arc<App>>, Path(name): Path<String>, headers: HeaderMap, body: Body) -> Response {
    let Some(webhook) = app.config.settings.webhooks.entries.get(&name) else {
        return respond(StatusCode::NOT_FOUND, "there is no such webhook");
    };
    let unauthorized = || {
        // Anyone can cause this, so it must not fill the log.
        debug!("webhook {name}: a request lacks the token");
        respond(StatusCode::UNAUTHORIZED, "the token or the signature is missing or wrong")
    };
    let Some(credential) = webhook.token.as_ref().and_then(|token| Credential::read(&headers, token)) else {
        return unauthorized();
    };
    let max = webhook.max_body_bytes();
    let body = match timeout(BODY_TIMEOUT, body::to_bytes(body, max)).await {
        Ok(Ok(body)) => body,
        // The only other failure is a broken connection, on which no one reads the answer.
        Ok(Err(_)) => return respond(StatusCode::PAYLOAD_TOO_LARGE, &format!("a body has at most {max} bytes")),
        Err(_) => return respond(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive"),
    };
    if !credential.covers(&body) {
        return unauthorized();
    }

    let event = Event { name: &name, webhook, delivery_id: delivery_id(&headers), body: &body };
    match timeout(STORE_TIMEOUT, webhooks::accept(&app, &event)).await.context("it took too long").flatten() {
        Ok(receipt) => {
            debug!("webhook {name}: {receipt:?}");
            answer(&receipt)
        }
        Err(error) => {
            error!("webhook {name}: cannot store an event: {error:#}");
            respond(StatusCode::SERVICE_UNAVAILABLE, "the event could not be stored; send it again")
        }
    }
}

fn delivery_id(headers: &HeaderMap) -> Option<&str> {
    let given = DELIVERY_ID_HEADERS.iter().filter_map(|name| headers.get(*name));
    given.filter_map(|id| str::from_utf8(id.as_bytes()).ok()).find(|id| !id.is_empty())
}

fn answer(receipt: &Receipt) -> Response {
    match receipt {
        Receipt::Accepted => respond(StatusCode::ACCEPTED, "accepted"),
        Receipt::Repeat => respond(StatusCode::OK, "this delivery was accepted before"),
        Receipt::Malformed(why) => respond(StatusCode::BAD_REQUEST, why),
        Receipt::OverRateLimit => respond(StatusCode::TOO_MANY_REQUESTS, "this is over the webhook's eventsPerMinute"),
        Receipt::QueueFull => respond(StatusCode::TOO_MANY_REQUESTS, "too many earlier events are still waiting"),
        Receipt::NoChat => respond(StatusCode::SERVICE_UNAVAILABLE, "the bot is not let in to this webhook's chat"),
    }
}

/// Each response closes its connection, since one that was kept open would break at the next reload.
fn respond(status: StatusCode, text: &str) -> Response {
    let may_pass = matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
    let retry_after = may_pass.then_some([(header::RETRY_AFTER, RETRY_AFTER_SECONDS)]);
    (status, [(header::CONNECTION, "close")], retry_after, format!("{text}\n")).into_response()
}
