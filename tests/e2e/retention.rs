//! What is kept has an end, and what is deleted is not deleted in secret.

use std::{fs::File, time::SystemTime};

use chrono::{TimeDelta, Utc};
use pinchbot_fakes::model::Step;
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::Telegram,
        Seat, cue, eventually,
        media::{Sort, picture},
    },
    support::*,
};

const JUST_EXPIRED: TimeDelta = TimeDelta::hours(30 * 24 + 1);
const NEARLY_EXPIRED: TimeDelta = TimeDelta::hours(30 * 24 - 1);

pub fn set_age(bot: &Bot, path: &str, age: TimeDelta) {
    let file = File::options().write(true).open(bot.path(path)).unwrap();
    file.set_modified(SystemTime::from(Utc::now() - age)).unwrap();
}

/// Sends a file and waits for the answer.
async fn send(bot: &Bot, seat: Seat, sort: Sort, bytes: Vec<u8>) -> i64 {
    let answer = cue();
    let cue = cue();
    bot.model.script(&cue, [Step::text(&answer)]);
    let id = bot.send_file(seat, &seat.addressed(&cue), sort, "plan.txt", bytes);
    bot.wait_for_text(seat, &answer).await;
    id
}

/// Sends a document of this size, and returns where in the home folder it is kept.
async fn send_document(bot: &Bot, seat: Seat, bytes: usize) -> String {
    let id = send(bot, seat, Sort::Document, vec![b'x'; bytes]).await;
    let folder = if seat.chat == OWNER { "workspace".into() } else { format!("rooms/telegram-{}", seat.chat) };
    format!("{folder}/received/{id}-plan.txt")
}

async fn with_total_of(bytes: usize) -> Bot {
    Bot::builder().open().config(json!({"limits": {"receivedTotalBytes": bytes}})).start().await
}

#[tokio::test]
async fn received_files_expire_after_thirty_days_in_every_chat() {
    let mut bot = Bot::builder().open().start().await;
    let denied = bot.group(Telegram);
    let mut files = Vec::new();
    for seat in [bot.owner(Telegram), bot.guest(Telegram), denied] {
        files.push([send_document(&bot, seat, 10).await, send_document(&bot, seat, 10).await]);
    }
    bot.answer_to(denied.by(OWNER), "/deny").await;
    let of_a_removed_agent = ["old", "new"].map(|name| format!("agents/gone/rooms/telegram-5/received/1-{name}"));
    of_a_removed_agent.iter().for_each(|path| bot.write(path, "left behind"));
    files.push(of_a_removed_agent);
    for [old, new] in &files {
        set_age(&bot, old, JUST_EXPIRED);
        set_age(&bot, new, NEARLY_EXPIRED);
    }

    bot.restart().await;
    eventually("the old files to go", async || files.iter().all(|[old, _]| !bot.path(old).exists())).await;
    assert!(files.iter().all(|[_, new]| bot.path(new).exists()));
}

#[tokio::test]
async fn what_is_kept_elsewhere_never_expires_even_if_a_link_leads_to_it() {
    let mut bot = Bot::builder().build().await;
    let kept = [
        "workspace/papers/1-lease.txt",
        "workspace/received/keep/2-will.txt",
        "rooms/telegram-5/ROOM.md",
        "mine/3.txt",
    ];
    let expired = ["workspace/received/4-flyer.txt", "rooms/telegram-6/received/5-flyer.txt"];
    for path in kept.iter().chain(&expired) {
        bot.write(path, "words");
        set_age(&bot, path, TimeDelta::days(400));
    }
    for (link, target) in [("rooms/telegram-5/received", "mine"), ("workspace/received/lease", kept[0])] {
        std::os::unix::fs::symlink(bot.path(target), bot.path(link)).unwrap();
    }

    bot.start().await;
    eventually("the flyers to go", async || expired.iter().all(|path| !bot.path(path).exists())).await;
    assert_eq!(kept.map(|path| bot.path(path).exists()), [true; 4]);
}

