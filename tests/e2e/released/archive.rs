//! A release's backup restores, in another home folder, and the bot runs from it.

use super::{release::Release, scene::*};
use crate::{
    harness::{Bot, workspace::MEMORY_CANARY},
    support::*,
};

#[tokio::test]
async fn the_bot_runs_from_a_restored_archive() {
    for release in Release::all() {
        let Scene { bot, .. } = &mut Scene::around(Bot::builder().on_sqlite().no_workspace().build().await).await;
        bot.telegram.restart_message_ids(100_000);
        bot.cli(&["restore", release.0.join("backup.zip").to_str().unwrap()]).await.success();
        bot.move_to_given_server().await;
        bot.start().await;
        bot.undo_pauses().await;

        assert_eq!(bot.wait_for_shown(OWNERS_CHAT, 2).await[0].text, "The list:");
        assert_eq!(bot.uploads(OWNERS_CHAT), [b"Seeds and twine.\n"]);
        let request = bot.turn_with(OWNERS_CHAT, "still there?", [search("bins")]).await.pop().unwrap();
        assert_has(&request.raw, &[MEMORY_CANARY, "my lawn", "Very green."]);
        assert_has(request.tool_results().last().unwrap(), &["Bins go out on Monday."]);
        assert_eq!(request.pictures.len(), 1);
        assert_has(&bot.results_of(CHATTY.by(MEMBER), [read("ROOM.md")]).await[0], &["We meet on Fridays."]);
        assert_has(&bot.cli(&["cron"]).await.success(), &["Plant the oak."]);
        assert_has(&bot.cli(&["prompt", "--agent", "work"]).await.success(), &["Only about work."]);
    }
}
