use pinchbot_common::{RoleId, ServerId, Venue};
use pinchbot_fakes::discord::{BOT_ROLE, Fault, SERVER_ID};
use serde_json::json;

use super::{ANN, BOB, World};

const OUTAGE: Fault = Fault::Error { status: 503, code: 0 };

fn history(channel: u64) -> String {
    format!("GET /channels/{channel}/messages")
}

#[tokio::test]
async fn what_was_said_before_the_bot_came_is_left_alone() {
    let mut world = World::new().await;
    let channel = world.fake.channel("general");
    world.fake.say(channel, ANN, "long ago");
    world.start().await;
    world.kill().await;
    let missed = world.fake.say(channel, ANN, "missed");
    world.start().await;
    world.heard(missed).await;
    assert_eq!(world.texts(), ["missed"]);
}

#[tokio::test]
async fn a_long_downtime_is_read_in_order_before_what_follows() {
    let (mut world, channel) = World::running().await;
    let mut texts: Vec<_> = (0..252).map(|n| n.to_string()).collect();
    world.hear(channel, &texts[0]).await;
    world.kill().await;
    for text in &texts[1..] {
        world.fake.say(channel, ANN, text);
    }
    world.start().await;
    let live = world.fake.say(channel, ANN, "live");
    world.heard(live).await;
    texts.push("live".into());
    assert_eq!((world.texts(), world.cursor(channel)), (texts, Some(live)));
    assert_eq!(world.fake.calls("/members/").len(), 1);
}

#[tokio::test]
async fn every_kind_of_place_is_caught_up_with_its_venue_and_roles() {
    let (mut world, channel) = World::running().await;
    let dm = world.fake.dm(ANN);
    let archived = world.fake.private_thread(channel, "old");
    world.hear(dm, "hello").await;
    world.hear(archived, "hello").await;
    world.kill().await;
    let server = || ServerId::new(SERVER_ID);
    let locations = [
        (dm, Venue::Direct),
        (archived, Venue::PrivateThread(server())),
        (channel, Venue::Channel(server())),
        (world.fake.channel("new"), Venue::Channel(server())),
        (world.fake.thread(world.fake.forum("help"), "new post"), Venue::Channel(server())),
    ];
    let text = format!("<@&{BOT_ROLE}> missed");
    let missed =
        locations.map(|(location, venue)| (world.fake.message(location, ANN, &text).roles(&[55]).send(), venue));
    world.fake.archive(archived);
    world.start().await;
    for (message, venue) in missed {
        let trusted = world.heard(message).await.trusted;
        let in_server = venue != Venue::Direct;
        assert_eq!((trusted.venue, trusted.mentioned), (venue, in_server));
        assert_eq!(trusted.sender.roles, Vec::from_iter(in_server.then(|| RoleId::new(55))));
    }
}

#[tokio::test]
async fn an_unchanged_channel_is_not_read() {
    let (mut world, quiet) = World::running().await;
    let busy = world.fake.channel("busy");
    let dm = world.fake.dm(ANN);
    world.hear(quiet, "hello").await;
    world.hear(dm, "hello").await;
    world.kill().await;
    let missed = world.fake.say(busy, ANN, "missed");
    world.start().await;
    world.fake.wait_for_calls(&format!("GET /channels/{dm}"), 2).await;
    world.heard(missed).await;
    assert_eq!(world.fake.calls("/messages").into_iter().map(|call| call.route).collect::<Vec<_>>(), [history(busy)]);
}

#[tokio::test]
async fn a_gap_that_cannot_be_read_yet_survives_live_messages_and_a_crash() {
    let (mut world, channel) = World::running().await;
    let first = world.fake.say(channel, ANN, "first");
    world.heard(first).await;
    let new = world.fake.channel("new");
    world.kill().await;
    let missed = [channel, new].map(|location| world.fake.say(location, ANN, "missed"));
    world.fake.fail_always("/messages", OUTAGE);
    world.start().await;
    world.hear(channel, "live").await;
    world.hear(new, "live").await;
    assert_eq!(world.cursor(channel), Some(first));

    world.kill().await;
    world.fake.heal();
    world.start().await;
    for message in missed {
        world.heard(message).await;
    }
    assert_eq!(world.texts(), ["first", "live", "live", "missed", "missed"]);
}

