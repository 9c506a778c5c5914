//! Asks a model's server what it has, and whether it will answer.

use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use crate::{
    address,
    client::Model,
    failure::{Failure, FailureClass},
    message::{Message, Request, ToolSpec},
    meter::Meter,
    presets::{LM_STUDIO, OLLAMA},
    transport::Endpoint,
};

/// In a smaller window the prompt is cut down, and a conversation is soon summarised.
pub const MIN_RECOMMENDED_WINDOW: usize = 16_000;

pub const TEST_PROMPT: &str = "This is a test of the connection.";

const LIST_TIMEOUT: Duration = Duration::from_secs(10);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(45);
/// Where vLLM, OpenRouter, Groq, Anthropic and llama.cpp put a model's window.
const WINDOWS: [&str; 5] = ["/max_model_len", "/context_length", "/context_window", "/max_input_tokens", "/meta/n_ctx"];

/// A model that a server says it has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AvailableModel {
    pub id: String,
    /// The context window in tokens, if the server states it.
    pub window: Option<usize>,
}

/// Turns a server's address, as people type it, into a `baseUrl`.
pub fn base_url(typed: &str, is_ollama: bool) -> String {
    match address::ollama_url(typed).filter(|_| is_ollama) {
        Some(url) => url.into(),
        None if typed.contains("://") => typed.to_owned(),
        None => format!("http://{typed}"),
    }
}

impl Model {
    /// Lists every model on this model's server.
    pub async fn list_models(&self) -> Result<Vec<AvailableModel>, Failure> {
        let Some(endpoint) = &self.0.endpoint else { return Ok(Vec::new()) };
        let root = endpoint.url.path().strip_suffix(self.0.spec.protocol.path()).unwrap_or_default();
        let list = endpoint.get_json(at(endpoint, root, "/models"), LIST_TIMEOUT).await;
        let list = list.map_err(|error| endpoint.failure(self.reference(), error))?;

        // These servers tell the window that they were started with only outside the common API.
        let own_path = match self.0.spec.preset.id {
            id if id == OLLAMA.id => "/api/ps",
            id if id == LM_STUDIO.id => "/api/v0/models",
            _ => "/props",
        };
        let own_api = at(endpoint, root.trim_end_matches("/v1"), own_path);
        let is_ours = self.is_local() || address::is_nearby(&endpoint.url);
        let running = if is_ours { endpoint.get_json(own_api, LIST_TIMEOUT).await.ok() } else { None };
        Ok(listed(&list, &running.unwrap_or_default()))
    }

    /// Checks that the model can be used, and returns its context window if the server states it. It asks for one word,
    /// since only a real request tests the key, the credit and the name. An Ollama model is only looked up, because a
    /// request would load it.
    pub async fn probe(&self) -> Result<Option<usize>, Failure> {
        let (_, id) = self.reference().split_once('/').unwrap_or_default();
        // Ollama lists a name with the tag that may be left out.
        let is_own = |listed: &AvailableModel| listed.id == id || listed.id.strip_suffix(":latest") == Some(id);
        let own = |list: Vec<AvailableModel>| list.into_iter().find(is_own);
        if self.is_ollama() {
            let listed = own(self.list_models().await?);
            return Ok(listed
                .ok_or_else(|| self.failure(FailureClass::NoSuchModel, "the server has no such model"))?
                .window);
        }
        self.send_test_request(TEST_PROMPT, &[], &Meter::default()).await?;
        Ok(self.list_models().await.ok().and_then(own).and_then(|listed| listed.window))
    }

    /// Sends the smallest request that there is with this system prompt and these tools.
    pub async fn send_test_request(&self, system: &str, tools: &[ToolSpec], meter: &Meter) -> Result<(), Failure> {
        let request = Request {
            system,
            tools,
            messages: &[Message::User { text: "Reply with the one word: ok".into() }],
            session: "probe",
            thinking: None,
            show_reasoning: false,
            long_cache: false,
            watcher: None,
        };
        match timeout(ANSWER_TIMEOUT, self.complete_on(meter, &request)).await {
            Ok(Err(failure)) if !matches!(failure.class, FailureClass::Empty | FailureClass::OutputLimit) => {
                Err(failure)
            }
            Ok(_) => Ok(()),
            Err(_) => Err(self.failure(FailureClass::Unavailable, &format!("no answer came in {ANSWER_TIMEOUT:?}"))),
        }
    }

    fn failure(&self, class: FailureClass, detail: &str) -> Failure {
        Failure {
            class,
            model: self.reference().to_owned(),
            detail: detail.to_owned(),
            wire: Default::default(),
            is_overload: false,
            is_over_allowance: false,
        }
    }
}

fn at(endpoint: &Endpoint, root: &str, path: &str) -> Url {
    let mut url = endpoint.url.clone();
    url.set_path(&format!("{root}{path}"));
    url
}

fn listed(list: &Value, running: &Value) -> Vec<AvailableModel> {
    let one = |entry: &Value| {
        let id = entry["id"].as_str().filter(|id| !id.is_empty() && !id.contains(char::is_control))?;
        let loaded = |list: &str, key: &str| running[list].as_array()?.iter().find(|model| model[key] == id);
        let in_use = [
            loaded("models", "name").map(|it| &it["context_length"]),
            loaded("data", "id").map(|it| &it["loaded_context_length"]),
            running.pointer("/default_generation_settings/n_ctx"),
        ];
        let sizes = in_use.into_iter().chain(WINDOWS.map(|place| entry.pointer(place)));
        let window = sizes.filter_map(|size| usize::try_from(size?.as_u64()?).ok()).find(|size| *size > 0);
        Some(AvailableModel { id: id.to_owned(), window })
    };
    list["data"].as_array().into_iter().flatten().filter_map(one).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_server_states_its_window_in_its_own_place() {
        let cases = [
            (json!({"id": "a", "max_model_len": 900}), json!(null), Some(900)),
            (json!({"id": "a", "context_length": 900}), json!(null), Some(900)),
            (json!({"id": "a"}), json!({"default_generation_settings": {"n_ctx": 900}}), Some(900)),
            (json!({"id": "a"}), json!({"models": [{"name": "a", "context_length": 900}]}), Some(900)),
            (json!({"id": "a"}), json!({"models": [{"name": "b", "context_length": 900}]}), None),
            (json!({"id": "a"}), json!({"data": [{"id": "a", "loaded_context_length": 900}]}), Some(900)),
            (json!({"id": "a", "max_input_tokens": 0, "meta": {"n_ctx_train": 9}}), json!(null), None),
        ];
        for (entry, running, window) in cases {
            let list = json!({"data": [entry, {"id": "\u{1b}[2J"}, 7]});
            assert_eq!(listed(&list, &running), [AvailableModel { id: "a".into(), window }], "{list}");
        }
    }
}
