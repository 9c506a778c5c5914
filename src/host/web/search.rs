//! `web_search`, on Brave, Tavily or SearXNG. The owner chose the service's address, so the address rules do not apply.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::{address::parse_url, text::clip};
use reqwest::{Client, RequestBuilder, header::ACCEPT};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{
    WebConfig,
    config::{Provider, Variables},
    fetch::connection_error,
};

/// Brave and Tavily give no more than this.
const MAX_RESULTS: usize = 20;
const MAX_QUERY_LENGTH: usize = 400;
const MAX_ENGINES_LENGTH: usize = 300;
const MAX_ANSWER_LENGTH: usize = 1 << 20;
const PROBE_QUERY: &str = "weather";

/// The countries that both Brave and Tavily know. Tavily takes their names.
const COUNTRIES: &str = "AR argentina,AT austria,AU australia,BE belgium,BR brazil,CA canada,CH switzerland,CL chile,\
    CN china,DE germany,DK denmark,ES spain,FI finland,FR france,GB united kingdom,ID indonesia,IN india,IT italy,\
    JP japan,KR south korea,MX mexico,MY malaysia,NL netherlands,NO norway,NZ new zealand,PH philippines,PL poland,\
    PT portugal,RU russia,SA saudi arabia,SE sweden,TR turkey,TW taiwan,US united states,ZA south africa";

/// The arguments of `web_search`.
#[derive(Deserialize)]
pub struct Arguments {
    query: String,
    #[serde(alias = "limit")]
    count: Option<usize>,
    country: Option<String>,
    freshness: Option<String>,
}

/// The client for the configured search service.
pub struct Searcher {
    http: Client,
    pub(super) provider: Provider,
    pub(super) endpoint: Url,
    /// The key is empty for SearXNG.
    key: SecretString,
    count: usize,
    time: Duration,
}

/// Brave's results are under `web`, which it leaves out when there are none.
#[derive(Deserialize)]
struct Answer {
    web: Option<Box<Answer>>,
    #[serde(default)]
    results: Vec<Hit>,
    /// SearXNG's engines that gave no answer, each as its name and the reason.
    #[serde(default)]
    unresponsive_engines: Vec<Vec<Value>>,
}

#[derive(Deserialize)]
struct Hit {
    url: Option<String>,
    title: Option<String>,
    #[serde(alias = "description")]
    content: Option<String>,
    #[serde(alias = "publishedDate", alias = "published_date")]
    age: Option<String>,
}

impl Searcher {
    /// Returns `None` if search is not set up. `http` must not follow redirects, which would carry the key to another
    /// host.
    pub fn new(WebConfig { search, .. }: &WebConfig, variables: Variables<'_>, http: Client) -> Result<Option<Self>> {
        let Some(provider) = search.chosen(variables).filter(|_| search.is_enabled()) else {
            return Ok(None);
        };
        let key = search.key(provider, variables);
        if let (None, Some(variable)) = (&key, provider.variable()) {
            bail!("tools.web.search has no key: set apiKey or {variable}");
        }
        let (root, path) = match provider {
            Provider::Brave => (Some("https://api.search.brave.com"), "res/v1/web/search"),
            Provider::Tavily => (Some("https://api.tavily.com"), "search"),
            Provider::Searxng => (None, "search"),
        };
        let root = search.base_url.clone().or_else(|| root?.parse().ok());
        let root = root.filter(|root| matches!(root.scheme(), "http" | "https"));
        let mut endpoint = root.context("tools.web.search needs an http or https baseUrl")?;
        let folder = endpoint.path().trim_end_matches('/').trim_end_matches(&format!("/{path}")).to_owned();
        endpoint.set_path(&format!("{folder}/{path}"));
        Ok(Some(Self {
            http,
            provider,
            endpoint,
            key: key.unwrap_or_default(),
            count: search.max_results(),
            time: search.timeout(),
        }))
    }

