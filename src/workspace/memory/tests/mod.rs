//! Searches of real files, through a real index.

mod following;
mod hybrid;
mod keywords;
mod quality;
mod ranking;
mod rooms;

use std::fs;

use chrono::{DateTime, TimeZone};
use pinchbot_base::{clock::Tz, scope::Room};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{
    segment::{Matches, Shortlist},
    *,
};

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

/// In UTC it is still the day before.
fn now() -> DateTime<Tz> {
    "Asia/Tokyo".parse::<Tz>().unwrap().with_ymd_and_hms(2026, 7, 1, 8, 0, 0).unwrap()
}

fn room(id: &str) -> Scope {
    Scope::Shared(Room::new("chat", id))
}

/// Searches a scope's files together with these messages.
async fn search_with(memory: &Memory, scope: &Scope, query: &str, said: &[Message<'_>]) -> Found {
    let query = Arc::new(Query::new(query, now()));
    let mut matches = Matches::default();
    said.iter().for_each(|message| matches.add_message(&query, *message));
    let mut shortlist = Shortlist::default();
    shortlist.add_chat(&query, 0, &[matches]);
    let mut messages = Candidates::new(shortlist.counts, false);
    messages.add_messages(&query, "chat", said.iter().copied());
    let is_in_a_room = *scope != Scope::Private;
    let search = Search { query: &query, scope, files: FilesToSearch::All, messages, is_in_a_room, min_score: None };
    memory.search(search).await.unwrap()
}

async fn hits(memory: &Memory, query: &str) -> Vec<Hit> {
    search_with(memory, &Scope::Private, query, &[]).await.hits
}

/// Returns a hit's path and line.
fn file_of(hit: &Hit) -> (&str, usize) {
    let Place::File { path, line, .. } = &hit.place else { panic!("{hit:?} is no line of a file") };
    (path, *line)
}

async fn paths(memory: &Memory, query: &str) -> Vec<String> {
    hits(memory, query).await.iter().map(|hit| file_of(hit).0.to_owned()).collect()
}

async fn texts(memory: &Memory, query: &str) -> Vec<String> {
    hits(memory, query).await.into_iter().map(|hit| hit.text).collect()
}
