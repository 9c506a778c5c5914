use std::time::Duration;

use pinchbot_common::{Action, Body, ChatId, Event, MessageId, Outgoing, Platform, ReplyTo, SendError, UserId, Venue};
use pinchbot_fakes::telegram::{Bar, Fault, Quotable, TOKEN, user};
use serde_json::json;

use super::{ANN, GROUP, QUICK, Timing, World, address, button, closed_port, outgoing, typed};

#[tokio::test]
async fn every_part_of_a_long_answer_lands_in_its_topic() {
    let world = World::new().await;
    for part in world.adapter.render(&format!("**{}**", "🎈".repeat(3000))) {
        world
            .adapter
            .send(&Outgoing { address: address(GROUP, Some(12)), body: Body::Text(part), ..outgoing(GROUP, "") })
            .await
            .unwrap();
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
    let question = world.telegram.say(ANN, ANN, "a").id;
    let deleted = world.telegram.say(ANN, ANN, "b").id;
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
        (Fault::Refuse(403, "Forbidden: bot was blocked by the user"), "Forbidden", 0),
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
async fn a_press_names_its_button_and_message() {
    let world = World::listening().await;
    let address = address(GROUP, Some(12));
    let buttons = vec![vec![button("Yes"), button("No")]];
    let question = Outgoing { address: address.clone(), buttons, ..outgoing(GROUP, "Go?") };
    let message = world.adapter.send(&question).await.unwrap();
    let sent = &world.telegram.sent(GROUP)[0];
    world.telegram.press(sent, ANN, "No");
    let stale = json!({"id": "q", "from": user(12), "message": sent.to_json(), "data": "maybe"});
    world.telegram.push(json!({"callback_query": stale}));
    let [Event::Press { envelope, data }, Event::Press { envelope: stale, .. }] = &world.events().await[..] else {
        panic!("expected two presses")
    };
    let trusted = &envelope.trusted;
    let content = &envelope.content;
    assert_eq!((data.as_typed(), content.text.as_typed(), typed(&content.quoted)), ("no", "No", Some("Go?")));
    assert_eq!((&trusted.address, &trusted.venue, &trusted.sender.id), (&address, &Venue::Group, &UserId::new(ANN)));
    assert_eq!(trusted.reply_to, Some(ReplyTo::new(message.clone(), true)));
    assert!(trusted.message != message && trusted.message != stale.trusted.message);
    assert_eq!(stale.content.text.as_typed(), "");
}

#[tokio::test]
async fn removing_buttons_can_be_repeated() {
    let world = World::listening().await;
    let address = address(GROUP, Some(12));
    let buttons = vec![vec![button("Yes"), button("No")]];
    let question = Outgoing { address: address.clone(), buttons, ..outgoing(GROUP, "Go?") };
    let message = world.adapter.send(&question).await.unwrap();
    for _ in 0..2 {
        world.adapter.act(&address, &message, &Action::RemoveButtons).await.unwrap();
        assert_eq!(world.telegram.sent(GROUP)[0].buttons, []);
    }
}

#[tokio::test]
async fn rows_of_buttons_are_kept_and_a_long_one_is_wrapped() {
    let world = World::new().await;
    let buttons = [2, 0, 9, 1].map(|length| vec![button("A"); length]).to_vec();
    world.adapter.send(&Outgoing { buttons, ..outgoing(ANN, "Pick") }).await.unwrap();
    let rows = world.telegram.sent(ANN)[0].params["reply_markup"]["inline_keyboard"].clone();
    let lengths: Vec<_> = rows.as_array().unwrap().iter().map(|row| row.as_array().unwrap().len()).collect();
    assert_eq!(lengths, [2, 8, 1, 1]);
}

#[tokio::test]
async fn a_poll_is_sent_as_written_or_refused() {
    let world = World::new().await;
    let poll = |count| Outgoing {
        address: address(GROUP, Some(12)),
        body: Body::Poll { question: "1 < 2?".into(), options: vec!["<b>".into(); count], multiple: true },
        ..outgoing(GROUP, "")
    };
    world.adapter.send(&poll(12)).await.unwrap();
    assert!(matches!(world.adapter.send(&poll(13)).await, Err(SendError::Refused(_))));
    let [sent] = &world.telegram.sent(GROUP)[..] else { panic!("expected one poll") };
    assert_eq!((sent.text.as_str(), sent.topic), ("1 < 2?", Some(12)));
    assert_eq!(sent.poll_options, ["<b>"; 12]);
    assert_eq!(sent.params["allows_multiple_answers"], true);
}

#[tokio::test]
async fn a_bot_that_is_shut_out_says_why_and_tries_once() {
    let cases = [
        (GROUP, Bar::Kicked, "removed from the chat"),
        (GROUP, Bar::Muted, "lacks a permission"),
        (ANN, Bar::Blocked, "has blocked the bot"),
        (ANN, Bar::Deactivated, "account was deleted"),
        (ANN, Bar::NeverStarted, "has not started"),
    ];
    for (chat, bar, why) in cases {
        let world = World::new().await;
        world.telegram.bar(chat, bar);
        let outcome = world.adapter.send(&outgoing(chat, "hi")).await;
        assert!(matches!(&outcome, Err(SendError::Forbidden(reason)) if reason.contains(why)), "{outcome:?}");
        assert_eq!(world.telegram.all_calls().len(), 1);
        world.telegram.unbar(chat);
        world.adapter.send(&outgoing(chat, "hi")).await.unwrap();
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
        let address = address(GROUP, None);
        let message = MessageId::new(posted.id);
        world.adapter.act(&address, &message, &Action::React(emoji.into())).await.unwrap();
        world.adapter.act(&address, &message, &Action::Unreact(emoji.into())).await.unwrap();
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
    let advice = async |chat| world.adapter.visibility_advice(&ChatId::new(chat)).await;
    assert_eq!(advice(GROUP).await, None);

    world.telegram.set_privacy_mode(true);
    world.listen();
    let at_start = world.heard.until("the bot", |heard| heard.bot.clone()).await.visibility_advice;
    assert!(at_start.as_ref().unwrap().contains("/setprivacy"));
    assert_eq!((advice(GROUP).await, advice(ANN).await), (at_start, None));

    world.telegram.make_admin(GROUP);
    assert_eq!(advice(GROUP).await, None);
}
