//! Calls to Discord's REST API, each under the rate limits and with a deadline.
//!
//! No error holds a URL, since an interaction's has a token in it.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use pinchbot_common::{BoxError, SendError, Settings};
use reqwest::{
    Method, RequestBuilder, Response, StatusCode,
    header::{AUTHORIZATION, CONTENT_LENGTH, HeaderValue, USER_AGENT},
};
use secrecy::ExposeSecret;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use serenity::all::{BotGateway, ChannelId, CreateMessage, GuildId, MessageId, UserId};
use url::Url;

use crate::{
    limiter::{self, Bucket, Limiter, Priority},
    wire::{Application, Channel, Just, Member, Message, Press},
};

/// The form that Discord requires.
pub const AGENT: &str = concat!("DiscordBot (pinchbot, ", env!("CARGO_PKG_VERSION"), ")");
/// The most messages that one request returns.
pub const PAGE: usize = 100;
pub const UNKNOWN_CHANNEL: u32 = 10003;
pub const UNKNOWN_EMOJI: u32 = 10014;
const BLOCKED_BY_PROXY: u32 = 40333;
pub const INVALID_FORM: u32 = 50035;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("rate limited for {0:?}")]
    Limited(Duration),
    #[error("Discord refused the token")]
    Token,
    #[error("{message} (Discord error {code})")]
    Refused { code: u32, message: String },
    /// Discord did not act on the request.
    #[error("cannot reach Discord: {0}")]
    Unreached(String),
    /// Discord may have acted on the request.
    #[error("no proper answer from Discord: {0}")]
    Unanswered(String),
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let kind = if error.is_connect() { Self::Unreached } else { Self::Unanswered };
        let error: &dyn std::error::Error = &error.without_url();
        let cause = std::iter::successors(Some(error), |error| error.source()).last();
        kind(cause.unwrap_or(error).to_string())
    }
}

impl From<Failure> for SendError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Limited(wait) => Self::RetryAfter(wait),
            Failure::Refused { .. } => Self::Refused(failure.into()),
            Failure::Token | Failure::Unreached(_) => Self::Unavailable(failure.into()),
            Failure::Unanswered(_) => Self::Unconfirmed(failure.into()),
        }
    }
}

