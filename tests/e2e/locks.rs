//! Which writers wait for each other on PostgreSQL, and what a process can still do without its claims.

use chrono::TimeDelta;
use futures::future::try_join_all;
use pinchbot_base::scope::SessionKey;
use pinchbot_common::UserId;
use pinchbot_fakes::model::{Hold, Step};
use pinchbot_store::{Location, Lock, ServerAddress, Store};
use sqlx::{Connection, PgConnection};

use crate::harness::{Bot, Database, Platform::Telegram, Seat, eventually};

/// The backends of this database that wait for a lock.
const WAITING: &str =
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
/// Ends the connection that holds the claims, and waits until it has gone.
const END_THE_LEASE: &str = "SELECT pg_terminate_backend(pid, 30000) FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 1
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

async fn connect(url: &str) -> PgConnection {
    PgConnection::connect(url).await.unwrap()
}

async fn run(connection: &mut PgConnection, sql: &'static str) {
    sqlx::raw_sql(sql).execute(connection).await.unwrap();
}

async fn wait_until_held_up(url: &str, writers: i64) {
    let mut connection = connect(url).await;
    let count = async || sqlx::query_scalar::<_, i64>(WAITING).fetch_one(&mut connection).await.unwrap() == writers;
    eventually("writers to wait for a lock", count).await;
}

async fn open(database: &Database) -> Store {
    Store::open(Location::Server(ServerAddress::new(database.url.clone().into(), Default::default()))).await.unwrap()
}

/// Returns with the answer's transaction waiting for a row that the returned connection has locked.
async fn hold_up_an_answer(bot: &Bot, answer: &str) -> (Seat, PgConnection) {
    let guest = bot.guest(Telegram);
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(guest, [Step::text(answer).held(&hold)])).await;
    let mut holder = connect(bot.database_url().unwrap()).await;
    run(&mut holder, "BEGIN; SELECT id FROM inbox WHERE fate = 'waiting' FOR UPDATE").await;
    hold.release();
    wait_until_held_up(bot.database_url().unwrap(), 1).await;
    (guest, holder)
}

#[tokio::test]
async fn a_chat_is_answered_while_the_write_of_another_is_held_up() {
    let Some(database) = Database::postgres().await else { return };
    let bot = Bot::builder().open().on_database(database).start().await;
    let written = "SELECT count(*) FROM connections";
    eventually("the writes of the start", async || bot.count_rows(written).await == 1).await;
    let (guest, mut holder) = hold_up_an_answer(&bot, "At last.").await;

    for seat in [bot.owner(Telegram), bot.guest(Telegram), bot.group(Telegram)] {
        bot.turn(seat, "hello").await;
    }
    assert!(bot.texts(guest).is_empty());
    run(&mut holder, "COMMIT").await;
    bot.wait_for_text(guest, "At last.").await;
}

#[tokio::test]
async fn a_command_waits_for_the_save_of_a_turn_and_sees_what_it_wrote() {
    let Some(database) = Database::postgres().await else { return };
    let bot = Bot::builder().open().on_database(database).start().await;
    let written = "SELECT count(*) FROM connections";
    eventually("the writes of the start", async || bot.count_rows(written).await == 1).await;
    bot.answer_to(bot.owner(Telegram), "/whoami").await;
    bot.wait_until_at_rest().await;
    let (guest, mut holder) = hold_up_an_answer(&bot, "A secret.").await;

    bot.say(guest, "/forget");
    bot.say(guest, "/forget yes");
    wait_until_held_up(bot.database_url().unwrap(), 2).await;
    run(&mut holder, "COMMIT").await;
    let commands = "SELECT count(*) FROM inbox WHERE fate = 'command'";
    eventually("both commands", async || bot.count_rows(commands).await == 3).await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM history").await, 0);
}

#[tokio::test]
async fn a_guest_who_writes_in_many_chats_at_once_is_held_to_the_limit() {
    let Some(database) = Database::postgres().await else { return };
    let store = open(&database).await;
    let db = store.read();
    // The later rounds find the connections open, so their statements would run at the same moment.
    for guest in (0..5).map(UserId::new) {
        let admitted = try_join_all((0..20).map(|_| db.admit("telegram", &guest, 2))).await.unwrap();
        assert_eq!(admitted.into_iter().filter(|is_admitted| *is_admitted).count(), 2);
    }
}

#[tokio::test]
async fn a_process_that_has_lost_its_claims_commits_nothing_through_its_other_connections() {
    let Some(database) = Database::postgres().await else { return };
    let store = open(&database).await;
    let session = SessionKey("room".into());
    let _claim = store.claim(session.as_str()).await.unwrap().unwrap();
    let mut tx = store.begin_with(Lock::Session(&session)).await.unwrap();
    tx.is_news("stale", TimeDelta::hours(1)).await.unwrap();

    run(&mut connect(&database.url).await, END_THE_LEASE).await;
    assert!(tx.commit().await.unwrap_err().to_string().contains("lost its claims"));
    let successor = open(&database).await;
    assert!(successor.claim(session.as_str()).await.unwrap().is_some());
    assert!(successor.begin().await.unwrap().is_news("stale", TimeDelta::hours(1)).await.unwrap());
}

#[tokio::test]
async fn a_claim_is_taken_over_only_when_the_last_commit_of_its_holder_has_ended() {
    let Some(database) = Database::postgres().await else { return };
    let store = open(&database).await;
    let successor = open(&database).await;
    let mut holder = connect(&database.url).await;
    // This holds a commit up after the lease has been checked, as a slow disk would.
    let slow_commit = "SELECT pg_advisory_lock(9, 9);
        CREATE FUNCTION hold_up() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock(9, 9); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON cursors INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION hold_up()";
    run(&mut holder, slow_commit).await;
    let _claim = store.claim("room").await.unwrap().unwrap();
    let mut tx = store.begin().await.unwrap();
    tx.mark_imported("last step".into()).await.unwrap();

    let take_over = async {
        wait_until_held_up(&database.url, 1).await;
        run(&mut connect(&database.url).await, END_THE_LEASE).await;
        assert!(successor.claim("room").await.unwrap().is_some());
        successor.read().imported().await.unwrap()
    };
    let release = async {
        wait_until_held_up(&database.url, 2).await;
        run(&mut holder, "SELECT pg_advisory_unlock(9, 9)").await;
    };
    let (committed, seen, ()) = tokio::join!(tx.commit(), take_over, release);
    assert!(committed.is_ok() && seen.contains("last step"));
}

#[tokio::test]
async fn writers_that_are_dropped_leave_no_work_and_no_lock_behind() {
    let Some(database) = Database::postgres().await else { return };
    let store = open(&database).await;
    // More than the pool has connections.
    for _ in 0..20 {
        let mut abandoned = store.begin().await.unwrap();
        assert!(abandoned.is_news("abandoned", TimeDelta::hours(1)).await.unwrap());
        tokio::select! {
            _ = store.begin() => panic!("two writers have locked everything"),
            () = wait_until_held_up(&database.url, 1) => {}
        }
    }
}
