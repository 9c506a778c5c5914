//! Makes the parts of the bot from its config, without opening the database or connecting to anything.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use pinchbot_base::{home::Home, secrets};
use pinchbot_common::{Connector, Settings};
use pinchbot_model::Catalog;
use secrecy::{ExposeSecret, SecretString};
use tracing::warn;

use crate::{
    account::{Account, account_name, claim},
    agent::{Agent, Keys, Models},
    config::{AccountSettings, Caps, Config},
    media::Speech,
    toolkit::Toolkit,
};

/// What the program brings along, whatever its config says.
#[derive(Clone)]
pub struct BuiltIn {
    pub connectors: &'static [Connector],
    /// The names of the chat commands, which no skill may take.
    pub commands: Vec<&'static str>,
}

/// The parts of the bot that can be made without its database.
pub struct Startup {
    pub config: Config,
    pub models: Models,
    pub speech: Speech,
    pub kit: Toolkit,
    /// The default agent comes first.
    pub agents: Vec<Arc<Agent>>,
    pub built_in: BuiltIn,
    http: reqwest::Client,
}

/// Whether this process is the running bot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Bot,
    /// Any other command, such as `pinchbot cron` or the terminal chat.
    CommandLine,
}

impl Startup {
    pub fn load(home: &Home, built_in: BuiltIn, keys: Keys) -> Result<Self> {
        let config = Config::load(home, built_in.connectors)?;
        config.warnings.iter().for_each(|warning| warn!("{warning}"));
        Self::new(config, built_in, keys)
    }

    /// Fails as `pinchbot run` would with this text as its config, as far as that can be known without connecting.
    pub fn try_out(home: &Home, built_in: BuiltIn, text: &str) -> Result<Self> {
        let startup =
            Self::new(Config::with_text(text.to_owned(), home, built_in.connectors)?, built_in, Keys::Required)?;
        startup.config.require_tokens()?;
        startup.check_prices()?;
        ensure!(startup.has_a_chat()?, "no platform would have a token");
        Ok(startup)
    }

    /// Whether there is a platform with a token, or the console, to talk to the bot in.
    pub fn has_a_chat(&self) -> Result<bool> {
        Ok(self.accounts(Role::Bot)?.iter().any(|account| account.is_served) || self.config.settings.console.enabled)
    }

    /// A budget in dollars would not see what a model without a price costs.
    pub fn check_prices(&self) -> Result<()> {
        let Caps { guest, group, rooms, unattended, owner } = self.config.settings.limits.daily_dollars;
        let is_unpriced = |name: &String| self.models.get(name).is_ok_and(|model| !model.has_price());
        let mut offered = self.agents.iter().flat_map(|agent| self.models.offered(agent, false));
        let has_budget = guest.or(group).or(rooms).or(unattended).or(owner).is_some();
        let maker = self.models.picture_makers.iter().find(|it| !it.has_price()).map(|it| it.name().to_owned());
        if has_budget && let Some(model) = offered.find(is_unpriced).or(maker) {
            let problem = format!("{model} has no price; give its entry a `cost`, or use dailyTokens");
            return Err(self.config.error_at(&["limits", "dailyDollars"], problem));
        }
        Ok(())
    }

    pub fn new(config: Config, built_in: BuiltIn, keys: Keys) -> Result<Self> {
        let http = config.http_client(config.settings.proxy.as_ref(), &["proxy"])?;

        let settings = &config.settings;
        let defaults = &settings.agents.defaults;
        let params = defaults.models.iter().map(|(reference, it)| (reference.clone(), it.params.clone()));
        let catalog = Catalog::new(&settings.models.providers, &|name| config.env.get(name), http.clone())
            .with_params(defaults.params.clone(), params);
        let known = [catalog.secrets(), settings.skills.secrets(), settings.agents.defaults.memory_search.secrets()];
        known.iter().flatten().for_each(secrets::register);
        let tokens = config.accounts.iter().filter_map(|account| config.token(account).ok().flatten());
        tokens.for_each(|token| secrets::register(&token));
        settings.webhooks.entries.values().filter_map(|webhook| webhook.token.as_ref()).for_each(secrets::register);
        let models = Models::new(&config, catalog, keys)?;
        let speech = Speech::new(&config, &models)?;
        let kit = Toolkit::new(&config, &http)?;
        let agents = Agent::all(&config, &models, &kit, &built_in.commands)?;
        Ok(Self { agents, config, models, speech, kit, built_in, http })
    }

    /// The default agent, unless another is named.
    pub fn agent(&self, id: Option<&str>) -> Result<&Arc<Agent>> {
        let found = self.agents.iter().find(|agent| id.is_none_or(|id| agent.id.eq_ignore_ascii_case(id)));
        let ids = || self.agents.iter().map(|agent| agent.id.as_str()).collect::<Vec<_>>().join(", ");
        found.with_context(|| format!("there is no such agent; there is {}", ids()))
    }

    /// Each is served only by the bot, and only if it has a token.
    pub fn accounts(&self, role: Role) -> Result<Vec<Account>> {
        let mut accounts = Vec::new();
        let mut tokens = Vec::<SecretString>::new();
        for settings in &self.config.accounts {
            let token = self.config.token(settings)?;
            if let Some(token) = &token {
                let is_taken = tokens.iter().any(|other| other.expose_secret() == token.expose_secret());
                ensure!(
                    !is_taken,
                    self.config.error_at(&["channels", settings.connector.name], "two accounts have the same token")
                );
                tokens.push(token.clone());
            }
            accounts.push(self.account(settings, role, token)?);
        }
        Ok(accounts)
    }

    pub fn account(&self, settings: &AccountSettings, role: Role, token: Option<SecretString>) -> Result<Account> {
        let AccountSettings { connector, id, channel } = settings;
        let is_served = role == Role::Bot && token.is_some();
        let platform = (connector.build)(Settings {
            token: token.unwrap_or_default(),
            api_root: channel.api_root.clone(),
            link_preview: channel.link_preview,
            text_limit: channel.text_chunk_limit,
            webhook: self.config.webhook(settings)?,
            http: match &channel.proxy {
                Some(proxy) => self.config.http_client(Some(proxy), &[&settings.key()[..], &["proxy"]].concat())?,
                None => self.http.clone(),
            },
        });
        Ok(Account {
            name: account_name(connector.name, id),
            connector: *connector,
            platform: platform.map_err(|error| anyhow!("cannot set up {}: {error}", connector.title))?,
            channel: channel.clone(),
            listed_owners: self.config.settings.commands.owner_allow_from.on(connector),
            claim_code: claim::code(&self.config, connector)?,
            is_served,
        })
    }
}
