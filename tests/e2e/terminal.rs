//! `pinchbot chat` and `pinchbot prompt`.

use pinchbot_fakes::{
    TEST_TIMEOUT,
    model::{DEFAULT_ANSWER, Hold, Protocol, Step},
};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    harness::{
        Bot,
        Platform::Telegram,
        workspace::{AGENTS, CANARIES, EMOJI, MEMORY_CANARY, SOUL, TOOLS_CANARY, USER_CANARY},
    },
    support::*,
};

#[tokio::test]
async fn chat_needs_no_token() {
    let bot = Bot::builder().on([]).build().await;
    bot.model.script("first", [write("list.md", "milk"), "One.".into()]);
    bot.model.script("second", ["Two."]);
    assert_eq!(bot.cli_with_input(&["chat"], "first\n\nsecond\n").await.success(), "One.\nTwo.\n");
    assert_eq!(bot.read("workspace/list.md"), "milk");
}

#[tokio::test]
async fn chat_remembers_between_runs() {
    let bot = Bot::builder().on([]).build().await;
    bot.chat("first\nsecond").await;
    assert_has(&bot.cli_with_input(&["chat"], "third").await.success(), &[DEFAULT_ANSWER]);
    assert_has(&bot.model.wait_for("third").await.raw, &["second", MEMORY_CANARY]);
}

#[tokio::test]
async fn chat_beside_the_running_bot_is_the_same_conversation() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.turn(owner, "from my phone").await;
    assert_has(&bot.cli_with_input(&["chat"], "from my desk\n").await.success(), &[DEFAULT_ANSWER]);
    assert_in_order(&bot.turn(owner, "on the train").await.raw, &["from my phone", "from my desk", "on the train"]);
    assert_eq!((bot.model.requests().len(), bot.texts(owner).len()), (3, 2));
}

#[tokio::test]
async fn chat_as_a_group_must_be_woken() {
    let bot = Bot::builder().start().await;
    bot.model.script("the code?", [read("MEMORY.md"), "No idea.".into()]);
    let shown = bot.cli_with_input(&["chat", "--group"], "nice weather\nWren, the code?\n").await.success();
    assert_in_order(&shown, &["not woken", EMOJI, "No idea."]);

    let requests = bot.model.requests();
    assert_eq!(requests.len(), 2);
    assert!(requests[1].contains("nice weather"));
}

#[tokio::test]
async fn chat_as_a_group_has_nothing_private() {
    let bot = Bot::builder().start().await;
    bot.model.script("the code?", [read("MEMORY.md"), "No idea.".into()]);
    bot.cli_with_input(&["chat", "--group"], "Wren, the code?\n").await.success();
    assert_nothing_private(&bot.model.requests()[1]);
}

#[tokio::test]
async fn with_no_key_the_preview_says_what_it_is_and_what_it_was_sent() {
    let bot = Bot::builder().on([]).config(json!({"agents": null, "models": null})).build().await;
    let private = bot.cli_with_input(&["chat"], "hello\n").await.success();
    assert_has(&private, &["not a real model", "SOUL.md", "MEMORY.md", "read", "Tokens"]);
    let shared = bot.cli_with_input(&["chat", "--group"], "Wren?\n").await.success();
    assert!(shared.contains("SOUL.md") && !shared.contains("MEMORY.md"), "{shared}");
}

/// Its model needs a key that is not set.
async fn without_a_key() -> Bot {
    let keyless = json!({"agents": {"defaults": {"model": "anthropic/claude-sonnet-5-5"}}, "models": null});
    Bot::builder().on([]).config(keyless).build().await
}

#[tokio::test]
async fn prompt_shows_each_audience_its_files_without_a_key() {
    let bot = without_a_key().await;
    let cases: [(&str, &[&str], &[&str]); 4] = [
        ("owner", &[SOUL, USER_CANARY, MEMORY_CANARY], &[]),
        ("group", &[SOUL, "\"group\""], &CANARIES),
        ("guest", &[SOUL, "\"direct\""], &CANARIES),
        ("subagent", &[TOOLS_CANARY], &[SOUL, USER_CANARY, MEMORY_CANARY]),
    ];
    for (audience, present, absent) in cases {
        let report = bot.cli(&["prompt", "--as", audience]).await.success();
        assert_has(&report, present);
        assert_lacks(&report, absent);
    }
}

