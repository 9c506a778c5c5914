//! What a request carries beside the conversation, and how a refusal changes that.

use super::*;

fn refusal(message: &str) -> Step {
    Step::error(400, json!({"error": {"message": message}}))
}

fn params(written: Value) -> Params {
    serde_json::from_value(written).unwrap()
}

fn with_params(fake: &FakeModel, written: Value) -> Result<Model, ModelError> {
    catalog(json!({"fake": fake.provider(Protocol::Chat)}), &[])
        .with_params(params(written), std::iter::empty())
        .model("fake/m")
}

#[tokio::test]
async fn the_most_particular_params_win() {
    let fake = FakeModel::start().await;
    let mut block = fake.provider(Protocol::Chat);
    block["models"] = json!([{"id": "m", "maxTokens": 2000, "params": {"temperature": 0.2, "topP": 0.2}}]);
    block["params"] = json!({"topP": 0.4, "topK": 40});
    let for_all = params(json!({"temperature": 0.1, "topP": 0.1, "topK": 10, "seed": 1, "maxTokens": 1000}));
    let own = [("FAKE/m".to_owned(), params(json!({"temperature": 0.3})))];
    let model = catalog(json!({"fake": block}), &[]).with_params(for_all, own.into_iter()).model("fake/m").unwrap();
    model.complete(&request(&[user("hi")])).await.unwrap();
    let sent =
        ["temperature", "top_p", "top_k", "seed", "max_tokens"].map(|field| latest(&fake).body[field].to_string());
    assert_eq!(sent, ["0.3", "0.2", "40", "1", "2000"]);
}

#[tokio::test]
async fn params_that_cannot_be_used_are_named() {
    let fake = FakeModel::start().await;
    let cases = [
        (json!({"temperature": 70}), "params.temperature for fake/m must be from 0 to 2"),
        (json!({"top_p": -1}), "params.topP"),
        (json!({"extraBody": {"stream": false}}), "params.extraBody.stream"),
    ];
    for (written, expected) in cases {
        let error = with_params(&fake, written).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[tokio::test]
async fn of_two_settings_that_cannot_go_together_the_temperature_stays() {
    let fake = FakeModel::start().await;
    let model = with_params(&fake, json!({"temperature": 0.5, "topP": 0.9})).unwrap();
    fake.script("cue", [refusal("`temperature` and `top_p` cannot both be specified")]);
    model.complete(&request(&[user("cue")])).await.unwrap();
    assert_eq!([&latest(&fake).body["temperature"], &latest(&fake).body["top_p"]], [&json!(0.5), &Value::Null]);
}

#[tokio::test]
async fn an_extra_field_is_never_dropped_to_get_an_answer() {
    let fake = FakeModel::start().await;
    let model = with_params(&fake, json!({"extraBody": {"provider": {"zdr": true}}})).unwrap();
    fake.otherwise(refusal("unknown field: provider"));
    model.complete(&request(&[user("hi")])).await.unwrap_err();
    assert!(fake.requests().iter().all(|seen| seen.body["provider"]["zdr"] == true));
}

#[tokio::test]
async fn a_models_own_limit_on_its_output_is_learnt() {
    let (fake, model) = serve(Protocol::Chat).await;
    fake.script("cue", [refusal("max_tokens is too large: 8192. This model supports at most 4096 completion tokens.")]);
    for _ in 0..2 {
        model.complete(&request(&[user("cue")])).await.unwrap();
    }
    assert_eq!(fake.requests().iter().map(|seen| seen.max_output()).collect::<Vec<_>>(), [8192, 4096, 4096]);
}

#[tokio::test]
async fn a_request_that_was_lowered_can_be_made_again() {
    let (fake, model) = serve(Protocol::Chat).await;
    fake.limit_tokens_per_minute(8000);
    let history = [user(&"word ".repeat(5200))];
    let wire = model.complete(&request(&history)).await.unwrap().wire;
    assert_eq!(model.past_body(&request(&history), wire), (latest(&fake).raw.clone(), true));
}

#[tokio::test]
async fn a_prompt_over_a_whole_allowance_goes_to_the_fallback_before_it_is_shrunk() {
    let (small, primary) = serve_as("small/m", Protocol::Chat).await;
    let (large, fallback) = serve_as("large/m", Protocol::Chat).await;
    small.limit_tokens_per_minute(2000);
    let chain = Chain::new(primary, vec![fallback]);
    let history = [user(&"word ".repeat(2000))];
    assert_eq!(chain.complete(&request(&history), &Meter::default()).await.unwrap().model, "large/m");
    large.otherwise(Step::error(401, ""));
    assert_eq!(chain.complete(&request(&history), &Meter::default()).await.unwrap_err().class, FailureClass::Overflow);
}

#[tokio::test]
async fn a_guess_that_a_schema_was_refused_is_not_remembered() {
    let (fake, model) = serve(Protocol::Chat).await;
    fake.script("cue", [refusal("Request contains an invalid argument.")]);
    let tools = [ToolSpec { is_foreign: true, ..TOOLS[0].clone() }];
    for _ in 0..2 {
        model.complete(&Request { tools: &tools, ..request(&[user("cue")]) }).await.unwrap();
    }
    let as_text: Vec<_> = fake.requests().iter().map(|seen| seen.contains("follow this schema")).collect();
    assert_eq!(as_text, [false, true, false]);
}

#[tokio::test]
async fn thinking_that_claude_will_not_take_back_is_left_out() {
    let (fake, model) = serve(Protocol::Messages).await;
    let modified =
        refusal("`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified");
    fake.script("cue", [Step::call("read", "{}").reasoning("a thought"), modified]);
    let mut history = vec![user("cue")];
    advance(&model, &mut history).await;
    advance(&model, &mut history).await;
    assert!(!latest(&fake).contains("a thought"));
}
