use std::time::Duration;

use pinchbot_common::{
    Address, Button, ChatId, Event, MessageId, Outgoing, Part, Platform, Press, SendError, ThreadId, Untrusted, UserId,
};
use pinchbot_fakes::telegram::{Fault, TOKEN};
use serde_json::json;

use super::{ANN, GROUP, QUICK, Timing, World, closed_port};

fn address(chat: i64, topic: Option<i64>) -> Address {
    Address { chat: ChatId::new(chat), thread: topic.map(ThreadId::new) }
}

fn outgoing(chat: i64, markup: &str) -> Outgoing {
    Outgoing {
        address: address(chat, None),
        part: Part { markup: markup.into() },
        reply_to: None,
        buttons: Vec::new(),
        nonce: "1".into(),
        unconfirmed_since: None,
    }
}

#[tokio::test]
async fn every_part_of_a_long_answer_lands_in_its_topic() {
    let world = World::new().await;
    for part in world.adapter.render(&format!("**{}**", "🎈".repeat(3000))) {
        world.adapter.send(&Outgoing { address: address(GROUP, Some(12)), part, ..outgoing(GROUP, "") }).await.unwrap();
    }
    let topics: Vec<_> = world.telegram.sent(GROUP).iter().map(|sent| sent.topic).collect();
    assert_eq!(topics, [Some(12); 2]);
    assert_eq!(world.telegram.texts(GROUP).concat().matches('🎈').count(), 3000);
    assert_eq!(world.telegram.refusals(), [""; 0]);
}

#[tokio::test]
async fn link_previews_follow_the_setting() {
    for (link_preview, options) in [(false, json!({"is_disabled": true})), (true, json!(null))] {
        let world = World::with(QUICK, |settings| settings.link_preview = link_preview).await;
        world.adapter.send(&outgoing(ANN, "https://example.org")).await.unwrap();
        assert_eq!(world.telegram.sent(ANN)[0].params["link_preview_options"], options);
    }
}

#[tokio::test]
async fn a_reply_that_cannot_be_honoured_is_sent_once_as_a_plain_message() {
    let world = World::new().await;
    let (question, deleted) = (world.telegram.say(ANN, ANN, "a").id, world.telegram.say(ANN, ANN, "b").id);
    world.telegram.delete(ANN, deleted);
    for target in [&question.to_string(), &deleted.to_string(), "latest", "-3", "99999999999"] {
        world.adapter.send(&Outgoing { reply_to: Some(MessageId::new(target)), ..outgoing(ANN, "hi") }).await.unwrap();
    }
    world.telegram.fail_next("sendMessage", Some(ANN), Fault::Refuse(400, "Bad Request: MESSAGE_ID_INVALID"));
    world.adapter.send(&Outgoing { reply_to: Some(MessageId::new(question)), ..outgoing(ANN, "hi") }).await.unwrap();

    let targets: Vec<_> = world.telegram.sent(ANN).iter().map(|sent| sent.reply_to).collect();
    assert_eq!(targets, [Some(question), None, None, None, None, None]);
    assert_eq!(world.telegram.refusals(), [""; 0]);
}

#[tokio::test]
async fn the_text_outlives_a_moved_group_bad_markup_and_a_deleted_topic() {
    let world = World::new().await;
    world.telegram.migrate(-5, GROUP, ANN);
    world.telegram.delete_topic(GROUP, 12);
    let doomed = Outgoing { address: address(-5, Some(12)), ..outgoing(-5, "<b>1 &lt; 2</i>") };
    let id = world.adapter.send(&doomed).await.unwrap();
    let [sent] = &world.telegram.sent(GROUP)[..] else { panic!("expected one message") };
    assert_eq!((sent.text.as_str(), sent.topic, MessageId::new(sent.id)), ("1 < 2", None, id));
}

#[tokio::test]
async fn a_failed_send_says_what_to_do_next() {
    let cases = [
        (Fault::RateLimit(3), "RetryAfter(3s)", 0),
        (Fault::Refuse(403, "Forbidden: bot was blocked by the user"), "Refused", 0),
        (Fault::Refuse(400, "Bad Request: can't parse entities: never"), "Refused", 0),
        (Fault::Refuse(401, "Unauthorized"), "Unavailable", 0),
        (Fault::LoseResponse, "Unconfirmed", 1),
    ];
    for (fault, expected, arrived) in cases {
        let world = World::new().await;
        world.telegram.fail_always("sendMessage", Some(ANN), fault);
        let error = format!("{:?}", world.adapter.send(&outgoing(ANN, "hi")).await.unwrap_err());
        assert!(error.starts_with(expected) && !error.contains(TOKEN), "{error}");
        assert_eq!(world.telegram.sent(ANN).len(), arrived, "{error}");
    }
}