#[tokio::test]
async fn prompt_lists_sizes_that_add_up_to_the_request() {
    let bot = without_a_key().await;
    for audience in ["owner", "group", "guest", "subagent"] {
        let report = bot.cli(&["prompt", "--as", audience]).await.success();
        let (text, table) = report.split_once("=== bytes ===\n").unwrap();
        assert!(text.contains(AGENTS) && table.contains("AGENTS.md"), "{report}");
        let mut sizes: Vec<usize> =
            table.lines().map(|row| row.split_whitespace().next().unwrap().parse().unwrap()).collect();
        let body = bot.cli(&["prompt", "--as", audience, "--json"]).await.success();
        assert_eq!([sizes.pop().unwrap(), sizes.iter().sum()], [body.trim_end().len(); 2], "{report}");
    }
}

#[tokio::test]
async fn prompt_prints_the_request_that_a_turn_sends() {
    // Only the header's id and time differ.
    fn without_header(body: &str) -> Value {
        let (before, header) = body.rsplit_once("[#").unwrap();
        serde_json::from_str(&[before, header.split_once(", ").unwrap().1].concat()).unwrap()
    }
    for protocol in Protocol::ALL {
        let bot = Bot::builder().on([]).protocol(protocol).build().await;
        let printed = bot.cli(&["prompt", "--json", "good morning"]).await.success();
        assert!(bot.model.requests().is_empty());
        bot.cli_with_input(&["chat"], "good morning\n").await.success();
        assert_eq!(without_header(&printed), without_header(&bot.model.requests()[0].raw));
    }
}

/// Returns once the terminal's line stands in the queue behind the bot's own turn.
async fn wait_until_queued(bot: &Bot) {
    let asking = async { while !bot.answer_to(bot.owner(Telegram), "/status").await.contains("Waiting: 2") {} };
    timeout(TEST_TIMEOUT, asking).await.expect("the terminal's line is queued");
}

#[tokio::test]
async fn chat_waits_for_the_bots_running_turn_and_then_answers() {
    let bot = Bot::builder().start().await;
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(bot.owner(Telegram), [Step::text("On the phone.").held(&hold)])).await;
    bot.model.script("from my desk", ["At the desk."]);
    let (shown, ()) = tokio::join!(bot.chat("from my desk"), async {
        wait_until_queued(&bot).await;
        hold.release();
    });
    assert_eq!(shown, "At the desk.\n");
    assert_eq!(bot.model.wait_for("from my desk").await.assistant_texts(), ["On the phone."]);
}

#[tokio::test]
async fn chat_waits_for_the_bots_parked_turn_and_then_answers() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    let parked = bot.ask(owner, [rate_limited()]);
    bot.wait_for_text(owner, PARKED).await;
    bot.model.script("from my desk", ["At the desk."]);
    let (shown, resumed) = tokio::join!(bot.chat("from my desk"), async {
        wait_until_queued(&bot).await;
        bot.turn(owner, "back?").await
    });
    assert!(shown.ends_with("At the desk.\n"), "{shown}");
    assert_eq!((resumed.raw.matches(&parked).count(), resumed.contains("from my desk")), (1, false));
    assert_in_order(&bot.model.wait_for("from my desk").await.raw, &[&parked, "back?", "Done", "from my desk"]);
}

#[tokio::test]
async fn prompt_and_chat_need_no_token_variable_that_the_config_names() {
    let bot = Bot::builder().config(json!({"channels": {"telegram": {"botToken": "${UNSET}"}}})).build().await;
    assert_has(&bot.cli(&["prompt"]).await.success(), &[SOUL]);
    assert_has(&bot.chat("hello").await, &[DEFAULT_ANSWER]);
}
