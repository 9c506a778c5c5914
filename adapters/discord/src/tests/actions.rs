use std::time::Duration;

use chrono::{TimeDelta, Utc};
use pinchbot_common::{Action, Body, Button, ChatId, MessageId, Outgoing, Platform, ThreadId};
use pinchbot_fakes::{TEST_TIMEOUT, discord::Fault};
use serde_json::json;

use super::{ANN, kind, markup, part, world};

#[tokio::test]
async fn an_edit_pings_nobody() {
    let (world, channel) = world().await;
    let id = world.adapter.send(&part(channel, "first")).await.unwrap();
    let act = async |action| world.adapter.act(&ChatId::new(channel).into(), &id, &action).await;
    act(Action::Edit(markup("@everyone"))).await.unwrap();
    assert_eq!(world.fake.texts(channel), ["@everyone"]);
    assert_eq!(world.fake.calls("PATCH")[0].body["allowed_mentions"]["parse"], json!([]));
}

#[tokio::test]
async fn pinning_can_be_repeated_or_undone() {
    let (world, channel) = world().await;
    let id = world.adapter.send(&part(channel, "first")).await.unwrap();
    let act = async |action| world.adapter.act(&ChatId::new(channel).into(), &id, &action).await;
    for (action, pins) in [(Action::Pin, 1), (Action::Pin, 1), (Action::Unpin, 0)] {
        act(action).await.unwrap();
        assert_eq!(world.fake.pins(channel).len(), pins);
    }
}

#[tokio::test]
async fn on_a_deleted_message_only_removals_succeed() {
    let (world, channel) = world().await;
    let id = world.adapter.send(&part(channel, "first")).await.unwrap();
    let act = async |action| world.adapter.act(&ChatId::new(channel).into(), &id, &action).await;
    for action in [Action::Delete, Action::Delete, Action::Unpin, Action::RemoveButtons, Action::Unreact("👀".into())]
    {
        act(action).await.unwrap();
        assert_eq!(world.fake.texts(channel), [""; 0]);
    }
    for action in [Action::Pin, Action::Edit(markup("late")), Action::React("👀".into())] {
        assert_eq!(kind(&act(action).await.unwrap_err()), "refused");
    }
}

#[tokio::test]
async fn a_locked_thread_bars_the_bot() {
    let (world, channel) = world().await;
    let thread = world.fake.thread(channel, "beans");
    world.fake.lock(thread);
    let locked = world.adapter.send(&part(thread, "hi")).await.unwrap_err();
    assert_eq!((kind(&locked), &*locked.to_string()), ("barred", "the thread is locked"));
}

#[tokio::test]
async fn a_missing_permission_bars_the_bot() {
    let (world, channel) = world().await;
    let anns = MessageId::new(world.fake.say(channel, ANN, "mine"));
    let deleting = world.adapter.act(&ChatId::new(channel).into(), &anns, &Action::Delete).await;
    assert_eq!(kind(&deleting.unwrap_err()), "barred");
}

#[tokio::test]
async fn a_poll_is_sent_once_or_refused_whole() {
    let (world, channel) = world().await;
    let poll = |length: usize, multiple| Outgoing {
        body: Body::Poll {
            question: format!("{length}?"),
            options: vec!["Soup".into(), "語".repeat(length)],
            multiple,
        },
        ..part(channel, &length.to_string())
    };
    for (length, multiple) in [(1, false), (55, true)] {
        let id = world.adapter.send(&poll(length, multiple)).await.unwrap();
        let sent = world.fake.sent(channel).pop().unwrap().body["poll"].take();
        assert_eq!(
            (&sent["answers"][0]["poll_media"]["text"], &sent["allow_multiselect"]),
            (&json!("Soup"), &json!(multiple))
        );
        world.fake.expire_nonces();
        let retry = Outgoing { unconfirmed_since: Some(Utc::now() - TimeDelta::hours(1)), ..poll(length, multiple) };
        assert_eq!(world.adapter.send(&retry).await.unwrap(), id);
    }
    assert_eq!(kind(&world.adapter.send(&poll(56, false)).await.unwrap_err()), "refused");
}

