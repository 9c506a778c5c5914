//! The config's hooks. A hook's standard error is the bot's, so these write there and the tests wait on the log.

use pinchbot_fakes::{model::Step, telegram};
use serde_json::{Value, json};

use crate::{
    harness::{Bot, OWNER, Platform::Telegram},
    support::*,
};

const ECHO: &str = r#"read -r input; printf '%s\n' "hook $PINCHBOT_EVENT $input" >&2"#;

async fn input_of(bot: &Bot, event: &str) -> Value {
    let prefix = format!("hook {event} ");
    let input: Value = serde_json::from_str(bot.wait_for_log(&prefix).await.strip_prefix(&prefix).unwrap()).unwrap();
    assert_eq!(input["event"], event);
    input
}

async fn with_echoing_hooks() -> Bot {
    let hooks = json!({"start": ECHO, "reset": ECHO, "compaction": ECHO, "messageSent": ECHO});
    Bot::builder().config(json!({"hooks": hooks})).start().await
}

#[tokio::test]
async fn the_start_hook_runs_at_the_start() {
    let bot = with_echoing_hooks().await;
    input_of(&bot, "start").await;
}

#[tokio::test]
async fn the_message_hook_gets_what_was_sent_as_data() {
    const ANSWER: &str = "It's $(echo run); \"quoted\"";
    let bot = with_echoing_hooks().await;
    let owner = bot.owner(Telegram);
    bot.ask(owner, [Step::text(ANSWER)]);
    let sent = bot.telegram.wait_for_text(owner.chat, ANSWER).await;
    let input = input_of(&bot, "messageSent").await;
    assert_eq!([&input["text"], &input["account"], &input["message"]], [ANSWER, "telegram", &sent.id.to_string()]);
    assert_has(&input["to"].to_string(), &[&OWNER.to_string()]);
}

#[tokio::test]
async fn the_compaction_and_reset_hooks_are_told_the_session() {
    let bot = with_echoing_hooks().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "hello").await;
    for (command, event) in [("/compact", "compaction"), ("/new", "reset")] {
        assert_lacks(&bot.log(), &[&format!("hook {event}")]);
        bot.answer_to(owner, command).await;
        let input = input_of(&bot, event).await;
        assert!(input["agent"] == "main" && input["session"].is_string(), "{input}");
    }
}

#[tokio::test]
async fn a_hook_runs_in_the_home_folder_without_the_secrets() {
    let hook = r#"test -f pinchbot.json && echo "hook sees [$PLAIN] [${MY_TOKEN:+a token}]" >&2"#;
    let config = json!({"hooks": {"start": hook}, "channels": {"telegram": {"botToken": "${MY_TOKEN}"}}});
    let bot = Bot::builder().config(config).env("MY_TOKEN", telegram::TOKEN).env("PLAIN", "kept").start().await;
    assert_eq!(bot.wait_for_log("hook sees").await, "hook sees [kept] []");
}

const UNTIL_THE_BOT_ENDS: &str = "while kill -0 $PPID 2>/dev/null; do sleep 1; done";

#[tokio::test]
async fn a_hook_that_fails_or_hangs_holds_nothing_up() {
    let hooks = json!({"start": "exit 3", "reset": UNTIL_THE_BOT_ENDS, "messageSent": UNTIL_THE_BOT_ENDS, "timeoutSeconds": 600});
    let bot = Bot::builder().config(json!({"hooks": hooks})).start().await;
    assert_has(&bot.wait_for_log("hooks.start failed").await, &["status: 3"]);
    bot.answer_to(bot.owner(Telegram), "/new").await;
    bot.turn(bot.owner(Telegram), "hello").await;
}

#[tokio::test]
async fn a_hook_that_takes_too_long_is_logged() {
    let hooks = json!({"start": UNTIL_THE_BOT_ENDS, "timeoutSeconds": 1});
    let bot = Bot::builder().config(json!({"hooks": hooks})).start().await;
    assert_has(&bot.wait_for_log("hooks.start failed").await, &["too long"]);
}
