//! The owner changes a room's files from their own chat, once they have seen the diff.

use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Telegram},
        Seat,
    },
    support::*,
};

/// A room with a list, and the path by which the owner's chat knows that.
async fn room_with_a_list(bot: &Bot, platform: Platform) -> (Seat, String) {
    let room = bot.group(platform);
    bot.turn_with(room, "note it", [write("ROOM.md", "milk\n")]).await;
    let folder = format!("rooms/{platform:?}-{}", room.chat).to_lowercase();
    (room, bot.path(&folder).join("ROOM.md").display().to_string())
}

#[tokio::test]
async fn the_change_waits_for_a_yes_and_then_the_room_sees_it() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let owner = bot.owner(platform);
        let (room, list) = room_with_a_list(&bot, platform).await;
        bot.ask(owner, [edit(&list, "milk", "milk\neggs"), Step::text("Finished.")]);
        assert_has(&bot.wait_for_text(owner, "/approve").await, &["Everyone in “", "ROOM.md", "+eggs"]);
        assert_eq!(bot.read(&list), "milk\n");
        bot.press(owner, "/approve", "Allow").await;
        bot.wait_for_text(owner, "Finished.").await;
        assert_has(bot.turn(room, "what do we need?").await.newest_user_text(), &["> eggs"]);
    }
    assert_eq!(report(&bot, "workspace log").await, json!([]));
}

#[tokio::test]
async fn a_no_leaves_the_file_as_it_was() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let (_, list) = room_with_a_list(&bot, Telegram).await;
    bot.ask(owner, [write(&list, "a private thought"), Step::text("Finished.")]);
    bot.press(owner, "/approve", "Deny").await;
    bot.wait_for_text(owner, "Finished.").await;
    assert_eq!(bot.read(&list), "milk\n");
}

#[tokio::test]
async fn what_the_room_has_written_meanwhile_is_not_overwritten() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let (room, list) = room_with_a_list(&bot, Telegram).await;
    bot.ask(owner, [write(&list, "eggs\n"), Step::text("Finished.")]);
    bot.wait_for_text(owner, "/approve").await;
    bot.turn_with(room, "note it", [write("ROOM.md", "milk\ntea\n")]).await;
    bot.press(owner, "/approve", "Allow").await;
    bot.wait_for_text(owner, "changed in the meantime").await;
    assert_eq!(bot.read(&list), "milk\ntea\n");
}

#[tokio::test]
async fn a_private_file_that_is_moved_there_is_shown_in_full_first() {
    let patches = json!({"tools": {"exec": {"applyPatch": {"enabled": true}}}});
    let bot = Bot::builder().open().config(patches).file("diary.md", "one\nthe private part\n").start().await;
    let owner = bot.owner(Telegram);
    let (_, list) = room_with_a_list(&bot, Telegram).await;
    let target = list.replace("ROOM.md", "diary.md");
    let input = format!("*** Begin Patch\n*** Update File: diary.md\n*** Move to: {target}\n-one\n+two\n*** End Patch");
    bot.ask(owner, [Step::call("apply_patch", json!({"input": input})), Step::text("Finished.")]);
    assert_has(&bot.wait_for_text(owner, "/approve").await, &["+the private part"]);
    assert!(!bot.path(&target).exists());
    bot.press(owner, "/approve", "Allow").await;
    bot.wait_for_text(owner, "Finished.").await;
    assert_eq!(bot.read(&target), "two\nthe private part\n");
}

#[tokio::test]
async fn a_path_that_no_room_would_read_is_refused_with_no_question() {
    let bot = Bot::builder().open().start().await;
    let (_, list) = room_with_a_list(&bot, Telegram).await;
    let in_rooms = |path: &str| bot.path("rooms").join(path).display().to_string();
    let paths = [in_rooms("telegram-5/ROOM.md"), in_rooms("loose.md"), list.replace("ROOM.md", "SOUL.md")];
    let [unknown, loose, shared] = bot.results_of(bot.owner(Telegram), paths.map(|path| write(&path, "x"))).await;
    assert_has(&unknown, &["no group has that folder"]);
    assert!(loose.contains("read-only") && shared.contains("read-only"), "{loose}\n{shared}");
    assert!(!bot.path("rooms/telegram-5").exists());
}

#[tokio::test]
async fn a_member_who_is_forgotten_leaves_the_owners_request_too() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let (room, list) = room_with_a_list(&bot, Telegram).await;
    bot.ask(owner, [edit(&list, "k", "k\neggs"), Step::text("Finished.")]);
    bot.wait_for_text(owner, "/approve").await;
    bot.answer_to(room, "/forget me").await;
    bot.wait_for_text(owner, "Finished.").await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM approvals").await, 0);
}