#[tokio::test]
async fn a_flood_pushes_out_its_own_oldest_files_and_none_of_the_owners_or_a_calm_rooms() {
    let bot = with_total_of(4000).await;
    let owners = send_document(&bot, bot.owner(Telegram), 3500).await;
    let calm = send_document(&bot, bot.group(Telegram), 500).await;
    let loud = [bot.guest(Telegram), bot.guest(Telegram)];
    let mut flood = Vec::new();
    for seat in loud.into_iter().cycle().take(6) {
        flood.push(send_document(&bot, seat, 1000).await);
        let in_rooms = flood.iter().chain([&calm]).filter_map(|path| bot.path(path).metadata().ok());
        assert!(in_rooms.map(|file| file.len()).sum::<u64>() <= 4000);
    }
    let is_left = [&owners, &calm, &flood[0], &flood[5]].map(|path| bot.path(path).exists());
    assert_eq!(is_left, [true, true, false, true]);
}

#[tokio::test]
async fn the_owners_oldest_files_make_way_only_past_the_total() {
    let bot = with_total_of(3000).await;
    let mut files = Vec::new();
    for bytes in [1000, 1000, 1000] {
        files.push(send_document(&bot, bot.owner(Telegram), bytes).await);
    }
    assert!(files.iter().all(|path| bot.path(path).exists()));
    files.push(send_document(&bot, bot.owner(Telegram), 1).await);
    assert_eq!(Vec::from_iter(files.iter().map(|path| bot.path(path).exists())), [false, true, true, true]);
}

#[tokio::test]
async fn pictures_count_towards_the_total_and_the_newest_is_always_kept() {
    let bot = with_total_of(10).await;
    let document = send_document(&bot, bot.guest(Telegram), 10).await;
    assert!(bot.path(&document).exists());
    send(&bot, bot.guest(Telegram), Sort::Photo, picture(4, 4)).await;
    assert_eq!((bot.path(&document).exists(), bot.model.requests().last().unwrap().pictures.len()), (false, 1));
}

/// Sends two documents, of which only one fits. Returns the path that the first had.
async fn push_a_file_out(bot: &Bot, seat: Seat) -> String {
    let pushed_out = send_document(bot, seat, 10).await;
    send_document(bot, seat, 10).await;
    format!("received/{}", pushed_out.rsplit_once('/').unwrap().1)
}

#[tokio::test]
async fn the_model_is_told_that_a_file_expires() {
    let bot = with_total_of(10).await;
    for seat in [bot.owner(Telegram), bot.guest(Telegram)] {
        let path = push_a_file_out(&bot, seat).await;
        assert_has(bot.model.requests().last().unwrap().newest_user_text(), &["temporarily kept as received/"]);
        let [expired, never_there] = bot.results_of(seat, [read(&path), read("plan.txt")]).await;
        assert_has(&expired, &["expires", "sent again"]);
        assert_lacks(&never_there, &["expires"]);
    }
}

#[tokio::test]
async fn the_chat_is_told_that_a_file_to_attach_has_expired() {
    let bot = with_total_of(10).await;
    for seat in [bot.owner(Telegram), bot.guest(Telegram)] {
        let path = push_a_file_out(&bot, seat).await;
        bot.ask(seat, [Step::text(format!("MEDIA:{path}"))]);
        assert_has(&bot.wait_for_text(seat, "couldn't attach").await, &["expires", "sent again"]);
    }
}

#[tokio::test]
async fn a_revision_expires_after_thirty_days_and_its_mark_stays() {
    let mut bot = Bot::builder().file("old.md", "taken-out-long-ago").file("new.md", "taken-out-lately").build().await;
    bot.model.script("tidy", [write("old.md", "blank"), write("new.md", "blank")]);
    bot.chat("tidy").await;
    for (path, age) in [("old.md", JUST_EXPIRED), ("new.md", NEARLY_EXPIRED)] {
        let then = (Utc::now() - age).timestamp_millis();
        bot.run_sql(&format!("UPDATE revisions SET made_at = {then} WHERE path = '{path}'")).await;
    }
    bot.run_sql("INSERT INTO outside_marks (agent, path, revision, marked_at) VALUES ('main', 'old.md', 1, 0)").await;

    bot.start().await;
    eventually("the old revision to go", async || bot.count_rows("SELECT count(*) FROM revisions").await == 1).await;
    eventually("its text to go", async || bot.files_holding("taken-out-long-ago").is_empty()).await;
    assert_has(&bot.cli(&["workspace", "undo", "1"]).await.failure(), &["no change 1", "expire"]);
    assert_has(&bot.cli(&["workspace", "log", "2"]).await.success(), &["taken-out-lately"]);
    assert_eq!(bot.count_rows("SELECT count(*) FROM outside_marks").await, 1);
}
