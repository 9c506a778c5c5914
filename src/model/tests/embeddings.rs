use pinchbot_fakes::model::KEY;

use super::*;

async fn serve_embeddings() -> (FakeModel, Embedder) {
    let fake = FakeModel::start().await;
    let embedder = catalog(json!({"gemini": fake.provider(Protocol::Chat)}), &[]).embedder("gemini", None, None);
    (fake, embedder.unwrap())
}

#[tokio::test]
async fn any_list_of_texts_gets_its_vectors_in_order() {
    let (fake, embedder) = serve_embeddings().await;
    assert_eq!(embedder.name(), "google/gemini-embedding-001");
    fake.synonyms(&["car", "Automobile", "汽车"]);
    let long = "語".repeat(20_000);
    let texts = [&["car", "dentist", "", "automobile"][..], &[&*long; 40], &["x"; 2048], &["汽车"]].concat();
    let vectors = embedder.embed(&texts).await.unwrap();
    assert_eq!((vectors.len(), fake.embedded().len()), (texts.len(), texts.len()));
    assert_eq!([1, 3, texts.len() - 1].map(|at| vectors[at] == vectors[0]), [false, true, true]);
}

#[tokio::test]
async fn an_unusable_answer_is_a_failure() {
    let (fake, embedder) = serve_embeddings().await;
    let item = |index: usize, vector: &[f32]| json!({"index": index, "embedding": vector});
    let cases = [
        (503, json!({"error": {"message": KEY}}), FailureClass::Unavailable),
        (200, json!({"data": [item(0, &[1.0])]}), FailureClass::Other),
        (200, json!({"data": [item(0, &[1.0]), item(0, &[1.0])]}), FailureClass::Other),
        (200, json!({"data": [item(0, &[1.0]), item(1, &[1.0, 0.0])]}), FailureClass::Other),
        (200, json!({"data": "none"}), FailureClass::Other),
    ];
    for (status, body, class) in cases {
        fake.break_embeddings(status, &body);
        let failure = embedder.embed(&["a", "b"]).await.unwrap_err();
        assert!(failure.class == class && !failure.detail.contains(KEY), "{body}: {failure}");
    }
    fake.mend_embeddings();
    assert_eq!(embedder.embed(&["a", "b"]).await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_providers_key_goes_only_to_its_own_address() {
    let own = FakeModel::start().await;
    let other = FakeModel::start().await;
    let block = json!({"baseUrl": own.url, "headers": {"Authorization": format!("Bearer {KEY}")}});
    let catalog = catalog(json!({"openai": block}), &[("OPENAI_API_KEY", KEY)]);
    let key = KEY.into();
    let whole = format!("{}/v1/embeddings", own.url);
    let cases = [(&*whole, None, true), ("", None, true), (&other.url, None, false), (&other.url, Some(&key), true)];
    for (address, key, admitted) in cases {
        let outcome = catalog.embedder("openai", None, Some((address, key))).unwrap().embed(&["a"]).await;
        assert_eq!(
            outcome.err().map(|failure| failure.class),
            (!admitted).then_some(FailureClass::BadKey),
            "{address}"
        );
    }
    assert!(catalog.embedder("deepseek", None, None).unwrap_err().to_string().contains("memorySearch.model"));
}
