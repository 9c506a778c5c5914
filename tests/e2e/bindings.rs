//! Which agent and which account a message belongs to.

use pinchbot_fakes::{
    discord::SERVER_ID,
    model::DEFAULT_ANSWER,
    telegram::{self, HANDLE},
};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        workspace::MEMORY_CANARY,
    },
    support::*,
};

/// Adds an agent for each binding. Its model has the agent's name, so a request shows which agent made it.
fn bind(bot: &mut Bot, bindings: &[(&str, Value)]) {
    let agents = bindings.iter().map(|(id, _)| json!({"id": id, "model": format!("fake/{id}")}));
    let list: Vec<_> = [json!({"id": "main", "model": "fake/main"})].into_iter().chain(agents).collect();
    let bindings: Vec<_> = bindings.iter().map(|(id, wanted)| json!({"agentId": id, "match": wanted})).collect();
    bot.configure(json!({"agents": {"list": list}, "bindings": bindings}));
}

#[tokio::test]
async fn the_narrowest_binding_wins_whatever_the_order() {
    let mut bot = Bot::builder().on(Platform::ALL).open().build().await;
    let channel = bot.group(Discord);
    let elsewhere = bot.group(Discord);
    let forum = bot.group(Telegram);
    let friend = bot.guest(Telegram);
    let server = SERVER_ID.to_string();
    let peer = |channel, kind, id: String| json!({"channel": channel, "peer": {"kind": kind, "id": id}});
    let bindings = [
        ("anywhere", json!({"channel": "discord", "accountId": "*"})),
        ("account", json!({"channel": "discord"})),
        ("server", json!({"channel": "discord", "guildId": server})),
        ("second", json!({"channel": "discord", "guildId": server})),
        ("role", json!({"channel": "discord", "guildId": server, "roles": ["77"]})),
        ("channel", peer("discord", "channel", channel.chat.to_string())),
        ("forum", peer("telegram", "group", forum.chat.to_string())),
        ("topic", peer("telegram", "group", format!("{}:topic:12", forum.chat))),
        ("friend", peer("telegram", "direct", friend.sender.to_string())),
    ];
    bind(&mut bot, &bindings);
    bot.start().await;

    let thread = channel.in_thread(bot.discord.thread(channel.channel(), "money"));
    let cases = [
        (bot.guest(Discord), "account"),
        (elsewhere, "server"),
        (channel, "channel"),
        (thread, "channel"),
        (friend, "friend"),
        (bot.group(Telegram).by(friend.sender), "main"),
    ];
    for (seat, agent) in cases {
        assert_eq!(bot.turn(seat, "hello").await.model(), agent);
    }
    for (seat, agent) in [(elsewhere, "role"), (thread, "channel")] {
        let text = format!("with a role in {}", seat.chat);
        bot.discord.message(seat.channel(), seat.user(), &seat.addressed(&text)).roles(&[77]).send();
        assert_eq!(bot.model.wait_for(&text).await.model(), agent);
    }
    for (topic, agent) in [(12, "topic"), (13, "forum")] {
        let text = format!("in topic {topic}");
        bot.telegram.message(forum.chat, forum.sender, &forum.addressed(&text)).topic(topic).send();
        assert_eq!(bot.model.wait_for(&text).await.model(), agent);
    }
}

#[tokio::test]
async fn a_binding_lets_no_one_in() {
    let mut bot = Bot::builder().build().await;
    let stranger = bot.guest(Telegram);
    bind(&mut bot, &[("club", json!({"channel": "telegram", "peer": {"kind": "direct", "id": stranger.sender}}))]);
    bot.start().await;
    assert_has(&bot.answer_to(stranger, "hello").await, &["pairing code"]);
}

#[tokio::test]
async fn a_binding_to_an_unknown_agent_stops_the_start() {
    let mut bot = Bot::builder().build().await;
    bot.configure(json!({"bindings": [{"agentId": "clbu", "match": {"channel": "telegram"}}]}));
    assert_has(&bot.cli(&["run"]).await.failure(), &["pinchbot.json:", "bindings.0", "no agent"]);
}

/// The account `club` has an agent of its own. Returns that account's Telegram too.
async fn with_second_account() -> (Bot, telegram::Telegram) {
    let mut bot = Bot::builder().build().await;
    let second = telegram::Telegram::start().await;
    let account = json!({"botToken": telegram::SECOND_TOKEN, "apiRoot": second.url()});
    bot.configure(json!({"channels": {"telegram": {"responsePrefix": "Psst:", "accounts": {"club": account}}}}));
    bind(&mut bot, &[("club", json!({"channel": "telegram", "accountId": "club"}))]);
    bot.start().await;
    (bot, second)
}

#[tokio::test]
async fn a_second_account_answers_for_itself_with_its_own_agent() {
    let (bot, second) = with_second_account().await;
    let owner = bot.owner(Telegram);
    assert_eq!(bot.turn(owner, "to the first").await.model(), "main");
    second.say(OWNER, OWNER, "to the second");
    assert_has(&second.wait_for_text(OWNER, DEFAULT_ANSWER).await.text, &["Psst:"]);
    let request = bot.model.wait_for("to the second").await;
    assert_eq!(request.model(), "club");
    assert_lacks(&request.raw, &["to the first", MEMORY_CANARY]);
    assert_eq!(bot.texts(owner).len(), 1);
}

#[tokio::test]
async fn a_group_that_one_account_allows_stays_closed_to_the_other() {
    let (bot, second) = with_second_account().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    bot.turn(owner, "to the first").await;

    owner_says(&bot, group, "/allow", "Everyone here").await;
    second.say(group.chat, group.sender, &format!("@{HANDLE} may I?"));
    second.wait_for_text(OWNER, "staying silent").await;
    bot.turn(group, "hello").await;
    assert_eq!((second.texts(group.chat).len(), bot.texts(owner).len()), (0, 1));
}

#[tokio::test]
async fn a_platforms_pairing_list_covers_its_named_accounts() {
    let mut bot = Bot::builder().build().await;
    let second = telegram::Telegram::start().await;
    let account = json!({"botToken": telegram::SECOND_TOKEN, "apiRoot": second.url()});
    bot.configure(json!({"channels": {"telegram": {"accounts": {"club": account}}}}));
    bot.start().await;
    let stranger = bot.guest(Telegram).sender;
    second.say(stranger, stranger, "let me in");
    let code = code_in(&second.wait_for_text(stranger, "pairing code").await.text, 8);
    for (name, expected) in [("telegram", &*code), ("telegram/club", &code), ("discord", "No one is waiting")] {
        assert_has(&bot.cli(&["pairing", "list", name]).await.success(), &[expected]);
    }
}
