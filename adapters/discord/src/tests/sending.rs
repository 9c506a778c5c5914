use std::time::Duration;

use chrono::{TimeDelta, Utc};
use pinchbot_common::{
    Action, Address, Body, Button, ChatId, MessageId, Outgoing, Platform, SendError, ThreadId, UserId,
};
use pinchbot_fakes::discord::{BOT_ID, Fault, TOKEN};
use serde_json::json;

use super::{ANN, kind, part, settings, world};

#[tokio::test]
async fn a_part_pings_nobody_and_shows_previews_only_if_asked() {
    let (mut world, channel) = world().await;
    for (link_preview, flags) in [(false, 4), (true, 0)] {
        world.configure(|settings, _| settings.link_preview = link_preview);
        let id = world.adapter.send(&part(channel, &format!("@everyone dinner {flags}"))).await.unwrap();
        let sent = world.fake.sent(channel).pop().unwrap();
        assert_eq!((id, &sent.body["flags"]), (MessageId::new(sent.id), &json!(flags)));
        assert_eq!(sent.body["allowed_mentions"], json!({"parse": [], "users": [], "roles": []}));
    }
}

#[tokio::test]
async fn a_refusal_names_what_discord_found_wrong() {
    let (world, channel) = world().await;
    let body = Body::Poll { question: "When?".into(), options: vec!["a".into(); 11], multiple: false };
    let Err(SendError::Refused(why)) = world.adapter.send(&Outgoing { body, ..part(channel, "poll") }).await else {
        panic!("it was not refused")
    };
    assert_eq!(why.to_string(), "Invalid Form Body; body: a poll has 1 to 10 answers (Discord error 50035)");
}

#[tokio::test]
async fn a_long_answer_for_a_thread_goes_there_in_parts_that_fit() {
    let (world, channel) = world().await;
    let thread = world.fake.thread(channel, "beans");
    let address = Address { chat: ChatId::new(channel), thread: Some(ThreadId::new(thread)) };
    world.adapter.typing(&address).await.unwrap();
    for (n, rendered) in world.adapter.render(&"語".repeat(2001)).into_iter().enumerate() {
        let outgoing =
            Outgoing { address: address.clone(), body: Body::Text(rendered), ..part(channel, &n.to_string()) };
        world.adapter.send(&outgoing).await.unwrap();
    }
    assert_eq!(world.fake.texts(thread).concat(), "語".repeat(2001));
    assert_eq!(world.fake.calls(&format!("POST /channels/{thread}/typing")).len(), 1);
}

#[tokio::test]
async fn a_reply_that_cannot_be_honoured_is_sent_once_as_a_plain_message() {
    let (world, channel) = world().await;
    let [kept, deleted] = [0; 2].map(|_| world.fake.say(channel, ANN, "why?"));
    world.fake.delete(channel, &[deleted]);
    let cases = [
        ("kept", kept.to_string(), Some(kept)),
        ("deleted", deleted.to_string(), None),
        ("nonsense", "the last one".into(), None),
        ("zero", "0".into(), None),
        ("no permission", kept.to_string(), None),
    ];
    for (name, target, _) in &cases {
        if *name == "no permission" {
            world.fake.fail_next("POST", Fault::Error { status: 400, code: 160_002 });
        }
        world.adapter.send(&Outgoing { reply_to: Some(MessageId::new(target)), ..part(channel, name) }).await.unwrap();
    }
    let sent: Vec<_> = world.fake.sent(channel).into_iter().map(|sent| (sent.text, sent.reply_to)).collect();
    assert_eq!(sent, cases.map(|(name, _, reply_to)| (name.to_owned(), reply_to)));
}

#[tokio::test]
async fn only_a_real_refusal_gives_a_part_up() {
    let (mut world, channel) = world().await;
    let error = |status, code| Fault::Error { status, code };
    let cases = [
        (error(403, 50001), "barred"),
        (error(403, 50013), "barred"),
        (error(403, 50007), "barred"),
        (error(403, 50278), "barred"),
        (error(400, 50035), "refused"),
        (error(404, 10003), "refused"),
        (error(401, 0), "unavailable"),
        (error(403, 40333), "unavailable"),
        (error(500, 0), "unconfirmed"),
        (Fault::LostResponse, "unconfirmed"),
    ];
    for (fault, expected) in cases {
        world.fake.fail_next("POST", fault.clone());
        assert_eq!(kind(&world.adapter.send(&part(channel, "hi")).await.unwrap_err()), expected, "{fault:?}");
    }
    world.configure(|_, timing| timing.timeout = Duration::from_millis(100));
    world.fake.fail_always("POST", Fault::Hang);
    assert_eq!(kind(&world.adapter.send(&part(channel, "hi")).await.unwrap_err()), "unconfirmed");
}

