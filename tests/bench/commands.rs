//! What the sandbox adds to the start of a command.

use std::time::Instant;

use pinchbot_host::shell::{Arguments, Confinement, Decision, Shell};
use tokio::process::Command;

use crate::{
    harness,
    measure::{SAMPLES, percentiles},
};

/// The kinds take turns, so that a busy moment costs them all alike.
pub async fn start() -> String {
    let shell = Shell::using(harness::binary(), Vec::new(), drop);
    if let Err(why) = shell.sandbox().await {
        return format!("No sandbox here: {why}");
    }
    let folder = tempfile::tempdir().unwrap();
    let protected = ["AGENTS.md", "SOUL.md", "SHIELD.md", "IDENTITY.md"].map(Into::into).to_vec();
    let usual = Confinement { folder: folder.path().into(), protected, ..Confinement::default() };
    let run = async |network, is_elevated| {
        let confinement = Confinement { network, ..usual.clone() };
        let arguments = Arguments { command: "true".into(), elevated: Some(is_elevated), ..Arguments::default() };
        let decision = shell.judge((&Default::default(), &Default::default()), &confinement, &[], arguments).await;
        let Decision::Ask { prepared, .. } = decision else { panic!("{decision:?}") };
        assert_eq!(shell.exec("main", &confinement, prepared).await.unwrap(), "[exit 0]");
    };
    let mut kinds = ["Sandboxed", "With no network", "Unconfined", "Bare bash"].map(|name| (name, Vec::new()));
    for _ in 0..SAMPLES {
        for (name, times) in &mut kinds {
            let start = Instant::now();
            match *name {
                "Sandboxed" => run(true, false).await,
                "With no network" => run(false, false).await,
                "Unconfined" => run(true, true).await,
                _ => assert!(
                    Command::new("/bin/bash").args(["-c", "true"]).env_clear().status().await.unwrap().success()
                ),
            }
            times.push(start.elapsed());
        }
    }
    kinds.map(|(name, times)| format!("{name}: {}", percentiles(times))).join("<br>")
}
