//! A bot's settings. Unless told otherwise it is on Telegram alone, has an owner, allows no room, and speaks Chat
//! Completions.

use std::{collections::BTreeMap, net::TcpListener};

use pinchbot_fakes::{
    discord::{self, Discord},
    model::{FakeModel, Protocol},
    telegram::{self, Telegram},
};
use serde_json::{Value, json};

use super::{Bot, Database, OWNER, Platform, workspace};

/// The model's id at the provider `fake`.
pub const MODEL: &str = "scripted";

pub(super) fn webhook_on_a_free_port() -> Value {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    json!({"channels": {"telegram": {"webhookUrl": format!("http://127.0.0.1:{port}/hook"), "webhookPort": port}}})
}

#[must_use]
pub struct Builder {
    platforms: Vec<Platform>,
    protocol: Protocol,
    overrides: Vec<Value>,
    env: BTreeMap<String, String>,
    files: BTreeMap<String, String>,
    database: Option<Database>,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            platforms: vec![Platform::Telegram],
            protocol: Protocol::Chat,
            overrides: Vec::new(),
            env: BTreeMap::new(),
            files: workspace::files().collect(),
            database: None,
        }
    }
}

impl Builder {
    /// Sets the platforms that get a token.
    pub fn on(self, platforms: impl Into<Vec<Platform>>) -> Self {
        Self { platforms: platforms.into(), ..self }
    }

    pub fn protocol(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }

    /// Merges `overrides` into the config, where `null` removes a key.
    pub fn config(mut self, overrides: Value) -> Self {
        self.overrides.push(overrides);
        self
    }

    /// Merges `overrides` into `agents.defaults`.
    pub fn defaults(self, overrides: Value) -> Self {
        self.config(json!({"agents": {"defaults": overrides}}))
    }

    /// Has the fake's OpenAI-style endpoint make pictures.
    pub fn making_pictures(self) -> Self {
        self.defaults(json!({"imageGenerationModel": "fake/gpt-image-fake"}))
    }

    /// Admits everyone, in every group and direct chat.
    pub fn open(self) -> Self {
        self.channels(json!({"groupPolicy": "open", "dmPolicy": "open", "allowFrom": ["*"]}))
    }

    /// Merges `overrides` into the block of each platform.
    pub fn channels(self, overrides: Value) -> Self {
        self.config(json!({"channels": {"telegram": overrides, "discord": overrides}}))
    }

    /// Has Telegram call a free port on loopback.
    pub fn by_webhook(self) -> Self {
        self.config(webhook_on_a_free_port())
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// Adds or replaces a file in the workspace.
    pub fn file(mut self, name: &str, content: impl Into<String>) -> Self {
        self.files.insert(name.into(), content.into());
        self
    }

    /// Adds a skill to the workspace. `fields` are more lines of front matter.
    pub fn skill(self, name: &str, fields: &str) -> Self {
        self.file(&format!("skills/{name}/SKILL.md"), workspace::skill(name, fields))
    }

    /// Keeps the bot on SQLite, even where the rest of the suite runs on PostgreSQL.
    pub fn on_sqlite(self) -> Self {
        self.env("DATABASE_URL", "")
    }

    pub fn on_database(self, database: Database) -> Self {
        let builder = self.env("DATABASE_URL", &database.url);
        Self { database: Some(database), ..builder }
    }

    pub fn no_workspace(self) -> Self {
        Self { files: BTreeMap::new(), ..self }
    }

    /// Starts the fakes and writes the home folder, but does not start the bot.
    pub async fn build(mut self) -> Bot {
        if !self.env.contains_key("DATABASE_URL")
            && let Some(database) = Database::on_given_server().await
        {
            self = self.on_database(database);
        }
        let model = FakeModel::start().await;
        let token = |platform, token| self.platforms.contains(&platform).then_some(token);
        let usual = json!({
            "agents": {"defaults": {"model": {"primary": format!("fake/{MODEL}")}, "userTimezone": "UTC"}},
            "models": {"providers": {"fake": model.provider(self.protocol)}},
            "commands": {"ownerAllowFrom": [format!("telegram:{OWNER}"), format!("discord:{OWNER}")]},
            "channels": {
                "telegram": {"botToken": token(Platform::Telegram, telegram::TOKEN)},
                "discord": {"token": token(Platform::Discord, discord::TOKEN)},
            },
        });
        let mut bot = Bot {
            process: None,
            telegram: Telegram::start().await,
            discord: Discord::start().await,
            model,
            platforms: self.platforms,
            config: Value::Null,
            env: self.env,
            log: Default::default(),
            folder: tempfile::tempdir().unwrap(),
            database: self.database,
        };
        [usual].into_iter().chain(self.overrides).for_each(|overrides| bot.configure(overrides));
        // On PostgreSQL the config must give the webhook's secret, because all nodes need the same one.
        let telegram = &bot.config["channels"]["telegram"];
        if bot.database.is_some() && telegram["webhookUrl"].is_string() && telegram["webhookSecret"].is_null() {
            bot.configure(json!({"channels": {"telegram": {"webhookSecret": "a-secret-that-all-the-nodes-have"}}}));
        }
        self.files.iter().for_each(|(name, content)| bot.write(&format!("workspace/{name}"), content));
        bot
    }

    pub async fn start(self) -> Bot {
        let mut bot = self.build().await;
        bot.start().await;
        bot
    }
}
