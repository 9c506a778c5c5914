//! Calls to Discord's REST API, each under the rate limits and with a deadline.
//!
//! No error holds a URL, since an interaction's has a token in it.

mod checkup;
mod failure;
mod routes;

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use pinchbot_common::{BoxError, Settings};
use reqwest::{
    Method, RequestBuilder, Response, StatusCode,
    header::{AUTHORIZATION, HeaderValue, USER_AGENT},
};
use serde::{Deserialize, de::DeserializeOwned};
use url::Url;

pub use failure::*;
pub use routes::{PAGE, Span, Target};

use crate::{
    limiter::{self, Bucket, Limiter, Priority},
    setup::bare_token,
};

/// The form that Discord requires.
pub const AGENT: &str = concat!("DiscordBot (pinchbot, ", env!("CARGO_PKG_VERSION"), ")");
/// After a 429 that names none.
const UNSTATED_WAIT: Duration = Duration::from_secs(5);

/// The client for Discord's REST API.
pub struct Rest {
    http: reqwest::Client,
    root: Url,
    authorization: HeaderValue,
    deadline: Duration,
    limiter: Mutex<Limiter>,
}

impl Rest {
    pub fn new(settings: &Settings, deadline: Duration) -> Result<Self, BoxError> {
        let mut root = settings.api_root.clone().map_or_else(|| "https://discord.com".parse(), Ok)?;
        root.path_segments_mut().map_err(|()| "apiRoot is not an HTTP address")?.pop_if_empty().extend(["api", "v10"]);
        let mut authorization = HeaderValue::try_from(format!("Bot {}", bare_token(settings)))
            .map_err(|_| "the token holds characters that no token has")?;
        authorization.set_sensitive(true);
        Ok(Self { http: settings.http.clone(), root, authorization, deadline, limiter: Mutex::default() })
    }

    pub fn has_spare(&self, bucket: Bucket) -> bool {
        self.limiter().has_spare(bucket, Instant::now())
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.request_to(method, path.split('/'))
    }

    fn request_to<'a>(&self, method: Method, segments: impl IntoIterator<Item = &'a str>) -> RequestBuilder {
        let mut url = self.root.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend(segments);
        }
        let request = self.http.request(method, url).timeout(self.deadline);
        request.header(AUTHORIZATION, self.authorization.clone()).header(USER_AGENT, AGENT)
    }

    async fn fetch<T: DeserializeOwned>(
        &self,
        bucket: Bucket,
        priority: Priority,
        request: RequestBuilder,
    ) -> Result<T, Failure> {
        Ok(self.call(bucket, priority, request).await?.json().await?)
    }

    async fn call(&self, bucket: Bucket, priority: Priority, request: RequestBuilder) -> Result<Response, Failure> {
        let admit = || self.limiter().admit(bucket, priority, Instant::now());
        while let Err(later) = admit() {
            tokio::time::sleep_until(later.into()).await;
        }
        let response = request.send().await?;
        self.limiter().learn(bucket, response.headers(), Instant::now());
        if response.status().is_success() { Ok(response) } else { Err(self.failure(bucket, response).await) }
    }

    async fn failure(&self, bucket: Bucket, response: Response) -> Failure {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Complaint {
            code: Option<u32>,
            message: String,
            retry_after: Option<f64>,
            global: bool,
        }

        let status = response.status();
        let retry_after = limiter::header(response.headers(), "retry-after");
        let complaint: Complaint = response.json().await.unwrap_or_default();
        match (status, complaint.code) {
            (StatusCode::TOO_MANY_REQUESTS, _) => {
                let wait = complaint.retry_after.or(retry_after).and_then(limiter::seconds);
                let wait = wait.unwrap_or(UNSTATED_WAIT);
                // A 429 without Discord's body comes from the proxy in front of it, and covers every route.
                if complaint.global || complaint.retry_after.is_none() {
                    self.limiter().pause_all(wait, Instant::now());
                } else {
                    self.limiter().pause(bucket, wait, Instant::now());
                }
                Failure::Limited(wait)
            }
            (StatusCode::UNAUTHORIZED, code) if code != Some(INVALID_WEBHOOK_TOKEN) => Failure::Token,
            (StatusCode::PAYLOAD_TOO_LARGE, _) | (_, Some(TOO_LARGE)) => Failure::TooLarge,
            _ if status.is_server_error() => Failure::Unanswered(status.to_string()),
            (_, None | Some(BLOCKED_BY_PROXY)) => Failure::Unreached(status.to_string()),
            (_, Some(code)) => Failure::Refused { code, message: complaint.message },
        }
    }

    fn limiter(&self) -> MutexGuard<'_, Limiter> {
        self.limiter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
