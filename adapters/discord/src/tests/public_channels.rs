use pinchbot_common::{ChatId, Platform, ServerId};
use pinchbot_fakes::discord::{Fault, READ_HISTORY, SERVER_ID, VIEW_CHANNEL};
use serde_json::json;

use super::{ANN, World, world};

const MUTED_ROLE: u64 = 600_000_000_000_000_001;

async fn public(world: &World, from: u64) -> Vec<u64> {
    let chats = world.adapter.public_chats(&ServerId::new(SERVER_ID), &ChatId::new(from)).await.unwrap();
    chats.iter().map(|chat| chat.as_str().parse().unwrap()).collect()
}

#[tokio::test]
async fn the_channels_and_forums_of_the_same_server_are_public() {
    let (world, general) = world().await;
    let forum = world.fake.forum("help");
    let news = world.fake.channel("news");
    let send_messages = 1 << 11;
    world.fake.overwrite(news, SERVER_ID, 0, send_messages);
    world.fake.private_thread(general, "plans");
    world.fake.channel_in(world.fake.add_server(), "elsewhere");
    assert_eq!(public(&world, general).await, [general, forum, news]);
}

#[tokio::test]
async fn a_channel_that_shuts_anyone_out_is_not_public() {
    let (world, general) = world().await;
    for whom in [SERVER_ID, MUTED_ROLE, ANN] {
        for denied in [VIEW_CHANNEL, READ_HISTORY] {
            world.fake.overwrite(world.fake.channel("closed"), whom, 0, denied);
        }
    }
    assert_eq!(public(&world, general).await, [general]);
}

#[tokio::test]
async fn where_everyone_may_read_nothing_only_a_channel_that_lets_everyone_in_is_public() {
    let (world, general) = world().await;
    world.fake.deny_everyone(VIEW_CHANNEL);
    world.fake.overwrite(general, MUTED_ROLE, VIEW_CHANNEL, 0);
    let rules = world.fake.channel("rules");
    world.fake.overwrite(rules, SERVER_ID, VIEW_CHANNEL, 0);
    assert_eq!(public(&world, general).await, [rules]);
}

#[tokio::test]
async fn an_age_restricted_channel_is_not_public() {
    let (world, general) = world().await;
    world.fake.change_channel(world.fake.channel("late"), "nsfw", true.into());
    assert_eq!(public(&world, general).await, [general]);
}

#[tokio::test]
async fn a_channel_whose_overwrites_cannot_be_read_is_not_public() {
    let (world, general) = world().await;
    let id = SERVER_ID.to_string();
    for overwrites in [json!(null), json!([{"id": id, "allow": "0"}]), json!([{"id": id, "allow": "0", "deny": "x"}])] {
        world.fake.change_channel(world.fake.channel("odd"), "permission_overwrites", overwrites);
    }
    assert_eq!(public(&world, general).await, [general]);
}

#[tokio::test]
async fn a_voice_channel_neither_is_public_nor_reads_others() {
    let (world, general) = world().await;
    let voice = world.fake.channel("lounge");
    world.fake.change_channel(voice, "type", 2.into());
    assert_eq!((public(&world, general).await, public(&world, voice).await), (vec![general], vec![]));
}

#[tokio::test]
async fn a_failed_lookup_is_an_error() {
    let (world, general) = world().await;
    for route in ["/roles/", "/channels"] {
        world.fake.fail_next(route, Fault::Error { status: 403, code: 50001 });
        assert!(world.adapter.public_chats(&ServerId::new(SERVER_ID), &ChatId::new(general)).await.is_err());
    }
}
