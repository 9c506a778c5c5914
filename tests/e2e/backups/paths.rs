//! A restore in another place.

use serde_json::Value;

use super::*;
use crate::harness::workspace::skill;

fn settings(bot: &Bot) -> Value {
    json5::from_str(&bot.read("pinchbot.json")).unwrap()
}

fn at(bot: &Bot, path: &str) -> String {
    bot.path(path).display().to_string()
}

/// Restores a backup of `old` as another user, with the old home gone. Also returns the report.
async fn moved(old: &Bot) -> (Bot, String) {
    let archive = back_up(old).await;
    fs::remove_dir_all(old.path("")).unwrap();
    let new = Bot::builder().on_sqlite().no_workspace().build().await;
    let report = restore(&new, &archive).await.success();
    (new, report)
}

#[tokio::test]
async fn every_path_into_the_old_home_follows_the_restore() {
    let mut old = Bot::builder().on_sqlite().build().await;
    old.write("club/MEMORY.md", "The club meets on Fridays.");
    old.write("shelf/trains/SKILL.md", skill("trains", ""));
    old.write("token", "1:abc");
    old.write(".env", format!("SHELF='{}'\n", at(&old, "shelf")));
    let paths = |bot: &Bot| {
        json!({
            "agents": {
                "defaults": {"workspace": at(bot, "workspace"), "memorySearch": {"extraPaths": [at(bot, "workspace/a")]}},
                "list": [{"id": "main"}, {"id": "club", "workspace": at(bot, "club")}],
            },
            "skills": {"load": {"extraDirs": ["${SHELF}"]}},
            "channels": {"telegram": {"tokenFile": at(bot, "token")}},
            "sandbox": {"readable": [at(bot, "shelf"), "/usr/share"]},
            "hooks": {"reset": format!("sh {} --log={}", at(bot, "tidy.sh"), at(bot, "log"))},
        })
    };
    old.configure(paths(&old));
    let mut expected = settings(&old);

    let (new, report) = moved(&old).await;
    crate::harness::merge(&mut expected, paths(&new));
    assert_eq!(settings(&new), expected);
    assert_has(&report, &["workspace", "tokenFile", "SHELF"]);
    assert_has(&new.cli(&["prompt"]).await.success(), &[MEMORY_CANARY, "trains"]);
    assert_has(&new.cli(&["prompt", "--agent", "club"]).await.success(), &["on Fridays"]);
}

#[tokio::test]
async fn a_link_into_the_old_home_follows_the_restore() {
    let old = Bot::builder().on_sqlite().build().await;
    symlink(old.path("workspace/MEMORY.md"), old.path("workspace/link")).unwrap();
    let (new, _) = moved(&old).await;
    assert_has(&new.read("workspace/link"), &[MEMORY_CANARY]);
}

#[tokio::test]
async fn a_path_from_the_users_home_follows_only_where_it_has_to() {
    let old = Bot::builder().on_sqlite().defaults(json!({"workspace": "~/home/workspace"})).build().await;
    let archive = back_up(&old).await;
    let new = Bot::builder().on_sqlite().no_workspace().build().await;
    restore(&new, &archive).await.success();
    assert_eq!(new.read("pinchbot.json"), old.read("pinchbot.json"));

    let mut command = new.command(&["restore", archive.to_str().unwrap()]);
    assert!(command.env("PINCHBOT_HOME", new.path("../other")).output().unwrap().status.success());
    assert_has(&new.read("../other/pinchbot.json"), &["/other/workspace"]);
}

#[tokio::test]
async fn a_workspace_that_a_variable_leaves_in_the_old_home_follows_too() {
    let old = Bot::builder().on_sqlite().defaults(json!({"workspace": "${NOTES}"})).build().await;
    let archive = back_up(&old).await;
    let unaware = Bot::builder().on_sqlite().no_workspace().build().await;
    assert_has(&restore(&unaware, &archive).await.success(), &["the variable NOTES"]);

    let new = Bot::builder().on_sqlite().no_workspace().env("NOTES", &at(&old, "workspace")).build().await;
    restore(&new, &archive).await.success();
    assert_eq!(settings(&new)["agents"]["defaults"]["workspace"], at(&new, "workspace"));
}

#[tokio::test]
async fn paths_into_an_outside_workspace_follow_it_into_the_home() {
    let config = json!({"skills": {"load": {"extraDirs": ["~/notes/shelf"]}}});
    let old = Bot::builder().on_sqlite().defaults(json!({"workspace": "~/notes"})).config(config).build().await;
    old.write("../notes/shelf/trains/SKILL.md", skill("trains", ""));
    let (new, _) = moved(&old).await;
    assert_has(&new.cli(&["prompt"]).await.success(), &["trains"]);
}

#[tokio::test]
async fn an_archive_of_the_first_release_follows_too() {
    let cases = [
        ("/home/ann/.pinchbot", "/home/ann/.pinchbot/notes"),
        ("/home/ann/.pinchbot", "~/.pinchbot/notes"),
        ("/home/ann/bots/one/", "${HOME}/bots/one/notes"),
        ("/data", "~/notes"),
    ];
    for (old_home, workspace) in cases {
        let manifest = json!({"format": 1, "made_at": "2027-01-01T00:00:00Z", "home": old_home, "outside": []});
        let config = format!("// Mine.\n{{agents: {{defaults: {{workspace: '{workspace}'}}}}}}");
        let entries = [
            ("backup.json", &*manifest.to_string()),
            ("home/pinchbot.json", &config),
            ("home/notes/MEMORY.md", MEMORY_CANARY),
        ];
        let new = Bot::builder().on_sqlite().no_workspace().build().await;
        new.write("../old.zip", archive_of(&entries));
        restore(&new, &new.path("../old.zip")).await.success();
        assert_eq!(new.read("pinchbot.json"), config.replace(workspace, &at(&new, "notes")));
        assert_has(&new.cli(&["prompt"]).await.success(), &[MEMORY_CANARY]);
    }
}
