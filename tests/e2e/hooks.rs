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

#[tokio::test]
async fn each_hook_is_told_what_happened_and_a_chats_text_stays_data() {
    const ANSWER: &str = "It's $(echo run); \"quoted\"";
    let hooks = json!({"start": ECHO, "reset": ECHO, "compaction": ECHO, "messageSent": ECHO});
    let bot = Bot::builder().config(json!({"hooks": hooks})).start().await;
    let owner = bot.owner(Telegram);
    input_of(&bot, "start").await;

    bot.ask(owner, [Step::text(ANSWER)]);
    let sent = bot.telegram.wait_for_text(owner.chat, ANSWER).await;
    let input = input_of(&bot, "messageSent").await;
    assert_eq!([&input["text"], &input["account"], &input["message"]], [ANSWER, "telegram", &sent.id.to_string()]);
    assert_has(&input["to"].to_string(), &[&OWNER.to_string()]);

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

#[tokio::test]
async fn a_hook_that_fails_or_hangs_is_logged_and_holds_nothing_up() {
    const UNTIL_THE_BOT_ENDS: &str = "while kill -0 $PPID 2>/dev/null; do sleep 1; done";
    let hooks = json!({"start": "exit 3", "reset": UNTIL_THE_BOT_ENDS, "messageSent": UNTIL_THE_BOT_ENDS, "timeoutSeconds": 600});
    let mut bot = Bot::builder().config(json!({"hooks": hooks})).start().await;
    assert_has(&bot.wait_for_log("hooks.start failed").await, &["status: 3"]);
    bot.answer_to(bot.owner(Telegram), "/new").await;
    bot.turn(bot.owner(Telegram), "hello").await;

    bot.configure(json!({"hooks": {"start": UNTIL_THE_BOT_ENDS, "timeoutSeconds": 1}}));
    bot.restart().await;
    assert_has(&bot.wait_for_log("hooks.start failed").await, &["too long"]);
}
