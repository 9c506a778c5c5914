//! The `message` tool: what it can do, for whom, and where.

use pinchbot_fakes::model::{Seen, Step};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, cue, fresh_person,
    },
    support::*,
};

pub fn message(arguments: Value) -> Step {
    Step::call("message", arguments)
}

fn act(action: &str, id: i64) -> Step {
    message(json!({"action": action, "messageId": id.to_string(), "message": "Changed."}))
}

fn pins(bot: &Bot, seat: Seat) -> Vec<i64> {
    match seat.platform {
        Telegram => bot.telegram.pinned(seat.chat),
        Discord => bot.discord.pins(seat.channel()).into_iter().map(u64::cast_signed).collect(),
    }
}

#[tokio::test]
async fn what_the_tool_has_sent_is_not_sent_again_as_the_answer() {
    let bot = Bot::builder().on(Platform::ALL).file("report.txt", "three beds dug").start().await;
    let text = "<think>hm</think>[[reply_to_current]] It is **done**.";
    for owner in Platform::ALL.map(|platform| bot.owner(platform)) {
        let question = cue();
        let send = message(json!({"action": "send", "message": text, "media": "report.txt"}));
        bot.model.script(&question, [send, "It is done!\nMEDIA:report.txt".into()]);
        let id = bot.say(owner, &question);
        bot.model.wait_for_count(&question, 2).await;
        bot.turn(owner, "thanks").await;
        let shown = bot.shown(owner);
        assert_eq!(
            (shown.len(), shown[0].text.replace('*', ""), shown[0].reply_to),
            (3, "It is done.".into(), Some(id))
        );
        assert_eq!(bot.uploads(owner), [b"three beds dug"]);
    }
}

#[tokio::test]
async fn a_reaction_can_be_the_whole_answer() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    let react = || [message(json!({"action": "react", "emoji": "👍"})), "NO_REPLY".into()];
    let on_telegram = bot.owner(Telegram);
    let on_discord = bot.owner(Discord);
    bot.model.script("good night", [react(), react()].concat());
    let posted = bot.telegram.say(OWNER, OWNER, "good night");
    let id = bot.say(on_discord, "good night").cast_unsigned();
    bot.model.wait_for_count("good night", 4).await;
    for owner in [on_telegram, on_discord] {
        bot.turn(owner, "one more thing").await;
        assert_eq!(bot.texts(owner).len(), 1);
    }
    assert_eq!(bot.telegram.reaction_history(&posted), [Some("👍".into())]);
    assert_eq!(bot.discord.reactions(id), ["👍"]);
}

/// Has the bot send "Draft." in a new group, in which it is an admin. Returns the group and the message's id.
async fn send_a_draft(bot: &Bot, platform: Platform) -> (Seat, i64) {
    let group = bot.group(platform).by(OWNER);
    bot.telegram.make_admin(group.chat);
    let [result] = bot.results_of(group, [message(json!({"message": "Draft."}))]).await;
    let id = bot.shown(group)[0].id;
    assert_has(&result, &[&format!("#{id}")]);
    (group, id)
}

