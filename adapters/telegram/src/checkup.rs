//! Asks Telegram who the bot is and where its updates go. Nothing is confirmed, set or removed.

use std::time::Duration;

use pinchbot_common::{Checkup, CheckupError, Delivery, Webhook, clock_lead};
use reqwest::RequestBuilder;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use url::Url;

use crate::{
    api::{Api, send_raw},
    failure::Failure,
    intake::describe,
    wire::Me,
};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the test poll waits. A poll cancels any other, so a second poller shows only when it polls again and
/// cancels this one.
const TEST_POLL_SECONDS: u64 = 3;

#[derive(Default, Deserialize)]
#[serde(default)]
struct WebhookInfo {
    url: String,
    pending_update_count: u64,
    last_error_message: Option<String>,
}

impl Api {
    pub async fn check_up(&self, ours: Option<&Webhook>, may_poll: bool) -> Result<Checkup, Failure> {
        let (me, dated_response) =
            tokio::join!(send_raw::<Me>(self.checkup_request("getMe")?), self.checkup_request("getMe")?.send());
        let bot = describe(&me?);
        let clock_lead = dated_response.ok().and_then(|response| clock_lead(response.headers()));
        let delivery = self.delivery(ours, may_poll).await.unwrap_or_else(|failure| match failure {
            Failure::Conflict(_) => Delivery::Blocked {
                problem: "Another program is polling this bot, and takes some of its messages".into(),
                fix: "Stop it, or give each program its own bot from @BotFather.".into(),
            },
            _ => Delivery::Unknown(format!("Telegram did not say where the messages go: {failure}")),
        });
        Ok(Checkup { bot, delivery: Some(delivery), clock_lead })
    }

    async fn delivery(&self, ours: Option<&Webhook>, may_poll: bool) -> Result<Delivery, Failure> {
        if let Some(delivery) =
            by_webhook(&send_raw(self.checkup_request("getWebhookInfo")?).await?, ours.map(|it| &it.url))
        {
            return Ok(delivery);
        }
        if !may_poll {
            return Ok(Delivery::Unknown("No webhook is set. The running bot logs any second poller".into()));
        }
        // The poll has no offset, which would confirm updates, and no `allowed_updates`, which would stay in force.
        let poll = json!({"limit": 1, "timeout": TEST_POLL_SECONDS});
        send_raw::<IgnoredAny>(self.checkup_request("getUpdates")?.json(&poll)).await?;
        Ok(Delivery::Clear("No webhook is set, and no other program is polling".into()))
    }

    fn checkup_request(&self, method: &str) -> Result<RequestBuilder, Failure> {
        Ok(self.post(method)?.timeout(REQUEST_TIMEOUT))
    }
}

/// Returns `None` if no webhook is set or wanted. It names only the host, since a webhook's path is often its secret.
fn by_webhook(info: &WebhookInfo, ours: Option<&Url>) -> Option<Delivery> {
    let Ok(set) = Url::parse(&info.url) else {
        return ours.map(|_| Delivery::Clear("No webhook is set yet; Pinchbot sets its own when it starts".into()));
    };
    let host = set.host_str().unwrap_or_default();
    if ours != Some(&set) {
        return Some(Delivery::Blocked {
            problem: format!("Another program's webhook, at {host}, gets this bot's messages"),
            fix: "Stop that program, then start Pinchbot anew: it takes the bot over and keeps what is waiting.".into(),
        });
    }
    Some(match &info.last_error_message {
        // Telegram keeps the last error long after it is fixed, so it counts only while updates are waiting.
        Some(error) if info.pending_update_count > 0 => Delivery::Blocked {
            problem: format!("Telegram cannot call the webhook at {host}: {error}"),
            fix: "Start the bot, and see that webhookUrl leads to its webhookPort.".into(),
        },
        _ => Delivery::Clear(format!("Messages go to Pinchbot's webhook at {host}")),
    })
}

impl From<Failure> for CheckupError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Token => Self::TokenRefused,
            _ => Self::Unreachable(failure.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_webhook_blocks_delivery_if_it_is_anothers_or_is_failing() {
        let ours: Url = "https://me.example/hidden".parse().unwrap();
        let cases = [
            ("", 0, None, false),
            ("https://me.example/hidden", 0, Some("Connection refused"), false),
            ("https://me.example/hidden", 4, Some("Connection refused"), true),
            ("https://other.example/hidden", 0, None, true),
        ];
        for (url, pending_update_count, error, is_blocked) in cases {
            let info = WebhookInfo { url: url.into(), pending_update_count, last_error_message: error.map(Into::into) };
            let delivery = by_webhook(&info, Some(&ours)).unwrap();
            assert_eq!(matches!(delivery, Delivery::Blocked { .. }), is_blocked, "{delivery:?}");
            assert!(!format!("{delivery:?}").contains("hidden"));
        }
    }
}
