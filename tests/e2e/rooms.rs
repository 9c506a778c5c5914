//! How groups and servers get in, and the advice that the owner gets when the bot could not hear its name there.

use pinchbot_fakes::{discord::SERVER_ID, telegram::HANDLE};
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, fresh_group, fresh_person,
    },
    support::*,
};

#[tokio::test]
async fn in_an_unknown_group_the_bot_is_silent_and_asks_the_owner_once() {
    let bot = Bot::builder().on(Platform::ALL).config(json!({"messages": {"ackReactionScope": "all"}})).start().await;
    for platform in Platform::ALL {
        let owner = bot.owner(platform);
        let group = bot.group(platform);
        bot.say(group, &group.addressed("too early"));
        bot.say(group, "/allow");
        owner_says(&bot, group, "/whoami", "You are").await;
        bot.wait_for_text(owner, &group.chat.to_string()).await;
        assert!(bot.telegram.calls("setMessageReaction").iter().all(|call| call.chat() != Some(group.chat)));
        assert!(bot.discord.calls("/reactions/").is_empty());

        bot.press(owner, "staying silent", "Allow").await;
        bot.wait_for_text(owner, "Allowed").await;
        assert_eq!(bot.count(owner, "staying silent"), 1);

        assert_lacks(&bot.turn(group, "and now?").await.raw, &["too early"]);
        assert_eq!(bot.texts(group).len(), 2);
    }
}

#[tokio::test]
async fn being_added_to_a_group_asks_the_owner_before_anyone_writes() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    bot.telegram.add_bot(group.chat, group.sender);
    let code = code_in(&bot.wait_for_text(owner, &format!("Group{}", group.chat)).await, 8);
    owner_says(&bot, owner, &format!("/approve {code}"), "Allowed").await;
    bot.turn(group, "hello").await;
}

#[tokio::test]
async fn allow_admits_everyone_in_the_room_until_deny() {
    let mut bot = Bot::builder().on(Platform::ALL).start().await;
    for platform in Platform::ALL {
        let group = bot.group(platform);
        let other = bot.group(platform);
        owner_says(&bot, group, "/allow", "Everyone here").await;
        bot.restart().await;
        bot.say(group, "/deny");
        bot.turn(group.by(fresh_person()), "hello").await;

        bot.say(other, &other.addressed("and here?"));
        bot.wait_for_text(bot.owner(platform), &other.chat.to_string()).await;

        owner_says(&bot, group, "/deny", "No one here").await;
        bot.say(group, &group.addressed("while denied"));
        bot.say(group.by(OWNER), "/allow");
        assert_lacks(&bot.turn(group, "back again").await.raw, &["while denied"]);
    }
}

#[tokio::test]
async fn allow_server_admits_every_channel_but_those_denied() {
    let bot = Bot::builder().on([Discord]).start().await;
    let [first, second, closed] = [(); 3].map(|()| bot.group(Discord));
    owner_says(&bot, closed, "/deny", "No one here").await;
    owner_says(&bot, first, "/allow server", "Everyone on this server").await;
    bot.turn(second, "hello").await;
    bot.say(closed, &closed.addressed("in a denied channel"));
    bot.say(closed.by(OWNER), "/allow");
    assert_lacks(&bot.turn(closed, "hello").await.raw, &["in a denied channel"]);
}

#[tokio::test]
async fn deny_server_shuts_out_every_channel() {
    let bot = Bot::builder().on([Discord]).start().await;
    let [first, second] = [(); 2].map(|()| bot.group(Discord));
    owner_says(&bot, first, "/allow server", "Everyone on this server").await;
    bot.turn(second, "hello").await;

    owner_says(&bot, first, "/deny server", "No one on this server").await;
    bot.say(second, &second.addressed("on a denied server"));
    bot.say(second.by(OWNER), "/allow");
    assert_lacks(&bot.turn(second, "hello").await.raw, &["on a denied server"]);
}

