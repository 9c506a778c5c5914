//! The config's `tools.web` block.

use std::{
    num::{NonZeroU32, NonZeroU64, NonZeroUsize},
    time::Duration,
};

use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use super::rules::Rules;

const DEFAULT_RESULTS: usize = 5;
const DEFAULT_SECONDS: u32 = 30;
const DEFAULT_CHARACTERS: usize = 50_000;
const DEFAULT_BYTES: u64 = 25_000_000;
const DEFAULT_REDIRECTS: u8 = 5;

/// Looks up an environment variable.
pub(crate) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The settings of the web tools.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct WebConfig {
    pub search: SearchConfig,
    pub fetch: FetchConfig,
    /// Local hosts, addresses and ranges that the web tools may reach.
    pub(super) allow_hosts: Rules,
    /// The proxy is given names, where it would be given the addresses that were checked.
    pub(super) trust_proxy_dns: bool,
}

impl WebConfig {
    pub fn secrets(&self, variables: Variables<'_>) -> Vec<SecretString> {
        let in_variables = Provider::ALL.iter().filter_map(|provider| variables(provider.variable()?));
        let password = self.search.base_url.as_ref().and_then(Url::password).map(str::to_owned);
        self.search.api_key.iter().cloned().chain(in_variables.chain(password).map(Into::into)).collect()
    }
}

/// The settings of `web_search`.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "WebSearch")]
pub struct SearchConfig {
    /// `false` takes `web_search` away.
    #[schemars(extend("default" = SearchConfig::default().is_enabled()))]
    enabled: Option<bool>,
    /// By default SearXNG if there is only a `baseUrl`, else the first with a key.
    pub(super) provider: Option<Provider>,
    /// By default `BRAVE_API_KEY` or `TAVILY_API_KEY`.
    #[schemars(with = "Option<String>")]
    api_key: Option<SecretString>,
    /// In place of the provider's own address.
    #[schemars(with = "Option<String>")]
    pub(super) base_url: Option<Url>,
    /// When the model asks for no number.
    #[schemars(extend("default" = DEFAULT_RESULTS))]
    max_results: Option<NonZeroUsize>,
    /// For one search.
    #[schemars(extend("default" = DEFAULT_SECONDS))]
    timeout_seconds: Option<NonZeroU32>,
}

impl SearchConfig {
    pub(super) fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }

    pub(super) fn max_results(&self) -> usize {
        self.max_results.map_or(DEFAULT_RESULTS, NonZeroUsize::get)
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.map_or(DEFAULT_SECONDS, NonZeroU32::get).into())
    }

    /// Returns the provider that is named, else the first that has a key, else SearXNG if there is an address.
    pub(super) fn chosen(&self, variables: Variables<'_>) -> Option<Provider> {
        let is_tavilys = self.own_key().is_some_and(|key| key.starts_with("tvly-"));
        self.provider.or(is_tavilys.then_some(Provider::Tavily)).or_else(|| match self.base_url {
            // A key from the environment goes to another address only if its provider is named.
            Some(_) if self.own_key().is_none() => Some(Provider::Searxng),
            _ => Provider::ALL.into_iter().find(|provider| self.key(*provider, variables).is_some()),
        })
    }

    pub(super) fn key(&self, provider: Provider, variables: Variables<'_>) -> Option<SecretString> {
        let variable = provider.variable()?;
        self.own_key().map(str::to_owned).or_else(|| variables(variable)).map(Into::into)
    }

    fn own_key(&self) -> Option<&str> {
        self.api_key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty())
    }
}

/// A web search service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Provider {
    Brave,
    Tavily,
    Searxng,
}

impl Provider {
    const ALL: [Self; 3] = [Self::Brave, Self::Tavily, Self::Searxng];

    pub fn variable(self) -> Option<&'static str> {
        match self {
            Self::Brave => Some("BRAVE_API_KEY"),
            Self::Tavily => Some("TAVILY_API_KEY"),
            Self::Searxng => None,
        }
    }
}

/// The settings of `web_fetch`.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct FetchConfig {
    /// `false` takes `web_fetch` away.
    #[schemars(extend("default" = FetchConfig::default().is_enabled()))]
    enabled: Option<bool>,
    /// The longest part of a page that one call gives.
    #[schemars(extend("default" = DEFAULT_CHARACTERS))]
    max_chars: Option<NonZeroUsize>,
    /// For the whole download.
    #[schemars(extend("default" = DEFAULT_SECONDS))]
    timeout_seconds: Option<NonZeroU32>,
    /// Both before and after it is unpacked.
    #[schemars(extend("default" = DEFAULT_BYTES))]
    max_response_bytes: Option<NonZeroU64>,
    /// How many are followed.
    #[schemars(extend("default" = DEFAULT_REDIRECTS))]
    max_redirects: Option<u8>,
}

impl FetchConfig {
    pub(super) fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }

    pub(super) fn max_chars(&self) -> usize {
        self.max_chars.map_or(DEFAULT_CHARACTERS, NonZeroUsize::get)
    }

    pub(super) fn max_response_bytes(&self) -> u64 {
        self.max_response_bytes.map_or(DEFAULT_BYTES, NonZeroU64::get)
    }

    pub(super) fn max_redirects(&self) -> u8 {
        self.max_redirects.unwrap_or(DEFAULT_REDIRECTS)
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.map_or(DEFAULT_SECONDS, NonZeroU32::get).into())
    }
}
