//! Works out each bot account's settings from its platform's block, and warns of those that admit no one.

use anyhow::{Result, bail};
use pinchbot_base::{
    ids::{Id, Ids},
    text,
};
use pinchbot_common::Connector;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Channel, Config, DmPolicy, Rules, check::is_plain_name, source::Source};

pub const DEFAULT_ACCOUNT: &str = "default";

/// A named account inherits neither the token keys nor the webhook keys.
const TOKEN_KEYS: [&str; 3] = ["token", "botToken", "tokenFile"];
const WEBHOOK_KEYS: [&str; 4] = ["webhookUrl", "webhookSecret", "webhookPath", "webhookPort"];
const DM_POLICY_KEYS: [&str; 2] = ["enabled", "policy"];
const STREAMING_KEYS: [&str; 2] = ["streaming", "streamMode"];

/// The settings of one bot account.
pub struct AccountSettings {
    pub connector: Connector,
    pub id: String,
    pub channel: Channel,
}

impl AccountSettings {
    pub fn key(&self) -> Vec<&str> {
        let mut key = vec!["channels", self.connector.name];
        if self.id != DEFAULT_ACCOUNT {
            key.extend(["accounts", &self.id]);
        }
        key
    }

    pub(super) fn key_of<'a>(&'a self, setting: &'a str) -> Vec<&'a str> {
        [self.key(), vec![setting]].concat()
    }
}

impl Config {
    pub(super) fn resolve_accounts(&mut self, connectors: &[Connector]) -> Result<()> {
        let names: Vec<&str> = connectors.iter().map(|connector| connector.name).collect();
        let channels = &self.settings.channels;
        if let Some(unknown) = channels.platforms.keys().find(|name| !names.contains(&name.as_str())) {
            let problem = format!("unknown platform; there are {}", names.join(" and "));
            bail!(self.source.locate_problem(&["channels", unknown], problem));
        }
        for connector in connectors {
            let named = channels.platforms.get(connector.name).into_iter().flat_map(|it| it.accounts.keys());
            let named = named.map(String::as_str).filter(|id| *id != DEFAULT_ACCOUNT);
            for id in [DEFAULT_ACCOUNT].into_iter().chain(named) {
                if !is_plain_name(id) {
                    let problem = "an account's name is made of letters, digits, - and _";
                    bail!(self.source.locate_problem(&["channels", connector.name, "accounts", id], problem));
                }
                let channel = Channel::deserialize(merged(&self.tree["channels"][connector.name], id))?;
                let mut account = AccountSettings { connector: *connector, id: id.to_owned(), channel };
                account.channel.group_policy = account.channel.group_policy.or(channels.defaults.group_policy);
                account.channel.normalize_senders(connector);
                self.warnings.extend(Validator::of(&account, &self.source)?);
                self.accounts.push(account);
            }
        }
        Ok(())
    }

    /// Returns the account's token, or `None` if it is switched off or has none.
    pub fn token(&self, account: &AccountSettings) -> Result<Option<SecretString>> {
        if !account.channel.is_enabled() {
            return Ok(None);
        }
        let written = match (&account.channel.token, &account.channel.token_file) {
            (Some(token), _) => Some(token.expose_secret().to_owned()),
            (None, Some(file)) => {
                let unreadable = |why: String| self.error_at(&account.key_of("tokenFile"), why);
                let token =
                    text::read_if_present(&self.home.resolve(file)?).map_err(|error| unreadable(error.to_string()))?;
                Some(token.ok_or_else(|| unreadable("there is no such file".into()))?)
            }
            (None, None) => None,
        };
        let written = written.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
        let from_variable = || self.env.get(account.connector.token_variable).filter(|_| account.id == DEFAULT_ACCOUNT);
        Ok(written.or_else(from_variable).map(SecretString::from))
    }

    /// Fails if an account that is switched on takes its token from a variable that is not set, or a webhook has none.
    pub fn require_tokens(&self) -> Result<()> {
        self.require_webhook_tokens()?;
        let mut enabled = self.accounts.iter().filter(|account| account.channel.is_enabled());
        enabled.try_for_each(|account| TOKEN_KEYS.iter().try_for_each(|key| self.require_secrets(&account.key_of(key))))
    }
}

