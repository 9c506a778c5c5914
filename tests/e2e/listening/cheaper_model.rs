//! `listenModel`, which decides whether a look goes to the chat's own model.

use super::*;
use crate::harness::{MODEL, workspace::SOUL};

async fn with_a_cheaper_model() -> (Bot, [Seat; 2]) {
    let bot = Bot::builder().on(Platform::ALL).open().defaults(json!({"listenModel": "fake/cheap"})).start().await;
    let rooms = [listening(&bot, Telegram).await, listening(&bot, Discord).await];
    (bot, rooms)
}

#[tokio::test]
async fn its_no_costs_one_small_request() {
    let (bot, rooms) = with_a_cheaper_model().await;
    let cues = chat(&bot, &rooms, "No, they are fine.");
    wait_for_looks(&bot, &cues).await;
    for (room, cue) in rooms.into_iter().zip(&cues) {
        let requests = bot.model.requests_for(cue);
        assert_eq!(Vec::from_iter(requests.iter().map(|it| it.model())), ["cheap"]);
        assert!(requests[0].listed_tools().is_empty() && !requests[0].contains(SOUL));
        assert_eq!(bot.texts(room).len(), 1);
    }
    bot.wait_until_at_rest().await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM usage WHERE model = 'fake/cheap' AND chat LIKE 'main:%'").await, 2);
}

#[tokio::test]
async fn after_its_no_the_next_turn_still_hears_the_chatter() {
    let (bot, rooms) = with_a_cheaper_model().await;
    let cues = chat(&bot, &rooms, "No, they are fine.");
    wait_for_looks(&bot, &cues).await;
    for (room, cue) in rooms.into_iter().zip(&cues) {
        assert_has(bot.turn(room, "hello").await.newest_user_text(), &[cue]);
    }
}

#[tokio::test]
async fn its_yes_or_its_failure_leaves_the_answer_to_the_chats_own_model() {
    let (bot, rooms) = with_a_cheaper_model().await;
    for (room, decision) in rooms.into_iter().zip([Step::text("**Yes.**"), refused()]) {
        let cue = cue();
        bot.model.script(&cue, [decision, "Sow them in March.".into()]);
        bot.say(room, &cue);
        bot.wait_for_text(room, "Sow them in March.").await;
        assert_eq!(bot.model.requests_for(&cue).pop().unwrap().model(), MODEL);
    }
}

#[tokio::test]
async fn it_is_shown_what_is_new_and_a_little_of_what_came_before() {
    let (bot, [room, _]) = with_a_cheaper_model().await;
    (0..10).for_each(|number| _ = bot.say(room, &format!("leeks {number}")));
    wait_for_looks(&bot, &chat(&bot, &[room], "NO_REPLY")).await;
    let_a_minute_pass(&bot).await;
    let request = bot.model.wait_for(&chat(&bot, &[room], "NO_REPLY")[0]).await;
    assert_has(request.newest_user_text(), &["leeks 7"]);
    assert_lacks(request.newest_user_text(), &["leeks 6"]);
}
