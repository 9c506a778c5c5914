//! Calls the bot's webhook with one update at a time, again and again until the answer is a 2xx.
//!
//! Plain HTTP on 127.0.0.1 stands in for a public address. Any other URL is checked as Telegram checks it, and never
//! called.

use std::time::Duration;

use reqwest::{Client, Url, header::CONTENT_TYPE, redirect::Policy};
use serde_json::Value;

use super::{
    http::Refusal,
    params::{Outcome, require, string},
    state::State,
};
use crate::{Watched, server::TEST_TIMEOUT};

const RETRY_AFTER: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(super) struct Webhook {
    pub url: Url,
    secret: String,
}

fn is_loopback(url: &Url) -> bool {
    url.scheme() == "http" && url.host_str() == Some("127.0.0.1")
}

pub(super) fn set(state: &mut State, params: &Value) -> Outcome {
    let url: Url = string(params, "url")?.parse().map_err(|_| Refusal::bad_request("invalid webhook URL specified"))?;
    if !is_loopback(&url) {
        require(url.scheme() == "https", "bad webhook: An HTTPS URL must be provided for webhook")?;
        let is_open = matches!(url.port_or_known_default(), Some(80 | 88 | 443 | 8443));
        require(is_open, "bad webhook: Webhook can be set up only on ports 80, 88, 443 or 8443")?;
    }
    let secret = params["secret_token"].as_str().unwrap_or_default().to_owned();
    require(secret.len() <= 256, "secret token is too long")?;
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    require(secret.chars().all(is_allowed), "secret token contains unallowed characters")?;
    if params["drop_pending_updates"] == true {
        state.pending.clear();
    }
    state.note_allowed_updates(params);
    state.foreign_webhook = false;
    state.webhook = Some(Webhook { url, secret });
    Ok(true.into())
}

pub(super) async fn keep_calling(state: Watched<State>) {
    let mut client = None;
    loop {
        let next = |state: &State| {
            let webhook = state.webhook.as_ref().filter(|webhook| is_loopback(&webhook.url))?;
            Some((webhook.clone(), state.pending.front()?.clone()))
        };
        let Some((webhook, (id, update))) = state.within(TEST_TIMEOUT, next).await else { continue };
        let client =
            client.get_or_insert_with(|| Client::builder().no_proxy().redirect(Policy::none()).build().unwrap());
        let call = client.post(webhook.url).header("X-Telegram-Bot-Api-Secret-Token", webhook.secret);
        let answer = call.header(CONTENT_TYPE, "application/json").body(update).timeout(TEST_TIMEOUT).send().await;
        let status = answer.ok().map(|answer| answer.status());
        let is_taken = status.is_some_and(|status| status.is_success());
        state.change(|state| {
            state.webhook_answers.push(status.map(|status| status.as_u16()));
            if is_taken && state.pending.pop_front_if(|(first, _)| *first == id).is_some() {
                state.confirmed = id + 1;
            }
        });
        if !is_taken {
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }
}
