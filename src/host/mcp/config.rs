//! The config's `mcp` block.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use anyhow::{Context, Error, Result, bail, ensure};
use pinchbot_base::mask::{is_public_variable, secrets_in_arguments, secrets_in_text};
use pinchbot_model::{Fingerprint, is_public_header};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use url::Url;

use super::filter::ToolFilter;

const DEFAULT_SECONDS: f64 = 60.0;
const MAX_SECONDS: f64 = 86_400.0;

/// The settings of the MCP servers.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct McpConfig {
    /// MCP servers, by name.
    servers: BTreeMap<String, Entry>,
}

#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Written")]
#[schemars(with = "Written", rename = "McpServer")]
struct Entry {
    /// `None` if the server is switched off.
    settings: Option<Settings>,
    secrets: Vec<SecretString>,
}

/// The checked settings of one server.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub route: Route,
    pub timeout: Duration,
    pub filter: ToolFilter,
    /// A hash of all settings that could change the server's list of tools.
    pub fingerprint: u64,
}

/// How a server is reached.
#[derive(Clone, Debug)]
pub(super) enum Route {
    Stdio(Program),
    Http(Endpoint),
}

/// The address of a server.
#[derive(Clone, Debug)]
pub(super) struct Endpoint {
    pub url: SecretString,
    pub headers: HeaderMap,
    /// `None` if the server needs no sign-in.
    pub oauth: Option<OAuthSettings>,
}

/// What a sign-in asks for, where the server's own description is not enough.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct OAuthSettings {
    /// The permissions to ask for, with spaces between them; by default those that the server names.
    pub scope: Option<String>,
    /// The id of a client that you have registered, for a server that lets none register itself.
    pub client_id: Option<Scalar>,
    /// That client's secret.
    pub client_secret: Option<Scalar>,
    /// Where the browser is sent after the sign-in; by default a free port on 127.0.0.1.
    #[schemars(with = "Option<String>")]
    pub redirect_url: Option<Url>,
}

/// The command that starts a server.
#[derive(Clone, Debug)]
pub(super) struct Program {
    pub command: String,
    pub args: Vec<Scalar>,
    pub env: BTreeMap<String, Scalar>,
    pub cwd: Option<PathBuf>,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Written {
    /// A program on PATH, or a path. No shell reads it.
    command: Option<String>,
    /// The command's arguments.
    args: Vec<Scalar>,
    /// The command's variables.
    env: BTreeMap<String, Scalar>,
    /// Where it works; by default a folder of its own.
    cwd: Option<PathBuf>,
    /// A streamable HTTP endpoint, in place of a command.
    url: Option<Scalar>,
    /// Sent with each request.
    headers: BTreeMap<String, Scalar>,
    /// `oauth` for a server that you sign in to, with `pinchbot mcp login`.
    auth: Option<Auth>,
    oauth: Option<OAuthSettings>,
    /// By default as `command` or `url` implies. `sse` is refused.
    #[serde(alias = "type")]
    #[schemars(extend("aliases" = ["type"]))]
    transport: Option<Transport>,
    /// `false` switches it off.
    #[schemars(extend("default" = Written::default().is_enabled()))]
    enabled: Option<bool>,
    /// For each call.
    #[schemars(extend("default" = DEFAULT_SECONDS))]
    timeout_seconds: Option<f64>,
    tool_filter: ToolFilter,
}

#[derive(Clone, Copy, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(extend("aliases" = ["http", "streamableHttp"]))]
enum Transport {
    Stdio,
    #[serde(alias = "http", alias = "streamableHttp")]
    StreamableHttp,
    Sse,
}

#[derive(Clone, Copy, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Auth {
    OAuth,
}

/// Text that may be a secret, and may be written as a number or a boolean.
#[derive(Clone, Debug, schemars::JsonSchema)]
#[schemars(with = "Value", title = "string", extend("type" = ["string", "number", "boolean"]))]
pub(super) struct Scalar(SecretString);

impl Scalar {
    pub fn text(&self) -> &str {
        self.0.expose_secret()
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text.into())),
            value @ (Value::Number(_) | Value::Bool(_)) => Ok(Self(value.to_string().into())),
            _ => Err(de::Error::custom("expected a string")),
        }
    }
}

impl McpConfig {
    pub fn secrets(&self) -> Vec<SecretString> {
        self.servers.values().flat_map(|entry| &entry.secrets).cloned().collect()
    }

