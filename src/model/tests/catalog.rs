use pinchbot_fakes::model::KEY;
use secrecy::ExposeSecret;

use super::*;

#[test]
fn one_key_or_address_is_enough_for_each_preset() {
    for preset in PRESETS {
        let key = (preset.key_variables().next().unwrap(), "a-key");
        let variable = if preset.is_ollama() { ("OLLAMA_HOST", "0.0.0.0") } else { key };
        let catalog = catalog(json!({}), &[variable]);
        assert_eq!(catalog.default_ref(), Some(preset.default_ref()));
        let model = catalog.model(&preset.default_ref()).unwrap();
        assert_eq!(model.is_local(), ["ollama", "lmstudio"].contains(&preset.id));
        assert!(model.max_output() * 4 <= model.context_window());
        assert!(preset.aliases.iter().all(|alias| Preset::find(alias).unwrap().id == preset.id));
    }
}

#[test]
fn the_default_is_what_was_most_deliberately_set() {
    let cases = [
        (json!({}), vec![("OPENAI_API_KEY", " ")], None),
        (json!({}), vec![("GOOGLE_API_KEY", "k"), ("GROQ_API_KEY", "k")], Some("groq")),
        (json!({}), vec![("OLLAMA_HOST", "box"), ("GOOGLE_API_KEY", "k")], Some("google")),
        (json!({}), vec![("OLLAMA_HOST", "box"), ("XAI_API_KEY", "k")], Some("ollama")),
        (json!({"a": {}, "b": {"models": [{"id": "m"}]}}), vec![("OPENAI_API_KEY", "k")], Some("b")),
        (json!({"kimi": {"apiKey": "k"}}), vec![("OPENAI_API_KEY", "k")], Some("moonshot")),
    ];
    for (providers, variables, provider) in cases {
        let reference = catalog(providers, &variables).default_ref();
        assert_eq!(reference.as_deref().and_then(|reference| reference.split('/').next()), provider);
    }
}

#[test]
fn an_error_says_what_to_fix() {
    let providers = json!({
        "odd": {"baseUrl": "http://box", "api": "bedrock"},
        "bare": {"baseUrl": "box:8080"},
        "torn": {"baseUrl": "http://box", "apiKey": "sk-a\nb"},
        "rushed": {"baseUrl": "http://box", "timeoutSeconds": -1},
    });
    let catalog = catalog(providers, &[]);
    let cases = [
        ("gpt", "write provider/model"),
        ("openai/", "write provider/model"),
        ("nobody/m", "set models.providers.nobody.baseUrl"),
        ("gemini/m", "set GEMINI_API_KEY"),
        ("odd/m", "models.providers.odd.api must be openai-completions"),
        ("bare/m", "models.providers.bare.baseUrl must be a URL"),
        ("torn/m", "models.providers.torn.apiKey"),
        ("rushed/m", "models.providers.rushed.timeoutSeconds"),
    ];
    for (reference, advice) in cases {
        let error = catalog.model(reference).unwrap_err().to_string();
        assert!(error.contains(advice) && !error.contains("sk-a"), "{error}");
    }
    assert!(catalog.model_without_key("openai/m").unwrap().body(&request(&[user("hi")])).contains("prompt_cache_key"));
    assert!(matches!(catalog.model("openai/m"), Err(ModelError::MissingKey { variable: "OPENAI_API_KEY", .. })));
}

