//! An OpenClaw folder beside an empty home, in either release's formats. Its addresses are the fakes'.
#![allow(dead_code, reason = "the benchmark uses a part of it")]

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection, sqlite::SqliteConnectOptions};

use crate::harness::{Bot, Builder, OWNER, Output, merge};

pub const STATE_TABLES: &str = "state/openclaw.sqlite";
pub const AGENT_TABLES: &str = "agents/main/agent/openclaw-agent.sqlite";
pub const INDEX: &str = "agents/main/sessions/sessions.json";

const STATE_SCHEMA: &str = "
    CREATE TABLE config_machine_state (state_key, value_json);
    CREATE TABLE secret_store_entries (name, value, deleted_at_ms);
    CREATE TABLE channel_pairing_allow_entries (channel_key, account_id, entry);
    CREATE TABLE cron_jobs (store_key, job_id, declaration_key, job_json);
    CREATE TABLE cron_job_scratch (store_key, job_id, content);";
const AGENT_SCHEMA: &str = "
    CREATE TABLE session_nodes (session_key, current_session_id, entry_json);
    CREATE TABLE session_transcript_cold_archives (session_id, archive_name, archive_blob);
    CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq));";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Release {
    February,
    Current,
}

pub struct OpenClaw {
    pub bot: Bot,
    pub folder: PathBuf,
    pub release: Release,
    config: Value,
    index: Value,
    /// The connections stay open, so the rows are still in the write-ahead logs.
    tables: BTreeMap<&'static str, SqliteConnection>,
}

impl Release {
    pub const ALL: [Self; 2] = [Self::February, Self::Current];
}

impl OpenClaw {
    /// It takes over the config and workspace that the builder makes.
    pub async fn new(release: Release, builder: Builder) -> Self {
        let bot = builder.build().await;
        let folder = bot.path("").parent().unwrap().join(".openclaw");
        let config = serde_json::from_str(&bot.read("pinchbot.json")).unwrap();
        fs::remove_file(bot.path("pinchbot.json")).unwrap();
        fs::rename(bot.path(""), &folder).unwrap();
        let mut openclaw = Self { bot, folder, release, config, index: json!({}), tables: BTreeMap::new() };
        let version = if release == Release::February { "2026.2.26" } else { "2026.9.6" };
        openclaw.configure(json!({"meta": {"lastTouchedVersion": version}, "commands": null}));
        for (file, schema) in [(STATE_TABLES, STATE_SCHEMA), (AGENT_TABLES, AGENT_SCHEMA)] {
            if release == Release::Current {
                openclaw.write(file, "");
                let options = SqliteConnectOptions::new().filename(openclaw.folder.join(file));
                let options = options.pragma("journal_mode", "WAL").pragma("synchronous", "OFF");
                let mut connection = SqliteConnection::connect_with(&options).await.unwrap();
                sqlx::raw_sql(schema).execute(&mut connection).await.unwrap();
                openclaw.tables.insert(file, connection);
            }
        }
        openclaw
    }

