//! `webhooks`: the addresses at which other programs report events.

use std::{
    collections::BTreeMap,
    net::{Ipv4Addr, SocketAddr},
    num::NonZeroUsize,
};

use anyhow::Result;
use pinchbot_model::Thinking;
use pinchbot_store::Recipient;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::Value;

use super::{AccountSettings, Config, DEFAULT_ACCOUNT, is_plain_name};

/// Wrong guesses are not limited, since anyone could then lock the real sender out. So a token must be long.
const MIN_TOKEN_LENGTH: usize = 16;
const DEFAULT_MAX_BODY_BYTES: usize = 256 * 1024;
/// Telegram takes no more messages than this for one group.
const DEFAULT_EVENTS_PER_MINUTE: usize = 20;

/// The webhooks, and the server that they share.
#[derive(Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Webhooks {
    /// The address and port. Nothing listens there until there is an entry.
    pub listen: SocketAddr,
    /// By name. Each takes events at `/hooks/NAME`.
    pub entries: BTreeMap<String, Webhook>,
}

impl Default for Webhooks {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::LOCALHOST, 18789).into(), entries: BTreeMap::new() }
    }
}

/// One webhook.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Webhook {
    /// Its secret, of at least 16 characters.
    #[schemars(with = "Option<String>")]
    pub token: Option<SecretString>,
    /// What the assistant is to do with each event. With none, the event's text is delivered, and no model is called.
    pub prompt: Option<String>,
    /// Makes the event's text from a JSON body, as in `Build {{run.status}}`.
    pub template: Option<String>,
    /// The platform of its chat; by default the first on which the owner is known.
    channel: Option<String>,
    /// An account on that platform.
    account_id: Option<String>,
    /// A chat on that platform; by default the owner's direct chat.
    to: Option<Value>,
    /// For the prompt, in place of the chat's.
    pub model: Option<String>,
    /// How hard the model thinks about the prompt.
    pub thinking: Option<Thinking>,
    /// A larger body is refused.
    #[schemars(extend("default" = DEFAULT_MAX_BODY_BYTES))]
    max_body_bytes: Option<NonZeroUsize>,
    /// Events beyond this many in a minute are refused.
    #[schemars(extend("default" = DEFAULT_EVENTS_PER_MINUTE))]
    events_per_minute: Option<NonZeroUsize>,
}

impl Webhook {
    pub fn max_body_bytes(&self) -> usize {
        self.max_body_bytes.map_or(DEFAULT_MAX_BODY_BYTES, NonZeroUsize::get)
    }

    pub fn events_per_minute(&self) -> usize {
        self.events_per_minute.map_or(DEFAULT_EVENTS_PER_MINUTE, NonZeroUsize::get)
    }

    /// The account that `channel` and `accountId` name, if they name one.
    pub fn account<'a>(&self, config: &'a Config) -> Option<&'a AccountSettings> {
        let id = self.account_id.as_deref().unwrap_or(DEFAULT_ACCOUNT);
        config.accounts.iter().find(|it| Some(it.connector.name) == self.channel.as_deref() && it.id == id)
    }

    /// The chat that `to` names, if it names one.
    pub fn recipient(&self, config: &Config) -> Option<Recipient> {
        let to = self.to.as_ref()?;
        let written = to.as_str().map_or_else(|| to.to_string(), str::to_owned);
        Recipient::parse(&written, self.account(config)?.connector.is_id)
    }

    /// The key that is wrong, and why.
    fn problem(&self, config: &Config) -> Option<(&'static str, &'static str)> {
        if self.channel.is_none() && (self.to.is_some() || self.account_id.is_some()) {
            return Some(("channel", "`to` and `accountId` need a platform here, such as \"telegram\""));
        }
        if self.channel.is_some() && self.account(config).is_none() {
            return Some(("channel", "there is no such platform, or it has no account with this accountId"));
        }
        if self.to.is_some() && self.recipient(config).is_none() {
            return Some(("to", "expected a chat's id, or CHAT:topic:NUMBER; /whoami shows ids"));
        }
        None
    }
}

impl Config {
    pub(super) fn check_webhooks(&self) -> Result<()> {
        for (name, webhook) in &self.settings.webhooks.entries {
            if !is_plain_name(name) {
                let problem = "a webhook's name is made of letters, digits, - and _";
                return Err(self.error_at(&["webhooks", "entries", name], problem));
            }
            if let Some((key, problem)) = webhook.problem(self) {
                return Err(self.error_at(&["webhooks", "entries", name, key], problem));
            }
        }
        Ok(())
    }

    /// Only the running bot needs them, so other commands work where their variables are not set.
    pub fn require_webhook_tokens(&self) -> Result<()> {
        self.require_secrets(&["webhooks"])?;
        for (name, webhook) in &self.settings.webhooks.entries {
            if webhook.token.as_ref().is_none_or(|token| token.expose_secret().len() < MIN_TOKEN_LENGTH) {
                let problem = format!(
                    "a webhook needs a token of at least {MIN_TOKEN_LENGTH} characters; `openssl rand -hex 16` makes one"
                );
                return Err(self.error_at(&["webhooks", "entries", name, "token"], problem));
            }
        }
        Ok(())
    }
}
