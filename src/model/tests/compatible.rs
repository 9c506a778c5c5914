//! Servers that bend their protocol.

use super::*;

fn deltas(deltas: &[Value]) -> Step {
    let chunks = deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]}));
    events(&chunks.chain([json!({"choices": [{"finish_reason": "stop"}]}), json!("[DONE]")]).collect::<Vec<_>>())
}

fn piece(index: Option<u64>, id: &str, name: &str, arguments: Value) -> Value {
    json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]})
}

#[tokio::test]
async fn tool_calls_are_told_apart_however_they_are_numbered() {
    let one = json!(r#"{"n":1}"#);
    let two = json!(r#"{"n":2}"#);
    let head = json!(r#"{"n":"#);
    let tail = json!("1}");
    let cases = [
        ("no index or id", vec![piece(None, "", "read", one.clone()), piece(None, "", "read", two.clone())]),
        ("one index for all", vec![piece(Some(0), "x", "read", one.clone()), piece(Some(0), "y", "read", two.clone())]),
        (
            "one id for all, used before",
            vec![piece(Some(0), "old", "read", one), piece(Some(1), "old", "read", two.clone())],
        ),
        ("objects", vec![piece(Some(0), "x", "read", json!({"n": 1})), piece(Some(1), "x", "read", json!({"n": 2}))]),
        (
            "interleaved",
            vec![
                piece(Some(0), "x", "read", head.clone()),
                piece(Some(1), "y", "read", two.clone()),
                piece(Some(0), "", "", tail.clone()),
            ],
        ),
        (
            "repeated name",
            vec![piece(None, "x", "read", head), piece(None, "x", "read", tail), piece(None, "y", "read", two)],
        ),
    ];
    let (fake, model) = serve(Protocol::Chat).await;
    for (name, pieces) in cases {
        fake.otherwise(deltas(&pieces));
        let mut history = vec![user("go"), called(&[("old", "read", "{}")]), result("old", "done")];
        let calls = advance(&model, &mut history).await.assistant.calls;
        let made: Vec<_> = calls.iter().map(|call| format!("{} {}", call.name, call.arguments)).collect();
        assert_eq!(made, [r#"read {"n":1}"#, r#"read {"n":2}"#], "{name}");
        assert_eq!(std::collections::HashSet::from(["", "old", &calls[0].id, &calls[1].id]).len(), 4, "{name}");
    }
}

#[tokio::test]
async fn odd_responses_are_understood() {
    use Protocol::*;
    let plain = |body: Value| Step::verbatim("application/json; charset=utf-8", body);
    let message = |phase: &str, text: &str| json!({"type": "message", "phase": phase, "content": [{"text": text}]});
    let parts = json!([{"type": "thinking", "text": "hm"}, {"type": "text", "text": "Hi"}]);
    let failed = json!({"type": "response.failed", "response": {"error": {"code": "context_length_exceeded"}}});
    let cases = [
        (
            Chat,
            plain(json!({"choices": [{"message": {"content": "Hi", "tool_calls": null}}], "error": null})),
            Ok("Hi"),
        ),
        (Chat, plain(json!({"choices": [{"message": {"content": null}}]})), Err(FailureClass::Empty)),
        (Chat, plain(json!({"error": {"code": 402, "message": "Add funds"}})), Err(FailureClass::NoCredit)),
        (Chat, deltas(&[json!({"reasoning": "hm"}), json!({"content": parts})]), Ok("Hi")),
        (Chat, deltas(&[json!({"refusal": "No"})]), Ok("No")),
        (Chat, events(&[json!({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]})]), Ok("Hi")),
        (Chat, events(&[json!({"error": {"code": 429, "message": "Later"}})]), Err(FailureClass::RateLimited(None))),
        (
            Chat,
            events(&[json!({"error": {"code": 500, "type": "exceed_context_size_error"}})]),
            Err(FailureClass::Overflow),
        ),
        (
            Chat,
            events(&[json!({"choices": [{"delta": {"content": "H"}, "finish_reason": "error"}]})]),
            Err(FailureClass::Unavailable),
        ),
        (Chat, events(&[json!("not JSON")]), Err(FailureClass::Unavailable)),
        (Responses, plain(json!({"output": [message("commentary", "Hm."), message("final_answer", "Hi")]})), Ok("Hi")),
        (Responses, events(&[failed]), Err(FailureClass::Overflow)),
        (
            Messages,
            plain(json!({"content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "Hi"}]})),
            Ok("Hi"),
        ),
        (
            Messages,
            plain(json!({"content": [], "stop_reason": "model_context_window_exceeded"})),
            Err(FailureClass::Overflow),
        ),
    ];
    for (row, (protocol, step, expected)) in cases.into_iter().enumerate() {
        let (fake, model) = serve(protocol).await;
        fake.otherwise(step);
        let outcome = model.complete(&request(&[user("hi")])).await;
        assert_eq!(
            outcome.as_ref().map(|done| &*done.assistant.text).map_err(|failure| failure.class),
            expected,
            "row {row}"
        );
        assert!(outcome.iter().all(|done| done.usage.input > 0), "unreported usage is estimated");
    }
}

#[tokio::test]
async fn a_server_that_demands_reasoning_gets_it_even_where_there_was_none() {
    for (reference, refusals) in [("deepseek/m", 0), ("fake/m", 1)] {
        let (fake, model) = serve_as(reference, Protocol::Chat).await;
        fake.demand_reasoning();
        fake.script("cue", [Step::call("read", "{}").reasoning("thought")]);
        let mut history = vec![user("hi"), said("from another model"), user("cue")];
        advance(&model, &mut history).await;
        advance(&model, &mut history).await;
        let messages = &latest(&fake).body["messages"];
        assert_eq!([&messages[2]["reasoning_content"], &messages[4]["reasoning_content"]], ["", "thought"]);
        assert_eq!(fake.refusals().len(), refusals);
    }
}

#[tokio::test]
async fn gemini_gets_its_signature_back_and_a_stand_in_for_calls_that_others_made() {
    let extra = json!({"extra_content": {"google": {"thought_signature": "sig"}}});
    for apart in [json!({"tool_calls": [extra]}), extra] {
        let (fake, model) = serve_as("gemini/m", Protocol::Chat).await;
        fake.script(
            "cue",
            [deltas(&[piece(None, "", "read", json!("{}")), apart, piece(None, "", "read", json!("{}"))])],
        );
        let mut history = vec![user("cue"), called(&[("a", "read", "{}")]), result("a", "done")];
        advance(&model, &mut history).await;
        advance(&model, &mut history).await;
        let seen = latest(&fake);
        let signature = |at: usize, call: usize| {
            seen.body["messages"][at]["tool_calls"][call]["extra_content"]["google"]["thought_signature"].as_str()
        };
        assert_eq!(
            [signature(2, 0), signature(4, 0), signature(4, 1)],
            [Some("skip_thought_signature_validator"), Some("sig"), None]
        );
    }
}

#[tokio::test]
async fn reasoning_details_go_back_joined() {
    let (fake, model) = serve_as("openrouter/anthropic/claude", Protocol::Chat).await;
    let detail =
        |key: &str, value: &str| json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, key: value}]});
    let answer = [
        detail("text", "I th"),
        detail("text", "ink"),
        detail("signature", "sig"),
        piece(Some(0), "a", "read", json!("")),
    ];
    fake.script("cue", [deltas(&answer)]);
    let mut history = vec![user("cue")];
    advance(&model, &mut history).await;
    advance(&model, &mut history).await;
    let expected = json!([{"type": "reasoning.text", "index": 0, "text": "I think", "signature": "sig"}]);
    assert_eq!(latest(&fake).body["messages"][2]["reasoning_details"], expected);
}

#[tokio::test]
async fn a_refusal_that_says_what_is_wrong_is_mended_for_good() {
    use Protocol::*;
    let history =
        [user("one"), user("two"), called(&[("call_long", "read", "{}")]), result("call_long", "done"), user("three")];
    let cases = [
        (Chat, 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", r#""max_tokens""#),
        (Chat, 422, "Extra inputs are not permitted: stream_options", "stream_options"),
        (Chat, 500, "tools param requires --jinja flag", r#""tools""#),
        (Chat, 400, r#""auto" tool choice requires --enable-auto-tool-choice"#, r#""tools""#),
        (Chat, 404, "No endpoints found that support tool use.", "tool_calls"),
        (Chat, 500, "Conversation roles must alternate user/assistant", r#""one"},{"role":"user""#),
        (Chat, 400, "Unexpected role 'user' after role 'tool'", r#""done"},{"role":"user""#),
        (Chat, 400, "Tool call id must be a-z, A-Z, 0-9, with a length of 9.", "call_long"),
        (Responses, 400, "Encrypted content is not supported with this model.", r#""include""#),
    ];
    for (protocol, status, complaint, offending) in cases {
        let (fake, model) = serve(protocol).await;
        fake.script("three", [Step::error(status, json!({"error": {"message": complaint}}))]);
        model.complete(&request(&history)).await.unwrap();
        model.complete(&request(&history)).await.unwrap();
        let offends: Vec<_> = fake.requests().iter().map(|seen| seen.raw.contains(offending)).collect();
        assert_eq!(offends, [true, false, false], "{complaint}");
    }
}

#[tokio::test]
async fn a_guess_that_did_not_help_is_forgotten() {
    let (fake, model) = serve(Protocol::Chat).await;
    fake.otherwise(Step::error(400, "this account does not support tools or anything else"));
    assert_eq!(model.complete(&request(&[user("hi")])).await.unwrap_err().class, FailureClass::Other);
    assert_eq!(fake.requests().len(), 2);
    assert!(model.body(&request(&[user("hi")])).contains(r#""tools""#));
}
