//! `pinchbot service` and `pinchbot completions`.

#[cfg(target_os = "linux")]
mod systemd;

use crate::{harness::Bot, support::*};

#[tokio::test]
async fn completions_offer_the_commands_and_flags_but_not_the_hidden_ones() {
    let bot = Bot::builder().build().await;
    for shell in ["bash", "zsh", "fish"] {
        let script = bot.cli(&["completions", shell]).await.success();
        assert_has(&script, &["onboard", "secrets-stdin", "uninstall"]);
        assert_lacks(&script, &["decode"]);
    }
}