    pub(super) fn enabled(&self) -> impl Iterator<Item = (&String, &Settings)> {
        self.servers.iter().filter_map(|(name, entry)| Some((name, entry.settings.as_ref()?)))
    }
}

impl TryFrom<Written> for Entry {
    type Error = Error;

    fn try_from(written: Written) -> Result<Self> {
        let secrets = written.secrets().into_iter().map(SecretString::from).collect();
        let settings = if written.is_enabled() { Some(written.into_settings()?) } else { None };
        Ok(Self { settings, secrets })
    }
}

impl Written {
    fn is_enabled(&self) -> bool {
        self.enabled.unwrap_or(true)
    }

    fn into_settings(self) -> Result<Settings> {
        let seconds = self.timeout_seconds.unwrap_or(DEFAULT_SECONDS);
        let fingerprint = self.fingerprint();
        ensure!(seconds > 0.0 && seconds <= MAX_SECONDS, "timeoutSeconds must be over 0 and at most {MAX_SECONDS}");
        let Self { command, args, env, cwd, url, headers, auth, oauth, transport, tool_filter, .. } = self;
        ensure!(auth.is_some() || oauth.is_none(), "oauth goes with auth: \"oauth\"");
        let oauth = auth.map(|Auth::OAuth| oauth.unwrap_or_default());
        let lacks_id = oauth.as_ref().is_some_and(|it| it.client_secret.is_some() && it.client_id.is_none());
        ensure!(!lacks_id, "oauth.clientSecret goes with oauth.clientId");
        let route = match (transport, command.filter(|command| !command.trim().is_empty()), url) {
            (Some(Transport::Sse), ..) => {
                bail!("the old sse transport is not supported; use the server's streamable-http url, often /mcp")
            }
            (None | Some(Transport::Stdio), Some(command), None) => {
                ensure!(headers.is_empty(), "headers go with a url; a command takes env");
                ensure!(oauth.is_none(), "auth goes with a url; a command takes env");
                Route::Stdio(Program { command, args, env, cwd })
            }
            (None | Some(Transport::StreamableHttp), None, Some(url)) => {
                ensure!(args.is_empty() && env.is_empty() && cwd.is_none(), "args, env and cwd go with a command");
                let is_web = Url::parse(url.text()).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
                ensure!(is_web, "url must start with http:// or https://");
                let headers = headers.iter().map(header).collect::<Result<_>>()?;
                Route::Http(Endpoint { url: url.0, headers, oauth })
            }
            _ => bail!("a server needs either a command (transport stdio) or a url (transport streamable-http)"),
        };
        Ok(Settings { route, timeout: Duration::from_secs_f64(seconds), filter: tool_filter, fingerprint })
    }

    fn fingerprint(&self) -> u64 {
        let pairs = self.env.iter().chain(&self.headers).flat_map(|(name, value)| [name.as_str(), value.text()]);
        let places = [self.command.as_deref(), self.cwd.as_deref().and_then(|cwd| cwd.to_str())];
        let parts = places.into_iter().map(Option::unwrap_or_default).chain(self.url.iter().map(Scalar::text));
        parts.chain(self.args.iter().map(Scalar::text)).chain(pairs).fold(Fingerprint::default(), Fingerprint::and).0
    }

    fn secrets(&self) -> Vec<&str> {
        let variables = self.env.iter().filter(|(name, _)| !is_public_variable(name));
        let headers = self.headers.iter().filter(|(name, _)| !is_public_header(name));
        let values = variables.chain(headers).map(|(_, value)| value).chain(&self.url).map(Scalar::text);
        // Scrubbing all of an address would mangle every link that the server returns.
        let secrets = values.flat_map(|value| if value.contains("://") { secrets_in_text(value) } else { vec![value] });
        let of_client = self.oauth.iter().flat_map(|oauth| &oauth.client_secret).map(Scalar::text);
        secrets.chain(secrets_in_arguments(self.args.iter().map(Scalar::text))).chain(of_client).collect()
    }
}

fn header((name, value): (&String, &Scalar)) -> Result<(HeaderName, HeaderValue)> {
    let pair = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.text().trim()).ok());
    let (name, mut value) = pair.with_context(|| format!("the header {name:?} has a character that HTTP forbids"))?;
    value.set_sensitive(true);
    Ok((name, value))
}