#[tokio::test]
async fn a_sent_message_can_be_edited() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let (group, id) = send_a_draft(&bot, platform).await;
        assert_eq!(bot.results_of(group, [act("edit", id)]).await, ["Done."]);
        assert_eq!(bot.texts(group)[0], "Changed.");
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_sent_message_can_be_pinned_and_unpinned() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let (group, id) = send_a_draft(&bot, platform).await;
        assert_eq!(bot.results_of(group, [act("pin", id)]).await, ["Done."]);
        assert_eq!(pins(&bot, group), [id]);
        assert_eq!(bot.results_of(group, [act("unpin", id)]).await, ["Done."]);
        assert!(pins(&bot, group).is_empty());
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_sent_message_can_be_deleted() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let (group, id) = send_a_draft(&bot, platform).await;
        assert_eq!(bot.results_of(group, [act("delete", id)]).await, ["Done."]);
        assert_eq!(bot.count(group, "Draft."), 0);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_guest_cannot_borrow_the_bots_rights() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let group = bot.group(platform);
        let other = bot.group(platform);
        bot.telegram.make_admin(group.chat);
        bot.turn(other, "hello").await;
        bot.turn(group, "hello").await;
        let theirs = bot.say(group.by(OWNER), "notice");
        let ours = bot.shown(group)[0].id;
        let elsewhere = bot.shown(other)[0].id;
        let calls = [act("delete", theirs), act("pin", theirs), act("pin", ours), act("edit", elsewhere)];
        bot.results_of(group, calls).await.iter().for_each(|result| assert_has(result, &["Error", "only"]));
    }
    assert_lacks(&bot.all_requests(), &["Changed."]);
}

#[tokio::test]
async fn a_rooms_turn_cannot_reach_another_chat_even_for_the_owner() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let group = bot.group(platform);
        let other = bot.group(platform);
        bot.turn(other, "hello").await;
        let targets =
            [json!({"target": other.chat}), json!({"to": format!("user:{OWNER}")}), json!({"threadId": other.chat})];
        let sends = targets.map(|mut arguments| {
            arguments["message"] = "Psst.".into();
            message(arguments)
        });
        bot.results_of(group.by(OWNER), sends)
            .await
            .iter()
            .for_each(|result| assert_has(result, &["only in this chat"]));
    }
    assert_lacks(&bot.all_requests(), &["Psst."]);
}

#[tokio::test]
async fn the_owners_turn_sends_elsewhere_only_what_the_owner_has_approved() {
    let bot = Bot::builder().on(Platform::ALL).open().file("rota.txt", "Kim on Monday").start().await;
    for (owner, group) in [(bot.owner(Telegram), bot.group(Discord)), (bot.owner(Discord), bot.group(Telegram))] {
        let target = format!("{:?}:{}", group.platform, group.chat).to_lowercase();
        for (words, button, outcome) in [("Not this.", "Deny", "Left."), ("The rota.", "Allow", "Posted.")] {
            bot.write("workspace/rota.txt", "Kim on Monday");
            bot.ask(owner, [message(json!({"target": target, "message": words, "media": "rota.txt"})), outcome.into()]);
            assert_has(&bot.wait_for_text(owner, words).await, &["rota.txt", &group.chat.to_string()]);
            assert_eq!(bot.texts(group).len(), 0);
            bot.write("workspace/rota.txt", "changed since");
            bot.press(owner, words, button).await;
            bot.wait_for_text(owner, outcome).await;
        }
        assert_eq!(bot.wait_for_shown(group, 2).await[0].text, "The rota.");
        assert_eq!(bot.uploads(group), [b"Kim on Monday"]);
    }
}

#[tokio::test]
async fn the_owners_own_chat_needs_no_approval_by_either_of_its_names() {
    let bot = Bot::builder().on([Discord]).start().await;
    let owner = bot.owner(Discord);
    let targets = [format!("user:{OWNER}"), format!("channel:{}", owner.chat)];
    bot.results_of(owner, targets.map(|target| message(json!({"target": target, "message": "Here."})))).await;
    assert_eq!(bot.texts(owner)[..2], ["Here."; 2]);
}

#[tokio::test]
async fn a_poll_is_native() {
    let bot = Bot::builder().on(Platform::ALL).open().channels(json!({"actions": {"reactions": false}})).start().await;
    let group = bot.group(Telegram);
    let channel = bot.group(Discord);
    let poll = message(json!({"action": "poll", "message": "Lunch?", "options": ["Soup", "Pie"]}));
    for seat in [group, channel] {
        bot.results_of(seat, [poll.clone()]).await;
    }
    assert_eq!(bot.telegram.sent(group.chat)[0].poll_options, ["Soup", "Pie"]);
    assert_eq!(bot.discord.sent(channel.channel())[0].body["poll"]["question"]["text"], "Lunch?");
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn the_config_can_switch_an_action_off() {
    let bot = Bot::builder().on(Platform::ALL).open().channels(json!({"actions": {"reactions": false}})).start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        let [react] = bot.results_of(group, [message(json!({"action": "react", "emoji": "👍"}))]).await;
        assert_has(&react, &["switched that action off"]);
    }
    assert_nothing_refused(&bot);
}

