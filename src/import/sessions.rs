//! The list of an agent's sessions, from OpenClaw's tables or from its older index file.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pinchbot_store::Preferences;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Source,
    chats::{Route, without_agent},
    disk::read_json,
    tables::Tables,
    tree::{fields, first_text_of, text_of},
};

/// One OpenClaw agent's sessions.
pub struct Sessions {
    pub agent: String,
    pub folder: PathBuf,
    pub tables: Tables,
    /// The sessions, with the least recently used first.
    pub list: Vec<Session>,
}

/// One OpenClaw session.
pub struct Session {
    /// The session's key, without its `agent:<id>:` prefix.
    pub key: String,
    pub id: String,
    pub file: Option<String>,
    /// The chat in which it last answered.
    pub route: Route,
    pub server: Option<String>,
    pub model: Option<String>,
    /// What `/think`, `/verbose`, `/reasoning`, `/usage` and `/queue` had set.
    pub preferences: Preferences,
    pub always_on: Option<bool>,
    updated_at: i64,
}

impl Sessions {
    pub async fn read(source: &Source, agent: &str) -> Result<Self> {
        let tables = Tables::open(&source.agent(agent).join("agent/openclaw-agent.sqlite")).await?;
        // Each entry holds a copy of the prompt's skills, which is most of its size.
        let sql = "SELECT session_key, current_session_id, json_remove(entry_json, '$.skillsSnapshot', '$.systemPromptReport')
                   FROM session_nodes";
        let rows: Vec<(String, String, String)> = tables.rows(sql, None).await?;
        let list = rows.into_iter().map(|(key, id, entry)| Ok(Session::new(&key, id, &tables.parse(&entry)?)));
        let mut list = list.collect::<Result<Vec<_>>>()?;

        let named = text_of(source.config.get("session.store")).map(|path| path.replace("{agentId}", agent));
        let usual = source.agent(agent).join("sessions/sessions.json");
        let index = named.map(|path| source.resolve(&path)).transpose()?.filter(|it| it.is_file()).unwrap_or(usual);
        if list.is_empty() {
            let entries = read_json(&index)?;
            ensure!(!entries.is_array(), "{} is damaged: it is not a table of sessions", index.display());
            let is_own = |key: &str| !key.starts_with("agent:") || key.starts_with(&format!("agent:{agent}:"));
            let own = fields(&entries).filter(|(key, _)| is_own(key));
            list.extend(own.map(|(key, it)| Session::new(key, text_of(&it["sessionId"]).unwrap_or_default(), it)));
        }
        list.sort_by_key(|session| session.updated_at);
        Ok(Self { agent: agent.to_owned(), folder: index.with_file_name(""), tables, list })
    }

    pub fn find(&self, key: &str) -> Option<&Session> {
        self.list.iter().find(|session| session.key == without_agent(key))
    }
}

impl Session {
    fn new(key: &str, id: String, entry: &Value) -> Self {
        let get = |pointers| first_text_of(entry, pointers);
        let with_provider = |model| get("/providerOverride").map_or(String::clone(model), |it| format!("{it}/{model}"));
        Self {
            key: without_agent(key).to_owned(),
            id,
            file: get("/sessionFile"),
            route: Route {
                platform: get("/delivery/context/channel /deliveryContext/channel /lastChannel /channel"),
                account: get("/delivery/context/accountId /deliveryContext/accountId /lastAccountId"),
                to: get("/delivery/context/to /deliveryContext/to /lastTo"),
            },
            server: get("/space"),
            model: get("/modelOverride").as_ref().map(with_provider),
            preferences: Preferences {
                think: get("/thinkingLevel").and_then(|level| level.parse().ok()),
                verbose: Deserialize::deserialize(&entry["verboseLevel"]).ok(),
                reasoning: Deserialize::deserialize(&entry["reasoningLevel"]).ok(),
                usage: Deserialize::deserialize(&entry["responseUsage"]).ok(),
                queue: Deserialize::deserialize(&entry["queueMode"]).ok(),
                ..Preferences::default()
            },
            always_on: get("/groupActivation").map(|mode| mode == "always"),
            updated_at: entry["updatedAt"].as_i64().unwrap_or_default(),
        }
    }
}