#[tokio::test]
async fn a_gap_is_read_as_soon_as_discord_recovers() {
    let (world, channel) = World::running().await;
    world.fake.fail_always("/members/", OUTAGE);
    world.fake.invalidate_session();
    let missed = world.fake.say(channel, BOB, "missed");
    world.fake.wait_for_calls("/members/", 4).await;
    world.fake.heal();
    world.heard(missed).await;
    let live = world.fake.say(channel, ANN, "live");
    world.heard(live).await;
    assert_eq!(world.cursor(channel), Some(live));
}

#[tokio::test]
async fn stuck_channels_hold_up_no_other() {
    let (mut world, free) = World::running().await;
    let stuck = [0; 6].map(|_| world.fake.channel("stuck"));
    world.kill().await;
    for channel in stuck {
        world.fake.say(channel, ANN, "missed");
        world.fake.fail_always(&history(channel), Fault::Hang);
    }
    world.fake.say(free, ANN, "missed here");
    world.start().await;
    world.fake.say(stuck[0], ANN, "waits");
    world.hear(free, "live").await;
    assert_eq!(world.texts(), ["missed here", "live"]);
}

#[tokio::test]
async fn a_first_direct_message_survives_a_crash_during_its_look_up() {
    let (mut world, _) = World::running().await;
    let dm = world.fake.dm(ANN);
    world.fake.fail_next(&format!("GET /channels/{dm}"), Fault::Hang);
    let first = world.fake.say(dm, ANN, "hello");
    world.fake.wait_for_calls(&format!("GET /channels/{dm}"), 1).await;
    world.record.until("a cursor", |record| record.cursor(dm)).await;
    world.kill().await;
    world.start().await;
    assert_eq!(world.heard(first).await.trusted.venue, Venue::Direct);
}

#[tokio::test]
async fn a_channel_whose_history_is_forbidden_still_hears_live_messages() {
    let (mut world, channel) = World::running().await;
    world.kill().await;
    world.fake.say(channel, ANN, "hidden");
    world.fake.fail_always(&history(channel), Fault::Error { status: 403, code: 50001 });
    world.start().await;
    let live = world.fake.say(channel, ANN, "live");
    world.heard(live).await;
    assert_eq!((world.texts(), world.cursor(channel)), (vec!["live".to_owned()], Some(live)));
}

#[tokio::test]
async fn a_deleted_channel_is_forgotten() {
    let (mut world, channel) = World::running().await;
    let doomed = world.fake.channel("doomed");
    world.hear(channel, "hello").await;
    world.hear(doomed, "hello").await;
    world.kill().await;
    world.fake.delete_channel(doomed);
    world.start().await;
    world.record.until("the cursor to go", |record| record.cursor(doomed).is_none().then_some(())).await;
}

#[tokio::test]
async fn a_server_that_the_bot_has_left_is_forgotten() {
    let (world, channel) = World::running().await;
    world.hear(channel, "hello").await;
    world.fake.dispatch("GUILD_DELETE", json!({"id": SERVER_ID.to_string()}));
    world.record.until("the cursor to go", |record| record.cursor(channel).is_none().then_some(())).await;
    assert_eq!(world.cursor(SERVER_ID), None);
}

#[tokio::test]
async fn no_message_is_lost_however_crashes_and_outages_fall() {
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut world, channel) = World::running().await;
        let mut locations = vec![channel, world.fake.dm(ANN)];
        world.hear(locations[1], "hello").await;
        let mut said = Vec::new();
        for _ in 0..60 {
            match rng.u8(..14) {
                0 => {
                    world.kill().await;
                    world.listen();
                }
                1 => world.fake.invalidate_session(),
                2 => world.fake.drop_socket(None),
                3 => world.fake.fail_next("GET /channels", OUTAGE),
                4 => locations.push(world.fake.thread(channel, "more")),
                5..9 => tokio::time::sleep(std::time::Duration::from_millis(rng.u64(..6))).await,
                _ => said.push(world.fake.say(*rng.choice(&locations).unwrap(), ANN, "hello")),
            }
        }
        for message in said {
            world.heard(message).await;
        }
    }
}

#[tokio::test]
async fn the_quietest_of_too_many_channels_is_forgotten_and_still_heard() {
    let (world, oldest) = World::running().await;
    world.hear(oldest, "first").await;
    let others = Vec::from_iter((0..crate::cursors::MAX_CURSORS).map(|_| world.fake.channel("more")));
    let last = others.iter().fold(0, |_, channel| world.fake.say(*channel, ANN, "hello"));
    world.heard(last).await;
    assert_eq!([oldest, others[others.len() / 2]].map(|channel| world.cursor(channel).is_some()), [false, true]);
    world.hear(oldest, "again").await;
    assert!(world.cursor(oldest).is_some());
}
