//! A database that is moved, full, lost, damaged or too new.

use std::fs;

use pinchbot_fakes::model::Step;
use sqlx::Connection;

use crate::{
    harness::{
        Bot, Database,
        Platform::{self, Discord, Telegram},
        Postgres,
    },
    support::*,
};

const ALARM: &str = "my database";

#[tokio::test]
async fn a_move_carries_everything_over_and_the_conversation_goes_on() {
    let Some(database) = Database::postgres().await else { return };
    let mut bot = Bot::builder().on_sqlite().start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    owner_says(&bot, group, "/allow", "Everyone here").await;
    let before = bot.turn_with(owner, "a \"green\",\n\\.\nbicycle 🚲", [write("notes.md", "one")]).await.pop().unwrap();
    bot.cli(&["cron", "add", "--every", "1d", "--text", "Stretch"]).await.success();
    bot.wait_until_at_rest().await;
    let history = bot.count_rows("SELECT count(*) FROM history").await;
    let usage = bot.cli(&["usage", "--json"]).await.success();

    bot.set_database_url(&database.url);
    assert_has(&bot.cli(&["db", "move"]).await.failure(), &["stop the bot"]);
    assert!(bot.stop().await.success());
    assert_has(&bot.cli(&["run"]).await.failure(), &["pinchbot db move"]);
    assert_has(&bot.cli(&["db", "move"]).await.success(), &[&format!(" {history}  history"), " 1  jobs", "agree"]);
    assert_eq!(bot.cli(&["usage", "--json"]).await.success(), usage);

    bot.start().await;
    assert!(bot.turn(owner, "what colour?").await.extends(&before));
    bot.turn(group, "still allowed?").await;
    assert_has(&bot.cli(&["cron", "list"]).await.success(), &["Stretch"]);
    bot.kill();

    bot.set_database_url("");
    assert_has(&bot.cli(&["run"]).await.failure(), &["moved to PostgreSQL"]);
    bot.set_database_url(&database.url);
    fs::rename(bot.path("pinchbot.db.moved"), bot.path("pinchbot.db")).unwrap();
    assert_has(&bot.cli(&["db", "move"]).await.failure(), &["nothing was moved", "in use already"]);
    assert!(bot.path("pinchbot.db").exists());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_confirms_nothing_tells_the_owner_and_mends_itself() {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

    let mut bot = Bot::builder().on_sqlite().open().build().await;
    // A write past the limit then fails, as on a full disk, and does not end the process.
    bot.start_after("trap '' XFSZ").await;
    let guest = bot.guest(Telegram);
    let usual = getrlimit(Resource::Fsize);
    let limit = |limit| prlimit(Pid::from_raw(bot.pid().cast_signed()), Resource::Fsize, limit).unwrap();
    bot.turn(guest, "hello").await;
    bot.wait_until_at_rest().await;
    bot.telegram.wait_until_confirmed().await;
    let confirmed = bot.telegram.confirmed_offset();

    limit(Rlimit { current: Some(1), ..usual });
    let cue = bot.ask(guest, ["Room again."]);
    bot.wait_for_text(bot.owner(Telegram), ALARM).await;
    assert_eq!((bot.telegram.confirmed_offset(), bot.model.requests_for(&cue).len()), (confirmed, 0));

    limit(usual);
    bot.wait_for_text(guest, "Room again.").await;
    assert_eq!(bot.count(bot.owner(Telegram), ALARM), 1);
}

#[tokio::test]
async fn a_lost_server_confirms_nothing_tells_the_owner_and_mends_itself() {
    let Some(mut server) = Postgres::start().await else { return };
    let bot = Bot::builder().on(Platform::ALL).open().env("DATABASE_URL", &server.url()).start().await;
    let _node = bot.add_node().await;
    let seats = [bot.guest(Telegram), bot.group(Discord)];
    for seat in seats {
        bot.turn(seat, "hello").await;
    }
    bot.wait_until_at_rest().await;
    bot.telegram.wait_until_confirmed().await;
    let confirmed = bot.telegram.confirmed_offset();

    server.crash();
    seats.iter().for_each(|seat| drop(bot.ask(*seat, ["Back again."])));
    bot.wait_for_text(bot.owner(Telegram), ALARM).await;
    assert_eq!(bot.telegram.confirmed_offset(), confirmed);

    server.resume();
    for seat in seats {
        bot.wait_for_text(seat, "Back again.").await;
        assert_eq!(bot.texts(seat).len(), 2);
    }
    assert_eq!(bot.count(bot.owner(Telegram), ALARM), 1);
}

#[tokio::test]
async fn restarts_of_the_server_are_no_strikes_against_a_slow_turn() {
    const RESTARTS: usize = 5;
    let Some(mut server) = Postgres::start().await else { return };
    let bot = Bot::builder().open().env("DATABASE_URL", &server.url()).start().await;
    let guest = bot.guest(Telegram);
    let cue = bot.ask(guest, vec![Step::stall(); RESTARTS].into_iter().chain(["At last.".into()]));
    for tries in 1..=RESTARTS {
        bot.model.wait_for_count(&cue, tries).await;
        server.crash();
        server.resume();
    }
    assert_eq!(bot.telegram.wait_for_sent(guest.chat, 1).await[0].text, "At last.");
}

#[tokio::test]
async fn a_text_that_the_database_cannot_take_holds_up_no_later_message() {
    let Some(database) = Database::postgres().await else { return };
    let bot = Bot::builder().on_database(database).start().await;
    bot.say(bot.owner(Telegram), "/approve ABC\0DEFG");
    bot.turn(bot.owner(Telegram), "still there?").await;
}

#[tokio::test]
async fn a_damaged_emptied_or_missing_file_stops_the_start_and_is_not_replaced() {
    let rubbish = "rubbish ".repeat(20_000);
    for (left, complaint) in [(Some(rubbish.as_str()), "damaged"), (Some(""), "emptied"), (None, "gone")] {
        let mut bot = Bot::builder().on_sqlite().start().await;
        bot.turn(bot.owner(Telegram), "hello").await;
        bot.kill();
        let file = bot.path("pinchbot.db");
        left.map_or_else(|| fs::remove_file(&file), |left| fs::write(&file, left)).unwrap();

        for _ in 0..2 {
            assert_has(&bot.cli(&["run"]).await.failure(), &[complaint, "pinchbot restore"]);
        }
        // SQLite may fold its log into a damaged file, so not every byte stays.
        let state = |bytes: &[u8]| (bytes.is_empty(), String::from_utf8_lossy(bytes).contains("rubbish"));
        assert_eq!(fs::read(&file).ok().as_deref().map(state), left.map(str::as_bytes).map(state));
        assert_eq!(bot.telegram.calls("getMe").len(), 1);
    }
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused() {
    let mut bot = Bot::builder().start().await;
    assert!(bot.stop().await.success());
    let later = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 SELECT 9999, 'later', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    let mut database = bot.database().await;
    sqlx::query(later).execute(&mut database).await.unwrap();
    database.close().await.unwrap();
    assert_has(&bot.cli(&["run"]).await.failure(), &["a newer Pinchbot"]);
}