fn offer(buttons: Value) -> Step {
    message(json!({"message": "Which?", "buttons": buttons}))
}

#[tokio::test]
async fn a_press_is_a_turn_from_whoever_pressed_if_they_are_let_in() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform).by(OWNER)) {
        let choice = cue();
        let guest = fresh_person();
        let banned = fresh_person();
        bot.results_of(group, [offer(json!([[{"text": "Soup", "callback_data": choice}]]))]).await;
        owner_says(&bot, group, &format!("/deny {banned}"), "shut out").await;

        bot.model.script(&choice, ["Soup it is."]);
        bot.press(group.by(banned), "Which?", "Soup").await;
        bot.press(group.by(guest), "Which?", "Soup").await;
        bot.wait_for_text(group, "Soup it is.").await;
        let heard = bot.model.wait_for(&choice).await;
        assert_has(heard.newest_user_text(), &[&format!("id {guest},"), "presses a button on your", "> Soup"]);
        assert_lacks(&heard.raw, &[&format!("id {banned}")]);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_buttons_data_is_no_command() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform).by(OWNER)) {
        let earlier = cue();
        bot.turn_with(group, &earlier, [offer(json!([[{"text": "Pie", "callback_data": "/new"}]]))]).await;
        bot.press(group, "Which?", "Pie").await;
        let is_the_press = |seen: &Seen| seen.newest_user_text().contains("> Pie") && seen.contains(&earlier);
        bot.model.wait_until("the press, in the same conversation", is_the_press).await;
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn buttons_that_are_alike_are_refused() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform).by(OWNER)) {
        let [twins] = bot.results_of(group, [offer(json!(["Soup", "Soup"]))]).await;
        assert_has(&twins, &["make them differ"]);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn a_thread_or_topic_is_opened_with_its_first_message() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let forum = bot.group(Telegram);
    let channel = bot.group(Discord);
    let private = channel.in_thread(bot.discord.private_thread(channel.channel(), "gift"));
    bot.telegram.make_forum(forum.chat);
    bot.telegram.make_admin(forum.chat);
    for (seat, outcome) in [(forum, "Opened"), (channel, "Opened"), (private, "others would read")] {
        let [result] =
            bot.results_of(seat, [message(json!({"action": "thread", "message": "Bees\nTwo hives."}))]).await;
        assert_has(&result, &[outcome]);
    }
    let topic = bot.telegram.wait_for_text(forum.chat, "Two hives.").await.topic.unwrap();
    assert_eq!(bot.telegram.topics(forum.chat), [(topic, "Bees".into())]);
    let [(thread, name)] = bot.discord.threads(channel.channel()).try_into().unwrap();
    assert_eq!((&*name, &*bot.discord.wait_for_text(thread, "hives").await.text), ("Bees", "Two hives."));
}

#[tokio::test]
async fn a_message_with_too_many_files_is_refused_whole() {
    let bot = Bot::builder().file("report.txt", "three beds dug").start().await;
    let owner = bot.owner(Telegram);
    let question = cue();
    let lines: String = (0..11).map(|number| format!("MEDIA:report{number}.txt\n")).collect();
    bot.model.script(&question, [message(json!({"action": "send", "message": lines})), "Too many.".into()]);
    bot.say(owner, &question);
    assert_has(&bot.model.wait_for_count(&question, 2).await[1].raw, &["takes 10 files"]);
    assert!(bot.uploads(owner).is_empty());
}
