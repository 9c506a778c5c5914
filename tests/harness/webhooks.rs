//! A program that reports events to the bot's webhooks.

use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

use super::{Bot, Builder, merge};

/// The webhooks of one run of the bot.
pub struct Webhooks {
    root: String,
    client: Client,
}

pub fn token_of(name: &str) -> String {
    format!("the-token-of-webhook-{name}")
}

/// The config of a webhook with its usual token, on any free port.
pub fn config(name: &str, settings: Value) -> Value {
    let mut entry = json!({"token": token_of(name)});
    merge(&mut entry, settings);
    json!({"webhooks": {"listen": "127.0.0.1:0", "entries": {name: entry}}})
}

impl Builder {
    pub fn webhook(self, name: &str, settings: Value) -> Self {
        self.config(config(name, settings))
    }
}

impl Bot {
    pub async fn webhooks(&self) -> Webhooks {
        Webhooks::at(&self.wait_for_log(Webhooks::ANNOUNCEMENT).await)
    }
}

impl Webhooks {
    /// These words are in the line of the log that gives the address.
    pub const ANNOUNCEMENT: &str = "webhooks take events at";

    pub fn at(announcement: &str) -> Self {
        let root = announcement.rsplit(' ').next().unwrap().trim_end_matches("NAME").to_owned();
        Self { root, client: Client::builder().no_proxy().build().unwrap() }
    }

    pub fn without_token(&self, name: &str, body: impl Into<Vec<u8>>) -> RequestBuilder {
        self.client.post(format!("{}{name}", self.root)).body(body.into())
    }

    pub fn request(&self, name: &str, body: impl Into<Vec<u8>>) -> RequestBuilder {
        self.without_token(name, body).bearer_auth(token_of(name))
    }

    /// Returns the status.
    pub async fn send(&self, name: &str, body: &str) -> u16 {
        status_of(self.request(name, body)).await
    }

    /// The same, with a delivery id.
    pub async fn deliver(&self, name: &str, id: &str, body: &str) -> u16 {
        status_of(self.request(name, body).header("idempotency-key", id)).await
    }
}

pub async fn status_of(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}
