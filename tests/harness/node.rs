//! More processes of the same bot, on its database and its home folder.

use std::{fs, os::unix::fs::symlink};

use rustix::process::Signal;

use super::{Bot, Log, Process, builder::webhook_on_a_free_port, fresh_person, merge};

pub struct Node {
    process: Option<Process>,
    log: Log,
    /// Its own folder, within the bot's home.
    name: String,
}

impl Bot {
    /// Starts another node, and does not wait for it.
    pub fn spawn_node(&self) -> Node {
        let mut node = Node { process: None, log: Log::default(), name: format!("node{}", fresh_person()) };
        node.respawn(self);
        node
    }

    /// Starts another node, and returns once it stands by to take over.
    pub async fn add_node(&self) -> Node {
        let node = self.spawn_node();
        node.log.wait_for_count("standing by", self.platforms.len()).await;
        node
    }

    /// Returns once Telegram calls the new node, and no other. Its config differs only in the webhook's port.
    pub async fn add_node_by_webhook(&self) -> Node {
        let name = format!("node{}", fresh_person());
        let mut config = self.config.clone();
        merge(&mut config, webhook_on_a_free_port());
        self.write(&format!("{name}/pinchbot.json"), config.to_string());
        fs::create_dir_all(self.path("rooms")).unwrap();
        for shared in ["workspace", "rooms"] {
            symlink(self.path(shared), self.path(&name).join(shared)).unwrap();
        }
        let mut command = self.command(&[]);
        let log = Log::default();
        command.env("PINCHBOT_HOME", self.path(&name));
        self.telegram.wait_for_webhook().await;
        let node = Node { process: Some(Process::spawn(command, &log)), log, name };
        let url = &config["channels"]["telegram"]["webhookUrl"];
        super::eventually("the new webhook", async || self.telegram.wait_for_webhook().await == *url).await;
        node
    }
}

impl Node {
    /// Starts the node. If it is running, it is first ended with SIGKILL.
    pub fn respawn(&mut self, bot: &Bot) {
        self.process = None;
        self.log.next_run();
        let mut command = bot.command(&[]);
        command.env("PINCHBOT_LOCAL", &self.name);
        self.process = Some(Process::spawn(command, &self.log));
    }

    pub fn signal(&self, signal: Signal) {
        self.process.iter().for_each(|process| process.signal(signal));
    }

    pub fn has_ended(&self) -> bool {
        self.log.has_ended()
    }

    /// Whether it is the one that listens and sends on the platform of this name.
    pub fn is_on_duty(&self, platform: &str) -> bool {
        let log = self.log.text();
        log.rfind(&format!("{platform}: connected")) > log.rfind("the database is lost")
    }

    /// The log of every run of this node.
    pub fn log(&self) -> String {
        self.log.all_runs()
    }

    pub async fn wait_for_log(&self, text: &str) -> String {
        self.log.wait_for(text).await
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the log of {} ---\n{}", self.name, self.log());
        }
    }
}
