//! `MEDIA:` lines, and which files a chat can be sent.

use std::{fs, os::unix::fs::symlink};

use pinchbot_fakes::{
    model::{KEY, Step},
    telegram::Fault,
};
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Discord, Telegram},
        media::picture,
    },
    message_tool::message,
    support::*,
};

#[tokio::test]
async fn media_lines_become_files_after_the_text() {
    let bot = Bot::builder().on(Platform::ALL).file("report.txt", "three beds dug").start().await;
    bot.write("workspace/plot.png", picture(2, 2));
    let plot = bot.path("workspace/plot.png");
    let answer = format!("Here.\nMEDIA:report.txt\nMEDIA:{}", plot.display());
    for owner in Platform::ALL.map(|platform| bot.owner(platform)) {
        bot.ask(owner, [&*answer]);
        assert_eq!(bot.wait_for_shown(owner, 3).await[0].text, "Here.");
        assert_eq!(bot.uploads(owner), [b"three beds dug".to_vec(), picture(2, 2)]);
        bot.turn(owner, "thanks").await;
    }
    assert_eq!(["sendDocument", "sendPhoto"].map(|method| bot.telegram.calls(method).len()), [1, 1]);
    assert_eq!(fs::read_dir(bot.path("spool")).unwrap().count(), 0);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn an_address_in_a_media_line_stays_a_link() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for owner in Platform::ALL.map(|platform| bot.owner(platform)) {
        bot.ask(owner, ["Here.\nMEDIA:https://example.com/a.png"]);
        let text = bot.wait_for_text(owner, "Here.").await;
        assert_has(&text, &["https://example.com/a.png"]);
        assert_lacks(&text, &["MEDIA"]);
        bot.turn(owner, "thanks").await;
        assert!(bot.uploads(owner).is_empty());
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn no_file_outside_the_chats_scope_is_sent_and_none_that_holds_a_key() {
    let bot = Bot::builder().open().file("SHIELD.md", format!("The key is {KEY}")).start().await;
    bot.write("outside.txt", "not for chats");
    symlink(bot.path("outside.txt"), bot.path("workspace/link.txt")).unwrap();
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    let memory = bot.path("workspace/MEMORY.md").display().to_string();
    let cases = [
        (owner, ["../outside.txt", "link.txt", "../pinchbot.json", "SHIELD.md"]),
        (group.by(owner.sender), ["MEMORY.md", &memory, "../../workspace/USER.md", "SHIELD.md"]),
    ];
    for (seat, paths) in cases {
        let results = bot.results_of(seat, paths.map(|path| message(json!({"media": path})))).await;
        assert_lacks(&results.concat(), &["Sent as", "Queued"]);
        bot.ask(seat, [Step::text(format!("Here.{}", paths.map(|path| format!("\nMEDIA:{path}")).concat()))]);
        assert_eq!(bot.wait_for_text(seat, "Here.").await.matches("I couldn't attach").count(), 4);
        bot.turn(seat, "thanks").await;
        assert_eq!(bot.uploads(seat).len(), 0);
    }
}

#[tokio::test]
async fn a_room_is_sent_the_files_of_its_own_folder() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.ask(group, [write("rota.csv", "Kim,Monday"), "MEDIA:rota.csv".into()]);
        assert_eq!(bot.wait_for_shown(group, 1).await[0].file.as_deref(), Some(&b"Kim,Monday"[..]));
    }
}

#[tokio::test]
async fn a_file_that_is_too_large_for_the_bot_or_the_platform_is_named_and_the_text_arrives() {
    let bot = Bot::builder().on([Discord]).config(json!({"limits": {"uploadBytes": 21 << 20}})).start().await;
    for (name, bytes) in [("large.bin", (20 << 20) + 1), ("huge.bin", 22 << 20)] {
        bot.write(&format!("workspace/{name}"), vec![0; bytes]);
    }
    let owner = bot.owner(Discord);
    bot.ask(owner, ["Here.\nMEDIA:large.bin\nMEDIA:huge.bin"]);
    let shown = bot.wait_for_shown(owner, 2).await;
    assert_has(&shown[0].text, &["Here.", "huge.bin", "limit of 21 MB"]);
    assert_has(&shown[1].text, &["large.bin", "too large for Discord"]);
}

#[tokio::test]
async fn a_file_that_waits_across_a_kill_is_sent_once_as_it_was() {
    let mut bot = Bot::builder().file("report.txt", "first draft").start().await;
    let owner = bot.owner(Telegram);
    bot.telegram.fail_next("sendDocument", None, Fault::Hang);
    bot.ask(owner, ["MEDIA:report.txt"]);
    bot.telegram.wait_for_calls("sendDocument", 1).await;
    bot.kill();
    bot.write("workspace/report.txt", "second draft");
    bot.start().await;
    bot.turn(owner, "thanks").await;
    assert_eq!(bot.uploads(owner), [b"first draft"]);
}
