//! What a webhook takes, and what it refuses.

use futures::future::join_all;

use super::*;
use crate::harness::{
    Database,
    webhooks::{Webhooks, status_of},
};

async fn stored(bot: &Bot) -> i64 {
    bot.count_rows("SELECT count(*) FROM inbox").await
}

#[tokio::test]
async fn nothing_listens_without_a_webhook() {
    let bot = Bot::builder().config(json!({"webhooks": {"listen": "127.0.0.1:0"}})).start().await;
    assert_lacks(&bot.log(), &[Webhooks::ANNOUNCEMENT]);
}

#[tokio::test]
async fn only_the_webhooks_own_token_in_a_header_is_let_in() {
    let bot = Bot::builder().webhook("door", json!({})).webhook("tank", json!({})).start().await;
    let webhooks = bot.webhooks().await;
    let bare = || webhooks.without_token("door", "Open");
    let token = token_of("door");
    let wrong = [
        bare(),
        bare().bearer_auth(""),
        bare().bearer_auth(token_of("tank")),
        bare().bearer_auth(format!("{token}x")),
        bare().query(&[("token", &token)]),
        bare().header("x-hub-signature-256", "sha256="),
    ];
    assert_eq!(join_all(wrong.map(status_of)).await, [401; 6]);
    assert_eq!(webhooks.send("gate", "Open").await, 404);
    assert_eq!(stored(&bot).await, 0);

    let right = [
        bare().bearer_auth(&token),
        bare().header("x-openclaw-token", &token),
        bare().header("x-gitlab-token", &token),
    ];
    assert_eq!(join_all(right.map(status_of)).await, [202; 3]);
}

#[tokio::test]
async fn githubs_signature_holds_for_its_own_body_only() {
    // The example in GitHub's guide to validating deliveries.
    let signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
    let bot = Bot::builder().webhook("repo", json!({"token": "It's a Secret to Everybody"})).start().await;
    let webhooks = bot.webhooks().await;
    for (body, status) in [("Hello, World?", 401), ("Hello, World!", 202), ("Hello, World!", 200)] {
        let request = webhooks.without_token("repo", body).header("x-hub-signature-256", signature);
        assert_eq!(status_of(request.header("x-github-delivery", "72d3162e")).await, status, "{body}");
    }
}

#[tokio::test]
async fn a_body_that_is_too_large_or_unreadable_is_refused_with_the_reason() {
    let builder = Bot::builder().webhook("door", json!({"maxBodyBytes": 10}));
    let bot = builder.webhook("builds", json!({"template": "{{state}}"})).start().await;
    let webhooks = bot.webhooks().await;
    let cases = [
        (webhooks.request("door", "0123456789a"), 413, "at most 10 bytes"),
        (webhooks.request("door", b"\xff\xfe"), 400, "UTF-8"),
        (webhooks.request("door", " "), 400, "no text"),
        (webhooks.request("door", "Open").header("idempotency-key", "k".repeat(201)), 400, "too long"),
        (webhooks.request("builds", "state=red"), 400, "not JSON"),
    ];
    for (request, status, reason) in cases {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), status, "{reason}");
        assert_has(&response.text().await.unwrap(), &[reason]);
    }
    assert_eq!(stored(&bot).await, 0);
    assert_eq!(webhooks.send("door", "012345678\0").await, 202);
    bot.wait_for_text(bot.owner(Telegram), "012345678").await;
}

#[tokio::test]
async fn a_long_text_is_cut_with_a_mark() {
    let bot = Bot::builder().webhook("log", json!({})).start().await;
    bot.webhooks().await.send("log", &format!("first {} last", "語 ".repeat(20_000))).await;
    assert_in_order(&bot.wait_for_text(bot.owner(Telegram), "first").await, &["first", "left out", "last"]);
}

#[tokio::test]
async fn the_rate_limit_is_one_webhooks_own_and_spares_a_retry() {
    let bot = Bot::builder().webhook("door", json!({"eventsPerMinute": 2})).webhook("tank", json!({})).start().await;
    let webhooks = bot.webhooks().await;
    status_of(webhooks.without_token("door", "Not counted")).await;
    for (name, id, status) in
        [("door", "1", 202), ("door", "2", 202), ("door", "3", 429), ("door", "1", 200), ("tank", "1", 202)]
    {
        assert_eq!(webhooks.deliver(name, id, "Open").await, status, "{name} {id}");
    }
    assert_eq!(webhooks.request("door", "Open").send().await.unwrap().headers()["retry-after"], "60");
    assert_eq!(stored(&bot).await, 3);
}

#[tokio::test]
async fn an_event_that_finds_the_queue_full_is_taken_when_it_is_sent_again() {
    let limits = json!({"limits": {"waitingMessages": 1}});
    let bot = Bot::builder().config(limits).webhook("mail", json!({"prompt": PROMPT})).start().await;
    let webhooks = bot.webhooks().await;
    let hold = pinchbot_fakes::model::Hold::new();
    event(&bot, "mail", [Step::text("NO_REPLY").held(&hold)]).await;
    assert_eq!(webhooks.deliver("mail", "2", "Second").await, 429);
    hold.release();
    bot.wait_until_at_rest().await;
    assert_eq!(webhooks.deliver("mail", "2", "Second").await, 202);
}

#[tokio::test]
async fn retries_that_reach_two_nodes_at_once_are_delivered_once() {
    let Some(database) = Database::postgres().await else { return };
    let bot = Bot::builder().on_database(database).webhook("door", json!({})).start().await;
    let node = bot.add_node().await;
    let nodes = [bot.webhooks().await, Webhooks::at(&node.wait_for_log(Webhooks::ANNOUNCEMENT).await)];
    let mut statuses = join_all(nodes.iter().cycle().take(6).map(|it| it.deliver("door", "d-1", "Open"))).await;
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 200, 200, 200, 200, 202]);
    bot.wait_until_at_rest().await;
    assert_eq!(bot.count(bot.owner(Telegram), "Open"), 1);
}

#[tokio::test]
async fn a_webhook_that_is_set_up_wrongly_stops_the_start() {
    let cases = [
        (json!({"token": null}), "at least 16 characters"),
        (json!({"token": "short"}), "at least 16 characters"),
        (json!({"token": "${NOT_SET}"}), "NOT_SET is not set"),
        (json!({"to": 5}), "need a platform"),
        (json!({"channel": "slack"}), "no such platform"),
        (json!({"channel": "telegram", "to": "@family"}), "a chat's id"),
        (json!({"promt": PROMPT}), "`prompt`"),
        (json!({"model": "nowhere/model"}), "nowhere"),
    ];
    for (settings, reason) in cases {
        let mut bot = Bot::builder().on_sqlite().webhook("door", settings).build().await;
        bot.spawn();
        assert!(!bot.wait_for_exit().await.success());
        assert_has(&bot.log(), &["webhooks", reason]);
    }
}