#[tokio::test]
async fn deny_as_a_reply_shuts_out_that_person() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let pest = group;
    let neighbour = group.by(fresh_person());
    let nuisance = bot.telegram.say(group.chat, pest.sender, "buy my coins");
    bot.telegram.message(group.chat, OWNER, "/deny").reply_to(&nuisance).send();
    assert_has(&bot.wait_for_text(group, "shut out").await, &[&pest.sender.to_string()]);
    bot.say(pest, &pest.addressed("from the pest"));
    assert_lacks(&bot.turn(neighbour, "quieter now").await.raw, &["from the pest"]);
}

#[tokio::test]
async fn deny_by_id_shuts_out_a_whole_room() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    let neighbour = group.by(fresh_person());
    owner_says(&bot, owner, &format!("/deny {}", group.chat), "shut out").await;
    bot.say(neighbour, &neighbour.addressed("from a denied room"));
    bot.say(owner, &format!("/allow {}", group.chat));
    assert_lacks(&bot.turn(neighbour, "hello").await.raw, &["from a denied room"]);
}

#[tokio::test]
async fn the_config_admits_a_groups_listed_senders_and_a_servers_roles() {
    const ROLE: u64 = 555;
    let mut bot = Bot::builder().on(Platform::ALL).build().await;
    let group = bot.group(Telegram);
    let channel = bot.group(Discord);
    let listed = json!({"allowFrom": [group.sender], "systemPrompt": "Talk only of bees."});
    bot.configure(json!({"channels": {
        "telegram": {"groups": {group.chat.to_string(): listed}},
        "discord": {"guilds": {SERVER_ID.to_string(): {"roles": [ROLE.to_string()]}}},
    }}));
    bot.start().await;
    bot.discord.message(channel.channel(), channel.user(), "I have the role").roles(&[ROLE]).send();

    for room in [group, channel] {
        bot.say(room.by(fresh_person()), &room.addressed("from an outsider"));
        let request = bot.turn(room, "hello").await;
        assert_lacks(&request.raw, &["from an outsider"]);
        assert_eq!(request.system().contains("Talk only of bees."), room.platform == Telegram);
    }
}

#[tokio::test]
async fn allow_names_the_setting_that_switches_a_group_off() {
    let mut bot = Bot::builder().build().await;
    let off = bot.group(Telegram);
    bot.configure(json!({"channels": {"telegram": {"groups": {off.chat.to_string(): {"enabled": false}}}}}));
    bot.start().await;
    owner_says(&bot, off, "/allow", "enabled: false").await;
}

#[tokio::test]
async fn access_history_and_files_follow_a_group_to_its_new_id() {
    let mut bot = Bot::builder().start().await;
    let old = bot.group(Telegram);
    let new = Seat { chat: fresh_group(), ..old };
    owner_says(&bot, old, "/allow", "Everyone here").await;
    bot.turn_with(old, "we meet on Fridays", [write("list.md", "bring cake")]).await;

    bot.telegram.migrate(old.chat, new.chat, OWNER);
    assert!(bot.turn(new, "when do we meet?").await.contains("we meet on Fridays"));
    bot.restart().await;
    let requests = bot.turn_with(new, "and the list?", [read("list.md")]).await;
    assert_eq!(requests[1].tool_results().last(), Some(&"bring cake"));
}

#[tokio::test]
async fn what_would_hide_the_bots_name_is_explained_at_start_and_when_a_group_is_allowed() {
    let mut bot = Bot::builder().on(Platform::ALL).build().await;
    bot.telegram.set_privacy_mode(true);
    bot.discord.deny_content(true);
    bot.start().await;
    for (platform, remedy) in [(Telegram, "/setprivacy"), (Discord, "Message Content Intent")] {
        bot.wait_for_log(remedy).await;
        let group = bot.group(platform);
        let command = if platform == Telegram { format!("/allow@{HANDLE}") } else { group.addressed("/allow") };
        owner_says(&bot, group, &command, "Everyone here").await;
        bot.wait_for_text(bot.owner(platform), remedy).await;
    }
}