    /// The service's name, as its makers write it.
    pub fn title(&self) -> &'static str {
        match self.provider {
            Provider::Brave => "Brave",
            Provider::Tavily => "Tavily",
            Provider::Searxng => "SearXNG",
        }
    }

    /// Makes one small search, to see whether the service answers.
    pub async fn probe(&self) -> Result<()> {
        self.ask(self.request(PROBE_QUERY, 1, None, None)).await.map(drop)
    }

    pub async fn run(&self, arguments: &Arguments) -> Result<String> {
        let query = arguments.query.trim();
        ensure!(!query.is_empty(), "the query is empty");
        ensure!(query.chars().count() <= MAX_QUERY_LENGTH, "the query is longer than {MAX_QUERY_LENGTH} characters");
        let count = arguments.count.filter(|count| *count > 0).unwrap_or(self.count).min(MAX_RESULTS);
        let asked_country = arguments.country.as_deref().map(str::trim).filter(|country| !country.is_empty());
        let country = asked_country.and_then(country).filter(|_| self.provider != Provider::Searxng);

        let hits = self.ask(self.request(query, count, country, period(arguments.freshness.as_deref())?)).await?;
        let mut entries: Vec<_> = hits.iter().filter_map(Hit::entry).take(count).collect();
        if entries.is_empty() {
            entries.push("No results.".into());
        }
        if asked_country.is_some() && country.is_none() {
            entries.push("[the search could not be limited to that country]".into());
        }
        Ok(entries.join("\n\n"))
    }

    fn request(
        &self,
        query: &str,
        count: usize,
        country: Option<(&str, &str)>,
        period: Option<Period>,
    ) -> RequestBuilder {
        let (code, country) = country.unzip();
        let (period, braves_period) = period.unzip();
        let url = self.endpoint.clone();
        let key = self.key.expose_secret();
        match self.provider {
            Provider::Brave => (self.http.get(url).header("X-Subscription-Token", key))
                .query(&[("q", query), ("count", &count.to_string())])
                .query(&[("result_filter", "web"), ("text_decorations", "false")])
                .query(&[("country", code), ("freshness", braves_period)]),
            Provider::Tavily => {
                let mut body = json!({"query": query, "max_results": count});
                for (name, value) in [("country", country), ("time_range", period)] {
                    if let Some(value) = value {
                        body[name] = value.into();
                    }
                }
                self.http.post(url).bearer_auth(key).json(&body)
            }
            Provider::Searxng => {
                self.http.get(url).query(&[("q", Some(query)), ("format", Some("json")), ("time_range", period)])
            }
        }
    }

    /// The body of a refusal is never quoted, since it may repeat the key.
    async fn ask(&self, request: RequestBuilder) -> Result<Vec<Hit>> {
        let mut response =
            request.header(ACCEPT, "application/json").timeout(self.time).send().await.map_err(connection_error)?;
        let status = response.status().as_u16();
        ensure!(status == 200, "the search service answered {status}: {}", advice(status, self.provider));
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(connection_error)? {
            ensure!(body.len() + chunk.len() <= MAX_ANSWER_LENGTH, "the search service's answer is too long");
            body.extend(chunk);
        }
        let answer: Answer = serde_json::from_slice(&body).ok().context("the search service's answer is unreadable")?;
        ensure!(
            !answer.results.is_empty() || answer.unresponsive_engines.is_empty(),
            "nothing came back, and these of SearXNG's engines did not answer: {}. There may well be results: try again \
            later, or the owner should enable other engines",
            clip(&answer.failed_engines(), MAX_ENGINES_LENGTH)
        );
        Ok(answer.web.map_or(answer.results, |web| web.results))
    }
}

impl Answer {
    fn failed_engines(&self) -> String {
        let describe = |engine: &Vec<Value>| engine.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(": ");
        self.unresponsive_engines.iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

fn advice(status: u16, provider: Provider) -> &'static str {
    match status {
        403 if provider == Provider::Searxng => "the owner must add json to search.formats in SearXNG's settings",
        402 | 429 | 432 | 433 => "its rate limit or quota is used up",
        401 | 403 => "the owner should check tools.web.search.apiKey",
        400 | 422 => "try a shorter query; if that fails, the owner should check the key",
        500.. => "try again later",
        _ => "the owner should check tools.web.search.baseUrl",
    }
}

impl Hit {
    fn entry(&self) -> Option<String> {
        let url = self.url.as_deref().and_then(|url| parse_url(url).ok())?;
        let line = |text: &Option<String>, max| {
            let words: Vec<_> = text.as_deref().unwrap_or_default().split_whitespace().collect();
            clip(&words.join(" "), max).into_owned()
        };
        let lines = [line(&self.title, 200), url.into(), line(&self.age, 40), line(&self.content, 600)];
        Some(lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
    }
}

/// Finds a country's code and name, given either.
fn country(asked: &str) -> Option<(&'static str, &'static str)> {
    let asked = if asked.eq_ignore_ascii_case("UK") { "GB" } else { asked };
    let mut all = COUNTRIES.split(',').filter_map(|country| country.split_once(' '));
    all.find(|(code, name)| asked.eq_ignore_ascii_case(code) || asked.eq_ignore_ascii_case(name))
}

/// A period's usual name, and Brave's code for it.
type Period = (&'static str, &'static str);

fn period(asked: Option<&str>) -> Result<Option<Period>> {
    let Some(asked) = asked.filter(|asked| !asked.is_empty()) else { return Ok(None) };
    let periods = [("day", "pd"), ("week", "pw"), ("month", "pm"), ("year", "py")];
    let found = periods.into_iter().find(|(word, braves)| [*word, *braves].contains(&asked));
    found.map(Some).context("freshness is day, week, month or year")
}