#[tokio::test]
async fn a_server_that_is_down_is_unavailable_and_the_error_shows_no_secret() {
    // Bound but not listening, so the port is ours and refuses connections.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let adapter = (crate::CONNECTOR.build)(settings(&format!("http://{}", closed.local_addr().unwrap()))).unwrap();
    let error = adapter.send(&part(1, "hi")).await.unwrap_err();
    assert_eq!(kind(&error), "unavailable");
    assert!([TOKEN, "http://"].iter().all(|secret| !format!("{error} {error:?}").contains(secret)));
}

#[tokio::test]
async fn a_lost_response_makes_no_duplicate_however_late_the_retry() {
    let (world, channel) = world().await;
    for (text, age) in [("soon", TimeDelta::zero()), ("late", TimeDelta::hours(1))] {
        world.fake.fail_next("POST", Fault::LostResponse);
        world.adapter.send(&part(channel, text)).await.unwrap_err();
        if !age.is_zero() {
            world.fake.expire_nonces();
            (0..150).for_each(|_| _ = world.fake.say(channel, ANN, text));
        }
        let id =
            world.adapter.send(&Outgoing { unconfirmed_since: Some(Utc::now() - age), ..part(channel, text) }).await;
        assert_eq!(id.unwrap(), MessageId::new(world.fake.wait_for_text(channel, text).await.id));
    }
    assert_eq!(world.fake.texts(channel), ["soon", "late"]);
}

#[tokio::test]
async fn an_old_unconfirmed_part_that_never_arrived_is_sent() {
    let (world, channel) = world().await;
    let ago = |hours| Utc::now() - TimeDelta::hours(hours);
    world.fake.message(channel, BOT_ID, "ok").with("timestamp", json!(ago(2))).send();
    world.fake.say(channel, ANN, "ok");
    let outgoing = Outgoing { unconfirmed_since: Some(ago(1)), ..part(channel, "ok") };
    world.fake.fail_next("GET /channels", Fault::Error { status: 503, code: 0 });
    assert_eq!(kind(&world.adapter.send(&outgoing).await.unwrap_err()), "unconfirmed");
    world.adapter.send(&outgoing).await.unwrap();
    assert_eq!(world.fake.texts(channel), ["ok"]);
}

#[tokio::test]
async fn a_429_tells_its_exact_wait() {
    let (world, channel) = world().await;
    for global in [false, true] {
        let retry_after = Duration::from_micros(62_500);
        world.fake.fail_next("POST", Fault::RateLimit { retry_after, global });
        let outgoing = part(channel, &global.to_string());
        assert!(matches!(world.adapter.send(&outgoing).await, Err(SendError::RetryAfter(wait)) if wait == retry_after));
        world.adapter.send(&outgoing).await.unwrap();
    }
    assert_eq!(world.fake.texts(channel), ["false", "true"]);
}

#[tokio::test]
async fn an_announced_limit_is_never_broken() {
    let (world, channel) = world().await;
    world.fake.limit_sends(2, Duration::from_millis(80));
    for n in 0..7 {
        world.adapter.send(&part(channel, &n.to_string())).await.unwrap();
    }
    assert_eq!((world.fake.sent(channel).len(), world.fake.refusals()), (7, vec![]));
}

#[tokio::test]
async fn reactions_come_and_go_and_fall_back_to_the_default() {
    let (world, channel) = world().await;
    let address = ChatId::new(channel).into();
    let asked = world.fake.say(channel, ANN, "hi");
    world.fake.fail_next("PUT", Fault::RateLimit { retry_after: Duration::from_millis(5), global: false });
    let cases = [("🦀", "🦀"), ("#️⃣", "#️⃣"), ("<:wave:12>", "wave:12"), ("<a:spin:13>", "spin:13"), ("a/b?", "👀")];
    for (emoji, shown) in cases {
        world.adapter.act(&address, &MessageId::new(asked), &Action::React(emoji.into())).await.unwrap();
        assert_eq!(world.fake.reactions(asked), [shown]);
        world.adapter.act(&address, &MessageId::new(asked), &Action::Unreact(emoji.into())).await.unwrap();
        assert_eq!(world.fake.reactions(asked), [""; 0]);
    }
}

#[tokio::test]
async fn a_persons_direct_chat_is_found() {
    let (world, _) = world().await;
    let chat = world.adapter.direct_chat(&UserId::new(ANN)).await.unwrap();
    let dm = world.fake.dm(ANN);
    assert_eq!(chat, ChatId::new(dm));
}

#[tokio::test]
async fn buttons_can_be_removed() {
    let (world, _) = world().await;
    let chat = world.adapter.direct_chat(&UserId::new(ANN)).await.unwrap();
    let dm = world.fake.dm(ANN);
    let buttons = vec![(0..6).map(|n| Button { label: "語".repeat(76 + n), data: format!("pick:{n}") }).collect()];
    let id = world.adapter.send(&Outgoing { buttons, ..part(dm, "Which?") }).await.unwrap();
    assert_eq!(world.fake.sent(dm)[0].buttons[5], ("語".repeat(80), "pick:5".to_owned()));
    world.adapter.act(&chat.into(), &id, &Action::RemoveButtons).await.unwrap();
    assert_eq!(world.fake.sent(dm)[0].buttons, []);
}
