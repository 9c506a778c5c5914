//! `pinchbot prompt --turn` shows a past request as it was sent.

use super::*;

#[tokio::test]
async fn a_past_turn_is_byte_for_byte_what_the_model_got_whatever_came_later() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().protocol(protocol).start().await;
        let owner = bot.owner(Telegram);
        let mut past = Vec::new();
        past.push(
            delivered(&bot, owner, bot.turn_with(owner, "hello 你好", [read("SOUL.md").reasoning("Hm.")]).await).await,
        );
        bot.write("workspace/SOUL.md", "Be grand.");
        owner_says(&bot, owner, "/reasoning on", "easoning").await;
        past.push(delivered(&bot, owner, bot.turn_with(owner, "/think high and now?", []).await).await);

        let cue = cue();
        bot.send_file(owner, &cue, Sort::Photo, "plot.png", picture(4, 4));
        let request = bot.model.wait_for(&cue).await;
        assert_eq!(request.pictures.len(), 1);
        past.push(delivered(&bot, owner, vec![request]).await);

        // The bot tries a refused request again in smaller forms before it gives up.
        let cue = bot.ask(owner, vec![refused(); 4]);
        past.push((comes_to(&bot, owner, "failed", "").await, bot.model.requests_for(&cue).pop().unwrap()));
        owner_says(&bot, owner, "/new", "kettle").await;
        bot.turn(owner, "afresh").await;
        for (entry, request) in &past {
            assert_sent(&bot, entry, request).await;
        }
        let shown = bot.cli(&["prompt", "--turn", &past[0].0["id"].to_string()]).await.success();
        assert_in_order(&shown, &["=== system, for fake/", "hello 你好", "=== assistant ===\nread", "=== result ==="]);
    }
}

#[tokio::test]
async fn a_past_turn_that_fell_back_to_a_model_without_tools_is_shown_as_it_was_sent() {
    let chain = json!({"primary": format!("fake/{DOWN_MODEL}"), "fallbacks": [format!("fake/{NO_TOOLS_MODEL}")]});
    let bot = Bot::builder().defaults(json!({"model": chain})).start().await;
    let owner = bot.owner(Telegram);
    let (entry, request) = delivered(&bot, owner, bot.turn_with(owner, "hello", []).await).await;
    assert!(request.model() == NO_TOOLS_MODEL && request.tool_names().is_empty());
    assert_sent(&bot, &entry, &request).await;
}

#[tokio::test]
async fn a_past_turn_that_was_cut_to_fit_is_shown_as_it_was_sent() {
    let builder = Bot::builder().defaults(json!({"contextTokens": 6000}));
    let bot = builder.file("long.md", "word ".repeat(6000)).start().await;
    let owner = bot.owner(Telegram);
    let (entry, request) =
        delivered(&bot, owner, bot.turn_with(owner, "read", [read("long.md"), read("long.md")]).await).await;
    assert_has(&request.raw, &["truncated"]);
    assert_sent(&bot, &entry, &request).await;
}

#[tokio::test]
async fn a_past_turn_says_when_it_can_no_longer_be_shown_as_it_was_sent() {
    let mut bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let (entry, _) = delivered(&bot, owner, bot.turn_with(owner, "hello", []).await).await;
    bot.kill();
    bot.configure(json!({"models": {"providers": {"fake": {"api": "anthropic-messages"}}}}));
    let output = bot.cli(&["prompt", "--turn", &entry["id"].to_string(), "--json"]).await;
    assert_has(&output.stderr, &["differs from what was sent"]);
}

#[tokio::test]
async fn messages_that_share_a_turn_share_its_record() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(owner, [Step::text("First.").held(&hold)])).await;
    bot.say(owner, "one more thing");
    let cue = bot.ask(owner, ["Both."]);
    bot.telegram.wait_until_confirmed().await;
    hold.release();
    comes_to(&bot, owner, "delivered", "").await;
    let entries = report(&bot, "why").await;
    assert_eq!(entries[0]["turn"], entries[1]["id"]);
    assert_sent(&bot, &entries[0], &bot.model.requests_for(&cue)[0]).await;
}
