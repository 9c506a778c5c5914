//! `pinchbot send`.

use super::*;

#[tokio::test]
async fn a_text_reaches_the_owner_with_no_model() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    let owner = bot.owner(Telegram);
    assert_has(&bot.cli(&["send", "**Done** 完成"]).await.success(), &["Delivered"]);
    assert_eq!(bot.texts(owner), ["Done 完成"]);
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_piped_text_is_sent_with_its_secrets_masked() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    bot.cli_with_input(&["send", "--to", "discord"], &format!("Piped {KEY}\n")).await.success();
    assert_has(&bot.texts(bot.owner(Discord))[0], &["Piped", "secret"]);
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn files_reach_a_named_chat_with_no_model() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    let channel = bot.group(Discord);
    bot.write("plot.png", picture(2, 2));
    bot.write("minutes.txt", "three beds dug");
    let sent = report(
        &bot,
        &format!("send Minutes --to discord:{} --file home/plot.png --file home/minutes.txt", channel.chat),
    )
    .await;
    assert_eq!((&sent["state"], sent["messages"].as_array().unwrap().len()), (&json!("delivered"), 3));
    assert_eq!(bot.uploads(channel), [picture(2, 2), b"three beds dug".to_vec()]);
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn what_is_sent_while_the_bot_is_down_goes_out_later_as_it_was() {
    let mut bot = Bot::builder().build().await;
    let owner = bot.owner(Telegram);
    bot.write("minutes.txt", "as it was");
    assert_has(&bot.cli(&["send", "Later", "--file", "home/minutes.txt"]).await.success(), &["Queued", "not running"]);
    bot.write("minutes.txt", "changed");
    bot.start().await;
    bot.wait_for_shown(owner, 2).await;
    assert_eq!(bot.uploads(owner), [b"as it was"]);
}

#[tokio::test]
async fn a_send_that_the_platform_refuses_fails() {
    let bot = Bot::builder().start().await;
    let closed = bot.group(Telegram);
    bot.telegram.fail_always("sendMessage", Some(closed.chat), Fault::Refuse(400, "Bad Request: chat not found"));
    let error = bot.cli(&["send", "Hello", "--to", &format!("telegram:{}", closed.chat)]).await.failure();
    assert_has(&error, &["Telegram did not take it"]);
}

#[tokio::test]
async fn a_send_that_the_platform_delays_is_reported_as_queued() {
    let bot = Bot::builder().start().await;
    let slow = bot.group(Telegram);
    bot.telegram.fail_always("sendMessage", Some(slow.chat), Fault::RateLimit(300));
    let sent = report(&bot, &format!("send Hello --wait 0 --to telegram:{}", slow.chat)).await;
    assert_eq!((&sent["state"], &sent["running"]), (&json!("queued"), &json!(true)));
}

#[tokio::test]
async fn a_send_that_cannot_work_is_refused_and_queues_nothing() {
    let mut bot = Bot::builder().config(json!({"limits": {"uploadBytes": 100}})).build().await;
    bot.write("large.txt", [b'a'; 101]);
    bot.write("key.txt", KEY);
    let cases = [
        ("Hi --to slack:1", String::new(), "no account slack"),
        ("Hi --to discord:1", String::new(), "no token"),
        ("Hi --to telegram:@sam", String::new(), "telegram:-100123"),
        ("Hi --file absent.txt", String::new(), "absent.txt"),
        ("Hi --file home", String::new(), "not a file"),
        ("Hi --file home/large.txt", String::new(), "over the limit"),
        ("Hi --file home/key.txt", String::new(), "keys or tokens"),
        ("-", " \n".into(), "nothing to send"),
        ("-", "a".repeat(70_000), "--file"),
    ];
    for (arguments, input, cause) in cases {
        let arguments: Vec<_> = ["send"].into_iter().chain(arguments.split(' ')).collect();
        assert_has(&bot.cli_with_input(&arguments, &input).await.failure(), &[cause]);
    }
    bot.configure(json!({"commands": null}));
    assert_has(&bot.cli(&["send", "Hi"]).await.failure(), &["no one has claimed"]);
    assert_eq!(report(&bot, "status").await["outbox"]["waiting"], 0);
}
