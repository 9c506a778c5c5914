//! Importing 200 kB for each session. All are rooms and all that was said is kept, which is the most work.

use std::{
    fs,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    harness::{OWNER, fresh_group},
    importing_state::{OpenClaw, Release, answers},
    scene,
};

const TURNS: usize = 50;
const CHARACTERS: usize = 1900;

pub async fn from_files(sessions: usize) -> String {
    import(Release::February, sessions).await
}

pub async fn from_tables(sessions: usize) -> String {
    import(Release::Current, sessions).await
}

async fn import(release: Release, sessions: usize) -> String {
    let (mut openclaw, words) = (OpenClaw::new(release, scene::bot()).await, scene::prose(CHARACTERS));
    let said: Vec<_> = (0..TURNS).flat_map(|_| [openclaw.asks(7, true, &words), answers(&words)]).collect();
    let bytes = sessions * json!(said).to_string().len();
    for _ in 0..sessions {
        openclaw.session(&format!("telegram:group:{}", fresh_group()), json!({}), said.clone()).await;
    }

    let mut command = Command::new(env!("CARGO_BIN_EXE_pinchbot"));
    command.args(["import", "openclaw", "--json", "--owner", &format!("telegram:{OWNER}"), "--from"]);
    command.arg(&openclaw.folder).env_clear().env("PINCHBOT_HOME", openclaw.bot.path(""));
    let (start, mut peak) = (Instant::now(), 0.0);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        peak = peak_mebibytes(child.id()).unwrap_or(peak);
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let time = start.elapsed();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(report["imported"]["messages"], sessions * TURNS * 2);
    assert!(fs::metadata(openclaw.bot.path("pinchbot.db")).unwrap().len() > (sessions * TURNS * 2 * CHARACTERS) as u64);
    format!("{:.1} s for {} MB; {peak:.1} MiB at the peak", time.as_secs_f64(), bytes / 1_000_000)
}

/// `None` once the process has ended.
fn peak_mebibytes(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}
