//! Searches of real files, through a real index.

mod following;
mod hybrid;
mod keywords;
mod rooms;

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

struct Desk {
    top: TempDir,
}

impl Desk {
    fn new(notes: &[(&str, &str)]) -> Self {
        let desk = Self { top: tempfile::tempdir().unwrap() };
        notes.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    /// From the workspace.
    fn path(&self, name: &str) -> PathBuf {
        self.top.path().join("workspace").join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn index_file(&self) -> PathBuf {
        self.top.path().join("index/main.db")
    }

    fn memory(&self) -> Memory {
        self.memory_with(json!({}), json!({}))
    }

    fn memory_with(&self, config: Value, providers: Value) -> Memory {
        let config: SearchConfig = serde_json::from_value(config).unwrap();
        let workspace = Workspace::new(
            crate::files::WorkspacePaths {
                root: self.path(""),
                rooms: self.top.path().join("rooms"),
                ..Default::default()
            },
            &[],
            1 << 20,
        )
        .unwrap();
        let workspace = Arc::new(workspace.with_extra_notes(&config.extra_paths));
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let catalog = Catalog::new(&serde_json::from_value(providers).unwrap(), &|_| None, http);
        Memory::new(&config, self.index_file(), workspace, &catalog).unwrap()
    }
}

async fn hits(memory: &Memory, query: &str) -> Vec<Hit> {
    memory.search(&Scope::Private, query, None, None).await.unwrap()
}

async fn paths(memory: &Memory, query: &str) -> Vec<String> {
    hits(memory, query).await.into_iter().map(|hit| hit.path).collect()
}
