//! The habits of real providers: their limits, their refusals, and their ways to end an answer.

use pinchbot_fakes::model::{FakeModel, OLLAMA_MODEL, Protocol, Step, WITHDRAWN_MODEL};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder,
        Platform::{self, Telegram},
        workspace::NOTE,
    },
    support::*,
};

/// A bot whose model is `reference`, at a preset whose address is the fake's.
async fn on_preset(builder: Builder, reference: &str) -> Bot {
    let mut bot = builder.build().await;
    let (provider, _) = reference.split_once('/').unwrap();
    let block = bot.model.provider(Protocol::Chat);
    bot.configure(json!({"models": {"providers": {provider: block}}, "agents": {"defaults": {"model": reference}}}));
    bot.start().await;
    bot
}

/// A bot on Anthropic's protocol, with an MCP tool `maps__find` that has these arguments.
async fn with_mcp_arguments(properties: Value) -> Bot {
    let tool = json!({"name": "find", "inputSchema": {"type": "object", "properties": properties}});
    let answers = [
        json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "maps", "version": "1"}}),
        json!({"tools": [tool]}),
        json!({"content": [{"type": "text", "text": "By the old mill."}]}),
    ];
    let script = r#"while read -r line; do
        case $line in *'"initialize"'*) result=$1 ;; *tools/list*) result=$2 ;; *tools/call*) result=$3 ;; *) continue ;; esac
        id=${line#*\"id\":}; printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%,*}" "$result"
    done"#;
    let [welcome, list, result] = answers.map(|answer| answer.to_string());
    let server = json!({"command": "/bin/sh", "args": ["-c", script, "sh", welcome, list, result]});
    Bot::builder().protocol(Protocol::Messages).config(json!({"mcp": {"servers": {"maps": server}}})).start().await
}

#[tokio::test]
async fn claudes_two_thoughts_go_back_whatever_blank_text_parted_them() {
    let bot = Bot::builder().protocol(Protocol::Messages).start().await;
    for blank in ["", "\n\n"] {
        let step = read(NOTE).reasoning("First this.").reasoning_again(blank, "Then that.");
        let requests = bot.turn_with(bot.owner(Telegram), "look", [step]).await;
        let messages = requests[1].body["messages"].as_array().unwrap();
        assert_in_order(&messages[messages.len() - 2].to_string(), &["First this.", "Then that."]);
    }
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn an_mcp_tuple_is_sent_in_todays_form() {
    let bot =
        with_mcp_arguments(json!({"at": {"type": "array", "items": [{"type": "number"}, {"type": "number"}]}})).await;
    assert!(bot.turn(bot.owner(Telegram), "hello").await.contains("prefixItems"));
    assert_nothing_refused(&bot);
}

#[tokio::test]
async fn an_mcp_tool_whose_schema_is_refused_still_runs_and_is_refused_only_once() {
    let bot = with_mcp_arguments(json!({"$top": {"type": "number"}})).await;
    let [found] = bot.results_of(bot.owner(Telegram), [Step::call("maps__find", json!({"$top": 1}))]).await;
    assert_has(&found, &["By the old mill."]);
    assert!(bot.turn(bot.owner(Telegram), "thanks").await.body["tools"].to_string().contains("$top"));
    assert_eq!(bot.model.refusals().len(), 1);
}

#[tokio::test]
async fn a_free_plan_that_counts_the_longest_answer_is_asked_for_a_shorter_one() {
    let bot = on_preset(Bot::builder(), "groq/openai/gpt-oss-120b").await;
    bot.model.limit_tokens_per_minute(8000);
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_eq!(bot.turn(bot.owner(Telegram), "again").await.max_output(), 2000);
    assert_eq!((bot.model.refusals().len(), bot.count(bot.owner(Telegram), PARKED)), (1, 0));
}

#[tokio::test]
async fn a_conversation_that_outgrows_a_minutes_allowance_is_shrunk() {
    let bot = on_preset(Bot::builder(), "groq/openai/gpt-oss-120b").await;
    bot.model.limit_tokens_per_minute(8000);
    for _ in 0..10 {
        bot.turn(bot.owner(Telegram), &"beans ".repeat(500)).await;
    }
    assert!(bot.model.requests().iter().any(|request| request.contains(SUMMARISE)));
    assert_eq!(bot.count(bot.owner(Telegram), PARKED), 0);
}

#[tokio::test]
async fn an_answer_that_a_fault_broke_off_is_asked_for_again_and_not_shown() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for owner in Platform::ALL.map(|platform| bot.owner(platform)) {
        bot.turn_with(owner, "how much?", [Step::text("Mix 5").stopped_by("insufficient_system_resource")]).await;
        assert_eq!(bot.count(owner, "Mix 5"), 0);
    }
}

#[tokio::test]
async fn answers_that_a_fault_always_breaks_off_are_paid_for_only_a_few_times() {
    let bot = Bot::builder().start().await;
    bot.model.otherwise(Step::text("Mix 5").stopped_by("network_error"));
    bot.say(bot.owner(Telegram), "hello");
    bot.wait_for_text(bot.owner(Telegram), "given up").await;
    assert_eq!(bot.model.requests().len(), 8);
}

