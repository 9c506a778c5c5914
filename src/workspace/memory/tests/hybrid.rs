use pinchbot_fakes::model::{FakeModel, Protocol};

use super::*;

const NOTES: [(&str, &str); 2] = [("memory/a.md", "physician visit\n"), ("memory/b.md", "teal kite")];

fn memory(desk: &Desk, fake: &FakeModel, model: &str) -> Memory {
    desk.memory_with(json!({"provider": "fake", "model": model}), json!({"fake": fake.provider(Protocol::Chat)}))
}

#[tokio::test]
async fn a_synonym_is_found_and_each_text_is_embedded_once_for_each_model() {
    let desk = Desk::new(&NOTES);
    let fake = FakeModel::start().await;
    fake.synonyms(&["doctor", "physician"]);
    let times_sent = || fake.embedded().iter().filter(|text| *text == "physician visit\n").count();
    memory(&desk, &fake, "one").warm_up().await;
    assert_eq!(times_sent(), 1);

    let restarted = memory(&desk, &fake, "one");
    fs::rename(desk.path("memory/a.md"), desk.path("memory/c.md")).unwrap();
    assert_eq!(paths(&restarted, "doctor").await, ["memory/c.md"]);
    desk.write("memory/b.md", "physician");
    assert_eq!(paths(&restarted, "doctor").await, ["memory/b.md", "memory/c.md"]);
    assert_eq!(times_sent(), 1);

    assert_eq!(paths(&memory(&desk, &fake, "two"), "doctor").await.len(), 2);
    assert_eq!(times_sent(), 2);
}

#[tokio::test]
async fn nothing_is_sent_for_a_mere_key_or_from_a_room() {
    let desk = Desk::new(&NOTES);
    let fake = FakeModel::start().await;
    for config in [json!({}), json!({"provider": "auto", "model": "m"}), json!({"remote": {"apiKey": "key"}})] {
        let memory = desk.memory_with(config, json!({"openai": fake.provider(Protocol::Chat)}));
        memory.warm_up().await;
        assert_eq!(paths(&memory, "kite").await, ["memory/b.md"]);
    }
    desk.write("../rooms/chat-1/ROOM.md", "kite");
    let found = search_with(&memory(&desk, &fake, "m"), &room("1"), "kite", &[said("a kite")]).await;
    assert_eq!((found.hits.len(), fake.embedded().len()), (2, 0));
}

fn said(text: &str) -> Message<'_> {
    Message { id: 1, said_at: now().to_utc(), author: "Ilka", text }
}

#[tokio::test]
async fn meaning_picks_the_line_and_its_vector_is_kept() {
    let desk = Desk::new(&[("memory/a.md", "Swept.\nWatered.\nWeeded.\nVolvo serviced.\n")]);
    let fake = FakeModel::start().await;
    fake.synonyms(&["car", "volvo"]);
    for _ in 0..2 {
        assert_eq!(texts(&memory(&desk, &fake, "m"), "car").await, ["Volvo serviced."]);
    }
    assert_eq!(fake.embedded().iter().filter(|text| *text == "Volvo serviced.").count(), 1);
}

#[tokio::test]
async fn messages_are_sent_only_as_far_as_the_setting_allows() {
    for (embeds, expected) in [("notes", [false, false]), ("private", [true, false]), ("rooms", [true, true])] {
        let desk = Desk::new(&[]);
        let fake = FakeModel::start().await;
        let config = json!({"provider": "fake", "model": "m", "embeds": embeds});
        let memory = desk.memory_with(config, json!({"fake": fake.provider(Protocol::Chat)}));
        search_with(&memory, &Scope::Private, "kite", &[said("my kite")]).await;
        search_with(&memory, &room("1"), "kite", &[said("our kite")]).await;
        assert_eq!(["my kite", "our kite"].map(|text| fake.embedded().contains(&text.into())), expected, "{embeds}");
        assert!(!desk.index_file().exists());
    }
}

#[tokio::test]
async fn a_failing_endpoint_leaves_keywords_until_it_is_back() {
    let desk = Desk::new(&NOTES);
    let fake = FakeModel::start().await;
    fake.synonyms(&["doctor", "physician"]);
    let memory = memory(&desk, &fake, "m");
    for (status, body) in [(500, "down"), (200, "{}")] {
        fake.break_embeddings(status, body);
        memory.warm_up().await;
        assert_eq!(paths(&memory, "kite").await, ["memory/b.md"]);
    }
    fake.mend_embeddings();
    assert_eq!(paths(&memory, "doctor").await, ["memory/a.md"]);
}

#[tokio::test]
async fn a_silent_endpoint_leaves_keywords() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let remote = json!({"baseUrl": format!("http://{}/v1", silent.local_addr().unwrap())});
    let desk = Desk::new(&NOTES);
    assert_eq!(paths(&desk.memory_with(json!({"remote": remote}), json!({})), "kite").await, ["memory/b.md"]);
}