#[tokio::test]
async fn rows_of_buttons_are_kept_wrapped_or_packed() {
    let (world, channel) = world().await;
    let cases: [(&[usize], &[usize]); 3] = [(&[2, 0, 1], &[2, 1]), (&[7, 1], &[5, 2, 1]), (&[1; 8], &[5, 3])];
    for (given, shown) in cases {
        let button = |row, n| Button { label: "Pick".into(), data: format!("{row}:{n}") };
        let buttons = given.iter().enumerate().map(|(row, count)| (0..*count).map(|n| button(row, n)).collect());
        world
            .adapter
            .send(&Outgoing { buttons: buttons.collect(), ..part(channel, &format!("{given:?}")) })
            .await
            .unwrap();
        let rows = world.fake.sent(channel).pop().unwrap().body["components"].take();
        let lengths = rows.as_array().unwrap().iter().map(|row| row["components"].as_array().unwrap().len());
        assert_eq!(Vec::from_iter(lengths), shown);
    }
}

#[tokio::test]
async fn a_preview_grows_in_one_message_that_the_answer_takes_over() {
    let (world, channel) = world().await;
    let address = ChatId::new(channel).into();
    let mut shown = None;
    for text in ["One", "One two"] {
        shown = world.adapter.preview(&address, shown.as_ref(), &markup(text)).await.unwrap().message;
    }
    let answer = Outgoing { replaces: shown.clone(), ..part(channel, "One two three") };
    world.fake.fail_next("PATCH", Fault::LostResponse);
    world.adapter.send(&answer).await.unwrap_err();
    assert_eq!(world.adapter.send(&answer).await.ok(), shown);
    let [sent] = &world.fake.sent(channel)[..] else { panic!("not one message") };
    assert_eq!((&*sent.text, sent.earlier[..2].join(", ")), ("One two three", "One, One two".into()));
    assert!(world.fake.calls("/messages").iter().all(|call| call.body["allowed_mentions"]["parse"] == json!([])));

    world.fake.delete(channel, &[sent.id]);
    assert_ne!(world.adapter.send(&answer).await.unwrap(), MessageId::new(sent.id));
}

#[tokio::test]
async fn a_preview_is_skipped_when_it_is_too_soon_or_would_hold_up_an_answer() {
    let (mut world, channel) = world().await;
    let address = ChatId::new(channel).into();
    let text = markup("One");
    world.configure(|_, timing| timing.between_previews = TEST_TIMEOUT);
    let first = world.adapter.preview(&address, None, &text).await.unwrap();
    let second = world.adapter.preview(&address, first.message.as_ref(), &text).await.unwrap();
    assert_eq!((second.message, second.again_after, world.fake.calls("").len()), (first.message, TEST_TIMEOUT, 1));

    world.configure(|_, timing| timing.between_previews = Duration::ZERO);
    world.fake.limit_sends(2, TEST_TIMEOUT);
    world.adapter.send(&part(channel, "an answer")).await.unwrap();
    assert_eq!(world.adapter.preview(&address, None, &text).await.unwrap().message, None);
}

#[tokio::test]
async fn a_thread_opens_from_a_message_only_once() {
    let (world, channel) = world().await;
    let message = world.fake.say(channel, ANN, "beans?");
    for _ in 0..2 {
        let thread = world.adapter.open_thread(&ChatId::new(channel), Some(&MessageId::new(message)), "Beans").await;
        assert_eq!(thread.unwrap(), ThreadId::new(message));
    }
    assert_eq!(world.fake.threads(channel), [(message, "Beans".into())]);
}

#[tokio::test]
async fn a_public_thread_or_a_forum_post_opens_without_a_message() {
    let (world, channel) = world().await;
    let forum = world.fake.forum("help");
    let gone = MessageId::new(4);
    let long = "語".repeat(101);
    let cases = [
        (channel, None, "Two\nlines", "Two lines".to_owned()),
        (channel, Some(&gone), &long, "語".repeat(100)),
        (forum, None, " ", "Thread".into()),
        (forum, Some(&gone), "Slugs", "Slugs".into()),
    ];
    for (parent, from, name, shown) in cases {
        let thread = world.adapter.open_thread(&ChatId::new(parent), from, name).await.unwrap();
        let (id, name) = world.fake.threads(parent).pop().unwrap();
        assert_eq!((thread, &name), (ThreadId::new(id), &shown));
        assert_eq!(world.fake.texts(id), Vec::from_iter((parent == forum).then_some(shown)));
    }
    let direct = world.adapter.open_thread(&ChatId::new(world.fake.dm(ANN)), None, "No").await;
    assert_eq!(kind(&direct.unwrap_err()), "refused");
}
