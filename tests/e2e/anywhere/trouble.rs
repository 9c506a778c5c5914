//! Calls that meet a slow model, an outage, a crash, or the end of their time.

use chrono::{TimeDelta, Utc};
use pinchbot_fakes::{discord, model::Hold, telegram};

use super::*;

fn expire(bot: &Bot, call: &Call) {
    match call {
        Call::Telegram { query } => bot.telegram.expire_guest_query(query),
        Call::Discord { interaction, .. } => bot.discord.lapse(*interaction),
    }
}

#[tokio::test]
async fn a_slow_answer_on_telegram_replaces_a_placeholder_also_after_a_crash() {
    let mut bot = started(Bot::builder()).await;
    let (call, _) = bot.call_with(bot.elsewhere(Telegram, OWNER), [Step::stall(), "Sow in March.".into()]);
    bot.wait_for_answer(&call, "…").await;
    let sent = "SELECT count(*) FROM outbox WHERE state = 'sent'";
    eventually("its receipt", async || bot.count_rows(sent).await == 1).await;
    expire(&bot, &call);
    bot.kill();
    bot.start().await;
    bot.wait_for_answer(&call, "Sow in March.").await;
    assert_eq!(bot.telegram.calls("answerGuestQuery").len(), 1);
}

#[tokio::test]
async fn a_call_on_discord_is_answered_after_a_crash() {
    let mut bot = started(Bot::builder()).await;
    let (call, cue) = bot.call_with(bot.elsewhere(Discord, OWNER), [Step::stall(), "Sow in March.".into()]);
    bot.model.wait_for(&cue).await;
    bot.discord.wait_for_calls("/callback", 1).await;
    bot.kill();
    bot.start().await;
    bot.wait_for_answer(&call, "Sow in March.").await;
    assert_eq!(bot.answers_to(&call).len(), 1);
}

#[tokio::test]
async fn a_call_hears_that_the_model_is_down_and_is_answered_when_it_is_back() {
    let mut bot = started(Bot::builder()).await;
    bot.model.otherwise(rate_limited());
    let calls = Platform::ALL.map(|platform| bot.call(bot.elsewhere(platform, OWNER), "when?"));
    for call in &calls {
        bot.wait_for_answer(call, PARKED).await;
    }
    bot.stop().await;
    bot.model.otherwise("Sow in March.");
    bot.run_sql("UPDATE inbox SET progress = NULL").await;
    bot.start().await;
    for call in &calls {
        bot.wait_for_answer(call, "Sow in March.").await;
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn an_answer_is_sent_again_after_a_fault_of_the_platform() {
    let bot = started(Bot::builder()).await;
    bot.telegram.fail_next("answerGuestQuery", None, telegram::Fault::Refuse(502, "Bad Gateway"));
    bot.discord.fail_next("PATCH /webhooks", discord::Fault::LostResponse);
    for platform in Platform::ALL {
        let (call, _) = bot.call_with(bot.elsewhere(platform, OWNER), ["Sow in March."]);
        bot.wait_for_answer(&call, "Sow in March.").await;
        bot.wait_until_at_rest().await;
        assert_eq!(bot.answers_to(&call).len(), 1);
    }
}

#[tokio::test]
async fn an_answer_that_is_too_late_goes_nowhere_else_and_why_says_so() {
    let bot = started(Bot::builder()).await;
    bot.telegram.fail_always("answerGuestQuery", None, telegram::Fault::Refuse(400, "Bad Request: query is too old"));
    for owner in Platform::ALL.map(|platform| bot.owner(platform)) {
        let hold = Hold::new();
        let (call, cue) = bot.call_with(owner, [Step::text("Sow in March.").held(&hold)]);
        bot.model.wait_for(&cue).await;
        expire(&bot, &call);
        hold.release();
        bot.wait_until_at_rest().await;
        assert_eq!(bot.count(owner, "March"), 0);
    }
    assert_eq!(bot.cli(&["why"]).await.success().matches("whose answer was not taken").count(), 2);
}

#[tokio::test]
async fn a_call_that_waited_out_the_bots_downtime_costs_no_model_call() {
    let bot = started(Bot::builder()).await;
    let long_ago = (Utc::now() - TimeDelta::hours(1)).timestamp();
    bot.telegram.message(fresh_group(), OWNER, "stale").with("date", long_ago).send_to_guest_bot();
    answered(&bot, bot.elsewhere(Telegram, OWNER)).await;
    assert_eq!(bot.model.requests().len(), 1);
    assert_has(&bot.cli(&["why"]).await.success(), &["came too late"]);
}

#[tokio::test]
async fn a_call_that_telegram_delivers_again_after_its_end_is_answered_once() {
    let bot = started(Bot::builder()).await;
    let message = bot.telegram.message(OWNER, OWNER, "when?").with("guest_query_id", "77").unheard();
    for kind in ["guest_message", "guest_message", "message"] {
        bot.telegram.push(json!({kind: message.json}));
        bot.telegram.wait_until_confirmed().await;
        bot.wait_until_at_rest().await;
    }
    assert_eq!(bot.model.requests().len(), 1);
    assert_nothing_private(&bot.model.requests()[0]);
}
