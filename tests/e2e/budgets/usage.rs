//! The usage figures.

use super::*;
use crate::polls::name_of;

/// Makes eight model calls: five in the owner's chat, and one each for a job, a subagent and a group.
/// Returns the group and its request too.
async fn after_eight_calls() -> (Bot, Seat, Arc<Seen>) {
    let bot = with_limits(Bot::builder(), json!({})).config(priced()).start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram).by(OWNER);
    bot.model.script("Forecast", ["Rain."]);
    bot.model.script(REPORT, ["Counted."]);
    let job = add(json!({"every": "1d", "prompt": "Forecast", "model": "fake/large"}));
    bot.turn_with(owner, "go", [job, act("run", 1), spawn("Count.")]).await;
    bot.wait_for_text(owner, "Rain.").await;
    bot.wait_for_text(owner, "Counted.").await;
    let request = bot.turn(group, "hello").await;
    (bot, group, request)
}

#[tokio::test]
async fn usage_is_shown_by_day_chat_model_and_cause() {
    let (bot, group, request) = after_eight_calls().await;
    let figures = usage(&bot).await;
    let room = format!("main:telegram-{}", group.chat);
    let input = request.raw.len() / 4;
    assert_eq!(
        figures["chat"][&room],
        json!({"calls": 1, "input": input, "cached": input / 2, "output": 10, "cost": 10.0})
    );
    assert_eq!(["chat", "job", "subagent"].map(|cause| figures["cause"][cause]["calls"].clone()), [6, 1, 1]);
    assert_eq!(["fake/scripted", "fake/large"].map(|model| figures["model"][model]["cost"].clone()), [70.0, 0.0]);
    let today = far_zone().1.replace("memory/", "").replace(".md", "");
    assert_eq!(figures["day"][&today]["calls"], 8);
    assert_has(&bot.cli(&["usage"]).await.success(), &[&today, &room, "subagent", "70.0000"]);
}

#[tokio::test]
async fn the_usage_command_shows_all_chats_to_the_owner_and_a_room_only_its_own() {
    let (bot, group, _) = after_eight_calls().await;
    let owner = bot.owner(Telegram);
    let room = format!("“Group{}”", group.chat);
    assert_has(&bot.answer_to(owner, "/usage").await, &["7 calls", "All chats", "8 calls", "$70.0000", &room]);
    let in_room = bot.answer_to(group, "/usage").await;
    assert_has(&in_room, &["1 call,", "$10.0000"]);
    assert_lacks(&in_room, &["All chats", "main:main", "fake/large"]);
}

#[tokio::test]
async fn only_the_owner_sees_usage_by_person_with_their_names() {
    let bot = with_limits(Bot::builder(), json!({})).on([Telegram, Discord]).config(priced()).start().await;
    let ann = bot.group(Telegram);
    let bob = bot.group(Discord);
    for seat in [ann, bot.group(Telegram).by(ann.sender), bob, bot.owner(Telegram)] {
        bot.turn(seat, "hello").await;
    }
    let [anns_name, bobs_name] = [ann, bob].map(|seat| name_of(seat).replace('"', ""));
    let by_person = &usage(&bot).await["person"];
    assert_eq!(by_person.as_object().unwrap().len(), 2);
    assert_eq!(by_person[format!("telegram:{}", ann.sender)]["cost"], 20.0);
    assert_in_order(&bot.cli(&["usage", "--by", "person"]).await.success(), &[&anns_name, &bobs_name]);
    assert_in_order(&bot.answer_to(bot.owner(Telegram), "/usage").await, &["by person", &anns_name, &bobs_name]);

    let in_room = bot.answer_to(bob.by(OWNER), "/usage").await;
    assert!(in_room.contains(&bobs_name) && !in_room.contains(&anns_name), "{in_room}");
    assert_lacks(&bot.answer_to(bob, "/usage").await, &["by person"]);
}
