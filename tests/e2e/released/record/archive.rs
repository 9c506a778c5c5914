//! A backup of a small install. An archive's times cannot be moved, so nothing in it expires.

use std::fs;

use super::{exchange, new_scene, post};
use crate::{
    harness::{
        Bot,
        media::{Sort, picture},
    },
    released::{release::Release, scene::*},
    support::write,
};

const CONFIG: &str = r#"// Sam's assistant.
{
  agents: {
    defaults: { model: "fake/scripted", userTimezone: "UTC", heartbeat: { every: "0m" } },
    list: [{ id: "main" }, { id: "work", workspace: "~/work" }],
  },
  models: { providers: { fake: { baseUrl: "${MODEL_ROOT}/v1", apiKey: "${MODEL_KEY}", api: "openai-completions" } } },
  commands: { ownerAllowFrom: ["telegram:7000001"] },
  channels: { telegram: { apiRoot: "${TELEGRAM_ROOT}" }, discord: { apiRoot: "${DISCORD_ROOT}", enabled: false } },
  limits: { chatterDays: 36500 },
}
"#;

pub async fn record(release: &Release) {
    let mut scene = new_scene(Bot::builder(), CONFIG).await;
    let bot = &mut scene.bot;
    bot.write("../work/SOUL.md", "Only about work.\n");
    bot.start().await;
    exchange(bot, OWNERS_CHAT, "remember the bins", [write("memory/bins.md", "Bins go out on Monday.\n")]).await;
    bot.model.script("my lawn", ["Very green."]);
    bot.send_file(OWNERS_CHAT, "my lawn", Sort::Photo, "lawn.png", picture(4, 4));
    bot.wait_for_text(OWNERS_CHAT, "Very green.").await;
    post(bot, CHATTY, "/allow").await;
    exchange(bot, CHATTY, "note the day", [write("ROOM.md", "We meet on Fridays.\n")]).await;
    bot.wait_until_at_rest().await;
    assert!(bot.stop().await.success());

    bot.cli(&["cron", "add", "--at", "2099-01-01T09:00", "--text", "Plant the oak."]).await.success();
    bot.cli(&["send", "The list:", "--file", bot.path("workspace/list.txt").to_str().unwrap()]).await.success();
    bot.cli(&["backup", "backup.zip"]).await.success();
    fs::write(release.0.join("backup.zip"), fs::read(bot.path("../backup.zip")).unwrap()).unwrap();
}