    pub fn configure(&mut self, overrides: Value) {
        merge(&mut self.config, overrides);
        self.write("openclaw.json", format!("// By hand.\n{:#}", self.config));
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub async fn insert(&mut self, file: &str, sql: &'static str, values: &[&str]) {
        let query = values.iter().fold(sqlx::query(sql), |query, value| query.bind(*value));
        query.execute(self.tables.get_mut(file).unwrap()).await.unwrap();
    }

    pub async fn pair(&mut self, person: i64) {
        if self.release == Release::February {
            return self
                .write("credentials/telegram-default-allowFrom.json", json!({"allowFrom": [person]}).to_string());
        }
        let sql = "INSERT INTO channel_pairing_allow_entries VALUES ('telegram', 'default', $1)";
        self.insert(STATE_TABLES, sql, &[&person.to_string()]).await;
    }

    pub async fn profiles(&mut self, profiles: Value) {
        let store = json!({"version": 1, "profiles": profiles}).to_string();
        if self.release == Release::February {
            return self.write("agents/main/agent/auth-profiles.json", store);
        }
        self.insert(STATE_TABLES, "INSERT INTO config_machine_state VALUES ('authProfiles.store', $1)", &[&store])
            .await;
    }

    pub async fn jobs(&mut self, jobs: &[Value]) {
        if self.release == Release::February {
            return self.write("cron/jobs.json", json!({"version": 1, "jobs": jobs}).to_string());
        }
        for job in jobs {
            let [id, declared] = ["id", "declarationKey"].map(|name| job[name].as_str().unwrap_or_default());
            let sql = "INSERT INTO cron_jobs VALUES ('', $1, $2, $3)";
            self.insert(STATE_TABLES, sql, &[id, declared, &job.to_string()]).await;
        }
    }

    /// Each entry gets its place in the list as its id, and follows the one before unless it names a parent.
    pub async fn session(&mut self, key: &str, mut entry: Value, entries: Vec<Value>) {
        let id = key.replace(':', "_");
        let key = format!("agent:main:{key}");
        let header = json!({"type": "session", "id": id});
        let chained = entries.into_iter().zip(0_usize..).map(|(mut entry, place)| {
            entry["id"] = place.to_string().into();
            if entry["parentId"].is_null() {
                entry["parentId"] = place.checked_sub(1).map(|parent| parent.to_string()).into();
            }
            entry
        });
        let lines: Vec<_> = [header].into_iter().chain(chained).map(|entry| format!("{entry}\n")).collect();
        merge(&mut entry, json!({"sessionId": id, "sessionFile": format!("/far/away/{id}.jsonl"), "updatedAt": 1}));
        if self.release == Release::February {
            self.index[key] = entry;
            self.write(INDEX, self.index.to_string());
            return self.write(&format!("agents/main/sessions/{id}.jsonl"), lines.concat());
        }
        self.insert(AGENT_TABLES, "INSERT INTO session_nodes VALUES ($1, $2, $3)", &[&key, &id, &entry.to_string()])
            .await;
        for (line, number) in lines.iter().zip(0..) {
            let (text, packed) = if number % 2 == 0 { (Some(line), None) } else { (None, Some(pack(line))) };
            let query = sqlx::query("INSERT INTO transcript_events VALUES ($1, $2, $3, $4)").bind(&id).bind(number);
            query.bind(text).bind(packed).execute(self.tables.get_mut(AGENT_TABLES).unwrap()).await.unwrap();
        }
    }

    /// February's releases name the sender only in a group.
    pub fn asks(&self, sender: i64, in_group: bool, text: &str) -> Value {
        if self.release == Release::Current {
            let about = json!({"senderId": sender.to_string(), "transport": {"channel": "telegram"}});
            return message(json!({"role": "user", "content": text, "__openclaw": about}));
        }
        let about = json!({"timestamp": "noon", "sender_id": in_group.then(|| sender.to_string())});
        let text = format!("Conversation info (untrusted metadata):\n```json\n{about:#}\n```\n\n{text}");
        message(json!({"role": "user", "content": [{"type": "text", "text": text}]}))
    }

    pub async fn import(&self, flags: &[&str]) -> Output {
        let owner = format!("telegram:{OWNER}");
        self.bot.cli(&[&["import", "openclaw", "--owner", &owner], flags].concat()).await
    }

    /// The imported config.
    pub fn settings(&self) -> Value {
        json5::from_str(&self.bot.read("pinchbot.json")).unwrap()
    }
}

pub fn pack(text: &str) -> Vec<u8> {
    compress_to_vec(text.as_bytes(), CompressionLevel::Fastest)
}

pub fn message(message: Value) -> Value {
    json!({"type": "message", "message": message})
}

pub fn answers(text: &str) -> Value {
    message(json!({"role": "assistant", "content": [{"type": "text", "text": text}]}))
}

pub fn calls(id: &str) -> Value {
    let call = json!({"type": "toolCall", "id": id, "name": "read", "arguments": {"path": "MEMORY.md"}});
    message(json!({"role": "assistant", "content": [{"type": "thinking", "thinking": "a private thought"}, call]}))
}

pub fn result(id: &str, text: &str) -> Value {
    message(json!({"role": "toolResult", "toolCallId": id, "content": [{"type": "text", "text": text}]}))
}

/// Every file and folder below, with its bytes.
pub fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut unseen = vec![folder.to_owned()];
    let mut found = BTreeMap::new();
    while let Some(path) = unseen.pop().filter(|_| folder.exists()) {
        unseen.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        found.insert(path.clone(), fs::read(path).unwrap_or_default());
    }
    found
}
