//! Once the provider's cache is cold, old results, pictures and chatter give way to notes.

use pinchbot_fakes::model::{Protocol, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot, Builder,
        Platform::Telegram,
        Seat,
        media::{Sort, picture},
    },
    support::*,
};

const MIDDLE: &str = "the middle of the plan";

fn with_a_plan() -> Builder {
    Bot::builder().open().file("plan.md", format!("{0}{MIDDLE}\n{0}", "Dig and sow.\n".repeat(300)))
}

async fn read_the_plan(bot: &Bot) -> Seat {
    let owner = bot.owner(Telegram);
    bot.turn_with(owner, "about the north bed", [read("plan.md").reasoning("Let me look.")]).await;
    owner
}

async fn send_photo(bot: &Bot, seat: Seat, width: u32) {
    let earlier = bot.texts(seat).len();
    bot.send_file(seat, "look", Sort::Photo, "photo.png", picture(width, 20));
    bot.wait_for_shown(seat, earlier + 1).await;
}

#[tokio::test]
async fn after_a_pause_a_result_is_a_note_and_the_talk_is_whole() {
    for protocol in Protocol::ALL {
        let bot = with_a_plan().protocol(protocol).start().await;
        let owner = read_the_plan(&bot).await;
        bot.pause(90).await;
        let request = bot.turn(owner, "and now?").await;
        assert_in_order(&request.raw, &["about the north bed", "plan.md", "bytes not shown", "Done", "and now?"]);
        assert_lacks(&request.raw, &[MIDDLE]);
        assert_nothing_refused(&bot);
    }
}

#[tokio::test]
async fn while_the_cache_is_warm_each_request_extends_the_last() {
    let bot = with_a_plan().start().await;
    let owner = read_the_plan(&bot).await;
    let before = bot.turn(owner, "one").await;
    bot.pause_unnoticed(4).await;
    assert!(bot.turn(owner, "two").await.extends(&before) && before.contains(MIDDLE));
}

#[tokio::test]
async fn a_short_pause_leaves_the_last_exchange_its_result() {
    let bot = with_a_plan().start().await;
    let owner = read_the_plan(&bot).await;
    bot.pause(10).await;
    assert!(bot.turn(owner, "and its middle?").await.contains(MIDDLE));
    bot.pause(10).await;
    assert!(!bot.turn(owner, "something else").await.contains(MIDDLE));
}

#[tokio::test]
async fn a_pause_changes_nothing_where_pruning_is_off_or_the_cache_lasts() {
    for pruning in [json!({"mode": "off"}), json!({"ttl": "2h"})] {
        let bot = with_a_plan().defaults(json!({"contextPruning": pruning})).start().await;
        let owner = read_the_plan(&bot).await;
        bot.pause(90).await;
        assert!(bot.turn(owner, "and now?").await.contains(MIDDLE), "{pruning}");
    }
}

#[tokio::test]
async fn a_long_text_that_the_model_wrote_to_a_file_is_cut_and_its_path_stays() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn_with(owner, "write it", [write("essay.md", &format!("{0}{MIDDLE}{0}", "word ".repeat(400)))]).await;
    bot.pause(90).await;
    let request = bot.turn(owner, "thanks").await;
    assert_has(&request.raw, &["essay.md", "characters left out"]);
    assert_lacks(&request.raw, &[MIDDLE]);
}

#[tokio::test]
async fn after_a_pause_old_chatter_is_a_count() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    for _ in 0..7 {
        bot.say(group, "lovely weather");
    }
    bot.turn(group, "the first question").await;
    bot.pause(90).await;
    let request = bot.turn(group, "the second question").await;
    assert_in_order(&request.raw, &["[7 overheard messages not shown]", "the first question", "the second question"]);
    assert_lacks(&request.raw, &["lovely weather"]);
}

#[tokio::test]
async fn after_a_pause_a_picture_is_a_note() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    send_photo(&bot, owner, 20).await;
    bot.pause(90).await;
    let request = bot.turn(owner, "hi").await;
    assert!(request.pictures.is_empty() && request.contains("picture not shown again"), "{}", request.raw);
}

#[tokio::test]
async fn in_one_long_sitting_only_the_latest_pictures_are_uploaded() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    for width in 20..28 {
        send_photo(&bot, owner, width).await;
    }
    let counts: Vec<_> = bot.model.requests().iter().map(|request| request.pictures.len()).collect();
    assert_eq!(counts, [1, 2, 3, 4, 5, 6, 2, 3]);
}

#[tokio::test]
async fn a_pruned_conversation_is_still_exposed() {
    let bot = with_a_plan().start().await;
    let owner = bot.owner(Telegram);
    bot.send_file(owner, "read this", Sort::Document, "letter.txt", "From a stranger.");
    bot.wait_for_shown(owner, 1).await;
    read_the_plan(&bot).await;
    bot.pause(90).await;
    bot.ask(owner, [Step::call("web_fetch", json!({"url": "http://made-up.invalid/7314"}))]);
    bot.wait_for_text(owner, "made-up.invalid").await;
}