#[tokio::test]
async fn a_server_that_the_config_switches_off_gets_no_answer_even_for_the_owner() {
    let policy = |policy| json!({"channels": {"discord": {"groupPolicy": policy}}});
    let mut bot = Bot::builder().on([Discord]).config(policy("disabled")).start().await;
    let channel = bot.group(Discord).by(OWNER);
    bot.say(channel, &channel.addressed("while disabled"));
    owner_says(&bot, channel, "/allow", "groupPolicy: disabled").await;

    bot.configure(policy("open"));
    bot.restart().await;
    assert_lacks(&bot.turn(channel, "hello").await.raw, &["while disabled"]);
}

#[tokio::test]
async fn groups_that_the_config_allows_bring_the_advice_too() {
    let mut bot = Bot::builder().open().build().await;
    bot.telegram.set_privacy_mode(true);
    bot.start().await;
    bot.wait_for_text(bot.owner(Telegram), "/setprivacy").await;
}

#[tokio::test]
async fn those_allowed_in_direct_chats_open_no_unknown_group() {
    let friend = fresh_person();
    for channel in [json!({"allowFrom": [friend]}), json!({"dmPolicy": "open", "allowFrom": ["*"]})] {
        let bot = Bot::builder().config(json!({"channels": {"telegram": channel}})).start().await;
        let group = bot.group(Telegram).by(friend);
        bot.say(group, &group.addressed("hello"));
        bot.wait_for_text(bot.owner(Telegram), "staying silent").await;
        bot.turn(bot.direct(Telegram, friend), "hello").await;
        assert_eq!((bot.texts(group).len(), bot.model.requests().len()), (0, 1));
    }
}

#[tokio::test]
async fn a_group_that_was_joined_before_the_claim_is_put_to_the_new_owner() {
    let bot = Bot::builder().config(json!({"commands": null})).start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    bot.telegram.add_bot(group.chat, OWNER);
    bot.say(owner, &format!("/start {}", code_in(&bot.wait_for_log("/start ").await, 12)));
    bot.press(owner, &format!("Group{}", group.chat), "Allow").await;
    bot.wait_for_text(owner, "Allowed").await;
    bot.turn(group, "hello").await;
}

#[tokio::test]
async fn allow_as_a_reply_covers_that_person_and_not_the_room() {
    let bot = Bot::builder().start().await;
    let group = bot.group(Telegram);
    owner_says(&bot, group, "/allow", "Everyone here").await;
    let plea = bot.telegram.say(group.chat, group.sender, "let me stay");
    owner_says(&bot, group, "/deny", "No one here").await;
    bot.telegram.message(group.chat, OWNER, "/allow").reply_to(&plea).send();
    assert_has(&bot.wait_for_text(group, "is allowed").await, &[&group.sender.to_string()]);

    bot.say(group.by(fresh_person()), &group.addressed("me too?"));
    bot.turn(bot.direct(Telegram, group.sender), "hello").await;
    owner_says(&bot, group, "/whoami", "You are").await;
    assert_eq!((bot.texts(group).len(), bot.model.requests().len()), (4, 1));
}

#[tokio::test]
async fn allow_as_a_reply_admits_a_stranger() {
    let bot = Bot::builder().start().await;
    let group = bot.group(Telegram);
    let plea = bot.telegram.say(group.chat, group.sender, "let me in");
    bot.telegram.message(group.chat, OWNER, "/allow").reply_to(&plea).send();
    assert_has(
        &bot.telegram.wait_for_sent(group.chat, 1).await[0].text,
        &[&format!("“User{0}” (id {0}) is allowed", group.sender)],
    );
    bot.turn(bot.direct(Telegram, group.sender), "hello").await;
}
