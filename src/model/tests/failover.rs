use pinchbot_fakes::model::{DOWN_MODEL, KEY};

use super::*;

fn status(status: u16) -> Step {
    Step::error(status, json!({"error": {"message": "scripted"}}))
}

fn chain(catalog: &Catalog, models: &[&str]) -> Chain {
    let mut models = models.iter().map(|id| catalog.model(&format!("fake/{id}")).unwrap());
    Chain::new(models.next().unwrap(), models.collect())
}

fn models_asked(fake: &FakeModel) -> String {
    fake.take_requests().iter().map(|seen| seen.model()).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn each_failure_is_retried_passed_on_or_returned() {
    let limited = |seconds| status(429).header("retry-after", seconds);
    let hour = FailureClass::RateLimited(Some(std::time::Duration::from_secs(3600)));
    let cases = [
        ("a short limit, then an outage", "a", vec![limited("1"), status(503)], "a a a", None),
        ("three server errors", "a", vec![status(500), status(502), status(529)], "a a a a", None),
        ("a lasting outage", "a", vec![status(500); 9], "a a a a", Some(FailureClass::Unavailable)),
        ("a cut stream", "a", vec![Step::text("Hal").cut()], "a a", None),
        ("an outage with a fallback", "a b", vec![status(500); 2], "a a b", None),
        ("a long limit", "a", vec![limited("3600")], "a", Some(hour)),
        ("a long limit with a fallback", "a b", vec![limited("5")], "a b", None),
        ("a bad key, then no credit", "a b c", vec![status(401), status(402)], "a b c", None),
        ("an unknown failure", "a b", vec![status(418)], "a b", None),
        ("an overflow", "a b", vec![status(413)], "a", Some(FailureClass::Overflow)),
        ("empty once", "a", vec![Step::empty()], "a a", None),
        ("empty always", "a b", vec![Step::empty(); 9], "a a b b", Some(FailureClass::Empty)),
        ("the failure that can pass", "a b c", vec![status(401), limited("3600"), status(402)], "a b c", Some(hour)),
        ("else the primary's", "a b", vec![status(401), status(402)], "a b", Some(FailureClass::BadKey)),
    ];
    let runs = cases.map(|(name, models, steps, asked, failure)| async move {
        let fake = FakeModel::start().await;
        fake.script("cue", steps);
        let catalog = catalog(json!({"fake": fake.provider(Protocol::Chat)}), &[]);
        let outcome = chain(&catalog, &models.split(' ').collect::<Vec<_>>())
            .complete(&request(&[user("cue")]), &Meter::default())
            .await;
        assert_eq!(
            (models_asked(&fake).as_str(), outcome.err().map(|failure| failure.class)),
            (asked, failure),
            "{name}"
        );
    });
    futures::future::join_all(runs).await;
}

#[tokio::test]
async fn a_model_that_is_down_is_asked_last() {
    let fake = FakeModel::start().await;
    let catalog = catalog(json!({"fake": fake.provider(Protocol::Messages)}), &[]);
    for asked in [format!("{DOWN_MODEL} {DOWN_MODEL} b"), "b".to_owned()] {
        chain(&catalog, &[DOWN_MODEL, "b"]).complete(&request(&[user("hi")]), &Meter::default()).await.unwrap();
        assert_eq!(models_asked(&fake), asked);
    }
    fake.script("cue", [status(402), "from b".into(), status(401), "from a".into()]);
    for asked in ["a b", "b a", "a"] {
        chain(&catalog, &["a", "b"]).complete(&request(&[user("cue")]), &Meter::default()).await.unwrap();
        assert_eq!(models_asked(&fake), asked);
    }
}

#[tokio::test]
async fn every_protocol_reports_an_overflow_and_a_wrong_key_without_showing_it() {
    for protocol in Protocol::ALL {
        let (fake, model) = serve(protocol).await;
        fake.limit_request_bytes(100);
        assert_eq!(model.complete(&request(&[user("hi")])).await.unwrap_err().class, FailureClass::Overflow);

        let mut provider = fake.provider(protocol);
        provider["apiKey"] = json!("sk-wrong-key");
        let model = catalog(json!({"fake": provider}), &[]).model("fake/m").unwrap();
        let failure = model.complete(&request(&[user("hi")])).await.unwrap_err();
        assert_eq!(failure.to_string(), "fake/m refused the key: HTTP 401 Incorrect API key: [key]");
    }
}

#[tokio::test]
async fn a_server_that_hangs_up_is_unavailable_and_its_url_is_not_shown() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let model = catalog(json!({"fake": {"baseUrl": format!("{origin}/v1?key={KEY}")}}), &[]).model("fake/m").unwrap();
    tokio::spawn(async move { drop(listener.accept().await) });
    // Spawned, as a turn is, which also shows that the future is `Send`.
    let asking = tokio::spawn(async move { model.complete(&request(&[user("hi")])).await });
    let failure = asking.await.unwrap().unwrap_err();
    assert_eq!(failure.class, FailureClass::Unavailable);
    assert!(failure.detail.starts_with(&origin) && !failure.detail.contains(KEY), "{failure}");
}
