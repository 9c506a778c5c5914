//! A restore over a home that is in use.

use super::*;

/// Backs up a running bot, and then changes its history and MEMORY.md. Returns the archive too.
async fn changed_since_its_backup() -> (Bot, PathBuf) {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "before").await;
    let archive = back_up(&bot).await;
    bot.turn(owner, "afterwards").await;
    bot.write("workspace/MEMORY.md", "newer");
    (bot, archive)
}

/// Stops the bot and restores the archive. Returns the folder that holds what was replaced.
async fn stop_and_restore(bot: &mut Bot, archive: &Path) -> PathBuf {
    bot.kill();
    until(bot, "status", |status| status["running"] == false).await;
    let restored = report(bot, &format!("restore {}", archive.display())).await;
    restored["kept"][0].as_str().unwrap().into()
}

#[tokio::test]
async fn while_the_bot_runs_an_archive_can_be_checked_but_not_restored() {
    let (bot, archive) = changed_since_its_backup().await;
    assert_has(&restore(&bot, &archive).await.failure(), &["is running"]);
    assert_has(&bot.cli(&["restore", "--check", archive.to_str().unwrap()]).await.success(), &["is whole"]);
    assert_eq!(bot.read("workspace/MEMORY.md"), "newer");
}

#[tokio::test]
async fn a_restore_keeps_what_it_replaces() {
    let (mut bot, archive) = changed_since_its_backup().await;
    let kept = stop_and_restore(&mut bot, &archive).await;
    assert_has(&bot.read("workspace/MEMORY.md"), &[MEMORY_CANARY]);
    assert_eq!(fs::read_to_string(kept.join("workspace/MEMORY.md")).unwrap(), "newer");
    let history = bot.cli(&["sessions", "show"]).await.success();
    assert!(history.contains("before") && history.contains("afterwards") == bot.database_url().is_some());
}

#[tokio::test]
async fn what_a_restore_kept_enters_no_later_backup_and_outlasts_the_next_restore() {
    let (mut bot, archive) = changed_since_its_backup().await;
    let kept = stop_and_restore(&mut bot, &archive).await;
    bot.cli(&["backup", "again.zip"]).await.success();
    let again = bot.path("../again.zip");
    assert!(
        !ZipArchive::new(File::open(&again).unwrap())
            .unwrap()
            .file_names()
            .map(Result::unwrap)
            .any(|it| it.contains("before-restore"))
    );
    restore(&bot, &again).await.success();
    assert_eq!(fs::read_to_string(kept.join("workspace/MEMORY.md")).unwrap(), "newer");
}
