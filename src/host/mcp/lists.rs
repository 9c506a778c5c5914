//! The servers' lists of tools, in memory and in a file for each server.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::Result;
use pinchbot_base::home::{create_private_folder, replace_file};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::task::spawn_blocking;
use tracing::warn;

use super::{
    filter::ToolFilter,
    tool::{McpTool, label},
};

/// The cache of every server's tools.
pub(super) struct Lists {
    folder: PathBuf,
    filters: BTreeMap<String, ToolFilter>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    servers: BTreeSet<String>,
    tools: Arc<[McpTool]>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    fingerprint: u64,
    tools: Vec<Value>,
}

impl Lists {
    pub fn new(folder: PathBuf, filters: BTreeMap<String, ToolFilter>) -> Self {
        Self { folder, filters, known: Mutex::default() }
    }

    pub fn all(&self) -> Arc<[McpTool]> {
        self.known().tools.clone()
    }

    pub fn knows(&self, server: &str) -> bool {
        self.known().servers.contains(server)
    }

    /// Loads a server's saved list. A file that is damaged, or was made with other settings, is ignored.
    pub async fn load(&self, server: &str, fingerprint: u64) {
        let json = tokio::fs::read(self.file(server)).await.unwrap_or_default();
        if let Some(saved) = serde_json::from_slice::<Saved>(&json).ok().filter(|it| it.fingerprint == fingerprint) {
            self.replace(server, &saved.tools);
        }
    }

    pub async fn save(&self, server: &str, fingerprint: u64, tools: Vec<Value>) {
        if self.replace(server, &tools) {
            let folder = self.folder.clone();
            let file = self.file(server);
            let written = spawn_blocking(move || write(&folder, &file, &Saved { fingerprint, tools })).await;
            if let Ok(Err(error)) = written {
                warn!("cannot keep the tools of MCP server {server} in {}: {error:#}", self.folder.display());
            }
        }
    }

    /// Replaces a server's tools, and returns whether anything changed.
    fn replace(&self, server: &str, described: &[Value]) -> bool {
        let mut known = self.known();
        let others = known.tools.iter().filter(|tool| tool.server != server).cloned();
        let mut tools: Vec<_> = others.chain(described.iter().filter_map(|it| McpTool::new(server, it))).collect();
        tools.retain(|tool| self.filters.get(&tool.server).is_none_or(|filter| filter.admits(&tool.own_name)));
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        tools.dedup_by(|a, b| a.name == b.name);
        let has_changed = *known.tools != *tools;
        if has_changed {
            known.tools = tools.into();
        }
        known.servers.insert(server.to_owned()) || has_changed
    }

    fn file(&self, server: &str) -> PathBuf {
        self.folder.join(format!("{}.json", label(server)))
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn write(folder: &Path, file: &Path, saved: &Saved) -> Result<()> {
    create_private_folder(folder)?;
    replace_file(file, &serde_json::to_string(saved)?)
}
