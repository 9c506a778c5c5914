//! Commands in the real sandbox, each watched by the real binary.

mod files;
mod host;
mod jobs;
mod limits;
mod nodes;

use std::{fs, path::PathBuf};

use pinchbot_host::shell::{Confinement, Decision, JobEnded, PreparedCommand, Shell};
use serde_json::{Value, from_value, json};
use tempfile::TempDir;
use tokio::sync::{Mutex, mpsc};

use crate::harness::{leave_out, machine_allows_a_sandbox};

const CANARY: &str = "canary-7f3a";
const OWNER: &str = "main";

/// A bot's home with its workspace inside, as the owner's commands are given it.
struct Scene {
    _root: TempDir,
    root: PathBuf,
    shell: Shell,
    confinement: Confinement,
    endings: Mutex<mpsc::UnboundedReceiver<JobEnded>>,
}

pub async fn has_sandbox() -> bool {
    Scene::sandboxed().await.is_some()
}

impl Scene {
    fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("a b\\").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (sender, endings) = mpsc::unbounded_channel();
        let program = env!("CARGO_BIN_EXE_pinchbot").into();
        let confinement = Confinement {
            folder: root.join("home/workspace"),
            protected: vec!["AGENTS.md".into(), "SOUL.md".into()],
            hidden: vec![root.join("home")],
            ..Confinement::default()
        };
        let shell = Shell::using(program, vec![root.join("bin")], move |ended| _ = sender.send(ended));
        let scene = Self { _root: folder, root, shell, confinement, endings: endings.into() };
        scene.put("home/.env", CANARY);
        scene.put("home/workspace/AGENTS.md", "rules");
        scene
    }

    async fn sandboxed() -> Option<Self> {
        if !machine_allows_a_sandbox() {
            leave_out("this machine allows no user namespaces, or has no unshare");
            return None;
        }
        let scene = Self::new();
        scene.shell.sandbox().await.expect("the sandbox works where the machine allows one");
        Some(scene)
    }

    fn put(&self, name: &str, text: &str) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    fn text(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.root.join(name)).ok()
    }

    /// The owner approves whatever they are asked.
    async fn prepare(&self, arguments: Value) -> PreparedCommand {
        let config = (&Default::default(), &Default::default());
        match self.shell.judge(config, &self.confinement, &[], from_value(arguments).unwrap()).await {
            Decision::Run(prepared) | Decision::Ask { prepared, .. } => prepared,
            Decision::Refuse(why) => panic!("{why}"),
        }
    }

    async fn exec(&self, arguments: Value) -> String {
        let result = self.shell.exec(OWNER, &self.confinement, self.prepare(arguments).await).await;
        result.unwrap_or_else(|error| format!("error: {error:#}"))
    }

    /// `$ROOT` is the folder that holds the home.
    async fn run(&self, command: &str) -> String {
        self.exec(json!({"command": command, "env": {"ROOT": self.root}, "yieldMs": 600_000})).await
    }

    async fn fails(&self, commands: &[&str]) {
        for command in commands {
            let result = self.run(command).await;
            let has_run = result.contains("[exit ") && !result.ends_with("[exit 127]");
            assert!(has_run && !result.ends_with("[exit 0]") && !result.contains(CANARY), "{command}: {result}");
        }
    }

    /// Returns its id once it has printed something.
    async fn background(&self, command: &str) -> String {
        let id = id_in(&self.exec(json!({"command": command, "background": true})).await);
        while self.process(json!({"action": "poll", "sessionId": id, "timeout": 10})).await == "[running]" {}
        id
    }

    async fn process(&self, arguments: Value) -> String {
        let result = self.shell.process(OWNER, from_value(arguments).unwrap()).await;
        result.unwrap_or_else(|error| format!("error: {error:#}"))
    }

    async fn finish(&self, id: &str) -> String {
        self.process(json!({"action": "poll", "sessionId": id, "timeout": 60_000})).await
    }
}

fn id_in(result: &str) -> String {
    result.split_once("sessionId ").expect(result).1.trim_end_matches(']').to_owned()
}
