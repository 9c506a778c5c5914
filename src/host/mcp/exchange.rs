//! JSON-RPC over any transport. It pairs responses with requests, and answers the server's own requests.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use pinchbot_base::{secrets, text};
use serde_json::{Value, json};
use tokio::sync::{Notify, SetOnce, mpsc, oneshot};

pub(super) const MAX_MESSAGE_BYTES: usize = 8 << 20;
pub(super) const TOO_LARGE: &str = "it sent a message of over 8 MB";
const MAX_QUEUED_MESSAGES: usize = 64;
const MAX_QUOTE_LENGTH: usize = 1000;
const NO_SUCH_METHOD: i32 = -32601;

/// Why a request to a server failed.
#[derive(Debug, thiserror::Error)]
pub(super) enum RequestError {
    /// The server certainly did not act on the request, and the connection is over.
    #[error("{0}")]
    Unsent(String),
    #[error("{0}")]
    Refused(String),
    /// The server may have acted on it.
    #[error("{0}")]
    Unanswered(String),
}

/// The requests and responses that are in flight on one connection.
pub(super) struct Exchange {
    last_id: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Result<Value, RequestError>>>>,
    pub outgoing: mpsc::Sender<Value>,
    pub list_may_be_stale: Notify,
    ending: SetOnce<String>,
}

/// A request that has no answer yet. Dropping it tells the server so.
pub(super) struct Pending<'a> {
    pub id: u64,
    pub answer: oneshot::Receiver<Result<Value, RequestError>>,
    pub may_be_cancelled: bool,
    exchange: &'a Exchange,
}

impl Exchange {
    /// The transport must send the messages that come out of the receiver.
    pub fn new() -> (Arc<Self>, mpsc::Receiver<Value>) {
        let (outgoing, queue) = mpsc::channel(MAX_QUEUED_MESSAGES);
        let exchange = Self {
            last_id: AtomicU64::new(0),
            waiting: Mutex::default(),
            outgoing,
            list_may_be_stale: Notify::new(),
            ending: SetOnce::new(),
        };
        (Arc::new(exchange), queue)
    }

    pub fn expect_answer(&self, may_be_cancelled: bool) -> Pending<'_> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (sender, answer) = oneshot::channel();
        self.waiting().insert(id, sender);
        Pending { id, answer, may_be_cancelled, exchange: self }
    }

    /// Takes a message or a batch of them. `false` if it is not JSON.
    pub fn receive(&self, json: &[u8]) -> bool {
        match serde_json::from_slice(json) {
            Ok(Value::Array(batch)) => batch.into_iter().for_each(|message| self.take(message)),
            Ok(message) => self.take(message),
            Err(_) => return false,
        }
        true
    }

    fn take(&self, mut message: Value) {
        match (message["method"].as_str(), &message["id"]) {
            (Some("notifications/tools/list_changed"), _) => self.list_may_be_stale.notify_one(),
            (Some(_), Value::Null) => {}
            (Some("ping"), id) => self.notify(json!({"jsonrpc": "2.0", "id": id, "result": {}})),
            (Some(_), id) => self.notify(
                json!({"jsonrpc": "2.0", "id": id, "error": {"code": NO_SUCH_METHOD, "message": "Method not found"}}),
            ),
            (None, id) => {
                let id = id.as_u64().or_else(|| id.as_str()?.parse().ok());
                let outcome = match (error_message(&message), message.get_mut("result")) {
                    (Some(error_message), _) => Err(RequestError::Refused(error_message)),
                    (None, Some(result)) => Ok(result.take()),
                    (None, None) => return,
                };
                if let Some(asker) = id.and_then(|id| self.waiting().remove(&id)) {
                    _ = asker.send(outcome);
                }
            }
        }
    }

    /// The message is dropped if the server has long stopped reading.
    fn notify(&self, message: Value) {
        _ = self.outgoing.try_send(message);
    }

    /// Ends the exchange. Only the first reason is kept.
    pub fn end(&self, why: impl Into<String>) {
        _ = self.ending.set(why.into());
    }

    pub fn ending(&self) -> Option<&String> {
        self.ending.get()
    }

    pub async fn ended(&self) -> String {
        self.ending.wait().await.clone()
    }

    fn waiting(&self) -> MutexGuard<'_, HashMap<u64, oneshot::Sender<Result<Value, RequestError>>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if self.exchange.waiting().remove(&self.id).is_some() && self.may_be_cancelled {
            let params = json!({"requestId": self.id});
            self.exchange.notify(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}));
        }
    }
}

/// Returns the message of an error response.
pub(super) fn error_message(response: &Value) -> Option<String> {
    let error = response.get("error").filter(|error| !error.is_null())?;
    Some(quoted(&error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned)))
}

/// Fits a server's text to one line of a log. It is scrubbed before it is cut, since half a secret would be missed.
pub(super) fn quoted(words: &str) -> String {
    text::clip(secrets::scrub(words).trim(), MAX_QUOTE_LENGTH).replace(char::is_control, " ")
}
