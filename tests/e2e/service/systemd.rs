//! `pinchbot service`, against a `systemctl` that is only a script.

use serde_json::json;

use crate::{harness::Bot, support::*};

const UNIT: &str = "../.config/systemd/user/pinchbot.service";
/// A `systemctl` that succeeds, and notes its arguments in the file `calls`.
const WORKING: &str = r#"echo "$*" >> "$PINCHBOT_HOME/calls""#;

async fn with_systemctl(script: &str) -> Bot {
    let mut bot = Bot::builder().build().await;
    bot.add_program("systemctl", script);
    bot
}

async fn printed_unit(bot: &Bot) -> String {
    bot.cli(&["service", "install", "--print"]).await.success()
}

#[tokio::test]
async fn where_systemd_cannot_be_reached_the_unit_can_only_be_printed() {
    let bot = with_systemctl("echo 'Failed to connect to bus' >&2; exit 1").await;
    assert_has(&bot.cli(&["service", "install"]).await.failure(), &["Failed to connect to bus"]);
    printed_unit(&bot).await;
    assert!(!bot.path(UNIT).exists());
}

#[tokio::test]
async fn a_service_is_installed_and_removed() {
    let bot = with_systemctl(WORKING).await;
    let printed = printed_unit(&bot).await;
    assert_has(&bot.cli(&["service", "install"]).await.success(), &["journalctl --user", "enable-linger"]);
    assert_eq!(bot.read(UNIT), printed);
    bot.cli(&["service", "install"]).await.success();
    bot.cli(&["service", "uninstall"]).await.success();
    assert_in_order(&bot.read("calls"), &["--user daemon-reload", "enable pinchbot", "restart", "disable --now"]);
    assert!(!bot.path(UNIT).exists());
}

#[tokio::test]
async fn no_one_elses_unit_is_touched() {
    let bot = with_systemctl(WORKING).await;
    let of_another_home = printed_unit(&bot).await.replace("/home", "/other");
    for (file, refusal) in [("[Service]\n".into(), "by hand"), (of_another_home, "another home")] {
        bot.write(UNIT, &file);
        assert_has(&bot.cli(&["service", "install"]).await.failure(), &[refusal]);
        assert_eq!(bot.read(UNIT), file);
    }
}

#[tokio::test]
async fn a_bot_that_would_not_start_is_not_installed() {
    let mut bot = with_systemctl(WORKING).await;
    bot.configure(json!({"channels": {"telegram": {"botToken": null}}}));
    assert_has(&bot.cli(&["service", "install"]).await.failure(), &["would not start", "pinchbot onboard"]);
}
