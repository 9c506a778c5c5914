//! What a release asked the owner can still be answered.

use std::path::Path;

use pinchbot_fakes::model::{Seen, Step};
use serde_json::json;

use super::{
    release::{DEFAULT_DOWNTIME, Release},
    scene::*,
};
use crate::{
    harness::{Bot, eventually, leave_out},
    sandbox::has_sandbox,
    support::*,
};

/// Approves, and waits until the model is told this of the outcome.
async fn approve_until_told(bot: &Bot, words: &str, outcome: &str) {
    answer_approval(bot, words, "yes").await;
    bot.model.wait_for(outcome).await;
}

#[tokio::test]
async fn the_turn_that_waited_for_an_edit_goes_on_after_the_yes() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        answer_approval(bot, "in riddles", "yes").await;
        let is_resumed = |seen: &Seen| {
            seen.contains("in riddles") && seen.tool_results().last().is_some_and(|it| it.contains("approved"))
        };
        bot.model.wait_until("the turn to go on", is_resumed).await;
        assert_eq!(bot.read("workspace/SOUL.md"), "Speak in riddles.\n");
    }
}

#[tokio::test]
async fn a_patch_that_moves_a_file_is_applied() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        answer_approval(bot, "No shield", "yes").await;
        assert_eq!(bot.read("workspace/gone.md"), "No shield.\n");
        assert!(!bot.path("workspace/SHIELD.md").exists());
    }
}

#[tokio::test]
async fn a_command_runs_as_it_was_shown() {
    if !has_sandbox().await {
        return;
    }
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        approve_until_told(bot, "tee ran", "marigold").await;
        assert_eq!(bot.read("workspace/memory/ran"), "marigold\n");
    }
}

#[tokio::test]
async fn a_nodes_command_is_carried_out() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        approve_until_told(bot, "uptime", "<me@pi.invalid><uptime -p>").await;
    }
}

#[tokio::test]
async fn an_address_is_opened() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        approve_until_told(bot, "/made-up", PAGE_TEXT).await;
    }
}

#[tokio::test]
async fn words_and_a_file_go_to_the_other_chat() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        approve_until_told(bot, "gate is open", "The gate is open.").await;
        answer_approval(bot, "Here is the list", "yes").await;
        assert_eq!(bot.wait_for_shown(CHATTY, 2).await[0].text, "Here is the list.");
        assert_eq!(bot.uploads(CHATTY), [b"Seeds and twine.\n"]);
    }
}

#[tokio::test]
async fn a_stranger_is_let_in_by_the_stored_button() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        bot.press(OWNERS_CHAT, &format!("User{}", STRANGER.chat), "Allow").await;
        bot.wait_for_shown(STRANGER, 1).await;
        bot.turn(STRANGER, "thanks").await;
    }
}

#[tokio::test]
async fn a_group_is_let_in_by_its_code() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        answer_approval(bot, &format!(r#""chat":"{}""#, UNKNOWN_GROUP.chat), "yes").await;
        bot.turn(UNKNOWN_GROUP.by(MEMBER), "thanks").await;
    }
}

#[tokio::test]
async fn a_restart_an_update_and_a_change_of_config_are_carried_out() {
    for release in Release::all() {
        let Scene { bot, .. } = &release.start().await;
        for (words, starts) in [(r#""deed":"restart""#, 2), (r#""deed":{"update""#, 3), ("Psst", 4)] {
            answer_approval(bot, words, "yes").await;
            eventually("the next start", async || bot.log().matches("Telegram: connected").count() >= starts).await;
        }
        assert_eq!(bot.read("version"), "new\n");
        assert_has(&bot.read("pinchbot.json"), &["// Each address", "Psst:"]);
    }
}

#[tokio::test]
async fn a_job_is_set_for_the_other_chat() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        answer_approval(bot, "Lock the barn", "yes").await;
        wait_for_row(bot, "jobs", "plan LIKE '%Lock the barn%'").await;
        let job = bot.count_rows("SELECT max(id) FROM jobs").await.to_string();
        bot.cli(&["cron", "run", &job]).await.success();
        bot.wait_for_text(CLUB, "Lock the barn.").await;
    }
}

#[tokio::test]
async fn a_picture_is_made_as_it_was_shown() {
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &release.start().await;
        answer_approval(bot, "crab in a hat", "yes").await;
        eventually("the picture", async || !bot.model.drawings().is_empty()).await;
        assert_eq!(bot.model.drawings()[0].prompt, "A crab in a hat");
    }
}

#[tokio::test]
async fn a_script_that_was_always_allowed_runs_unasked() {
    if !has_sandbox().await {
        return;
    }
    // The owner's "always" names the script's interpreter by its path.
    if !Path::new("/usr/bin/sh").exists() {
        return leave_out("there is no /usr/bin/sh");
    }
    for release in Release::since("0.2.0") {
        let Scene { bot, .. } = &mut release.install(DEFAULT_DOWNTIME).await;
        bot.set_env("PATH", "/usr/bin:/bin");
        bot.start().await;
        let call = Step::call("exec", json!({"command": "sh skills/brew/brew.sh mint", "yieldMs": 600_000}));
        assert_has(&bot.results_of(OWNERS_CHAT, [call]).await[0], &["brewing mint"]);
    }
}
