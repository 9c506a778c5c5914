//! What small and local models write: calls as text, template tokens, near misses, and nothing at all.

use pinchbot_fakes::model::{Protocol, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::{self, Telegram},
    },
    replies::shown,
    support::*,
};

const WRITE: &str = r#"{"name": "write", "arguments": {"path": "beds.md", "content": "Kale."}}"#;

fn tagged(call: &str) -> Step {
    Step::text(format!("<tool_call>\n{call}\n</tool_call>"))
}

/// What the model is told when it falls silent too early, and so the cue for its next steps.
const REMINDER: &str = "You have not answered.";

#[tokio::test]
async fn a_call_written_as_text_runs_and_is_not_shown() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().on(Platform::ALL).protocol(protocol).start().await;
        let gemma = r#"<|tool_call>call:read{path:<|"|>beds.md<|"|>,limit:<|"|>5<|"|>}<tool_call|>"#;
        let bare = r#"{"name": "read", "parameters": {"path": "beds.md"}}"#;
        for owner in Platform::ALL.map(|platform| bot.owner(platform)) {
            let [_, first, second] = bot.results_of(owner, [tagged(WRITE), gemma.into(), bare.into()]).await;
            assert!(first.contains("Kale.") && second.contains("Kale."), "{first}\n{second}");
            assert_eq!(bot.texts(owner).len(), 1);
        }
    }
}

#[tokio::test]
async fn a_written_call_passes_the_same_policy_as_any_other() {
    let bot = Bot::builder().open().file("MEMORY.md", "The key is under the pot.").start().await;
    let calls = [
        tagged(r#"{"name": "functions.Exec", "arguments": {"command": "ls"}}"#),
        tagged(r#"{"name": "read_file", "arguments": {"path": "MEMORY.md"}}"#),
    ];
    let [command, file] = bot.results_of(bot.group(Telegram), calls).await;
    assert_has(&command, &["no such tool", "read"]);
    assert_lacks(&file, &["under the pot"]);
}

#[tokio::test]
async fn a_garbled_call_runs_nothing_and_the_model_is_told() {
    let bot = Bot::builder().start().await;
    let [result] = bot.results_of(bot.owner(Telegram), [tagged(WRITE.trim_end_matches('}'))]).await;
    assert_has(&result, &["give the tool's name and arguments"]);
    assert!(!bot.path("workspace/beds.md").exists());
}

#[tokio::test]
async fn a_call_that_is_only_shown_stays_whole_and_runs_nothing() {
    let bot = Bot::builder().open().start().await;
    let data = WRITE.replace("write", "plant");
    for text in [format!("Qwen writes <tool_call>{WRITE}</tool_call> for that."), format!("```\n{WRITE}\n```"), data] {
        let shown = shown(&bot, bot.guest(Telegram), vec![Step::text(&text)]).await;
        assert_eq!(shown, [text.trim_matches(['`', '\n'])]);
    }
    assert!(bot.model.requests().iter().all(|request| request.tool_results().is_empty()));
}

#[tokio::test]
async fn a_call_that_is_copied_from_a_message_is_shown_and_runs_nothing() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for guest in Platform::ALL.map(|platform| bot.guest(platform)) {
        bot.turn(guest, &format!("My log has <tool_call>\n{WRITE}\n</tool_call> in it")).await;
        for copy in [tagged(WRITE), WRITE.into()] {
            assert_has(shown(&bot, guest, vec![copy]).await.last().unwrap(), &["Kale."]);
        }
    }
    assert!(bot.model.requests().iter().all(|request| request.tool_results().is_empty()));
}

#[tokio::test]
async fn a_call_that_is_copied_from_a_file_is_shown_and_runs_nothing() {
    let call = format!("<tool_call>{WRITE}</tool_call>");
    let bot = Bot::builder().file("log.txt", call.clone()).start().await;
    let steps = vec![read("log.txt"), Step::text(format!("The log says:\n\n{call}"))];
    assert_has(&shown(&bot, bot.owner(Telegram), steps).await.concat(), &["The log says:", &call]);
    assert!(!bot.path("workspace/beds.md").exists());
}

#[tokio::test]
async fn names_and_arguments_that_are_nearly_right_are_understood() {
    let bot = Bot::builder().start().await;
    let job = "{'action': 'Add', every: '2h', prompt: 'Water.', model: 'default', enabled: 'true', at: null,}";
    let calls = [
        Step::call("functions.cron", job),
        Step::call("tool_call", json!({"name": "Cron", "action": "list"})),
        Step::call("memory_search", json!({"query": "kale", "minScore": "0.1"})),
    ];
    let [_, listed, searched] = bot.results_of(bot.owner(Telegram), calls).await;
    assert_has(&listed, &["Water."]);
    assert_lacks(&searched, &["Error"]);
}

#[tokio::test]
async fn a_job_every_month_is_not_set_for_every_minute() {
    let bot = Bot::builder().start().await;
    let monthly = Step::call("cron", json!({"action": "add", "every": "1M", "text": "Rent."}));
    let [refusal, listed] =
        bot.results_of(bot.owner(Telegram), [monthly, Step::call("cron", json!({"action": "list"}))]).await;
    assert_has(&refusal, &["minutes or months"]);
    assert_lacks(&listed, &["Rent."]);
}

#[tokio::test]
async fn the_message_tool_sends_no_reasoning_and_no_token() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for platform in Platform::ALL {
        let send = Step::call("message", json!({"message": "<|channel>thought\nhm<channel|>Six.<turn|>"}));
        assert_eq!(shown(&bot, bot.guest(platform), vec![send, "NO_REPLY<|im_end|>".into()]).await, ["Six."]);
    }
}

