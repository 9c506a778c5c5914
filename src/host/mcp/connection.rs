//! One run of a server: rmcp's client on a transport, and the requests for tools.

use std::{error::Error, future::pending, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use rmcp::{
    ClientHandler, ClientLifecycleMode, ClientServiceExt, RoleClient, ServiceError,
    model::{
        CallToolRequestParams, CallToolResponse, ClientCapabilities, ClientConfig, Implementation, ListToolsRequest,
        PaginatedRequestParams, ProtocolVersion, SubscriptionFilter,
    },
    service::{ClientInitializeError, NotificationContext, RunningService},
    transport::{DynamicTransportError, IntoTransport, streamable_http_client::StreamableHttpError},
};
use serde_json::Value;
use tokio::time::sleep;

use super::{
    error::{RequestError, quoted},
    signals::Signals,
    tool::McpTool,
};

const MAX_PAGES: usize = 100;
const MAX_LIST_BYTES: usize = 4 << 20;
const RESUBSCRIBE_DELAY: Duration = Duration::from_secs(10);

/// How a connection begins.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// With `initialize`, as up to revision 2025-11-25.
    Handshake,
    /// With `server/discover`, as from revision 2026-07-28.
    Discovery,
}

/// A connection to a running server. Dropping it stops the server or ends the session.
pub(super) struct Connection {
    pub signals: Arc<Signals>,
    client: RunningService<RoleClient, Handler>,
    _stop: Stop,
}

/// Ends the connection when dropped, also in the middle of its start.
struct Stop(Arc<Signals>);

impl Drop for Stop {
    fn drop(&mut self) {
        self.0.end("it was stopped");
    }
}

/// Takes what a server sends unasked. rmcp's defaults answer its pings, and decline its other requests.
struct Handler(Arc<Signals>);

impl ClientHandler for Handler {
    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.list_may_be_stale.notify_one();
    }

    fn get_info(&self) -> ClientConfig {
        let client = Implementation::new("pinchbot", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(ClientCapabilities::default(), client)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }
}

impl Connection {
    pub async fn open<T, E, A>(start: Start, transport: impl FnOnce(Arc<Signals>) -> Result<T>) -> Result<Self>
    where
        T: IntoTransport<RoleClient, E, A>,
        E: Error + Send + Sync + 'static,
    {
        let signals = Arc::new(Signals::default());
        let stop = Stop(signals.clone());
        let lifecycle = match start {
            Start::Handshake => ClientLifecycleMode::Initialize,
            Start::Discovery => ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] },
        };
        let starting = Handler(signals.clone()).serve_with_lifecycle(transport(signals.clone())?, lifecycle);
        // The future is large, and would otherwise be part of every turn's.
        let client = Box::pin(starting).await.map_err(|error| start_error(error, &signals))?;
        Ok(Self { signals, client, _stop: stop })
    }

    /// Waits until the session has been ended, which a process that is about to exit must do.
    pub async fn close(self) {
        _ = self.client.cancel().await;
    }

    /// Returns each tool as JSON, because rmcp's typed list fails as a whole for one tool with an odd schema.
    pub async fn list(&self) -> Result<Vec<Value>> {
        let has_tools = self.client.peer_info().is_some_and(|info| info.capabilities.tools.is_some());
        let mut tools = Vec::new();
        let mut cursor = None;
        let mut bytes = 0;
        for _ in 0..MAX_PAGES {
            let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
            let page = match self.ask(self.client.send_request(request.into())).await {
                Err(RequestError::Refused(_)) if !has_tools => return Ok(tools),
                page => serde_json::to_value(page?)?,
            };
            bytes += page.to_string().len();
            ensure!(bytes <= MAX_LIST_BYTES, "its list of tools is over 4 MB");
            tools.extend_from_slice(page["tools"].as_array().context("what it sent is not a list of tools")?);
            cursor = page["nextCursor"].as_str().filter(|cursor| !cursor.is_empty()).map(str::to_owned);
            if cursor.is_none() {
                return Ok(tools);
            }
        }
        bail!("its list of tools has over {MAX_PAGES} pages")
    }

    /// Dropping the future tells the server to cancel the call.
    pub async fn call(&self, tool: &McpTool, arguments: &Value) -> Result<CallToolResponse, RequestError> {
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let params = CallToolRequestParams::new(tool.own_name.clone()).with_arguments(arguments);
        self.ask(self.client.call_tool_once(params)).await
    }

    /// A server without a handshake says only to subscribers that its tools have changed. This never returns.
    pub async fn listen(&self) {
        let needs_subscription = self.client.peer_info().is_some_and(|info| {
            let announces = info.capabilities.tools.as_ref().is_some_and(|tools| tools.list_changed == Some(true));
            announces && !info.protocol_version.has_initialize()
        });
        let filter = SubscriptionFilter::builder().tools_list_changed().build();
        while needs_subscription && let Ok(mut subscription) = self.client.listen(filter.clone()).await {
            while let Ok(Some(_)) = subscription.next().await {
                self.signals.list_may_be_stale.notify_one();
            }
            sleep(RESUBSCRIBE_DELAY).await;
        }
        pending().await
    }

    async fn ask<T>(&self, request: impl Future<Output = Result<T, ServiceError>>) -> Result<T, RequestError> {
        if let Some(why) = self.signals.ending() {
            return Err(RequestError::Unsent(why.clone()));
        }
        request.await.map_err(|error| match error {
            ServiceError::McpError(error) => RequestError::Refused(quoted(&error.message)),
            ServiceError::TransportSend(error) => transport_error(error, &self.signals),
            ServiceError::TransportClosed => no_answer(&self.signals),
            other => against_protocol(other),
        })
    }
}

fn start_error(error: ClientInitializeError, signals: &Signals) -> RequestError {
    match error {
        ClientInitializeError::JsonRpcError(error) => RequestError::Refused(quoted(&error.message)),
        ClientInitializeError::TransportError { error, .. } => transport_error(error, signals),
        ClientInitializeError::ConnectionClosed(_) => no_answer(signals),
        other => against_protocol(other),
    }
}

fn transport_error(error: DynamicTransportError, signals: &Signals) -> RequestError {
    match error.error.downcast().map(|error| *error) {
        Ok(StreamableHttpError::<RequestError>::Client(error)) => error,
        _ => no_answer(signals),
    }
}

fn no_answer(signals: &Signals) -> RequestError {
    RequestError::Unanswered(signals.ending().map_or("it sent no answer", String::as_str).to_owned())
}

fn against_protocol(error: impl Error) -> RequestError {
    RequestError::Unanswered(quoted(&format!("its answer does not follow the protocol: {error}")))
}