#[tokio::test]
async fn an_answer_that_a_filter_stopped_is_marked_and_its_calls_do_not_run() {
    for (protocol, reason) in Protocol::ALL.into_iter().zip(["content_filter", "content_filter", "refusal"]) {
        let bot = Bot::builder().on(Platform::ALL).protocol(protocol).start().await;
        for owner in Platform::ALL.map(|platform| bot.owner(platform)) {
            let call = json!({"path": "plan.md", "content": "half"});
            bot.ask(owner, [Step::text("Mix 5").and_call("write", call).stopped_by(reason)]);
            assert_has(&bot.wait_for_text(owner, "Mix 5").await, &["stopped this answer"]);
        }
        assert!(!bot.path("workspace/plan.md").exists(), "{protocol:?}");
    }
}

#[tokio::test]
async fn a_tool_call_that_the_server_could_not_read_is_asked_for_again() {
    let bot = Bot::builder().start().await;
    let refusal =
        Step::error(400, json!({"error": {"message": "Failed to call a function", "code": "tool_use_failed"}}));
    assert_eq!(bot.turn_with(bot.owner(Telegram), "hello", [refusal.clone(), refusal]).await.len(), 3);
}

#[tokio::test]
async fn a_wait_that_the_body_asks_for_is_not_cut_short_by_retries() {
    let bot = Bot::builder().start().await;
    bot.model.otherwise(Step::error(429, json!([{"error": {"details": [{"retryDelay": "500s"}]}}])));
    assert_has(&bot.answer_to(bot.owner(Telegram), "hello").await, &[PARKED]);
    assert_eq!(bot.model.requests().len(), 1);
}

#[tokio::test]
async fn a_model_that_thinks_up_to_its_limit_is_asked_once_without_thinking() {
    let bot = Bot::builder().start().await;
    let endless = Step::empty().reasoning("Hmm.").at_output_limit();
    let requests = bot.turn_with(bot.owner(Telegram), "a riddle", [endless]).await;
    assert_eq!(requests[1].body["reasoning_effort"], "none");
    assert_eq!(bot.turn(bot.owner(Telegram), "another").await.body.get("reasoning_effort"), None);
}

#[tokio::test]
async fn ollama_gets_its_reasoning_back_with_the_result_of_a_call() {
    let bot = on_preset(Bot::builder(), &format!("ollama/{OLLAMA_MODEL}")).await;
    let requests = bot.turn_with(bot.owner(Telegram), "look", [read(NOTE).reasoning("First, the notes.")]).await;
    assert_has(&requests[1].raw, &[r#""reasoning":"First, the notes.""#]);
}

#[tokio::test]
async fn geminis_thinking_is_counted_and_priced_with_nothing_set() {
    let bot = on_preset(Bot::builder(), "google/gemini-flash-latest").await;
    bot.ask(bot.owner(Telegram), [Step::text("Forty-two.").thinking_unseen(1_000_000)]);
    bot.wait_for_text(bot.owner(Telegram), "Forty-two.").await;
    assert_has(&bot.answer_to(bot.owner(Telegram), "/usage").await, &["$7.5"]);
}

#[tokio::test]
async fn a_models_params_are_sent() {
    let listed = json!({"fake/scripted": {"params": {"temperature": 0.25, "maxTokens": 3000}}});
    let bot = Bot::builder().defaults(json!({"models": listed, "params": {"topP": 0.5}})).start().await;
    let request = bot.turn(bot.owner(Telegram), "hello").await;
    assert_has(&request.raw, &[r#""temperature":0.25"#, r#""top_p":0.5"#, r#""max_tokens":3000"#]);
}

#[tokio::test]
async fn a_model_that_refuses_a_temperature_answers_without() {
    let bot =
        Bot::builder().protocol(Protocol::Messages).defaults(json!({"params": {"temperature": 0.25}})).start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
    bot.turn(bot.owner(Telegram), "again").await;
    assert_eq!(bot.model.refusals().len(), 1);
}

#[tokio::test]
async fn the_owner_is_told_what_to_set_when_the_model_is_withdrawn() {
    for protocol in Protocol::ALL {
        let model = json!({"model": format!("fake/{WITHDRAWN_MODEL}")});
        let bot = Bot::builder().protocol(protocol).defaults(model).start().await;
        assert_has(&bot.answer_to(bot.owner(Telegram), "hello").await, &["agents.defaults.model"]);
        assert_eq!(bot.model.requests().len(), 1);
    }
}

#[tokio::test]
async fn the_fallbacks_of_a_local_primary_also_stand_behind_another_local_model() {
    let own = FakeModel::start().await;
    own.otherwise(Step::error(404, json!({"error": "model not found"})));
    let config = json!({
        "models": {"providers": {"ollama": own.provider(Protocol::Chat)}},
        "agents": {"defaults": {"model": {"primary": "ollama/usual", "fallbacks": ["fake/scripted"]}}},
        "channels": {"modelByChannel": {"telegram": {"*": "ollama/chosen"}}},
    });
    let bot = Bot::builder().config(config).start().await;
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_eq!(own.requests()[0].body["model"], "chosen");
}

#[tokio::test]
async fn a_provider_that_does_not_serve_the_country_is_not_blamed_on_the_key() {
    let bot = Bot::builder().start().await;
    bot.model.otherwise(Step::error(403, json!({"error": {"code": "unsupported_country_region_territory"}})));
    let notice = bot.answer_to(bot.owner(Telegram), "hello").await;
    assert_has(&notice, &["in this country"]);
    assert_lacks(&notice, &["key"]);
}