#[tokio::test]
async fn a_send_that_hangs_is_unconfirmed() {
    let world = World::with(Timing { request: Duration::from_millis(50), ..QUICK }, |_| {}).await;
    world.telegram.fail_next("sendMessage", None, Fault::Hang);
    assert!(matches!(world.adapter.send(&outgoing(ANN, "hi")).await, Err(SendError::Unconfirmed(_))));
}

#[tokio::test]
async fn a_server_that_is_down_is_unavailable_and_the_error_has_no_token() {
    let (_port, url) = closed_port();
    let world = World::with(QUICK, |settings| settings.api_root = Some(url)).await;
    let error = world.adapter.send(&outgoing(ANN, "hi")).await.unwrap_err();
    assert!(matches!(error, SendError::Unavailable(_)) && !format!("{error:?}").contains(TOKEN), "{error:?}");
}

#[tokio::test]
async fn buttons_can_be_pressed_and_taken_away_twice() {
    let (world, address) = (World::listening().await, address(GROUP, Some(12)));
    let buttons = ["Yes", "No"].map(|label| Button { label: label.into(), data: label.to_lowercase() }).to_vec();
    let question = Outgoing { address: address.clone(), buttons, ..outgoing(GROUP, "Go?") };
    let message = world.adapter.send(&question).await.unwrap();

    world.telegram.press(&world.telegram.sent(GROUP)[0], ANN, "No");
    let press = Press { address, message, sender: UserId::new(ANN), data: Untrusted::new("no") };
    assert_eq!(world.events().await, [Event::Press(press.clone())]);

    for _ in 0..2 {
        world.adapter.remove_buttons(&press.address, &press.message).await.unwrap();
        assert_eq!(world.telegram.sent(GROUP)[0].buttons, []);
    }
}

#[tokio::test]
async fn a_reaction_is_spelled_as_telegram_spells_it_or_replaced() {
    let world = World::new().await;
    let cases = [
        ("🔥", "🔥"),
        ("✍\u{fe0f}", "✍"),
        ("❤\u{fe0f}\u{200d}🔥", "❤\u{200d}🔥"),
        ("👍🏽", "👍"),
        ("🦀", "👀"),
        ("", "👀"),
    ];
    for (emoji, shown) in cases {
        let posted = world.telegram.say(GROUP, ANN, "hi");
        let (address, message) = (address(GROUP, None), MessageId::new(posted.id));
        world.adapter.react(&address, &message, emoji).await.unwrap();
        world.adapter.unreact(&address, &message, emoji).await.unwrap();
        assert_eq!(world.telegram.reaction_history(&posted), [Some(shown.to_owned()), None]);
    }
}

#[tokio::test]
async fn general_is_named_for_typing_but_not_for_sending() {
    let world = World::listening().await;
    world.hear(world.telegram.message(GROUP, ANN, "hi").topic(12)).await;
    for address in [address(GROUP, Some(12)), address(GROUP, None), address(-5, None)] {
        world.adapter.typing(&address).await.unwrap();
    }
    let typing = world.telegram.calls("sendChatAction");
    let topics: Vec<_> = typing.iter().map(|call| call.params["message_thread_id"].as_i64()).collect();
    assert_eq!(topics, [Some(12), Some(1), None]);

    world.adapter.send(&Outgoing { address: address(GROUP, Some(1)), ..outgoing(GROUP, "hi") }).await.unwrap();
    assert_eq!(world.telegram.refusals(), [""; 0]);
}

#[tokio::test]
async fn only_a_person_has_a_direct_chat() {
    let world = World::new().await;
    assert_eq!(world.adapter.direct_chat(&UserId::new(ANN)).await.unwrap(), ChatId::new(ANN));
    for other in [UserId::new(GROUP), UserId::new("@ann")] {
        assert!(matches!(world.adapter.direct_chat(&other).await, Err(SendError::Refused(_))));
    }
}

#[tokio::test]
async fn privacy_mode_is_explained_unless_the_bot_hears_anyway() {
    let world = World::new().await;
    let advice = async |chat| world.adapter.hearing_advice(&ChatId::new(chat)).await;
    assert_eq!(advice(GROUP).await, None);

    world.telegram.set_privacy_mode(true);
    world.listen();
    let at_start = world.heard.until("the bot", |heard| heard.bot.clone()).await.hearing_advice;
    assert!(at_start.as_ref().unwrap().contains("/setprivacy"));
    assert_eq!((advice(GROUP).await, advice(ANN).await), (at_start, None));

    world.telegram.make_admin(GROUP);
    assert_eq!(advice(GROUP).await, None);
}
