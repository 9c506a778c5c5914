use pinchbot_fakes::model::BLIND_MODEL;
use tempfile::TempDir;

use super::*;

const CANNOT: &str = "cannot be shown";

struct Album(TempDir);

impl Album {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn file(&self, name: &str, bytes: &[u8]) -> Message {
        let path = self.0.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        Message::Picture(Picture { path, media_type: "image/png".to_owned(), tokens: 900 })
    }

    fn picture(&self, name: &str) -> Message {
        self.file(name, &[b"\x89PNG", name.as_bytes()].concat())
    }

    fn remove(&self, name: &str) {
        std::fs::remove_file(self.0.path().join(name)).unwrap();
    }
}

/// The names of the pictures that arrived, run together.
fn shown(seen: &Seen) -> String {
    seen.pictures.iter().map(|picture| String::from_utf8_lossy(&picture.bytes[4..])).collect()
}

#[tokio::test]
async fn pictures_go_in_their_messages_turn_and_each_request_extends_the_last() {
    let album = Album::new();
    let claude = [("openrouter/anthropic/claude", Protocol::Chat)];
    for (reference, protocol) in Protocol::ALL.map(|protocol| ("fake/m", protocol)).into_iter().chain(claude) {
        let (fake, model) = serve_as(reference, protocol).await;
        fake.script("cue", [Step::call("read", "{}").reasoning("private thought")]);
        let mut history = vec![user("cue"), album.picture("a"), album.picture("b")];
        assert!(!advance(&model, &mut history).await.pictures_withheld && model.accepts_pictures());
        advance(&model, &mut history).await;
        history.extend([user(""), album.picture("c")]);
        advance(&model, &mut history).await;

        let seen = fake.requests();
        assert_eq!(seen.iter().map(|seen| shown(seen)).collect::<Vec<_>>(), ["ab", "ab", "abc"], "{protocol:?}");
        assert!(seen[1].extends(&seen[0]) && seen[2].extends(&seen[1]) && seen[2].contains("private thought"));
        let turn = seen[0].body.get("input").unwrap_or(&seen[0].body["messages"]).as_array().unwrap().last().unwrap();
        let marked = turn["content"].as_array().unwrap().iter().map(|part| part["cache_control"].is_object());
        let expected = [reference != "fake/m", false, protocol == Protocol::Messages];
        assert_eq!(marked.collect::<Vec<_>>(), expected, "{reference} {protocol:?}");
    }
}

#[tokio::test]
async fn a_picture_is_accepted_wherever_it_stands() {
    let album = Album::new();
    let pool =
        [user("hi"), user(""), said("yes"), called(&[("a", "read", "{}")]), result("a", "x"), album.picture("p")];
    for protocol in Protocol::ALL {
        let (fake, model) = serve(protocol).await;
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..100 {
            let history: Vec<_> = (0..rng.usize(..8)).map(|_| pool[rng.usize(..pool.len())].clone()).collect();
            model.complete(&request(&history)).await.unwrap();
            let count = history.iter().filter(|message| matches!(message, Message::Picture(_))).count();
            assert_eq!((fake.refusals(), latest(&fake).pictures.len()), (vec![], count), "{history:?}");
        }
    }
}

#[tokio::test]
async fn a_file_that_is_gone_becomes_a_text_and_the_thinking_bound_to_it_is_dropped() {
    for protocol in Protocol::ALL {
        let album = Album::new();
        let (fake, model) = serve(protocol).await;
        fake.script("cue", [Step::call("read", "{}").reasoning("private thought")]);
        let mut history = vec![user("cue"), album.picture("a"), album.picture("b")];
        advance(&model, &mut history).await;
        album.remove("b");
        assert!(!advance(&model, &mut history).await.pictures_withheld);
        let seen = latest(&fake);
        assert_eq!((shown(&seen).as_str(), fake.refusals()), ("a", vec![]));
        assert!(seen.contains("no longer stored"));
        assert_eq!(seen.contains("private thought"), protocol != Protocol::Messages);
    }
}

