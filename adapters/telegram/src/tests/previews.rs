use std::time::Duration;

use pinchbot_common::{MessageId, Outgoing, Platform};
use pinchbot_fakes::telegram::Fault;

use super::{ANN, GROUP, QUICK, Timing, World, address, button, outgoing, part};

async fn with_gap(gap: Duration) -> World {
    World::with(Timing { between_drafts: gap, between_edits: gap, ..QUICK }, |_| {}).await
}

/// Shows each text in turn, and returns the message that the answer must replace.
async fn stream(world: &World, chat: i64, texts: &[&str]) -> Option<MessageId> {
    let mut message = None;
    for text in texts {
        message = world.adapter.preview(&address(chat, Some(12)), message.as_ref(), &part(text)).await.unwrap().message;
    }
    message
}

#[tokio::test]
async fn a_direct_chat_is_shown_drafts_and_no_message() {
    let world = with_gap(Duration::ZERO).await;
    assert_eq!(stream(&world, ANN, &["a", "a <b>b</b>"]).await, None);
    assert_eq!(world.telegram.drafts(ANN), ["a", "a b"]);
    assert_eq!(world.telegram.calls("sendMessageDraft")[0].params["message_thread_id"], 12);
    assert!(world.telegram.sent(ANN).is_empty());
}

#[tokio::test]
async fn a_server_without_drafts_is_asked_once() {
    let world = with_gap(Duration::ZERO).await;
    world.telegram.forget_drafts();
    for chat in [ANN, 12] {
        assert!(stream(&world, chat, &["a", "ab"]).await.is_some());
        assert_eq!(world.telegram.texts(chat), ["ab"]);
    }
    assert_eq!(world.telegram.calls("sendMessageDraft").len(), 1);
}

#[tokio::test]
async fn a_passing_fault_does_not_end_drafts() {
    let world = with_gap(Duration::ZERO).await;
    world.telegram.fail_next("sendMessageDraft", None, Fault::RateLimit(1));
    assert!(world.adapter.preview(&address(ANN, None), None, &part("a")).await.is_err());
    assert_eq!((stream(&world, ANN, &["ab"]).await, world.telegram.drafts(ANN)), (None, vec!["ab".into()]));
}

#[tokio::test]
async fn a_group_is_shown_one_message_that_becomes_the_answer() {
    let world = with_gap(Duration::ZERO).await;
    let replaces = stream(&world, GROUP, &["a", "a", "ab"]).await;
    let answer = Outgoing { replaces: replaces.clone(), buttons: vec![vec![button("More")]], ..outgoing(GROUP, "abc") };
    for _ in 0..2 {
        assert_eq!(world.adapter.send(&answer).await.ok(), replaces);
    }
    let [sent] = &world.telegram.sent(GROUP)[..] else { panic!("expected one message") };
    assert_eq!(sent.earlier_texts, ["a", "ab"]);
    assert_eq!((sent.text.as_str(), sent.topic, sent.buttons.len()), ("abc", Some(12), 1));
}

#[tokio::test]
async fn an_answer_whose_preview_is_gone_is_a_new_message() {
    let world = with_gap(Duration::ZERO).await;
    let replaces = stream(&world, GROUP, &["a"]).await;
    world.telegram.delete(GROUP, world.telegram.sent(GROUP)[0].id);
    let next = world.adapter.preview(&address(GROUP, None), replaces.as_ref(), &part("ab")).await.unwrap();
    assert_eq!(next.message, None);
    world.adapter.send(&Outgoing { replaces: replaces.clone(), ..outgoing(GROUP, "abc") }).await.unwrap();
    assert_eq!(world.telegram.texts(GROUP), ["a", "abc"]);

    // The same number in the group's new home is another message.
    let other = world.adapter.send(&outgoing(-6, "other")).await.unwrap();
    world.telegram.migrate(-5, -6, ANN);
    world.adapter.send(&Outgoing { replaces: Some(other), ..outgoing(-5, "abc") }).await.unwrap();
    assert_eq!(world.telegram.texts(-6), ["other", "abc"]);
}

#[tokio::test]
async fn a_preview_that_comes_too_soon_is_skipped() {
    let world = with_gap(Duration::from_secs(3600)).await;
    stream(&world, ANN, &["a", "ab"]).await;
    assert!(stream(&world, GROUP, &["a", "ab"]).await.is_some());
    assert_eq!([world.telegram.drafts(ANN), world.telegram.texts(GROUP)], [["a"], ["a"]]);

    let preview = World::new().await.adapter.preview(&address(GROUP, None), None, &part("a")).await.unwrap();
    assert_eq!(preview.again_after, Duration::from_secs(3));
}

#[tokio::test]
async fn previews_stop_before_a_groups_allowance_is_used_up() {
    let world = with_gap(Duration::ZERO).await;
    stream(&world, GROUP, &["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"]).await;
    assert!((4..8).contains(&world.telegram.all_calls().len()));
}
