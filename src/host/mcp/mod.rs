//! A client for the tools of MCP servers, over stdio and streamable HTTP. rmcp speaks the protocol.
//!
//! Each server's list of tools is kept on disk, so the prompt is the same whether or not the server runs, and only a
//! call needs it to. A call that may have reached its server is never sent again.

mod body;
mod config;
mod connection;
mod error;
mod filter;
mod http;
mod lists;
mod oauth;
mod result;
mod schema;
mod server;
mod signals;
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
    sync::{Mutex, OnceCell, mpsc},
    time::{Instant, timeout_at},
};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use self::{
    config::Route,
    error::{RequestError, quoted},
    lists::Lists,
    oauth::{SignIn, SignInFile},
    server::{Server, Shared, Timing},
};
use crate::tool_search::as_object;

pub use self::{
    config::McpConfig,
    oauth::{Login, SignInNeeded, login_command},
    result::CallResult,
    tool::McpTool,
};

/// One agent's MCP servers. They stop when this is dropped.
pub struct Mcp {
    servers: BTreeMap<String, Arc<Server>>,
    shared: Arc<Shared>,
    /// Until when turns wait for lists that are not on disk.
    list_deadline: OnceCell<Instant>,
    sign_ins_needed: Mutex<mpsc::UnboundedReceiver<SignInNeeded>>,
    _stop: DropGuard,
}

/// What came of asking a server for its tools.
#[derive(Debug, PartialEq)]
pub enum Probe {
    Answers,
    SignedOut,
    /// It may quote the server.
    Failed(String),
}

impl Mcp {
    /// This does no I/O. `folder` holds the saved lists of tools, the sign-ins and the servers' working folders.
    pub fn new(config: &McpConfig, home: &Home, folder: PathBuf, http: reqwest::Client) -> Self {
        Self::with_timing(config, home, folder, http, Timing::default())
    }

    fn with_timing(config: &McpConfig, home: &Home, folder: PathBuf, http: reqwest::Client, timing: Timing) -> Self {
        let stop = CancellationToken::new();
        let lists =
            Lists::new(folder.clone(), config.enabled().map(|(name, it)| (name.clone(), it.filter.clone())).collect());
        let (sign_ins_needed, needed) = mpsc::unbounded_channel();
        let shared =
            Arc::new(Shared { home: home.clone(), folder, http, lists, timing, stop: stop.clone(), sign_ins_needed });
        let servers = config.enabled().map(|(name, it)| (name.clone(), Server::new(name, it.clone(), shared.clone())));
        Self {
            servers: servers.collect(),
            shared,
            list_deadline: OnceCell::new(),
            sign_ins_needed: Mutex::new(needed),
            _stop: stop.drop_guard(),
        }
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
        join_all(self.servers.values().map(|server| server.take_up_new_sign_in())).await;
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
    pub async fn call(&self, name: &str, arguments: Value) -> Result<CallResult> {
        let tools = self.tools().await;
        let tool = tools.iter().find(|tool| tool.name == name).context("there is no such tool")?;
        let server = self.servers.get(&tool.server).context("there is no such tool")?;
        let result = server.call(tool, as_object(arguments)?).await;
        CallResult::new(result.with_context(|| format!("MCP server {}", server.name))?)
    }

    /// Returns a line for each server that has failed and has not run since. It may quote the server, so show it only
    /// to the owner.
    pub fn failures(&self) -> Vec<String> {
        let line = |server: &Arc<Server>| Some(format!("MCP server {}: {}", server.name, server.failure()?));
        self.servers.values().filter_map(line).collect()
    }

    /// Tries each server that has a URL. No program is started, since the bot may be running it.
    pub async fn probe(&self) -> Vec<(&str, Probe)> {
        let remote = self.servers.values().filter(|server| matches!(server.settings.route, Route::Http(_)));
        join_all(remote.map(|server| async move {
            let probe = match server.probe().await {
                Ok(_) => Probe::Answers,
                Err(error) if matches!(error.downcast_ref(), Some(RequestError::SignedOut(_))) => Probe::SignedOut,
                Err(error) => Probe::Failed(quoted(&format!("{error:#}"))),
            };
            (server.name.as_str(), probe)
        }))
        .await
    }

    /// Waits until a request fails for want of a sign-in. The same sign-in may be reported many times.
    pub async fn next_sign_in_needed(&self) -> Option<SignInNeeded> {
        self.sign_ins_needed.lock().await.recv().await
    }

    /// Where the config wants the browser sent after a sign-in, if it says.
    pub fn redirect_url(&self, server: &str) -> Result<Option<&Url>> {
        Ok(self.sign_in(server)?.settings.redirect_url.as_ref())
    }

    pub async fn begin_login(&self, server: &str, redirect: &Url) -> Result<Login> {
        Login::begin(self.sign_in(server)?.clone(), redirect).await
    }

    /// Saves a server's list of tools, for a running bot to take up. Returns how many there are.
    pub async fn save_list(&self, server: &str) -> Result<usize> {
        let server = self.server(server)?;
        self.shared.lists.save(&server.name, server.settings.fingerprint, server.probe().await?).await;
        Ok(self.known().iter().filter(|tool| tool.server == server.name).count())
    }

    /// Deletes a sign-in, also of a server that has left the config. Returns whether there was one.
    pub async fn logout(&self, server: &str) -> Result<bool> {
        SignInFile::new(server, &self.shared.home, &self.shared.folder).remove().await
    }

    fn server(&self, name: &str) -> Result<&Server> {
        let names = || self.servers.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let server = self.servers.get(name).map(Arc::as_ref);
        server.with_context(|| format!("no MCP server that is switched on is called {name:?}; there are [{}]", names()))
    }

    fn sign_in(&self, server: &str) -> Result<&Arc<SignIn>> {
        let sign_in = self.server(server)?.sign_in.as_ref();
        sign_in.with_context(|| format!("to sign in to it, mcp.servers.{server} needs a url and auth: \"oauth\""))
    }
}