#[test]
fn the_entry_and_then_the_preset_say_whether_a_model_sees() {
    let block = |models| json!({"baseUrl": "http://127.0.0.1:1", "models": models});
    let providers = json!({
        "box": block(json!([{"id": "plain", "input": ["text"]}])),
        "deepseek": block(json!([])),
        "groq": block(json!([])),
        "zai": block(json!([{"id": "glm-5", "input": ["text", "image"]}])),
    });
    let catalog = catalog(providers, &[]);
    let cases = [
        ("box/plain", false),
        ("box/unlisted", true),
        ("deepseek/deepseek-flash", true),
        ("deepseek/deepseek-v4-pro", false),
        ("zai/glm-5.3", false),
        ("zai/glm-5", true),
        ("groq/openai/gpt-oss-120b", false),
        ("groq/other", true),
        ("preview", false),
    ];
    for (reference, sees) in cases {
        assert_eq!(catalog.model(reference).unwrap().accepts_pictures(), sees, "{reference}");
    }
}

#[tokio::test]
async fn a_model_that_refuses_pictures_answers_and_is_not_sent_any_again() {
    let album = Album::new();
    for protocol in Protocol::ALL {
        let (fake, model) = serve_as(&format!("fake/{BLIND_MODEL}"), protocol).await;
        let mut history = vec![user("look"), album.picture("a"), album.picture("b")];
        assert!(
            model.accepts_pictures()
                && advance(&model, &mut history).await.pictures_withheld
                && !model.accepts_pictures()
        );
        assert_eq!(latest(&fake).newest_user_text().matches(CANNOT).count(), 2);
        history.push(user("and?"));
        assert!(advance(&model, &mut history).await.pictures_withheld);
        assert!(!advance(&model, &mut vec![user("hi")]).await.pictures_withheld);
        assert_eq!(fake.refusals().len(), 1);
    }
}

#[tokio::test]
async fn pictures_that_are_refused_give_way_and_the_model_still_sees() {
    let album = Album::new();
    let bad = album.file("bad", b"damaged");
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| album.picture(name));
    let cases = [
        ("damaged", vec![user("look"), bad.clone()], ""),
        ("damaged, long ago", vec![user("look"), bad, said("Hm."), user("now"), a.clone(), b.clone()], "ab"),
        ("too many", vec![user("look"), a, b, c, d], "cd"),
    ];
    for protocol in Protocol::ALL {
        let (fake, model) = serve(protocol).await;
        fake.limit_pictures(3);
        for (name, history, kept) in &cases {
            let request = Request { thinking: Some(Thinking::High), ..request(history) };
            let pictures_withheld = model.complete(&request).await.unwrap().pictures_withheld;
            let seen = latest(&fake);
            assert_eq!(
                (shown(&seen).as_str(), pictures_withheld, model.accepts_pictures()),
                (*kept, kept.is_empty(), true),
                "{name}"
            );
            assert!(seen.contains(CANNOT) && seen.contains("high"), "{name}");
        }
    }
}

#[tokio::test]
async fn each_refusal_is_blamed_on_the_model_the_picture_or_neither() {
    let album = Album::new();
    let history = [user("look"), album.picture("a")];
    let cases = [
        (404, "No endpoints found that support image input", Ok(false)),
        (500, "image input is not supported - hint: you may need to provide the mmproj", Ok(false)),
        (400, "unknown variant `image_url`, expected `text`", Ok(false)),
        (400, "image exceeds 5 MB maximum", Ok(true)),
        (400, "This model does not support image/webp", Ok(true)),
        (500, "Failed to load image or audio file", Ok(true)),
        (413, "Request Entity Too Large", Ok(true)),
        (400, "invalid message format", Ok(true)),
        (400, "prompt is too long", Err(FailureClass::Overflow)),
        (503, "some-image-model is overloaded", Err(FailureClass::Unavailable)),
    ];
    for (status, complaint, sees) in cases {
        let (fake, model) = serve(Protocol::Chat).await;
        fake.script("look", [Step::error(status, json!({"error": {"message": complaint}}))]);
        let outcome = model.complete(&request(&history)).await;
        assert!(outcome.iter().all(|completion| completion.pictures_withheld), "{complaint}");
        assert_eq!(outcome.map(|_| model.accepts_pictures()).map_err(|failure| failure.class), sees, "{complaint}");
    }
}

#[tokio::test]
async fn ten_pictures_take_no_more_room_than_the_body_needs() {
    let album = Album::new();
    let history = [vec![user("look")], vec![album.file("large", &vec![7; 200_000]); 10]].concat();
    for protocol in Protocol::ALL {
        let body = serve(protocol).await.1.body(&request(&history));
        assert!(body.len() > 2_600_000 && body.capacity() < body.len() + body.len() / 50);
    }
}