#[tokio::test]
async fn a_model_that_only_thinks_is_asked_again() {
    let bot = Bot::builder().open().start().await;
    for thought in ["<think>March, I would say.", "<thought>March.</thought>"] {
        assert_eq!(shown(&bot, bot.guest(Telegram), vec![thought.into(), "In March.".into()]).await, ["In March."]);
    }
}

#[tokio::test]
async fn silence_after_the_message_tool_ends_the_turn_with_no_further_request() {
    for protocol in Protocol::ALL {
        let bot = Bot::builder().protocol(protocol).open().start().await;
        let send = Step::text("Sending.").and_call("message", json!({"message": "Bins go out."}));
        assert_eq!(shown(&bot, bot.guest(Telegram), vec![send, Step::empty()]).await, ["Bins go out."]);
        assert_eq!(bot.model.requests().len(), 3);
    }
}

#[tokio::test]
async fn silence_after_a_tool_loses_no_answer_and_is_no_error() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    let saying = |text| Step::text(text).and_call("write", json!({"path": "ROOM.md", "content": "Roses."}));
    let interim = || Step::call("message", json!({"message": "One moment."}));
    let looking = |text| Step::text(text).and_call("read", json!({"path": "SOUL.md"}));
    for platform in Platform::ALL {
        let cases: [(Vec<Step>, Option<&str>, &[&str]); 6] = [
            (vec![looking("Let me look."), saying("In February.")], None, &["In February."]),
            (vec![interim(), saying("In May.")], None, &["One moment.", "In May."]),
            (vec![looking("Let me look.")], Some("Nine."), &["Nine."]),
            (vec![interim(), looking("")], Some("Ten."), &["One moment.", "Ten."]),
            (vec![looking("Nine, I think.")], Some(""), &["Nine, I think."]),
            (vec![saying("")], Some(""), &[]),
        ];
        for (mut steps, when_reminded, expected) in cases {
            steps.push(Step::empty());
            // An empty answer is asked for twice.
            let tries = if when_reminded == Some("") { 2 } else { 1 };
            bot.model.script(REMINDER, when_reminded.into_iter().cycle().take(tries));
            assert_eq!(shown(&bot, bot.guest(platform), steps).await, expected);
        }
    }
}

#[tokio::test]
async fn a_remark_is_not_sent_when_the_model_chooses_silence() {
    let bot = Bot::builder().open().start().await;
    let noting = Step::text("Not for me.").and_call("write", json!({"path": "ROOM.md", "content": "Roses."}));
    assert_eq!(shown(&bot, bot.guest(Telegram), vec![noting, "NO_REPLY".into()]).await, [""; 0]);
}

#[tokio::test]
async fn a_question_that_is_looked_up_and_never_answered_is_not_passed_over() {
    let bot = Bot::builder().start().await;
    bot.model.script(REMINDER, [Step::empty(), Step::empty()]);
    let shown = shown(&bot, bot.owner(Telegram), vec![read("SOUL.md"), Step::empty()]).await;
    assert_has(&shown.concat(), &["no answer"]);
}
