//! What `sessions_history` and `sessions_list` show.

use super::*;
use crate::subagents::{REPORT, spawn};

/// The handle that a mark says to read on from.
fn way_on(result: &str) -> &str {
    result.split("read on with ").nth(1).and_then(|rest| rest.split('"').nth(1)).expect(result)
}

#[tokio::test]
async fn a_room_reads_its_own_chatter_in_order_with_day_and_author() {
    let bot = open().start().await;
    for platform in Platform::ALL {
        let group = bot.group(platform);
        let talker = group.by(fresh_person());
        bot.say(talker, "The gate is mended.");
        bot.say(talker, "The key is in the shed.");
        let [read] = bot.results_of(group, [history(json!({}))]).await;
        let day = chrono::Utc::now().format("%Y-").to_string();
        assert_in_order(&read, &[&day, &format!("id {}: \"The gate is mended.\"", talker.sender), "in the shed"]);
    }
}

#[tokio::test]
async fn since_and_until_choose_the_messages_by_time() {
    let bot = open().start().await;
    let group = bot.group(Telegram);
    for (text, hours) in [("beans", 72), ("leeks", 20), ("kale", 1)] {
        overhear(&bot, group, text).await;
        age(&bot, text, hours).await;
    }
    let [read] = bot.results_of(group, [history(json!({"since": "1d", "until": "2 hours ago"}))]).await;
    assert_has(&read, &["leeks"]);
    assert_lacks(&read, &["beans", "kale"]);
}

#[tokio::test]
async fn an_author_is_chosen_by_id_or_by_a_part_of_their_name() {
    let bot = open().start().await;
    let group = bot.group(Telegram);
    let ilka = json!({"id": 424_242_424, "is_bot": false, "first_name": "Ilka Marsh"});
    bot.telegram.message(group.chat, 424_242_424, "leeks").with("from", ilka).send();
    bot.say(group, "kale");
    let calls = ["ilka", "424242424", "%"].map(|author| history(json!({"author": author})));
    let [by_name, by_id, by_wildcard] = bot.results_of(group, calls).await;
    assert_has(&by_name, &["leeks"]);
    assert_lacks(&by_name, &["kale"]);
    assert_eq!((by_id, &*by_wildcard), (by_name, "No such messages."));
}

#[tokio::test]
async fn around_shows_a_hit_between_its_neighbours() {
    let bot = open().start().await;
    let group = bot.group(Telegram);
    fill(&bot, group, 100, 0).await;
    let hit = handle_of(&bot, "line 40.").await;
    let [read] = bot.results_of(group, [history(json!({"around": hit, "limit": 5}))]).await;
    assert_eq!(lines_in(&read), [38, 39, 40, 41, 42]);
    assert_in_order(&read, &["[37 earlier messages not shown", "line 40.", "[59 later messages not shown"]);
}

#[tokio::test]
async fn a_mark_counts_what_is_left_out_and_leads_on_without_a_gap() {
    let bot = open().start().await;
    let group = bot.group(Telegram);
    fill(&bot, group, 50, 0).await;
    let [latest, first] =
        bot.results_of(group, [history(json!({"until": "30m"})), history(json!({"since": "1d", "limit": 5}))]).await;
    assert_has(&latest, &["[30 earlier messages not shown"]);
    let calls = [json!({"until": way_on(&latest), "limit": 2}), json!({"since": way_on(&first), "limit": 2})];
    let [earlier, later] = bot.results_of(group, calls.map(history)).await;
    assert_eq!([lines_in(&latest)[0], lines_in(&first)[4]], [31, 5]);
    assert_eq!([lines_in(&earlier), lines_in(&later)], [[29, 30], [6, 7]]);
}

#[tokio::test]
async fn a_page_ends_at_a_whole_message_within_the_limit_on_output() {
    let bot = open().config(json!({"limits": {"toolOutputBytes": 4000}})).start().await;
    let group = bot.group(Telegram);
    fill(&bot, group, 100, 200).await;
    let [read] = bot.results_of(group, [history(json!({"until": "30m", "limit": 1000}))]).await;
    let lines = lines_in(&read);
    assert!(read.len() <= 4000 && lines.len() > 10, "{read}");
    assert_eq!(lines, Vec::from_iter(lines[0]..=100));
    assert_has(&read, &[&format!("[{} earlier messages not shown", lines[0] - 1)]);
}

