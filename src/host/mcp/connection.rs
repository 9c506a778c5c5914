//! One run of a server: the protocol's handshake, and its requests for tools.
//!
//! Up to revision 2025-11-25 a session begins with `initialize`. From 2026-07-28 there is none, and each request says
//! what it speaks. The handshake is tried first, since older servers may ignore anything else or die of it.

use std::{future::pending, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use reqwest::header::HeaderMap;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{
    exchange::{Exchange, RequestError, quoted},
    http::{Http, RECONNECT_DELAY},
    mirror,
    tool::McpTool,
};

/// The protocol versions that begin with a handshake, newest first.
const WITH_HANDSHAKE: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const STATELESS: &str = "2026-07-28";
const MAX_PAGES: usize = 100;
const MAX_LIST_BYTES: usize = 4 << 20;

/// A connection to a running server. Dropping it stops the server or ends the session.
pub(super) struct Connection {
    pub exchange: Arc<Exchange>,
    http: Option<Arc<Http>>,
    is_stateless: bool,
    capabilities: Value,
}

impl Connection {
    pub async fn open(exchange: Arc<Exchange>, http: Option<Arc<Http>>) -> Result<Self> {
        let mut connection = Self { exchange, http, is_stateless: false, capabilities: Value::Null };
        let hello = json!({"protocolVersion": WITH_HANDSHAKE[0], "capabilities": {}, "clientInfo": client()});
        let welcome = match connection.request("initialize", hello, &Value::Null).await {
            Ok(welcome) => connection.finish_handshake(&welcome).await.map(|()| welcome)?,
            Err(refusal @ RequestError::Refused(_)) => {
                connection.is_stateless = true;
                let found = connection.request("server/discover", json!({}), &Value::Null).await.ok();
                let versions = |found: &Value| found["supportedVersions"].as_array().cloned().unwrap_or_default();
                found.filter(|found| versions(found).contains(&STATELESS.into())).ok_or(refusal)?
            }
            Err(error) => bail!(error),
        };
        connection.capabilities = welcome["capabilities"].clone();
        Ok(connection)
    }

    async fn finish_handshake(&self, welcome: &Value) -> Result<()> {
        let offered = &welcome["protocolVersion"];
        let version = WITH_HANDSHAKE.into_iter().find(|known| offered == known);
        let version =
            version.with_context(|| format!("it speaks an unknown version, {}", quoted(&offered.to_string())))?;
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        match &self.http {
            Some(http) => {
                _ = http.version.set(version.try_into()?);
                http.notify(&ready).await?;
            }
            None => _ = self.exchange.outgoing.send(ready).await,
        }
        Ok(())
    }

    /// Returns each tool as the server describes it.
    pub async fn list(&self) -> Result<Vec<Value>> {
        let mut tools = Vec::new();
        let mut params = json!({});
        let mut bytes = 0;
        for _ in 0..MAX_PAGES {
            let page = match self.request("tools/list", params, &Value::Null).await {
                Err(RequestError::Refused(_)) if self.capabilities["tools"].is_null() => return Ok(tools),
                page => page?,
            };
            bytes += page.to_string().len();
            ensure!(bytes <= MAX_LIST_BYTES, "its list of tools is over 4 MB");
            tools.extend_from_slice(page["tools"].as_array().context("what it sent is not a list of tools")?);
            match page["nextCursor"].as_str().filter(|cursor| !cursor.is_empty()) {
                Some(cursor) => params = json!({"cursor": cursor}),
                None => return Ok(tools),
            }
        }
        bail!("its list of tools has over {MAX_PAGES} pages")
    }

    pub async fn call(&self, tool: &McpTool, arguments: &Value) -> Result<Value, RequestError> {
        self.request("tools/call", json!({"name": tool.own_name, "arguments": arguments}), &tool.parameters).await
    }

    /// Listens for the server's notice that its list of tools has changed. It never returns.
    pub async fn listen(&self) {
        if self.is_stateless && self.capabilities["tools"]["listChanged"] == true {
            let params = json!({"notifications": {"toolsListChanged": true}});
            while let Err(RequestError::Unanswered(_)) =
                self.request("subscriptions/listen", params.clone(), &Value::Null).await
            {
                sleep(RECONNECT_DELAY).await;
            }
        } else if let Some(http) = self.http.as_ref().filter(|_| !self.is_stateless) {
            http.listen().await;
        }
        pending().await
    }

    async fn request(&self, method: &str, mut params: Value, schema: &Value) -> Result<Value, RequestError> {
        if let Some(why) = self.exchange.ending() {
            return Err(RequestError::Unsent(why.clone()));
        }
        if self.is_stateless {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientInfo": client(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        let is_cancelled_by_closing = self.is_stateless && self.http.is_some();
        let mut pending = self.exchange.expect_answer(method != "initialize" && !is_cancelled_by_closing);
        let request = json!({"jsonrpc": "2.0", "id": pending.id, "method": method, "params": params});
        let error = tokio::select! {
            Ok(answer) = &mut pending.answer => return answer,
            error = self.transmit(request, schema) => error,
        };
        pending.may_be_cancelled &= matches!(error, RequestError::Unanswered(_));
        pending.answer.try_recv().unwrap_or(Err(error))
    }

    /// Sends a request over the transport, and returns once no answer can come any more.
    async fn transmit(&self, request: Value, schema: &Value) -> RequestError {
        let Some(http) = &self.http else {
            _ = self.exchange.outgoing.send(request).await;
            return RequestError::Unanswered(self.exchange.ended().await);
        };
        let headers = if self.is_stateless { mirror::headers(STATELESS, &request, schema) } else { HeaderMap::new() };
        http.ask(&request, headers).await.err().unwrap_or_else(|| RequestError::Unanswered("it sent no answer".into()))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.exchange.end("it was stopped");
    }
}

fn client() -> Value {
    json!({"name": "pinchbot", "version": env!("CARGO_PKG_VERSION")})
}