/// Which end of a channel's history a page is read from.
pub enum Span {
    After(u64),
    /// `None` for the latest.
    Before(Option<MessageId>),
}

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
        let mut authorization = HeaderValue::try_from(format!("Bot {}", crate::bare(settings.token.expose_secret())))
            .map_err(|_| "the token holds characters that no token has")?;
        authorization.set_sensitive(true);
        Ok(Self { http: settings.http.clone(), root, authorization, deadline, limiter: Mutex::default() })
    }

    pub async fn gateway(&self) -> Result<BotGateway, Failure> {
        self.fetch(Bucket("gateway", 0), Priority::Front, self.request(Method::GET, "gateway/bot")).await
    }

    pub async fn application(&self) -> Result<Application, Failure> {
        self.fetch(Bucket("application", 0), Priority::Front, self.request(Method::GET, "applications/@me")).await
    }

    pub async fn own_user(&self) -> Result<Just<UserId>, Failure> {
        self.fetch(Bucket("user", 0), Priority::Front, self.request(Method::GET, "users/@me")).await
    }

    pub async fn open_dm(&self, user: UserId) -> Result<Just<ChannelId>, Failure> {
        let request = self.request(Method::POST, "users/@me/channels").json(&json!({"recipient_id": user}));
        self.fetch(Bucket("dm", 0), Priority::Front, request).await
    }

    pub async fn channel(&self, channel: ChannelId, priority: Priority) -> Result<Channel, Failure> {
        let request = self.request(Method::GET, &format!("channels/{channel}"));
        self.fetch(Bucket("channel", channel.get()), priority, request).await
    }

    pub async fn member(&self, server: GuildId, user: UserId, priority: Priority) -> Result<Member, Failure> {
        let request = self.request(Method::GET, &format!("guilds/{server}/members/{user}"));
        self.fetch(Bucket("member", server.get()), priority, request).await
    }

    /// A page of history, oldest first.
    pub async fn messages(&self, channel: ChannelId, span: Span, priority: Priority) -> Result<Vec<Message>, Failure> {
        let request = self.request(Method::GET, &format!("channels/{channel}/messages")).query(&[("limit", PAGE)]);
        let request = match span {
            Span::After(id) => request.query(&[("after", id)]),
            Span::Before(id) => request.query(&[("before", id)]),
        };
        let mut page: Vec<Message> = self.fetch(Bucket("history", channel.get()), priority, request).await?;
        page.sort_by_key(|message| message.id);
        Ok(page)
    }

    pub async fn post(&self, channel: ChannelId, message: &CreateMessage) -> Result<Just<MessageId>, Failure> {
        let request = self.request(Method::POST, &format!("channels/{channel}/messages")).json(message);
        self.fetch(Bucket("send", channel.get()), Priority::Front, request).await
    }

    pub async fn remove_buttons(&self, channel: ChannelId, message: MessageId) -> Result<(), Failure> {
        let edit = json!({"components": [], "allowed_mentions": {"parse": []}});
        let request = self.request(Method::PATCH, &format!("channels/{channel}/messages/{message}")).json(&edit);
        self.call(Bucket("edit", channel.get()), Priority::Front, request).await.map(drop)
    }

    /// Adds a reaction with `PUT`, and removes it with `DELETE`.
    pub async fn reaction(
        &self,
        method: Method,
        channel: ChannelId,
        id: MessageId,
        emoji: &str,
    ) -> Result<(), Failure> {
        let path = format!("channels/{channel}/messages/{id}/reactions");
        let request = self.request_to(method, path.split('/').chain([emoji, "@me"])).header(CONTENT_LENGTH, 0);
        self.call(Bucket("reaction", channel.get()), Priority::Aside, request).await.map(drop)
    }

    pub async fn typing(&self, channel: ChannelId) -> Result<(), Failure> {
        let request = self.request(Method::POST, &format!("channels/{channel}/typing")).header(CONTENT_LENGTH, 0);
        self.call(Bucket("typing", channel.get()), Priority::Aside, request).await.map(drop)
    }

    /// Tells the client that a press arrived. It has three seconds, and the bot's rate limits do not apply.
    pub fn acknowledge(&self, press: &Press) -> impl Future<Output = Result<(), Failure>> + use<> {
        const DEFERRED_UPDATE: u8 = 6;
        let request = self.request_to(Method::POST, ["interactions", &press.id.to_string(), &press.token, "callback"]);
        let sending = request.json(&json!({"type": DEFERRED_UPDATE})).send();
        async { Ok(sending.await?.error_for_status().map(drop)?) }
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

        let (status, retry_after) = (response.status(), limiter::header(response.headers(), "retry-after"));
        let complaint: Complaint = response.json().await.unwrap_or_default();
        match (status, complaint.code) {
            (StatusCode::TOO_MANY_REQUESTS, _) => {
                let wait = complaint.retry_after.or(retry_after).and_then(limiter::seconds);
                let wait = wait.unwrap_or(Duration::from_secs(5));
                // A 429 without Discord's body comes from the proxy in front of it, and covers every route.
                if complaint.global || complaint.retry_after.is_none() {
                    self.limiter().pause_all(wait, Instant::now());
                } else {
                    self.limiter().pause(bucket, wait, Instant::now());
                }
                Failure::Limited(wait)
            }
            (StatusCode::UNAUTHORIZED, _) => Failure::Token,
            _ if status.is_server_error() => Failure::Unanswered(status.to_string()),
            (_, None | Some(BLOCKED_BY_PROXY)) => Failure::Unreached(status.to_string()),
            (_, Some(code)) => Failure::Refused { code, message: complaint.message },
        }
    }

    fn limiter(&self) -> MutexGuard<'_, Limiter> {
        self.limiter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