/// Returns the platform's block, with the account's own keys in place of those that they override.
fn merged(platform: &Value, account: &str) -> Value {
    let mut keys = platform.as_object().cloned().unwrap_or_default();
    let mut own: Map<_, _> = platform["accounts"][account].as_object().cloned().unwrap_or_default();
    let sets_any = |names: &[&str]| names.iter().any(|name| own.contains_key(*name));
    let mut drop_keys = |names: &[&str]| keys.retain(|key, _| !names.contains(&key.as_str()));
    if account != DEFAULT_ACCOUNT || sets_any(&TOKEN_KEYS) {
        drop_keys(&TOKEN_KEYS);
    }
    if account != DEFAULT_ACCOUNT {
        drop_keys(&WEBHOOK_KEYS);
    }
    // The account's own value wins in either spelling.
    if sets_any(&STREAMING_KEYS) {
        drop_keys(&STREAMING_KEYS);
    }
    if own.get("dm").is_some_and(|dm| dm.get("policy").is_some()) {
        drop_keys(&["dmPolicy"]);
    }
    // A `dm` that only lists people leaves the platform's policy standing.
    if let Some(Value::Object(dm)) = own.get_mut("dm")
        && !DM_POLICY_KEYS.iter().any(|key| dm.contains_key(*key))
    {
        dm.extend(DM_POLICY_KEYS.iter().filter_map(|key| Some((key.to_string(), platform["dm"].get(key)?.clone()))));
    }
    // A platform that is switched off stays off.
    let is_off = keys.get("enabled") == Some(&false.into());
    keys.extend(own.into_iter().filter(|(key, _)| key != "enabled" || !is_off));
    keys.remove("accounts");
    keys.into()
}

struct Validator<'a> {
    source: &'a Source,
    connector: &'a Connector,
    warnings: Vec<String>,
}

impl Validator<'_> {
    /// Fails on rules that could never apply, and warns of settings that admit fewer than their author surely meant.
    fn of(account: &AccountSettings, source: &Source) -> Result<Vec<String>> {
        let channel = &account.channel;
        let mut validator = Validator { source, connector: &account.connector, warnings: Vec::new() };
        if channel.dm_policy() == DmPolicy::Open && !channel.allow_from.0.iter().any(Id::is_anyone) {
            validator
                .warnings
                .push(source.locate_problem(&account.key_of("dmPolicy"), "\"open\" also needs allowFrom: [\"*\"]"));
        }
        validator.ids(&account.key_of("allowFrom"), Some(&channel.allow_from));
        validator.ids(&account.key_of("groupAllowFrom"), channel.group_allow_from.as_ref());
        let levels = if account.connector.has_servers { ["guilds", "channels"] } else { ["groups", "topics"] };
        validator.rules(&account.key(), [("groups", &channel.groups), ("guilds", &channel.guilds)], &levels)?;
        Ok(validator.warnings)
    }

    fn ids(&mut self, key: &[&str], ids: Option<&Ids>) {
        for id in ids.iter().flat_map(|ids| &ids.0).filter(|id| id.is_name(self.connector.is_id)) {
            let problem = format!("{:?} is a name, and only ids grant access; /whoami shows them", id.value);
            self.warnings.push(self.source.locate_problem(key, problem));
        }
    }

    /// `levels` names the list that belongs at this depth, and at each below.
    fn rules(&mut self, key: &[&str], lists: [(&str, &Rules); 2], levels: &[&str]) -> Result<()> {
        for (name, rules) in lists.iter().filter(|(_, rules)| !rules.is_empty()) {
            let Some((_, below)) = levels.split_first().filter(|(level, _)| *level == name) else {
                let problem =
                    levels.first().map_or("rules go no deeper".into(), |level| format!("here it is `{level}`"));
                bail!(self.source.locate_problem(&[key, &[name]].concat(), problem));
            };
            for (id, rule) in *rules {
                let key = [key, &[name, id]].concat();
                self.ids(&key, Some(&Ids(vec![Id::parse(id)])));
                self.ids(&key, rule.allow_from.as_ref());
                self.ids(&key, rule.roles.as_ref());
                self.rules(&key, [("topics", &rule.topics), ("channels", &rule.channels)], below)?;
            }
        }
        Ok(())
    }
}
