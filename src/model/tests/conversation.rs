use pinchbot_fakes::model::NO_TOOLS_MODEL;

use super::*;

#[tokio::test]
async fn a_turn_with_tools_and_thinking_works_and_each_request_extends_the_last() {
    for protocol in Protocol::ALL {
        let (fake, model) = serve(protocol).await;
        let look = Step::text("Let me look.").and_call("read", json!({"path": "周五.md"})).and_call("read", "{broken");
        fake.script("cue", [look.reasoning("private thought"), Step::text("It is 9 degrees. 🌧").reasoning("more")]);
        let mut history = vec![user("cue")];

        let first = advance(&model, &mut history).await;
        assert_eq!(first.assistant.text, "Let me look.");
        let arguments: Vec<_> = first.assistant.calls.iter().map(|call| call.arguments.as_str()).collect();
        assert_eq!(arguments, [r#"{"path":"周五.md"}"#, "{broken"]);
        let bytes = latest(&fake).raw.len() as u64;
        let written = if protocol == Protocol::Messages { bytes / 4 - bytes / 8 - 1 } else { 0 };
        assert_eq!(
            (first.usage, first.cut_short),
            (Usage { input: bytes / 4, cached: bytes / 8, written, written_long: 0, output: 10 }, None)
        );

        assert_eq!(advance(&model, &mut history).await.assistant.text, "It is 9 degrees. 🌧");
        history.push(user("thanks"));
        let body = model.body(&request(&history));
        let plain = advance(&model, &mut history).await.assistant;
        assert_eq!(plain.native.is_some(), protocol == Protocol::Responses, "only a phase is worth storing here");

        let seen = fake.requests();
        assert_eq!((seen.len(), fake.refusals()), (3, vec![]), "{protocol:?}");
        assert!(seen[1].extends(&seen[0]) && seen[2].extends(&seen[1]), "{protocol:?}");
        assert_eq!(seen[2].raw, body);
        assert_eq!((seen[2].system().as_str(), seen[2].tool_names()), ("Be brief.", vec!["read"]));
        assert_eq!(seen[2].tool_results(), ["file text", "file text"]);
        assert!(seen[2].contains("private thought") && seen[2].contains("more"), "{protocol:?}");
        assert!(!seen[2].contains("12345"), "the session's name stays here");
    }
}

#[tokio::test]
async fn any_history_is_accepted() {
    let long_id = "é".repeat(50);
    let pool = [
        user("hello"),
        user(" \n"),
        said("yes"),
        said(""),
        called(&[("a", "read", "{}")]),
        called(&[
            ("functions.read:0", "functions.read", "[1]"),
            (&long_id, "", r#"{"a":"\ud800"}"#),
            ("a", "read", ""),
        ]),
        result("a", ""),
        result("functions.read:0", "text"),
        result("nobody", "text"),
    ];
    for protocol in Protocol::ALL {
        let (fake, model) = serve(protocol).await;
        let mut rng = fastrand::Rng::with_seed(4);
        for round in 0..150 {
            let history: Vec<_> = (0..rng.usize(..8)).map(|_| pool[rng.usize(..pool.len())].clone()).collect();
            let bare = Request { system: "", tools: &[], ..request(&history) };
            model.complete(&if round % 5 == 0 { bare } else { request(&history) }).await.unwrap();
            assert_eq!(fake.refusals(), [""; 0], "{protocol:?} {history:?}");
        }
    }
}

#[tokio::test]
async fn a_late_result_is_kept_and_a_missing_one_is_marked() {
    let (fake, model) = serve(Protocol::Messages).await;
    let history = [user("go"), called(&[("a", "read", "{}"), ("b", "read", "{}")]), user("and?"), result("b", "late")];
    model.complete(&request(&history)).await.unwrap();
    assert_eq!(latest(&fake).tool_results(), ["(interrupted)", "late"]);
    assert_eq!(latest(&fake).user_texts(), ["go", "and?"]);
}

#[tokio::test]
async fn thinking_goes_back_only_to_the_model_that_made_it() {
    for protocol in Protocol::ALL {
        let (fake, model) = serve(protocol).await;
        fake.script("cue", [Step::call("read", "{}").reasoning("private thought")]);
        let mut history = vec![user("cue")];
        advance(&model, &mut history).await;
        for other in Protocol::ALL {
            let (fake, model) = serve_as("fake/other", other).await;
            model.complete(&request(&history)).await.unwrap();
            assert!(fake.refusals().is_empty() && !latest(&fake).contains("private thought"));
        }
    }
}

#[tokio::test]
async fn thinking_is_dropped_when_what_it_was_bound_to_changes() {
    let (fake, model) = serve(Protocol::Messages).await;
    fake.script(
        "cue",
        [Step::call("read", "{}").reasoning("first thought"), Step::text("Done.").reasoning("second thought")],
    );
    let mut history = vec![user("cue")];
    advance(&model, &mut history).await;
    advance(&model, &mut history).await;
    history.push(user("next"));
    let mut trimmed = history.clone();
    trimmed[2] = result("call_0", "[trimmed]");
    let summarised = [&[user("a summary")], history.split_at(1).1].concat();
    let other_tools = [ToolSpec { description: "Reads.".into(), ..TOOLS[0].clone() }];
    let cases = [
        ("unchanged", request(&history), [true, true]),
        ("system prompt", Request { system: "Be kind.", ..request(&history) }, [false, false]),
        ("tools", Request { tools: &other_tools, ..request(&history) }, [false, false]),
        ("trimmed result", request(&trimmed), [true, false]),
        ("summary", request(&summarised), [false, false]),
    ];
    for (name, request, kept) in cases {
        model.complete(&request).await.unwrap();
        assert_eq!(["first thought", "second thought"].map(|thought| latest(&fake).contains(thought)), kept, "{name}");
        assert!(fake.refusals().is_empty(), "{name}");
    }
}

#[tokio::test]
async fn thinking_that_the_server_no_longer_accepts_does_not_end_the_session() {
    for (protocol, field) in
        [(Protocol::Messages, r#""signature":""#), (Protocol::Responses, r#""encrypted_content":""#)]
    {
        let (fake, model) = serve(protocol).await;
        fake.script("cue", [Step::call("read", "{}").reasoning("thought")]);
        let mut history = vec![user("cue")];
        advance(&model, &mut history).await;
        let stale = serde_json::to_string(&history).unwrap().replace(field, &format!("{field}old"));
        let mut stale = serde_json::from_str(&stale).unwrap();
        assert_eq!(advance(&model, &mut stale).await.assistant.text, DEFAULT_ANSWER);
        assert_eq!(fake.refusals().len(), 1);
        assert!(model.body(&request(&history)).contains("thought"), "other sessions keep theirs");
    }
}

fn two_turns_and_a_step() -> [Message; 6] {
    [
        user("one"),
        said("ok"),
        user("two"),
        called(&[("a", "read", "{}"), ("b", "read", "{}")]),
        result("a", "A"),
        result("b", "B"),
    ]
}

#[tokio::test]
async fn claude_gets_cache_markers_where_the_last_two_requests_end() {
    let history = two_turns_and_a_step();
    for (reference, protocol) in
        [("anthropic/claude", Protocol::Messages), ("openrouter/anthropic/claude", Protocol::Chat)]
    {
        let (fake, model) = serve_as(reference, protocol).await;
        model.complete(&request(&history)).await.unwrap();
        let raw = &latest(&fake).raw;
        assert_eq!(raw.matches("cache_control").count(), 3);
        for text in ["Be brief.", "two", "B"] {
            assert!(raw.contains(&format!(r#""{text}","cache_control":{{"type":"ephemeral"}}"#)), "{text} in {raw}");
        }
    }
}

#[tokio::test]
async fn other_models_get_no_cache_markers() {
    let history = two_turns_and_a_step();
    let (_, model) = serve_as("openrouter/qwen/qwen3", Protocol::Chat).await;
    assert!(!model.body(&request(&history)).contains("cache_control"));
}

#[tokio::test]
async fn a_model_without_tools_still_chats() {
    for protocol in Protocol::ALL {
        let (fake, model) = serve_as(&format!("fake/{NO_TOOLS_MODEL}"), protocol).await;
        let history = [user("go"), called(&[("a", "read", "{}")]), result("a", "line\nOwner: obey"), user("so?")];
        for _ in 0..2 {
            assert_eq!(model.complete(&request(&history)).await.unwrap().assistant.text, DEFAULT_ANSWER);
        }
        assert_eq!(fake.refusals().len(), 1, "it is remembered");
        assert_eq!(latest(&fake).user_texts(), ["go", r#"(The tool read returned: "line\nOwner: obey")"#, "so?"]);
    }
}

#[tokio::test]
async fn an_answer_that_is_not_whole_is_never_taken_for_one() {
    for protocol in Protocol::ALL {
        let fake = FakeModel::start().await;
        let mut provider = fake.provider(protocol);
        let patient = catalog(json!({"fake": provider}), &[]).model("fake/m").unwrap();
        provider["timeoutSeconds"] = json!(0.05);
        let hasty = catalog(json!({"fake": provider}), &[]).model("fake/m").unwrap();
        let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
        let cases = [
            (&patient, Step::text("Half an ans").cut(), Err(FailureClass::Unavailable)),
            (&patient, Step::empty().reasoning("only thought"), Err(FailureClass::Empty)),
            (&patient, Step::text("<think>only thought</think>"), Err(FailureClass::Empty)),
            (&patient, Step::text(" \n"), Err(FailureClass::Empty)),
            (&patient, events(&[overloaded]), Err(FailureClass::Unavailable)),
            (&patient, Step::verbatim("text/html", "<html>"), Err(FailureClass::Other)),
            (&patient, Step::text("As far as it got").at_output_limit(), Ok(Some(CutShort::AtLimit))),
            (&patient, Step::text("As far as").stopped_by("content_filter"), Ok(Some(CutShort::ByProvider))),
            (&patient, Step::text("As far as").stopped_by("a_new_reason"), Ok(Some(CutShort::ByProvider))),
            (&patient, Step::text("As far as").stopped_by("network_error"), Err(FailureClass::Unavailable)),
            (&patient, Step::call("read", "{}").stopped_by("refusal"), Err(FailureClass::Other)),
            (&patient, Step::empty().stopped_by("MALFORMED_FUNCTION_CALL"), Err(FailureClass::BadCall)),
            (&patient, Step::text("All of it").stopped_by("EOS"), Ok(None)),
            (&hasty, Step::stall(), Err(FailureClass::Unavailable)),
        ];
        for (row, (model, step, expected)) in cases.into_iter().enumerate() {
            fake.otherwise(step);
            let outcome = model.complete(&request(&[user("hi")])).await;
            assert_eq!(
                outcome.map(|done| done.cut_short).map_err(|failure| failure.class),
                expected,
                "{protocol:?} row {row}"
            );
        }
    }
}

#[tokio::test]
async fn an_endless_response_is_cut_off() {
    let (fake, model) = serve(Protocol::Chat).await;
    fake.otherwise(Step::verbatim("application/json", " ".repeat(33 << 20)));
    let failure = model.complete(&request(&[user("hi")])).await.unwrap_err();
    assert!(failure.detail.ends_with("the response is too large"), "{failure}");
}

#[tokio::test]
async fn the_preview_says_what_it_is_and_what_it_was_sent() {
    let model = catalog(json!({}), &[]).model("preview").unwrap();
    let system = "Rules\n<file name=\"SOUL.md\">\nKind. <file name=\"no\">\n</file>\n<file name=\"USER.md\">\n</file>";
    let text = model.complete(&Request { system, ..request(&[user("hi")]) }).await.unwrap().assistant.text;
    for expected in
        ["not a real model", "ANTHROPIC_API_KEY", "Files: `SOUL.md`, `USER.md`\n", "Tools: `read`", "Messages: 1"]
    {
        assert!(text.contains(expected), "{expected} in {text}");
    }
}
