use std::time::Duration;

use pinchbot_fakes::discord::SERVER_ID;

use super::{ANN, World};

/// A channel in each of four servers, which four shards share out.
async fn four_servers() -> (World, [(u64, u64); 4]) {
    let world = World::new().await;
    let servers = [SERVER_ID, world.fake.add_server(), world.fake.add_server(), world.fake.add_server()];
    let locations = servers.map(|server| (server, world.fake.channel_in(server, "general")));
    (world, locations)
}

async fn start(world: &mut World, locations: &[(u64, u64)]) {
    world.start().await;
    for (server, _) in locations {
        world.record.until("each server", |record| record.cursor(*server)).await;
    }
}

#[tokio::test]
async fn one_shard_asks_discord_for_nothing_extra() {
    let (world, _) = World::running().await;
    let mut routes: Vec<_> = world.fake.calls("").into_iter().map(|call| call.route).collect();
    routes.sort();
    assert_eq!((routes.join(", "), world.fake.identifies()), ("GET /applications/@me, GET /gateway/bot".into(), 1));
}

#[tokio::test]
async fn the_recommended_shards_identify_in_turn_and_hear_every_server() {
    for max_concurrency in [1, 2, 16] {
        let (mut world, locations) = four_servers().await;
        let interval = Duration::from_millis(40);
        world.fake.recommend_shards(4, max_concurrency, interval);
        world.configure(|_, timing| timing.between_identifies = interval);
        start(&mut world, &locations).await;
        for channel in locations.map(|(_, channel)| channel).into_iter().chain([world.fake.dm(ANN)]) {
            world.hear(channel, "hello").await;
        }
        assert_eq!((world.fake.identifies(), world.fake.refusals()), (4, vec![]));
    }
}

#[tokio::test]
async fn a_shard_reconnects_and_catches_up_on_its_own() {
    let (mut world, locations) = four_servers().await;
    world.fake.recommend_shards(4, 1, Duration::ZERO);
    start(&mut world, &locations).await;
    for (server, channel) in locations {
        world.fake.invalidate_shard((server >> 22) % 4);
        world.hear(channel, "missed").await;
    }
    assert_eq!((world.fake.identifies(), world.fake.resumes()), (8, 0));
    assert!(locations.iter().all(|&(server, channel)| world.cursor(server).and(world.cursor(channel)).is_some()));
}

#[tokio::test]
async fn a_demand_for_more_shards_is_met_and_loses_nothing() {
    let (mut world, locations) = four_servers().await;
    start(&mut world, &locations).await;
    world.fake.require_shards(3);
    world.fake.drop_socket(Some(4011));
    for message in locations.map(|(_, channel)| world.fake.say(channel, ANN, "meanwhile")) {
        world.heard(message).await;
    }
    world.fake.wait_for_shards(3).await;
}

#[tokio::test]
async fn every_shard_does_without_the_content_intent() {
    let (mut world, locations) = four_servers().await;
    world.fake.recommend_shards(4, 2, Duration::ZERO);
    world.fake.deny_content(false);
    start(&mut world, &locations).await;
    assert!(world.adapter.advice().is_some());
}
