//! Calls Discord's REST API, within the rate limits and with a timeout.
//!
//! No error holds a URL, since an interaction's has a token in it.

mod checkup;
mod failure;
mod handle;
mod members;
mod payload;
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

pub(crate) use failure::*;
pub(crate) use handle::InteractionHandle;
pub(crate) use payload::Payload;
pub(crate) use routes::{PAGE_SIZE, PageStart, Target};

use crate::{
    limiter::{self, Bucket, Limiter, Priority},
    setup::bare_token,
};

/// Discord requires a user agent with a URL and a version. The project has no site, so the domain is a reserved one.
pub(crate) const BOT_USER_AGENT: &str =
    concat!("DiscordBot (https://pinchbot.invalid, ", env!("CARGO_PKG_VERSION"), ")");
/// The wait after a 429 that names no time.
const DEFAULT_RETRY_AFTER: Duration = Duration::from_secs(5);

/// The client for Discord's REST API.
pub(crate) struct Rest {
    http: reqwest::Client,
    root: Url,
    authorization: HeaderValue,
    timeout: Duration,
    limiter: Mutex<Limiter>,
}

impl Rest {
    pub fn new(settings: &Settings, timeout: Duration) -> Result<Self, BoxError> {
        let mut root = settings.api_root.clone().map_or_else(|| "https://discord.com".parse(), Ok)?;
        root.path_segments_mut().map_err(|()| "apiRoot is not an HTTP address")?.pop_if_empty().extend(["api", "v10"]);
        let mut authorization = HeaderValue::try_from(format!("Bot {}", bare_token(settings)))
            .map_err(|_| "the token holds characters that no token has")?;
        authorization.set_sensitive(true);
        Ok(Self { http: settings.http.clone(), root, authorization, timeout, limiter: Mutex::default() })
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
        let request = self.http.request(method, url).timeout(self.timeout);
        request.header(AUTHORIZATION, self.authorization.clone()).header(USER_AGENT, BOT_USER_AGENT)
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
        struct ErrorBody {
            code: Option<u32>,
            message: String,
            errors: serde_json::Value,
            retry_after: Option<f64>,
            global: bool,
        }

        let status = response.status();
        let retry_after = limiter::header(response.headers(), "retry-after");
        let body: ErrorBody = response.json().await.unwrap_or_default();
        match (status, body.code) {
            (StatusCode::TOO_MANY_REQUESTS, _) => {
                let wait = body.retry_after.or(retry_after).and_then(limiter::seconds);
                let wait = wait.unwrap_or(DEFAULT_RETRY_AFTER);
                // A 429 without Discord's body comes from the proxy in front of it, and covers every route.
                if body.global || body.retry_after.is_none() {
                    self.limiter().pause_all(wait, Instant::now());
                } else {
                    self.limiter().pause(bucket, wait, Instant::now());
                }
                Failure::RateLimited(wait)
            }
            (StatusCode::UNAUTHORIZED, code) if code != Some(INVALID_WEBHOOK_TOKEN) => Failure::Token,
            (StatusCode::PAYLOAD_TOO_LARGE, _) | (_, Some(TOO_LARGE)) => Failure::TooLarge,
            _ if status.is_server_error() => Failure::Unanswered(status.to_string()),
            (_, None | Some(BLOCKED_BY_PROXY)) => Failure::Unreachable(status.to_string()),
            (_, Some(code)) => Failure::Refused { code, message: with_field_errors(body.message, &body.errors) },
        }
    }

    fn limiter(&self) -> MutexGuard<'_, Limiter> {
        self.limiter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
