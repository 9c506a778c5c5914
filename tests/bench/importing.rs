//! Importing 200 kB for each session. All are rooms and all that was said is kept, which is the most work.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    harness::{OWNER, fresh_group},
    importing_state::{OpenClaw, Release, answers},
    measure, scene,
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
    let mut openclaw = OpenClaw::new(release, scene::bot()).await;
    let words = scene::prose(CHARACTERS);
    let said: Vec<_> = (0..TURNS).flat_map(|_| [openclaw.asks(7, true, &words), answers(&words)]).collect();
    let bytes = sessions * json!(said).to_string().len();
    for _ in 0..sessions {
        openclaw.session(&format!("telegram:group:{}", fresh_group()), json!({}), said.clone()).await;
    }

    let owner = format!("telegram:{OWNER}");
    let mut command = openclaw.bot.command(&["import", "openclaw", "--json", "--owner", &owner]);
    let start = Instant::now();
    let mut peak = 0.0;
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        peak = measure::peak_mebibytes(child.id()).unwrap_or(peak);
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    let time = start.elapsed();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(report["imported"]["messages"], sessions * TURNS * 2);
    let stored = openclaw.bot.count_rows("SELECT sum(length(message)) FROM history").await;
    assert!(stored > (sessions * TURNS * 2 * CHARACTERS) as i64, "not all that was said is kept");
    format!("{:.1} s for {} MB; {peak:.1} MiB at the peak", time.as_secs_f64(), bytes / 1_000_000)
}
