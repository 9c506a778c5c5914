//! Takes in updates by webhook.
//!
//! A 2xx makes Telegram forget an update for good, so that is the answer only once the inbox has it.
//! Nothing is read from a caller who lacks the secret.

use std::{convert::Infallible, iter, sync::Arc};

use axum::{
    Router,
    body::{self, Bytes},
    extract::{Request, State},
    http::{Method, StatusCode},
    serve::ListenerExt,
};
use pinchbot_common::{Fatal, Inbox, Webhook};
use secrecy::ExposeSecret;
use subtle::ConstantTimeEq;
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
};
use tracing::{debug, warn};

use crate::{
    client::Telegram,
    failure::Failure,
    intake::{identify_bot, pass_to_inbox, wait_before_retry},
};

const SECRET_HEADER: &str = "x-telegram-bot-api-secret-token";
/// This limit comes from the Bot API's `setWebhook`.
const MAX_SECRET_LENGTH: usize = 256;
/// This is many times the size of the largest update.
const MAX_BODY_BYTES: usize = 1024 * 1024;
/// One connection keeps the updates in order. On several they could overtake each other unnoticed.
const MAX_CONNECTIONS: u8 = 1;

/// An update, and the channel that signals when the inbox has stored it.
type Delivery = (Bytes, oneshot::Sender<()>);

struct HandlerState {
    webhook: Webhook,
    deliveries: mpsc::Sender<Delivery>,
}

pub(crate) async fn listen(telegram: &Telegram, webhook: &Webhook, inbox: &dyn Inbox) -> Result<Infallible, Fatal> {
    check_secret(webhook.secret.expose_secret())?;
    let cannot_listen = |error| {
        Fatal::Other(format!(
            "the webhook cannot listen on {}: {error}. Stop the program that has the port, or change webhookPort or \
             webhookHost",
            webhook.listen_on
        ))
    };
    let listener = TcpListener::bind(webhook.listen_on).await.map_err(cannot_listen)?;
    let (me, ()) = tokio::try_join!(identify_bot(telegram, inbox), register(telegram, webhook, inbox))?;

    let (deliveries, mut arrivals) = mpsc::channel::<Delivery>(1);
    let router = Router::new()
        .fallback(handle_request)
        .with_state(Arc::new(HandlerState { webhook: webhook.clone(), deliveries }));
    let serving = axum::serve(listener.tap_io(|socket| drop(socket.set_nodelay(true))), router);
    // Updates are stored here and not in the handler, because a caller that hangs up cancels the handler, and a handler
    // can outlive this future.
    let delivering = async {
        while let Some((update, done)) = arrivals.recv().await {
            pass_to_inbox(telegram, inbox, &me, iter::once(&*update)).await;
            done.send(()).ok();
        }
    };
    tokio::select! {
        outcome = serving => outcome.map_err(cannot_listen)?,
        () = delivering => {}
    }
    Err(Fatal::Other("the webhook's server stopped".into()))
}

fn check_secret(secret: &str) -> Result<(), Fatal> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    if (1..=MAX_SECRET_LENGTH).contains(&secret.len()) && secret.chars().all(is_allowed) {
        return Ok(());
    }
    Err(Fatal::Other(format!("webhookSecret must be 1 to {MAX_SECRET_LENGTH} characters, each A-Z, a-z, 0-9, _ or -")))
}

/// Registers the webhook. It is not removed at shutdown, so that Telegram keeps what arrives until the bot is back.
async fn register(telegram: &Telegram, webhook: &Webhook, inbox: &dyn Inbox) -> Result<(), Fatal> {
    let mut backoff = telegram.timing.backoff();
    while let Err(failure) = telegram.api.set_webhook(webhook, MAX_CONNECTIONS).await {
        match &failure {
            Failure::Refused(reason) if !failure.mentions(&["temporary failure"]) => {
                return Err(Fatal::Other(format!(
                    "Telegram refused webhookUrl ({reason}). Set it to a public https:// address on port 443, 80, 88 \
                     or 8443, or remove it to use polling"
                )));
            }
            Failure::Token => {}
            _ if backoff.failures() > 0 => debug!("Setting the Telegram webhook failed again: {failure}"),
            _ => warn!("Setting the Telegram webhook failed, and is retried until it works: {failure}"),
        }
        inbox.report(Some(&failure.to_string()));
        wait_before_retry(&failure, &mut backoff).await?;
    }
    inbox.report(None);
    Ok(())
}

/// The path is compared here, since the router would read braces and colons in it as patterns.
async fn handle_request(State(state): State<Arc<HandlerState>>, request: Request) -> StatusCode {
    let HandlerState { webhook, deliveries } = &*state;
    if request.method() != Method::POST || request.uri().path().trim_matches('/') != webhook.path.trim_matches('/') {
        return StatusCode::NOT_FOUND;
    }
    let secret = webhook.secret.expose_secret().as_bytes();
    if !request.headers().get(SECRET_HEADER).is_some_and(|given| given.as_bytes().ct_eq(secret).into()) {
        return StatusCode::UNAUTHORIZED;
    }
    let Ok(update) = body::to_bytes(request.into_body(), MAX_BODY_BYTES).await else {
        return StatusCode::PAYLOAD_TOO_LARGE;
    };
    let (done, accepted) = oneshot::channel();
    if deliveries.send((update, done)).await.is_ok() && accepted.await.is_ok() {
        StatusCode::OK
    } else {
        StatusCode::SERVICE_UNAVAILABLE
    }
}
