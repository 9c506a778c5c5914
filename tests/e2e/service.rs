//! `pinchbot service`, against a `systemctl` that only takes notes, and `pinchbot completions`.

use crate::{harness::Bot, support::*};

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_service_is_installed_and_removed_but_no_one_elses_file_is_touched() {
    use std::{fs, os::unix::fs::PermissionsExt};

    use serde_json::json;

    const UNIT: &str = "../.config/systemd/user/pinchbot.service";
    let programs = tempfile::tempdir().unwrap();
    let provide = |name: &str, script: &str| {
        // By a child, since a file that this process has open for writing cannot be run.
        let path = programs.path().join(name);
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#;
        assert!(
            std::process::Command::new("sh").args(["-c", write]).arg(&path).arg(script).status().unwrap().success()
        );
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    };
    let mut bot = Bot::builder().env("PATH", programs.path().to_str().unwrap()).build().await;
    provide("systemctl", "echo 'Failed to connect to bus' >&2; exit 1");
    assert_has(&bot.cli(&["service", "install"]).await.failure(), &["Failed to connect to bus"]);
    let printed = bot.cli(&["service", "install", "--print"]).await.success();
    assert!(!bot.path(UNIT).exists());

    provide("systemctl", r#"echo "$*" >> "$PINCHBOT_HOME/calls""#);
    assert_has(&bot.cli(&["service", "install"]).await.success(), &["journalctl --user", "enable-linger"]);
    assert_eq!(bot.read(UNIT), printed);
    bot.cli(&["service", "install"]).await.success();
    bot.cli(&["service", "uninstall"]).await.success();
    assert_in_order(&bot.read("calls"), &["--user daemon-reload", "enable pinchbot", "restart", "disable --now"]);
    assert!(!bot.path(UNIT).exists());

    for (file, refusal) in [("[Service]\n".into(), "by hand"), (printed.replace("/home", "/other"), "another home")] {
        bot.write(UNIT, &file);
        assert_has(&bot.cli(&["service", "install"]).await.failure(), &[refusal]);
        assert_eq!(bot.read(UNIT), file);
    }
    bot.configure(json!({"channels": {"telegram": {"botToken": null}}}));
    assert_has(&bot.cli(&["service", "install"]).await.failure(), &["would not start", "pinchbot onboard"]);
}

#[tokio::test]
async fn completions_offer_the_commands_and_flags_but_not_the_hidden_ones() {
    let bot = Bot::builder().build().await;
    for shell in ["bash", "zsh", "fish"] {
        let script = bot.cli(&["completions", shell]).await.success();
        assert_has(&script, &["onboard", "secrets-stdin", "uninstall"]);
        assert_lacks(&script, &["decode"]);
    }
}
