use pinchbot_fakes::model::DOWN_MODEL;

use super::*;

#[tokio::test]
async fn an_answer_costs_what_its_provider_or_its_entry_says() {
    let details = json!({"cached_tokens": 2_000_000, "cache_write_tokens": 1_000_000});
    let usage = json!({"prompt_tokens": 4_000_000, "prompt_tokens_details": details, "completion_tokens": 500_000, "cost": 0.25});
    let fake = FakeModel::start().await;
    fake.otherwise(events(&[
        json!({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}], "usage": usage}),
    ]));
    let cases = [
        ("fake", json!({"input": 2, "output": 10, "cacheRead": 0.25, "cacheWrite": 2.5}), Some(10.0)),
        ("fake", json!({"input": 2, "output": 10}), Some(13.0)),
        ("fake", json!({"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0}), None),
        ("fake", json!({"input": -1, "output": -1}), None),
        ("fake", json!({}), None),
        ("openrouter", json!({}), Some(0.25)),
        ("openrouter", json!({"input": 2}), Some(0.25)),
    ];
    for (provider, cost, expected) in cases {
        let mut block = fake.provider(Protocol::Chat);
        block["models"] = json!([{"id": "m", "cost": cost}]);
        let model = catalog(json!({provider: block}), &[]).model(&format!("{provider}/m")).unwrap();
        let done = model.complete(&request(&[user("hi")])).await.unwrap();
        assert_eq!((done.cost, model.has_price()), (expected, expected.is_some()), "{provider} {cost}");
    }
}

#[tokio::test]
async fn an_answer_names_the_model_that_gave_it() {
    let fake = FakeModel::start().await;
    let catalog = catalog(json!({"fake": fake.provider(Protocol::Chat)}), &[]);
    for _ in 0..2 {
        let model = |id| catalog.model(&format!("fake/{id}")).unwrap();
        let chain = Chain::new(model(DOWN_MODEL), vec![model("spare")]);
        fake.take_requests();
        assert_eq!(chain.complete(&request(&[user("hi")]), &Meter::default()).await.unwrap().model, "fake/spare");
    }
    assert_eq!(fake.requests().len(), 1, "a model that is looked up again is still known to be down");
}

#[tokio::test]
async fn a_write_to_the_long_cache_costs_twice_the_input() {
    let usage = json!({
        "cache_creation_input_tokens": 3_000_000,
        "cache_creation": {"ephemeral_5m_input_tokens": 1_000_000, "ephemeral_1h_input_tokens": 2_000_000},
    });
    let fake = FakeModel::start().await;
    fake.otherwise(events(&[
        json!({"type": "message_start", "message": {"usage": usage}}),
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "Hi"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}),
        json!({"type": "message_stop"}),
    ]));
    let mut block = fake.provider(Protocol::Messages);
    block["models"] = json!([{"id": "m", "cost": {"input": 4, "cacheWrite": 5}}]);
    let model = catalog(json!({"fake": block}), &[]).model("fake/m").unwrap();
    assert_eq!(model.complete(&request(&[user("hi")])).await.unwrap().cost, Some(21.0));
}
