//! Who may read which record.

use pinchbot_fakes::discord::{Fault, SERVER_ID, VIEW_CHANNEL};

use super::*;

const WORDS: &str = "heron at dawn";
const REFUSED: &str = "within your reach";

fn in_channel(bot: &Bot, name: &str) -> Seat {
    bot.group(Discord).in_thread(bot.discord.channel(name))
}

/// Whether the asker gets the words by the key of their chat, and by their handle.
async fn can_read(bot: &Bot, asker: Seat, key: &str, handle: &str) -> [bool; 2] {
    let calls = [json!({"sessionKey": key}), json!({"around": handle})];
    bot.results_of(asker, calls.map(history)).await.map(|result| {
        assert_ne!(result.contains(WORDS), result.contains(REFUSED), "{result}");
        result.contains(WORDS)
    })
}

#[tokio::test]
async fn the_owner_names_a_room_by_its_key_its_id_or_its_title() {
    let bot = open().start().await;
    let channel = in_channel(&bot, "birds");
    overhear(&bot, channel, WORDS).await;
    overhear(&bot, in_channel(&bot, "bees"), "swarm").await;
    let names = [key_of(channel), format!("discord:{}", channel.chat), "#Birds".into()];
    for read in bot.results_of(bot.owner(Telegram), names.map(|key| history(json!({"sessionKey": key})))).await {
        assert_has(&read, &["written by others", WORDS]);
    }
}

#[tokio::test]
async fn a_name_that_several_rooms_have_gives_their_keys() {
    let bot = open().start().await;
    let channels = [in_channel(&bot, "birds"), in_channel(&bot, "bees")];
    overhear(&bot, channels[0], WORDS).await;
    overhear(&bot, channels[1], "swarm").await;
    let [read] = bot.results_of(bot.owner(Telegram), [history(json!({"sessionKey": "garden"}))]).await;
    assert_has(&read, &["several", &key_of(channels[0]), &key_of(channels[1])]);
}

#[tokio::test]
async fn the_owner_reads_a_guests_direct_chat() {
    let bot = open().start().await;
    let guest = bot.guest(Telegram);
    bot.turn(guest, WORDS).await;
    let handle = handle_of(&bot, WORDS).await;
    assert_eq!(can_read(&bot, bot.owner(Telegram), &key_of(guest), &handle).await, [true; 2]);
}

#[tokio::test]
async fn a_room_cannot_read_another_room_or_the_owners_chat_even_when_the_owner_asks() {
    let bot = open().start().await;
    let other = bot.group(Telegram);
    let in_the_other = overhear(&bot, other, WORDS).await;
    bot.turn(bot.owner(Telegram), &format!("{WORDS} again")).await;
    let in_private = handle_of(&bot, "dawn again").await;
    let asker = bot.group(Telegram).by(OWNER);
    assert_eq!(can_read(&bot, asker, &key_of(other), &in_the_other).await, [false; 2]);
    assert_eq!(can_read(&bot, asker, "main", &in_private).await, [false; 2]);
}

#[tokio::test]
async fn the_owner_cannot_read_the_chat_of_an_agent_that_is_someone_elses() {
    let sam = fresh_person();
    let agents = json!([{"id": "main"}, {"id": "sam", "ownerAllowFrom": [format!("telegram:{sam}")]}]);
    let bot = open().config(json!({"agents": {"list": agents}})).start().await;
    bot.turn(bot.direct(Telegram, sam), WORDS).await;
    let handle = handle_of(&bot, WORDS).await;
    assert_eq!(can_read(&bot, bot.owner(Telegram), "sam:main", &handle).await, [false; 2]);
}

#[tokio::test]
async fn a_channel_reads_another_for_as_long_as_everyone_can() {
    let bot = open().start().await;
    let birds = in_channel(&bot, "birds");
    let handle = overhear(&bot, birds, WORDS).await;
    let asker = bot.group(Discord);
    assert_eq!(can_read(&bot, asker, "#birds", &handle).await, [true; 2]);
    bot.discord.overwrite(birds.channel(), SERVER_ID, 0, VIEW_CHANNEL);
    assert_eq!(can_read(&bot, asker, &key_of(birds), &handle).await, [false; 2]);
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_channel_cannot_read_its_private_thread_or_another_server() {
    let bot = open().start().await;
    let asker = bot.group(Discord);
    let private_thread = bot.discord.private_thread(asker.channel(), "plans");
    let elsewhere = bot.discord.channel_in(bot.discord.add_server(), "birds");
    for place in [private_thread, elsewhere] {
        let seat = asker.in_thread(place);
        let handle = overhear(&bot, seat, &format!("{WORDS} {place}")).await;
        assert_eq!(can_read(&bot, asker, &key_of(seat), &handle).await, [false; 2]);
    }
}

#[tokio::test]
async fn a_members_direct_chat_cannot_read_a_channel() {
    let bot = open().start().await;
    let birds = in_channel(&bot, "birds");
    let handle = overhear(&bot, birds, WORDS).await;
    assert_eq!(can_read(&bot, bot.direct(Discord, birds.sender), &key_of(birds), &handle).await, [false; 2]);
}

#[tokio::test]
async fn a_channel_that_the_owner_has_denied_is_read_by_no_other() {
    let bot = open().start().await;
    let birds = in_channel(&bot, "birds");
    let handle = overhear(&bot, birds, WORDS).await;
    bot.answer_to(birds.by(OWNER), "/deny").await;
    assert_eq!(can_read(&bot, bot.group(Discord), &key_of(birds), &handle).await, [false; 2]);
}

#[tokio::test]
async fn no_other_channel_is_read_while_discord_fails_or_hangs() {
    let bot = open().start().await;
    let birds = in_channel(&bot, "birds");
    let handle = overhear(&bot, birds, WORDS).await;
    bot.discord.fail_next("/roles/", Fault::Error { status: 500, code: 0 });
    bot.discord.fail_next("/roles/", Fault::Hang);
    assert_eq!(can_read(&bot, bot.group(Discord), &key_of(birds), &handle).await, [false; 2]);
}
