//! `pinchbot status`, `sessions` and `send`, and what all commands share.

use pinchbot_fakes::{
    model::{Hold, KEY, Step},
    telegram::{Fault, HANDLE},
};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder, MODEL, OWNER,
        Platform::{self, Discord, Telegram},
        media::picture,
        workspace::skill,
    },
    support::*,
};

#[tokio::test]
async fn status_shows_whether_the_bot_runs_and_all_that_waits() {
    let (zone, _) = far_zone();
    let mut bot = Bot::builder().defaults(json!({"userTimezone": zone})).build().await;
    assert_has(
        &bot.cli(&["status"]).await.success(),
        &["not running", &format!("main: fake/{MODEL}"), "telegram: offline"],
    );
    bot.start().await;
    let owner = bot.owner(Telegram);
    let hold = Hold::new();
    bot.turn(owner, "hello").await;
    let code = code_in(&bot.answer_to(bot.guest(Telegram), "hello").await, 8);
    bot.wait_for_text(owner, "wants to talk").await;
    bot.model.wait_for(&bot.ask(owner, [Step::text("Late.").held(&hold)])).await;
    report(&bot, "cron add --every 2d --text Later").await;
    report(&bot, "cron add --every 1d --text Sooner").await;
    until(&bot, "status", |status| status["accounts"][0]["connection"]["state"] == "connected").await;
    let shown = bot.cli(&["status"]).await.success();
    assert_in_order(&shown, &["is running", "connected", HANDLE, "1 to answer", "Sooner", "Later", "calls 1", &code]);

    bot.kill();
    let status = until(&bot, "status", |status| status["running"] == false).await;
    assert_eq!(status["accounts"].as_array().unwrap().len(), 1);
    assert_eq!(status["accounts"][0]["connection"]["state"], "offline");
    assert_eq!((&status["inbox"]["waiting"], &status["approvals"][0]["code"]), (&json!(1), &json!(code)));
}

#[tokio::test]
async fn sessions_are_listed_shown_and_reset_without_a_word_to_the_chat() {
    let (zone, note) = far_zone();
    let bot = Bot::builder().open().defaults(json!({"userTimezone": zone})).start().await;
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    let hold = Hold::new();
    assert_eq!(report(&bot, "sessions").await, json!([]));
    bot.turn_with(owner, "the shed code", [read("SOUL.md")]).await;
    bot.turn(group, "the picnic").await;
    bot.say(group, "lovely weather");
    until(&bot, "why", |entries| entries[0]["text"] == "lovely weather").await;
    let key = format!("main:telegram-{}", group.chat);
    assert_in_order(&bot.cli(&["sessions"]).await.success(), &[&key, "main:main"]);
    assert_in_order(&bot.cli(&["sessions", "show"]).await.success(), &["the shed code", "read {", "Done"]);
    assert_eq!(report(&bot, &format!("sessions show {key} -n 1")).await[0]["role"], "assistant");
    assert_has(&bot.cli(&["sessions", "reset", "main:nowhere"]).await.failure(), &["no session"]);

    report(&bot, &format!("sessions reset {key}")).await;
    assert_lacks(&bot.turn(group, "afresh").await.raw, &["picnic", "lovely weather"]);
    assert_eq!(bot.texts(group).len(), 2);

    bot.model.wait_for(&bot.ask(owner, [Step::text("Late.").held(&hold)])).await;
    assert_has(&bot.cli(&["sessions", "reset", "main"]).await.failure(), &["nothing was reset", "waiting"]);
    hold.release();
    bot.wait_for_text(owner, "Late.").await;
    report(&bot, "sessions reset main").await;
    assert_has(&bot.read(&format!("workspace/{note}")), &["the shed code"]);
    assert!(bot.turn(owner, "afresh").await.assistant_texts().is_empty());
}

