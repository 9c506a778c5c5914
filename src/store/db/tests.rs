use std::{future::poll_fn, os::unix::fs::PermissionsExt, task::Poll};

use chrono::{TimeDelta, Utc};
use futures::FutureExt;
use pinchbot_base::{provenance::Source, scope::SessionKey};
use pinchbot_common::{ChatId, Content, Envelope, MessageId, Trusted, Untrusted, UserId, Venue};
use tempfile::TempDir;
use tokio::sync::oneshot;

use super::*;
use crate::types::*;

async fn fresh() -> (TempDir, Store) {
    let folder = tempfile::Builder::new().prefix("odd name?#%20語").tempdir().unwrap();
    let store = Store::open(Location::File(folder.path().join("test.db"))).await.unwrap();
    (folder, store)
}

async fn note(store: &Store, topic: &str) -> Result<bool> {
    let mut tx = store.begin().await?;
    let is_news = tx.is_news(topic, TimeDelta::hours(1)).await?;
    tx.commit().await.map(|()| is_news)
}

async fn topics(store: &Store) -> Vec<String> {
    store.read().link.column("SELECT topic FROM notices ORDER BY topic", &[]).await.unwrap()
}

#[tokio::test]
async fn a_committed_write_is_on_disk_for_this_user_alone() {
    let (folder, store) = fresh().await;
    let topics = ["a", "b", "c", "a"];
    let first = futures::future::try_join_all(topics.map(|topic| note(&store, topic))).await.unwrap();
    assert_eq!(first, [true, true, true, false]);

    let path = folder.path().join("test.db");
    assert!(!note(&Store::open(Location::File(path.clone())).await.unwrap(), "c").await.unwrap());
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn an_abandoned_write_is_undone_and_those_who_shared_its_transaction_are_saved() {
    let (_folder, store) = fresh().await;
    let abandon = async { store.begin().await.unwrap().is_news("abandoned", TimeDelta::hours(1)).await.unwrap() };
    let (before, _, after) = tokio::join!(biased; note(&store, "before"), abandon, note(&store, "after"));
    assert!(before.unwrap() && after.unwrap());
    assert_eq!(topics(&store).await, ["after", "before"]);
}

#[tokio::test]
async fn writers_who_queue_up_share_one_commit() {
    let (_folder, store) = fresh().await;
    let last = async {
        let tx = store.begin().await.unwrap();
        let committed = topics(&store).await;
        tx.commit().await.map(|()| committed)
    };
    let (first, committed_meanwhile) = tokio::join!(biased; note(&store, "first"), last);
    assert!(first.unwrap() && committed_meanwhile.unwrap().is_empty());
    assert_eq!(topics(&store).await, ["first"]);
}

#[tokio::test]
async fn when_sqlite_rolls_back_by_itself_every_writer_of_that_transaction_is_told() {
    let (_folder, store) = fresh().await;
    let fail = async { store.begin().await?.link.run("INSERT OR ROLLBACK INTO notices VALUES ('before', 1)").await };
    let (before, failed, after) = tokio::join!(biased; note(&store, "before"), fail, note(&store, "after"));
    assert!(is_database_error(&before.unwrap_err()) && failed.is_err() && after.unwrap());
    assert_eq!(topics(&store).await, ["after"]);
}

#[tokio::test]
async fn a_writer_that_is_dropped_at_any_moment_saves_all_or_nothing() {
    let (_folder, store) = fresh().await;
    for waits in 0.. {
        let mut write = Box::pin(async {
            let mut tx = store.begin().await?;
            tx.is_news(&format!("{waits} a"), TimeDelta::hours(1)).await?;
            store.read().grants().await?;
            tx.is_news(&format!("{waits} b"), TimeDelta::hours(1)).await?;
            tx.commit().await
        });
        let mut polls = 0;
        let has_ended = poll_fn(|context| {
            polls += 1;
            match write.as_mut().poll(context) {
                Poll::Pending if polls <= waits => Poll::Pending,
                outcome => Poll::Ready(outcome.is_ready()),
            }
        })
        .await;
        drop(write);
        assert!(note(&store, &format!("next {waits}")).await.unwrap());
        let saved = topics(&store).await;
        assert_eq!(saved.contains(&format!("{waits} a")), saved.contains(&format!("{waits} b")));
        if has_ended {
            break;
        }
    }
}

#[tokio::test]
async fn a_commit_that_has_begun_is_followed_up_even_if_its_caller_is_dropped() {
    let (_folder, store) = fresh().await;
    let (follow_up, followed_up) = oneshot::channel();
    let mut tx = store.begin().await.unwrap();
    tx.is_news("told", TimeDelta::hours(1)).await.unwrap();
    assert!(tx.commit_then(|| _ = follow_up.send(())).now_or_never().is_none());
    followed_up.await.unwrap();
    assert_eq!(topics(&store).await, ["told"]);
}

#[tokio::test]
async fn of_many_messages_only_the_new_ones_with_a_ticket_are_returned() {
    let (_folder, store) = fresh().await;
    let session = SessionKey("room".into());
    let envelopes: Vec<_> = (0..26).map(|number| group_message(number, "7", "hello")).collect();
    let ticket = Origin::of_owner("main", "telegram", UserId::new(7)).ticket(Task::Answer(None));
    let arrive = |index: usize| {
        let ticket = [3, 21, 25].contains(&index).then(|| ticket.clone());
        let status = if ticket.is_some() { MessageStatus::Waiting } else { MessageStatus::NotAddressed };
        let envelope = &envelopes[index];
        Arrival {
            kind: MessageKind::Received,
            envelope,
            session: session.clone(),
            status,
            ticket,
            rule: "",
            recorded: None,
        }
    };
    let mut tx = store.begin_with(Lock::Intake("chat")).await.unwrap();
    tx.receive_all("chat", &[arrive(21)]).await.unwrap();
    let new = tx.receive_all("chat", &(0..26).map(arrive).collect::<Vec<_>>()).await.unwrap();

    assert_eq!(new.iter().map(|(index, _)| *index).collect::<Vec<_>>(), [3, 25]);
    for (index, id) in new {
        assert_eq!(tx.waiting_by_id(id).await.unwrap().unwrap().envelope, envelopes[index]);
    }
    let counts = tx.count_waiting_in(&[&session, &SessionKey("quiet".into())]).await.unwrap();
    assert_eq!(Vec::from_iter(counts), [(session, 3)]);
}

#[tokio::test]
async fn spending_is_added_to_the_chat_to_all_chats_to_the_person_and_to_each_budget() {
    let (_folder, store) = fresh().await;
    let day = "2026-01-01".parse().unwrap();
    let spent = Spent { calls: 1, input: 10, cached: 0, output: 5, cost: 0.5 };
    let charges = ["m", "n", "m"].map(|model| Charge { model: model.into(), cause: Cause::Chat, spent });
    let chats = ["a", "b"].map(|chat| SessionKey(chat.into()));
    let mut tx = store.begin().await.unwrap();
    for chat in &chats {
        let payer = Payer { chat, person: Some("chat:7"), budgets: &["rooms", chat.as_str()] };
        tx.add_spending(day, &payer, &charges, spent.tokens(), spent.cost).await.unwrap();
    }
    let of_one_chat = Spent { calls: 3, input: 30, cached: 0, output: 15, cost: 1.5 };
    assert_eq!(tx.spent(day, Some(&chats[0])).await.unwrap(), of_one_chat);
    assert_eq!(tx.spent(day, None).await.unwrap().calls, 6);
    let by_person = tx.spent_by(Breakdown::Person, day, Some(&chats[0])).await.unwrap();
    assert_eq!(by_person, [("chat:7".into(), of_one_chat)]);
    let drawn = tx.drawn(day, &["a", "rooms"]).await.unwrap().into_iter().map(|it| (it.budget, it.tokens, it.cost));
    assert_eq!(Vec::from_iter(drawn), [("a".into(), 15, 0.5), ("rooms".into(), 30, 1.0)]);
}

#[tokio::test]
async fn a_decision_that_is_undone_is_not_remembered() {
    let (_folder, store) = fresh().await;
    let mut tx = store.begin().await.unwrap();
    tx.decide("chat", &Decision::Move { from: ChatId::new(1), to: ChatId::new(2) }).await.unwrap();
    assert_eq!(tx.grants().await.unwrap().read_through, 1);
    drop(tx);
    assert_eq!(store.read().grants().await.unwrap().read_through, 0);
}

#[tokio::test]
async fn only_the_writes_of_another_process_count_as_outside_writes() {
    let (folder, store) = fresh().await;
    let db = store.read();
    let at_first = db.outside_writes().await.unwrap();
    note(&store, "own").await.unwrap();
    db.admit("chat", &UserId::new(7), 1).await.unwrap();
    assert_eq!(db.outside_writes().await.unwrap(), at_first);

    note(&Store::open(Location::File(folder.path().join("test.db"))).await.unwrap(), "other").await.unwrap();
    assert_ne!(db.outside_writes().await.unwrap(), at_first);
}

#[tokio::test]
async fn a_closed_database_is_one_file() {
    let (folder, store) = fresh().await;
    note(&store, "told").await.unwrap();
    drop(store);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn a_permit_is_used_once_and_only_by_its_holder() {
    let (_folder, store) = fresh().await;
    let session = SessionKey("main:main".into());
    let mut tx = store.begin().await.unwrap();
    tx.add_permit(Permit::Elevation(&session), TimeDelta::hours(1)).await.unwrap();
    assert!(!tx.take_permit(Permit::Elevation(&SessionKey("other:main".into()))).await.unwrap());
    assert!(tx.take_permit(Permit::Elevation(&session)).await.unwrap());
    assert!(!tx.take_permit(Permit::Elevation(&session)).await.unwrap());
}

#[tokio::test]
async fn a_permit_that_has_expired_permits_nothing() {
    let (_folder, store) = fresh().await;
    let session = SessionKey("main:main".into());
    let mut tx = store.begin().await.unwrap();
    tx.add_permit(Permit::Elevation(&session), TimeDelta::hours(-1)).await.unwrap();
    assert!(!tx.take_permit(Permit::Elevation(&session)).await.unwrap());
}

#[tokio::test]
async fn a_repeat_is_recorded_once_and_does_not_come_back_after_it_was_erased() {
    let (_folder, store) = fresh().await;
    let chat = SessionKey("main:chat-1".into());
    let topic = SessionKey("main:chat-1:5".into());
    let envelopes: Vec<_> = (0..26).map(|number| group_message(number, "7", &format!("line {number}"))).collect();
    let recorded = |Envelope { trusted, content }: &Envelope| RecordedMessage {
        account: "chat".into(),
        address: Some(trusted.address.clone()),
        message: Some(trusted.message.clone()),
        ..RecordedMessage::new(&topic, trusted.sent_at, Source::Outside, content.text.as_typed().into())
    };
    let arrive = |index: usize| Arrival {
        kind: MessageKind::Received,
        envelope: &envelopes[index],
        session: topic.clone(),
        status: MessageStatus::NotAddressed,
        ticket: None,
        rule: "",
        recorded: (index != 3).then(|| recorded(&envelopes[index])),
    };
    let arrivals: Vec<_> = (0..26).chain(0..26).map(arrive).collect();
    let mut db = store.begin().await.unwrap();
    db.receive_all("chat", &arrivals).await.unwrap();
    let stored = db.latest_recorded(&chat, 100).await.unwrap();
    let expected: Vec<_> = arrivals.iter().take(26).filter_map(|it| it.recorded.clone()).collect();
    assert_eq!(stored.into_iter().map(|it| RecordedMessage { id: 0, ..it }).collect::<Vec<_>>(), expected);

    db.erase_sessions(&chat).await.unwrap();
    db.receive_all("chat", &arrivals).await.unwrap();
    assert_eq!(db.latest_recorded(&chat, 100).await.unwrap(), []);
}

#[tokio::test]
async fn a_recorded_message_with_damaged_bytes_is_still_read() {
    let (_folder, store) = fresh().await;
    let chat = SessionKey("main:main".into());
    let mut db = store.begin().await.unwrap();
    db.add_to_record(&[RecordedMessage::new(&chat, Utc::now(), Source::Trusted, "ok".into())]).await.unwrap();
    db.link.run("UPDATE record SET text = CAST(x'6fff' AS TEXT), source = 9").await.unwrap();
    let read = db.latest_recorded(&chat, 1).await.unwrap();
    assert_eq!((read[0].text.as_str(), read[0].source), ("o\u{fffd}", Source::Outside));
}

#[tokio::test]
async fn chatter_is_stored_once_in_order_and_pruned_when_old() {
    let (_folder, store) = fresh().await;
    let session = SessionKey("room".into());
    let envelopes: Vec<_> = (0..33).map(|number| group_message(number, "7", &format!("line {number}"))).collect();
    let arrive = |envelope| Arrival {
        kind: MessageKind::Received,
        envelope,
        session: session.clone(),
        status: MessageStatus::NotAddressed,
        ticket: None,
        rule: "",
        recorded: None,
    };
    let arrivals: Vec<_> = envelopes.iter().chain(&envelopes).map(arrive).collect();
    let mut db = store.begin().await.unwrap();
    db.receive_all("chat", &arrivals).await.unwrap();
    db.forget_message("chat", &envelopes[0].trusted.address.chat, &envelopes[0].trusted.message).await.unwrap();
    db.commit().await.unwrap();
    store.prune(Utc::now() - TimeDelta::days(1)).await.unwrap();

    let kept = store.read().chatter(&session, 0, i64::MAX, 50).await.unwrap();
    assert_eq!(kept.into_iter().map(|it| it.envelope).collect::<Vec<_>>(), envelopes[1..]);
    store.prune(Utc::now() + TimeDelta::days(1)).await.unwrap();
    assert!(store.read().chatter(&session, 0, i64::MAX, 50).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_database_that_is_newer_or_damaged_is_refused_and_left_alone() {
    let (folder, store) = fresh().await;
    let later = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 VALUES (9999, 'later', TRUE, x'00', 0)";
    store.read().link.run(later).await.unwrap();
    let error = Store::open(Location::File(folder.path().join("test.db"))).await.err().unwrap();
    assert!(format!("{error:#}").contains("a newer Pinchbot"), "{error:#}");

    let damaged = folder.path().join("damaged.db");
    let rubbish = "not a database ".repeat(100);
    std::fs::write(&damaged, &rubbish).unwrap();
    assert!(Store::open(Location::File(damaged.clone())).await.is_err());
    assert_eq!(std::fs::read_to_string(damaged).unwrap(), rubbish);
}

#[tokio::test]
async fn each_guest_has_so_many_in_any_minute() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(Location::File(folder.path().join("test.db"))).await.unwrap();
    // The guest, the turn, the second at which it is begun, and whether it is let in.
    let cases = [
        ("1", 1, 0, true),
        ("1", 2, 30, true),
        ("1", 3, 59, false),
        ("2", 4, 59, true),
        ("1", 5, 60, true),
        ("1", 6, 61, false),
        ("1", 5, 62, true),
        ("1", 7, 90, true),
        // The clock is put back by eight hours.
        ("3", 8, 28_800, true),
        ("3", 9, 28_801, true),
        ("3", 10, 2, true),
    ];
    for (guest, turn, second, expected) in cases {
        let is_let_in = store.read().admit_at(guest, turn, 2, second * 1000).await.unwrap();
        assert_eq!(is_let_in, expected, "{guest} at {second}");
    }
}

#[tokio::test]
async fn a_writer_waits_for_another_process_without_holding_up_the_thread() {
    let (folder, store) = fresh().await;
    let other = Store::open(Location::File(folder.path().join("test.db"))).await.unwrap();
    let mut ahead = other.begin().await.unwrap();
    ahead.is_news("contested", TimeDelta::hours(1)).await.unwrap();
    // On one thread, the second could never commit if the first blocked.
    let (is_news, committed) = tokio::join!(biased; note(&store, "contested"), ahead.commit());
    assert!(committed.is_ok() && !is_news.unwrap());
}

#[tokio::test]
async fn parameters_go_by_their_numbers_and_stay_values() {
    let (_folder, store) = fresh().await;
    let row = store.read().link.row("SELECT $2, $1, $2", &[&7_i64, &"$1 ?'"]).await.unwrap();
    assert_eq!(row, Some(("$1 ?'".to_owned(), 7_i64, "$1 ?'".to_owned())));
}

#[tokio::test]
async fn a_statement_that_can_never_succeed_is_no_failure_of_the_database() {
    let (_folder, store) = fresh().await;
    let db = store.read();
    let repeated_key = db.link.run("INSERT INTO notices VALUES ('a', 1), ('a', 2)").await.unwrap_err();
    let wrong_type = db.link.value::<i64>("SELECT 'text'", &[]).await.unwrap_err();
    assert!(!is_database_error(&repeated_key) && !is_database_error(&wrong_type));

    db.link.run("PRAGMA query_only = ON").await.unwrap();
    assert!(is_database_error(&db.link.run("DELETE FROM notices").await.unwrap_err()));
}

#[tokio::test]
async fn a_notice_is_not_held_back_by_a_clock_that_was_ahead() {
    let (_folder, store) = fresh().await;
    assert!(note(&store, "told").await.unwrap());
    store.read().link.run("UPDATE notices SET quiet_until = quiet_until + 8 * 3600 * 1000").await.unwrap();
    assert_eq!([note(&store, "told").await.unwrap(), note(&store, "told").await.unwrap()], [true, false]);
}

#[tokio::test]
async fn the_rows_that_reminders_leave_are_trimmed_like_a_flood() {
    let (_folder, store) = fresh().await;
    let session = SessionKey("room".into());
    let envelopes: Vec<_> = (0..6000).map(|number| group_message(number, "7", "Stretch")).collect();
    let arrive = |envelope| Arrival {
        kind: MessageKind::Received,
        envelope,
        session: session.clone(),
        status: MessageStatus::Ours,
        ticket: None,
        rule: "",
        recorded: None,
    };
    let mut db = store.begin().await.unwrap();
    db.receive_all("chat", &envelopes.iter().map(arrive).collect::<Vec<_>>()).await.unwrap();
    let kept = db.chatter(&session, 0, i64::MAX, envelopes.len()).await.unwrap();
    assert!((1000..envelopes.len()).contains(&kept.len()), "{}", kept.len());
}

fn group_message(number: u32, sender: &str, text: &str) -> Envelope {
    let chat = Origin::of_owner("main", "telegram", UserId::new(sender)).message;
    let trusted = Trusted {
        address: ChatId::new(-100).into(),
        venue: Venue::Group,
        message: MessageId::new(number),
        sent_at: time(0),
        ..chat
    };
    Envelope { trusted, content: Content { text: Untrusted::new(text), ..Content::default() } }
}
