//! The clients against the fake server, which refuses what real ones refuse.

mod audio;
mod catalog;
mod compatible;
mod conversation;
mod embeddings;
mod error_bodies;
mod failover;
mod pictures;
mod price;
mod streaming;
mod thinking;
mod wording;

use std::sync::{Arc, LazyLock};

use pinchbot_fakes::model::{DEFAULT_ANSWER, FakeModel, Protocol, Seen, Step};
use serde_json::{Value, json};

use super::*;

static TOOLS: LazyLock<[ToolSpec; 1]> =
    LazyLock::new(|| [ToolSpec::new("read", "Reads a file.", json!({"type": "object", "properties": {}}))]);

fn catalog(providers: Value, variables: &[(&str, &str)]) -> Catalog {
    let variable = |name: &str| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string());
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    Catalog::new(&serde_json::from_value(providers).unwrap(), &variable, http)
}

/// A fake, and the model that `reference` names when its provider points there.
async fn serve_as(reference: &str, protocol: Protocol) -> (FakeModel, Model) {
    let fake = FakeModel::start().await;
    let provider = reference.split_once('/').unwrap().0;
    let model = catalog(json!({provider: fake.provider(protocol)}), &[]).model(reference).unwrap();
    (fake, model)
}

async fn serve(protocol: Protocol) -> (FakeModel, Model) {
    serve_as("fake/m", protocol).await
}

fn request(messages: &[Message]) -> Request<'_> {
    Request {
        system: "Be brief.",
        tools: &*TOOLS,
        messages,
        session: "telegram:12345",
        thinking: None,
        show_reasoning: false,
        long_cache: false,
        watcher: None,
    }
}

fn user(text: &str) -> Message {
    Message::User { text: text.to_owned() }
}

fn said(text: &str) -> Message {
    Message::Assistant(Assistant { text: text.to_owned(), ..Assistant::default() })
}

fn called(calls: &[(&str, &str, &str)]) -> Message {
    let call = |&(id, name, arguments): &(&str, &str, &str)| ToolCall {
        id: id.into(),
        name: name.into(),
        arguments: arguments.into(),
    };
    Message::Assistant(Assistant { calls: calls.iter().map(call).collect(), ..Assistant::default() })
}

fn result(id: &str, text: &str) -> Message {
    Message::ToolResult { call_id: id.to_owned(), text: text.to_owned(), failed: false }
}

/// Asks the model and appends its answer and a result for each call, by way of their stored form.
async fn advance(model: &Model, history: &mut Vec<Message>) -> Completion {
    let completion = model.complete(&request(history)).await.unwrap();
    let stored = serde_json::to_string(&Message::Assistant(completion.assistant.clone())).unwrap();
    history.push(serde_json::from_str(&stored).unwrap());
    history.extend(completion.assistant.calls.iter().map(|call| result(&call.id, "file text")));
    completion
}

fn latest(fake: &FakeModel) -> Arc<Seen> {
    fake.requests().pop().unwrap()
}

fn events(events: &[Value]) -> Step {
    let data =
        events.iter().map(|event| format!("data: {}\n\n", event.as_str().map_or(event.to_string(), str::to_owned)));
    Step::verbatim("text/event-stream", format!(": a comment\n\n{}", data.collect::<String>()))
}