#[tokio::test]
async fn a_text_and_files_reach_the_owner_or_a_named_chat_with_no_model() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    let owner = bot.owner(Telegram);
    let channel = bot.group(Discord);
    assert_has(&bot.cli(&["send", "**Done** 完成"]).await.success(), &["Delivered"]);
    assert_eq!(bot.texts(owner), ["Done 完成"]);
    bot.cli_with_input(&["send", "--to", "discord"], &format!("Piped {KEY}\n")).await.success();
    assert_has(&bot.texts(bot.owner(Discord))[0], &["Piped", "secret"]);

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
async fn what_cannot_go_now_is_queued_and_a_refusal_fails() {
    let mut bot = Bot::builder().build().await;
    let owner = bot.owner(Telegram);
    let slow = bot.group(Telegram);
    let closed = bot.group(Telegram);
    bot.write("minutes.txt", "as it was");
    assert_has(&bot.cli(&["send", "Later", "--file", "home/minutes.txt"]).await.success(), &["Queued", "not running"]);
    bot.write("minutes.txt", "changed");
    bot.start().await;
    bot.wait_for_shown(owner, 2).await;
    assert_eq!(bot.uploads(owner), [b"as it was"]);

    bot.telegram.fail_always("sendMessage", Some(closed.chat), Fault::Refuse(400, "Bad Request: chat not found"));
    let error = bot.cli(&["send", "Hello", "--to", &format!("telegram:{}", closed.chat)]).await.failure();
    assert_has(&error, &["Telegram did not take it"]);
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

#[tokio::test]
async fn an_owner_by_claim_is_found_too() {
    let bot = Bot::builder().config(json!({"commands": null})).start().await;
    let owner = bot.guest(Telegram);
    bot.answer_to(owner, bot.wait_for_log("/start ").await.trim()).await;
    assert_eq!(report(&bot, "send Hello").await["to"], format!("telegram:user:{}", owner.sender));
    assert_eq!(report(&bot, "status").await["accounts"][0]["owners"], json!([owner.sender.to_string()]));
}

async fn with_a_past(builder: Builder) -> (Bot, String) {
    let bot = builder.skill("trains", "").start().await;
    bot.turn_with(bot.owner(Telegram), "note it", [write("list.md", "eggs\n")]).await;
    let code = code_in(&bot.answer_to(bot.guest(Telegram), "hello").await, 8);
    assert_eq!(report(&bot, "cron add --every 1d --text Bins").await["id"], 1);
    (bot, code)
}

#[tokio::test]
async fn each_command_has_json_for_scripts() {
    let (bot, code) = with_a_past(Bot::builder()).await;
    bot.write("more/maps/SKILL.md", skill("maps", ""));
    let cases: [(&str, &str, Value); 14] = [
        ("cron", "/0/text", "Bins".into()),
        ("cron update 1 --enabled false", "/paused", true.into()),
        ("cron list 1", "/runs", json!([])),
        ("cron remove 1", "/removed", 1.into()),
        ("pairing", "/0/code", code.clone().into()),
        (&format!("pairing approve {code}"), "/allowed", true.into()),
        ("workspace", "/0/path", "list.md".into()),
        ("workspace undo", "/undone", true.into()),
        ("workspace log 1", "/undone", true.into()),
        ("skills", "/0/name", "trains".into()),
        ("skills check trains", "/0/state", "ready".into()),
        ("skills install home/more", "/0/name", "maps".into()),
        ("usage", "/cause/chat/calls", 2.into()),
        ("status", "/accounts/0/owners/0", OWNER.to_string().into()),
    ];
    for (command, pointer, expected) in cases {
        assert_eq!(report(&bot, command).await.pointer(pointer), Some(&expected), "{command}");
    }
}

#[tokio::test]
async fn colour_shows_where_it_is_wanted_and_never_in_json_or_a_plain_pipe() {
    for is_forced in [true, false] {
        let (bot, _) = with_a_past(Bot::builder().env("CLICOLOR_FORCE", if is_forced { "1" } else { "0" })).await;
        for command in ["cron", "pairing", "workspace", "skills", "usage", "prompt", "why", "status", "sessions"] {
            assert_eq!(bot.cli(&[command]).await.success().contains("\u{1b}["), is_forced, "{command}");
            assert_lacks(&report(&bot, command).await.to_string(), &["\\u001b"]);
        }
    }
}

#[tokio::test]
async fn a_line_that_a_turn_logs_names_its_session_and_its_message() {
    for format in ["text", "json"] {
        let bot = Bot::builder().env("PINCHBOT_LOG_FORMAT", format).start().await;
        bot.model.script("hello", [refused()]);
        let id = bot.say(bot.owner(Telegram), "hello");
        assert_has(&bot.wait_for_log("HTTP 400").await, &["main:main", &format!("\"{id}\"")]);
    }
}