#[tokio::test]
async fn a_block_overrides_its_preset_field_by_field() {
    let fake = FakeModel::start().await;
    let entry = json!({
        "id": "m", "name": "M", "reasoning": true, "input": ["text"], "cost": {"input": 0},
        "contextWindow": 9000, "maxTokens": 9000, "compat": {"supportsTools": false, "supportsStore": false},
    });
    let block =
        json!({"baseUrl": fake.url, "headers": {"X-Team": "team-secret", "X-Title": "Pinch"}, "models": [entry]});
    let catalog = catalog(json!({"claude": block}), &[("ANTHROPIC_API_KEY", &format!("{KEY}\n"))]);
    let model = catalog.model("anthropic/m").unwrap();
    assert_eq!((model.context_window(), model.max_output(), model.is_local()), (9000, 4500, false));
    model.complete(&request(&[user("hi")])).await.unwrap();
    let seen = latest(&fake);
    assert_eq!((seen.protocol, seen.tool_names()), (Protocol::Messages, vec![]));
    assert_eq!([&seen.headers["x-api-key"], &seen.headers["x-team"]], [KEY, "team-secret"]);
    assert_eq!(catalog.secrets().iter().map(|secret| secret.expose_secret()).collect::<Vec<_>>(), ["team-secret", KEY]);
}

#[tokio::test]
async fn ollama_is_sent_no_key() {
    let fake = FakeModel::start().await;
    let host = ("OLLAMA_HOST", fake.url.trim_start_matches("http://"));
    let model = catalog(json!({}), &[host]).model("ollama/hf.co/a/b:8b").unwrap();
    assert_eq!(
        model.complete(&request(&[user("hi")])).await.unwrap_err().class,
        FailureClass::BadKey,
        "the fake wants one"
    );
    assert_eq!((latest(&fake).model(), latest(&fake).headers.get("authorization")), ("hf.co/a/b:8b", None));
}

#[tokio::test]
async fn ollamas_window_follows_its_variable() {
    let fake = FakeModel::start().await;
    let host = ("OLLAMA_HOST", fake.url.trim_start_matches("http://"));
    let model = catalog(json!({}), &[host]).model("ollama/hf.co/a/b:8b").unwrap();
    assert_eq!(model.context_window(), 4096);
    assert_eq!(
        catalog(json!({}), &[("OLLAMA_CONTEXT_LENGTH", "32768")]).model("ollama/m").unwrap().context_window(),
        32768
    );
}

#[test]
fn a_misspelt_key_is_refused() {
    for block in [json!({"baseURL": "http://box"}), json!({"models": [{"id": "m", "contextWindo": 1}]})] {
        assert!(serde_json::from_value::<ProviderConfig>(block).unwrap_err().to_string().starts_with("unknown field"));
    }
}

#[test]
fn the_known_models_are_those_listed_and_the_defaults_that_have_a_key() {
    let providers = json!({
        "box": {"models": [{"id": "a"}, {"id": "b"}]},
        "claude": {"apiKey": "k", "models": [{"id": "claude-sonnet-5-5"}]},
        "groq": {"timeoutSeconds": 5},
    });
    let known =
        catalog(providers, &[("MOONSHOT_API_KEY", "k"), ("GOOGLE_API_KEY", "k"), ("OLLAMA_HOST", "box")]).known_refs();
    let expected = "box/a box/b claude/claude-sonnet-5-5 google/gemini-flash-latest moonshot/kimi-k3 ollama/gemma4";
    assert_eq!(known.join(" "), expected);
}

#[test]
fn a_providers_id_is_matched_in_any_case() {
    let block = json!({"baseUrl": "http://box", "models": [{"id": "m", "contextWindow": 9000}]});
    let catalog = catalog(json!({"MyBox": block, "OpenAI": block}), &[]);
    for reference in ["mybox/m", "MYBOX/m", "openai/m"] {
        assert_eq!(catalog.model(reference).unwrap().context_window(), 9000, "{reference}");
    }
}

#[tokio::test]
async fn a_custom_provider_whose_id_has_become_a_presets_keeps_its_protocol_and_window() {
    let fake = FakeModel::start().await;
    for id in ["xai", "minimax", "lmstudio"] {
        let block = json!({"baseUrl": fake.url, "apiKey": KEY});
        let model =
            catalog(json!({id: block}), &[("OLLAMA_CONTEXT_LENGTH", "9000")]).model(&format!("{id}/m")).unwrap();
        model.complete(&request(&[user("hi")])).await.unwrap();
        assert_eq!((latest(&fake).protocol, model.context_window()), (Protocol::Chat, 128_000), "{id}");
    }
}
