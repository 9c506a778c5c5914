//! A client for the tools of MCP servers, over stdio and streamable HTTP.
//!
//! Each server's list of tools is kept on disk, so the prompt is the same whether or not the server runs, and only a
//! call needs it to. A call that may have reached its server is never sent again.

mod config;
mod connection;
mod exchange;
mod filter;
mod http;
mod lists;
mod mirror;
mod result;
mod schema;
mod server;
mod stdio;
#[cfg(test)]
mod tests;
mod tool;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use futures::future::join_all;
use pinchbot_base::home::Home;
use serde_json::Value;
use tokio::{
    sync::OnceCell,
    time::{Instant, timeout_at},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use self::{
    lists::Lists,
    server::{Server, Shared, Timing},
};
use crate::tool_search::as_object;

pub use self::{config::McpConfig, tool::McpTool};

/// One agent's MCP servers. They stop when this is dropped.
pub struct Mcp {
    servers: BTreeMap<String, Arc<Server>>,
    shared: Arc<Shared>,
    /// Until when turns wait for lists that are not on disk.
    list_deadline: OnceCell<Instant>,
    _stop: DropGuard,
}

impl Mcp {
    /// This does no I/O. `folder` holds the saved lists of tools and the servers' working folders.
    pub fn new(config: &McpConfig, home: &Home, folder: PathBuf, http: reqwest::Client) -> Self {
        Self::with_timing(config, home, folder, http, Timing::default())
    }

    fn with_timing(config: &McpConfig, home: &Home, folder: PathBuf, http: reqwest::Client, timing: Timing) -> Self {
        let stop = CancellationToken::new();
        let lists =
            Lists::new(folder.clone(), config.enabled().map(|(name, it)| (name.clone(), it.filter.clone())).collect());
        let shared = Arc::new(Shared { home: home.clone(), folder, http, lists, timing, stop: stop.clone() });
        let servers = config.enabled().map(|(name, it)| (name.clone(), Server::new(name, it.clone(), shared.clone())));
        Self { servers: servers.collect(), shared, list_deadline: OnceCell::new(), _stop: stop.drop_guard() }
    }

    /// Returns all tools, sorted by name. A server that is slow to give its first list goes on starting, and its tools
    /// appear later.
    pub async fn tools(&self) -> Arc<[McpTool]> {
        let lists = &self.shared.lists;
        let first_time = || async {
            join_all(self.servers.values().map(|server| lists.load(&server.name, server.settings.fingerprint))).await;
            Instant::now() + self.shared.timing.first_list
        };
        let deadline = *self.list_deadline.get_or_init(first_time).await;
        let unknown: Vec<_> = self.servers.values().filter(|server| !lists.knows(&server.name)).collect();
        let awaited = unknown.into_iter().filter(|server| server.start_for_list()).map(|server| server.settled());
        _ = timeout_at(deadline, join_all(awaited)).await;
        lists.all()
    }

    /// Returns the tools that are known now, without waiting for any server.
    pub fn known(&self) -> Arc<[McpTool]> {
        self.shared.lists.all()
    }

    /// Dropping the future cancels the call.
    pub async fn call(&self, name: &str, arguments: Value) -> Result<String> {
        let tools = self.tools().await;
        let tool = tools.iter().find(|tool| tool.name == name).context("there is no such tool")?;
        let server = self.servers.get(&tool.server).context("there is no such tool")?;
        let result = server.call(tool, as_object(arguments)?).await;
        result::text(&result.with_context(|| format!("MCP server {}", server.name))?)
    }

    /// Returns a line for each server that has failed and has not run since. It may quote the server, so show it only
    /// to the owner.
    pub fn failures(&self) -> Vec<String> {
        let line = |server: &Arc<Server>| Some(format!("MCP server {}: {}", server.name, server.failure()?));
        self.servers.values().filter_map(line).collect()
    }
}
