//! Where the config puts the workspaces, as far as can be told even from a broken one.

use std::path::PathBuf;

use pinchbot_base::{env::Env, home::Home};
use pinchbot_engine::config::{Config, edit};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::startup::CONNECTORS;

/// A workspace, as the config names it.
#[derive(Serialize, Deserialize)]
pub(super) struct NamedWorkspace {
    /// The path of its key in the config. It is empty if the config was broken.
    pub key: Vec<String>,
    pub path: PathBuf,
}

/// What a backup needs to know of the config.
pub(super) struct Layout {
    pub workspaces: Vec<NamedWorkspace>,
    pub agent_ids: Vec<String>,
    /// Why the config cannot be loaded.
    pub error: Option<anyhow::Error>,
}

impl Layout {
    pub fn read(home: &Home) -> Self {
        match Config::load(home, CONNECTORS) {
            Ok(config) => Self {
                workspaces: named_workspaces(config.tree()),
                agent_ids: config.settings.agents.list.iter().map(|agent| agent.id.clone()).collect(),
                error: None,
            },
            Err(error) => Self::of_broken_config(home, error),
        }
    }

    fn of_broken_config(home: &Home, error: anyhow::Error) -> Self {
        let env = Env::load(home).unwrap_or_default();
        let strings = edit::strings(&home.config_text().unwrap_or_default());
        let values = |key: &'static str| {
            let of_key = strings.iter().filter(move |written| written.key == key);
            of_key.filter_map(|written| env.expand(&written.value).ok())
        };
        Self {
            workspaces: values("workspace").map(|path| NamedWorkspace { key: Vec::new(), path: path.into() }).collect(),
            agent_ids: values("id").map(|id| id.to_lowercase()).collect(),
            error: Some(error),
        }
    }
}

pub(super) fn named_workspaces(tree: &Value) -> Vec<NamedWorkspace> {
    let agents = &tree["agents"];
    let listed = agents["list"].as_array().into_iter().flatten().enumerate();
    let blocks = listed.map(|(index, block)| (format!("list.{index}"), block));
    let named = |(block, keys): (String, &Value)| {
        let key = format!("agents.{block}.workspace").split('.').map(str::to_owned).collect();
        Some(NamedWorkspace { key, path: keys["workspace"].as_str()?.into() })
    };
    [("defaults".to_owned(), &agents["defaults"])].into_iter().chain(blocks).filter_map(named).collect()
}
