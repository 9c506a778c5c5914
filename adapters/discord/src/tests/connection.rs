use std::time::Duration;

use pinchbot_common::{ChatId, Fatal, Platform};
use pinchbot_fakes::discord::{BOT_ID, BOT_NAME, Fault};
use serde_json::json;

use super::{ANN, World};
use crate::gateway::MAX_RESUME_TRIES;

#[tokio::test]
async fn the_inbox_is_told_the_bots_name_and_invite_link() {
    let bot = World::new().await.start().await;
    let link = format!("client_id={BOT_ID}&scope=bot+applications.commands&permissions=2885427749047360");
    assert_eq!((&*bot.handle, bot.visibility_advice), (BOT_NAME, None));
    assert_eq!(bot.link, format!("https://discord.com/oauth2/authorize?{link}"));
}

#[tokio::test]
async fn a_dropped_connection_is_resumed_and_misses_nothing() {
    let (world, channel) = World::running().await;
    let codes = [Some(4000), None, Some(1001), Some(4008), Some(4000), Some(4000)];
    for code in codes {
        world.fake.drop_socket(code);
        world.hear(channel, "meanwhile").await;
    }
    assert_eq!((world.fake.identifies(), world.fake.resumes()), (1, codes.len()));
    assert_eq!(world.record.read(|record| record.batches.iter().map(|b| b.events.len()).sum::<usize>()), codes.len());
}

#[tokio::test]
async fn resumes_that_keep_failing_give_way_to_a_fresh_identify() {
    let (world, channel) = World::running().await;
    world.fake.fail_resumes(true);
    world.fake.drop_socket(Some(4000));
    world.hear(channel, "meanwhile").await;
    assert_eq!((world.fake.identifies(), world.fake.resumes()), (2, MAX_RESUME_TRIES as usize));
}

#[tokio::test]
async fn a_session_that_discord_ended_is_not_resumed() {
    let (world, channel) = World::running().await;
    world.fake.invalidate_session();
    world.hear(channel, "after opcode 9").await;
    world.fake.drop_socket(Some(4009));
    world.hear(channel, "after 4009").await;
    assert_eq!((world.fake.identifies(), world.fake.resumes()), (3, 0));
}

#[tokio::test]
async fn a_connection_is_kept_while_heartbeats_are_answered_and_replaced_when_not() {
    let mut world = World::new().await;
    let interval = Duration::from_millis(400);
    world.fake.set_heartbeat(interval, true);
    world.start().await;
    world.fake.wait_for_heartbeats(2).await;
    assert_eq!(world.fake.resumes(), 0);
    world.fake.set_heartbeat(interval, false);
    world.fake.wait_for_resumes(1).await;
    world.hear(world.fake.channel("general"), "back").await;
    assert_eq!((world.fake.identifies(), world.fake.refusals()), (1, vec![]));
}

#[tokio::test]
async fn a_wrong_token_is_reported_without_an_identify() {
    let mut world = World::new().await;
    world.configure(|settings, _| settings.token = "wrong".into());
    world.listen();
    assert!(matches!(world.fatal().await, Fatal::TokenRefused));
    assert_eq!(world.fake.identifies(), 0);
}

#[tokio::test]
async fn a_fatal_close_code_stops_the_connection() {
    for (code, expected) in [(4004, "token was refused"), (4010, "4010"), (4012, "4012"), (4013, "4013")] {
        let (mut world, _) = World::running().await;
        world.fake.drop_socket(Some(code));
        assert!(world.fatal().await.to_string().contains(expected), "{code}");
        assert_eq!((world.fake.identifies(), world.fake.resumes()), (1, 0), "{code}");
    }
}

#[tokio::test]
async fn without_the_content_intent_the_bot_connects_and_names_the_switch() {
    for (announced, identifies) in [(true, 1), (false, 2)] {
        let mut world = World::new().await;
        world.fake.deny_content(announced);
        let advice = world.start().await.visibility_advice;
        assert!(advice.as_ref().unwrap().contains("Message Content Intent"));
        assert_eq!(world.adapter.visibility_advice(&ChatId::new(1)).await, advice);
        assert!(world.hear(world.fake.channel("general"), &format!("<@{BOT_ID}> hi")).await.trusted.mentioned);
        assert_eq!(world.fake.identifies(), identifies);

        world.fake.drop_socket(Some(4014));
        assert!(world.fatal().await.to_string().contains("Message Content Intent"));
    }
}

#[tokio::test]
async fn an_outage_at_start_is_ridden_out() {
    let mut world = World::new().await;
    world.configure(|_, timing| timing.timeout = Duration::from_millis(500));
    let limit = Fault::RateLimit { retry_after: Duration::from_millis(10), global: true };
    for fault in [Fault::Error { status: 503, code: 0 }, Fault::Hang, limit, Fault::LostResponse] {
        world.fake.fail_next("/gateway/bot", fault);
    }
    world.start().await;
    assert!(world.fake.calls("/gateway/bot").len() >= 5);
}

#[tokio::test]
async fn no_identify_is_made_while_none_is_left() {
    let mut world = World::new().await;
    world.fake.exhaust_identifies(Duration::from_millis(300));
    world.start().await;
    assert_eq!((world.fake.identifies(), world.fake.refusals()), (1, vec![]));
}

#[tokio::test]
async fn odd_payloads_block_nothing() {
    let (world, channel) = World::running().await;
    world.fake.dispatch("SOMETHING_NEW", json!({"a": 1}));
    world.fake.dispatch("MESSAGE_CREATE", json!({"id": "0"}));
    world.fake.dispatch("GUILD_CREATE", json!([]));
    world.fake.message(channel, ANN, "no author").with("author", 5).send();
    let odd = world.fake.message(channel, ANN, "odd").with("timestamp", "soon").with("embeds", 7);
    let odd = odd.with("mentions", json!([null])).with("attachments", json!({})).with("poll", ()).send();
    assert_eq!(world.heard(odd).await.content.attachments, []);
    assert_eq!((world.texts(), world.fake.resumes()), (vec!["odd".to_owned()], 0));
}

#[tokio::test]
async fn a_flood_arrives_in_order_and_in_few_batches() {
    let (world, channel) = World::running().await;
    let texts: Vec<_> = (0..1500).map(|n| n.to_string()).collect();
    let ids: Vec<_> = texts.iter().map(|text| world.fake.say(channel, ANN, text)).collect();
    world.heard(ids[1499]).await;
    assert_eq!(world.texts(), texts);
    assert_eq!(world.cursor(channel), Some(ids[1499]));
    assert!(world.record.read(|record| record.batches.len()) < 300);
}
