//! Starts the browser so that it has none of the bot's variables, and no way out but the relay.

use std::{
    env,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use pinchbot_base::{home::create_private_folder, text::clip};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Map, Value, json};
use tokio::{
    io::AsyncReadExt,
    process::{Child, Command},
    task::spawn_blocking,
    time::timeout,
};

use super::pipe::Pipe;
use crate::web::{Network, Relay};

const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

/// Chromium reads commands from descriptor 3 and answers on 4, and leaves when they close, as they do if the bot dies.
/// A debugging port would be open to every process on the machine.
const WITH_PIPES: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

const VARIABLES: &[&str] = &["PATH", "LANG", "TZ", "TMPDIR"];
const SCREEN_VARIABLES: &[&str] = &["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];

/// A `mailto:` link would otherwise start the mail program, with no question asked.
const ALLOWED_URLS: [&str; 7] = ["http://*", "https://*", "ws://*", "wss://*", "blob:*", "data:*", "about:*"];

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--profile-directory=Default",
    // Loopback is otherwise exempt from the proxy, and lookups and UDP go round it.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    // These keep the browser from making requests of its own.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-domain-reliability",
    "--disable-client-side-phishing-detection",
    "--disable-breakpad",
    // These two have no switch, so they are pointed at a port that Chromium never connects to.
    "--gaia-url=http://localhost:1",
    "--component-updater=url-source=http://localhost:1",
    "--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,\
     WebRtcHideLocalIpsWithMdns,BackForwardCache",
    // These turn off everything that waits for a person or opens the user's keychain.
    "--no-first-run",
    "--no-default-browser-check",
    "--deny-permission-prompts",
    "--hide-crash-restore-bubble",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--window-size=1280,900",
    "--disk-cache-size=50000000",
];

/// What is needed to start the browser.
pub(super) struct Launch {
    pub program: PathBuf,
    pub profile: PathBuf,
    pub is_headless: bool,
    pub network: Arc<Network>,
}

/// The browser's process. Dropping it ends the browser and all that it started.
pub(super) struct Process {
    pub child: Child,
    pub relay: Relay,
}

impl Launch {
    pub async fn start(&self) -> Result<(Process, Pipe)> {
        let profile = self.profile.clone();
        let prepared = spawn_blocking(move || prepare_profile(&profile)).await?;
        prepared.with_context(|| format!("cannot prepare {}", self.profile.display()))?;
        let relay = Relay::start(self.network.clone()).await?;
        let mut profile = OsString::from("--user-data-dir=");
        profile.push(&self.profile);

        let mut command = Command::new("/bin/sh");
        command.args(["-c", WITH_PIPES]).arg(&self.program).args(FLAGS).arg(profile);
        command.arg(format!("--proxy-server=socks5://{}", relay.address));
        if self.is_headless {
            command.args(["--headless", "--disable-gpu"]);
        }
        // Chromium will not start as root with its own sandbox on.
        command.args(geteuid().is_root().then_some("--no-sandbox")).arg("about:blank");

        let names = VARIABLES.iter().chain(if self.is_headless { &[] } else { SCREEN_VARIABLES });
        command.env_clear().envs(names.filter_map(|name| Some((name, env::var_os(name)?))));
        command.env("HOME", &self.profile).current_dir("/").process_group(0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let ends = child.stdin.take().zip(child.stdout.take());
        let process = Process { child, relay };
        let (commands, answers) = ends.context("the browser has no pipes")?;
        Ok((process, Pipe::new(commands, answers)?))
    }
}

fn prepare_profile(profile: &Path) -> io::Result<()> {
    create_private_folder(&profile.join("Default"))?;
    let path = profile.join("Default/Preferences");
    let saved = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut preferences: Map<String, Value> = saved.unwrap_or_default();
    preferences.insert("policy".into(), json!({"url_blocklist": ["*"], "url_allowlist": ALLOWED_URLS}));
    fs::write(path, serde_json::to_vec(&preferences)?)?;
    // Chromium never clears a lock that was left under another host name, as by an earlier container.
    if !profile.join("SingletonSocket").exists() {
        _ = fs::remove_file(profile.join("SingletonLock"));
    }
    Ok(())
}

impl Process {
    /// Discards the browser's standard error, since it would stall once that pipe was full.
    pub fn discard_stderr(&mut self) {
        if let Some(mut stderr) = self.child.stderr.take() {
            tokio::spawn(async move { tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await });
        }
    }

    /// Returns the line of standard error that best says why the browser did not start.
    pub async fn startup_error(mut self) -> String {
        let mut written = Vec::new();
        if let Some(stderr) = self.child.stderr.take() {
            _ = timeout(EXIT_TIMEOUT, stderr.take(16 << 10).read_to_end(&mut written)).await;
        }
        let written = String::from_utf8_lossy(&written);
        let line = written.lines().find(|line| line.contains("FATAL")).or(written.trim().lines().last());
        clip(line.unwrap_or("it gave no reason"), 300).into()
    }

    pub async fn wait(mut self) {
        _ = timeout(EXIT_TIMEOUT, self.child.wait()).await;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // A process that has been waited for has no id, since its number may belong to another process by now.
        if let Some(leader) = self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            _ = kill_process_group(leader, Signal::KILL);
        }
    }
}
