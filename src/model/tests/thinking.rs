use super::{Protocol::*, Thinking::*, *};

fn wishing(messages: &[Message], thinking: Option<Thinking>, show_reasoning: bool) -> Request<'_> {
    Request { thinking, show_reasoning, ..request(messages) }
}

/// The fields of a body that speak of thinking.
fn wish(body: &Value) -> Value {
    let keys = "reasoning reasoning_effort thinking output_config enable_thinking thinking_budget extra_body";
    keys.split(' ').filter_map(|key| Some((key, body.get(key)?.clone()))).collect()
}

#[test]
fn a_level_is_spelt_one_way_everywhere() {
    for level in Thinking::ALL {
        assert_eq!(json!(level), level.to_string());
        assert_eq!(level.to_string().to_uppercase().parse(), Ok(level));
    }
    assert!("hard".parse::<Thinking>().unwrap_err().to_string().ends_with("off, minimal, low, medium, high, xhigh"));
}

#[test]
fn each_provider_is_asked_in_its_own_words() {
    let proxy = json!({"baseUrl": "http://127.0.0.1:1", "models": [{"id": "m", "compat": {"thinkingFormat": "qwen"}}]});
    let catalog = catalog(json!({"proxy": proxy}), &[]);
    let asked = |provider: &str, level, show| {
        let model = catalog.model_without_key(&format!("{provider}/m")).unwrap();
        wish(&serde_json::from_str(&model.body(&wishing(&[user("hi")], level, show))).unwrap())
    };
    let thoughts = json!({"google": {"thinking_config": {"include_thoughts": true, "thinking_budget": 2048}}});
    let cases = [
        ("openai", Some(Off), true, json!({"reasoning": {"effort": "none"}})),
        ("openai", Some(Xhigh), true, json!({"reasoning": {"effort": "xhigh", "summary": "auto"}})),
        ("claude", Some(Minimal), false, json!({"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}})),
        ("claude", None, true, json!({"thinking": {"type": "adaptive", "display": "summarized"}})),
        ("claude", Some(Off), true, json!({"thinking": {"type": "disabled"}})),
        ("openrouter", Some(High), true, json!({"reasoning": {"effort": "high"}})),
        ("deepseek", Some(High), false, json!({"thinking": {"type": "enabled"}, "reasoning_effort": "high"})),
        ("glm-cn", Some(Off), false, json!({"thinking": {"type": "disabled"}})),
        ("kimi", Some(Off), false, json!({"thinking": {"type": "disabled"}})),
        ("qwen", Some(Xhigh), false, json!({"enable_thinking": true, "thinking_budget": 6144})),
        ("proxy", Some(Off), false, json!({"enable_thinking": false})),
        ("gemini", Some(Low), false, json!({"reasoning_effort": "low"})),
        ("gemini", Some(Low), true, json!({"extra_body": thoughts})),
        ("ollama", Some(Off), false, json!({"reasoning_effort": "none"})),
        ("ollama", None, true, json!({})),
    ];
    for (provider, level, show, expected) in cases {
        assert_eq!(asked(provider, level, show), expected, "{provider} {level:?}");
    }
    assert!(PRESETS.iter().all(|preset| asked(preset.id, None, false) == json!({})));
}

#[tokio::test]
async fn a_refused_wish_gives_way_to_the_nearest_for_good() {
    let effort = "Unsupported value: 'reasoning_effort' does not support this value with this model.";
    let unverified = "Your organization must be verified to generate reasoning summaries.";
    let adaptive = |effort| json!({"thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": effort}});
    let budget = json!({"thinking": {"type": "enabled", "budget_tokens": 4096}});
    let cases = [
        (Chat, Off, vec![effort; 2], json!({"reasoning_effort": "low"})),
        (Chat, Xhigh, vec![effort], json!({"reasoning_effort": "high"})),
        (Chat, Medium, vec![r#""gemma3" does not support thinking"#], json!({})),
        (Responses, Low, vec![unverified], json!({"reasoning": {"effort": "low"}})),
        (Responses, Low, vec!["Unsupported parameter: 'reasoning.effort'"; 2], json!({})),
        (Messages, Medium, vec!["adaptive thinking is not supported on this model"], budget.clone()),
        (Messages, Medium, vec!["This model does not support the effort parameter."], budget),
        (Messages, Xhigh, vec!["This model does not support effort level 'xhigh'."], adaptive("high")),
        (Messages, Off, vec![r#""thinking.type.disabled" is not supported. Use adaptive."#], adaptive("low")),
    ];
    for (protocol, level, complaints, expected) in cases {
        let (fake, model) = serve(protocol).await;
        fake.script("cue", complaints.iter().map(|said| Step::error(400, json!({"error": {"message": said}}))));
        for _ in 0..2 {
            model.complete(&wishing(&[user("cue")], Some(level), true)).await.unwrap();
            assert_eq!(wish(&latest(&fake).body), expected, "{complaints:?}");
        }
        assert_eq!(fake.requests().len(), complaints.len() + 2);
    }
}

#[tokio::test]
async fn a_failure_that_does_not_blame_the_level_teaches_nothing() {
    let cases = [
        (400, "Bad request", true),
        (400, "Expected `thinking` or `redacted_thinking`, but found `tool_use`", true),
        (503, "kimi-k2-thinking is overloaded", false),
    ];
    for (status, complaint, answered) in cases {
        let (fake, model) = serve(Messages).await;
        fake.script("cue", [Step::error(status, complaint)]);
        let history = [user("cue")];
        let request = wishing(&history, Some(High), false);
        assert_eq!(model.complete(&request).await.is_ok(), answered, "{complaint}");
        assert_eq!(wish(&latest(&fake).body) == json!({}), answered);
        assert_eq!(model.body(&request), fake.requests()[0].raw);
    }
}

#[tokio::test]
async fn a_server_that_refuses_everything_is_not_asked_for_ever() {
    for protocol in Protocol::ALL {
        let (fake, model) = serve(protocol).await;
        fake.otherwise(Step::error(400, "no adaptive thinking, effort or summary"));
        for level in Thinking::ALL {
            model.complete(&wishing(&[user("hi")], Some(level), true)).await.unwrap_err();
            assert!(fake.take_requests().len() <= 6);
        }
    }
}

#[tokio::test]
async fn reasoning_is_readable_and_apart_from_the_answer() {
    let chat = |delta: Value| (Chat, events(&[json!({"choices": [{"delta": delta, "finish_reason": "stop"}]})]));
    let details = json!([{"type": "reasoning.text", "text": "Let me see."}]);
    let item = json!({"type": "reasoning", "summary": [], "content": [{"text": "Let me see."}]});
    let output = json!({"output": [item, {"type": "message", "content": [{"text": "Hi"}]}]});
    let odd = [
        chat(json!({"content": "Hi", "reasoning": "Let me see."})),
        chat(json!({"content": "Hi", "reasoning_details": details})),
        chat(json!({"content": "Hi", "reasoning": "Let me see.", "reasoning_details": details})),
        chat(json!({"content": "<thought>Let me see.</thought>Hi"})),
        (Responses, Step::verbatim("application/json", output)),
    ];
    let usual = Protocol::ALL.map(|protocol| (protocol, Step::text("Hi").reasoning("Let me see.")));
    for (row, (protocol, step)) in usual.into_iter().chain(odd).enumerate() {
        let (fake, model) = serve(protocol).await;
        fake.otherwise(step);
        let done = model.complete(&wishing(&[user("hi")], Some(Low), true)).await.unwrap();
        assert_eq!((&*done.reasoning, &*done.assistant.text), ("Let me see.", "Hi"), "row {row}");
    }
}