#[tokio::test]
async fn a_look_for_an_author_says_where_it_stopped_and_can_go_on() {
    let bot = open().start().await;
    let group = bot.group(Telegram);
    let quiet = group.by(fresh_person());
    overhear(&bot, quiet, "leeks").await;
    age(&bot, "leeks", 48).await;
    fill(&bot, group, 6000, 0).await;
    let author = quiet.sender.to_string();
    let [first] = bot.results_of(group, [history(json!({"author": author}))]).await;
    assert_has(&first, &["5000 messages were looked through"]);
    let [second] = bot.results_of(group, [history(json!({"author": author, "until": way_on(&first)}))]).await;
    assert_has(&second, &["leeks"]);
}

#[tokio::test]
async fn the_key_of_a_topic_reads_only_that_topic() {
    let bot = open().start().await;
    let group = bot.group(Telegram);
    bot.telegram.message(group.chat, group.sender, "leeks").topic(7).send();
    bot.telegram.message(group.chat, group.sender, "kale").topic(8).send();
    let calls = [key_of(group), format!("{}:7", key_of(group))].map(|key| history(json!({"sessionKey": key})));
    let [room, topic] = bot.results_of(bot.owner(Telegram), calls).await;
    assert_has(&room, &["in thread 7: \"leeks\"", "in thread 8: \"kale\""]);
    assert_has(&topic, &["leeks"]);
    assert_lacks(&topic, &["kale"]);
}

#[tokio::test]
async fn the_owner_reads_their_own_chat_from_before_a_reset() {
    let bot = open().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "The roofer comes on Friday.").await;
    bot.answer_to(owner, "/new").await;
    let [read] = bot.results_of(bot.owner(Discord), [history(json!({"since": "1h"}))]).await;
    assert_has(&read, &["owner: \"The roofer comes on Friday."]);
}

#[tokio::test]
async fn empty_arguments_count_as_left_out() {
    let bot = open().start().await;
    let group = bot.group(Telegram);
    bot.say(group, "leeks");
    let arguments = json!({"sessionKey": "", "since": "", "until": null, "author": " ", "around": 0, "limit": 0});
    assert_has(&bot.results_of(group, [history(arguments)]).await[0], &["leeks"]);
}

#[tokio::test]
async fn a_bad_argument_gets_an_error_that_names_it() {
    let bot = open().start().await;
    let calls = [json!({"since": "soon"}), json!({"around": "it"}), json!({"since": "1h", "until": "2h"})];
    let [since, around, order] = bot.results_of(bot.group(Telegram), calls.map(history)).await;
    assert_has(&since, &["`since`", "for example `2h`"]);
    assert_has(&around, &["`around`", "@123"]);
    assert_has(&order, &["earlier than `until`"]);
}

#[tokio::test]
async fn the_owner_reads_a_subagents_conversation_by_its_key() {
    let bot = open().start().await;
    let owner = bot.owner(Telegram);
    bot.model.script("Count the hens", ["Eleven hens."]);
    bot.turn_with(owner, "go", [spawn("Count the hens")]).await;
    bot.model.wait_for(REPORT).await;
    let [listed] = bot.results_of(owner, [Step::call("sessions_list", "{}")]).await;
    let key = listed.split_whitespace().find(|word| word.contains(":~sub-")).expect(&listed);
    let [read] = bot.results_of(owner, [history(json!({"sessionKey": key}))]).await;
    assert_in_order(&read, &["Count the hens", "Eleven hens."]);
}

#[tokio::test]
async fn a_room_in_which_the_bot_has_only_overheard_is_listed_by_name() {
    let bot = open().start().await;
    let group = bot.group(Telegram);
    let channel = bot.group(Discord);
    overhear(&bot, group, "leeks").await;
    overhear(&bot, channel, "kale").await;
    let [listed] = bot.results_of(bot.owner(Telegram), [Step::call("sessions_list", "{}")]).await;
    let rooms = [(group, format!("Group{}", group.chat)), (channel, "#general (Garden)".into())];
    for (seat, name) in rooms {
        assert_has(&listed, &[&format!("{} \"{name}\"", key_of(seat))]);
    }
}
