//! Puts the parts together. This is the only place that names a platform.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use pinchbot_common::{Connector, Settings, UserId};
use reqwest::redirect::Policy;
use tracing::warn;

use crate::{
    app::{Account, Agent, Keys},
    config::Config,
    gate::approval::random_code,
    home::Home,
    model::Catalog,
    secrets,
};

pub const CONNECTORS: &[Connector] = &[pinchbot_telegram::CONNECTOR, pinchbot_discord::CONNECTOR];

pub struct Startup {
    pub config: Config,
    pub catalog: Catalog,
    http: reqwest::Client,
}

/// Whether this process is the running bot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Bot,
    Visitor,
}

impl Startup {
    pub fn load(home: &Home) -> Result<Self> {
        let config = Config::load(home, CONNECTORS)?;
        // A redirect would carry a provider's key header to another host.
        let http = reqwest::Client::builder().redirect(Policy::none()).connect_timeout(Duration::from_secs(15));
        let http = http.user_agent(concat!("pinchbot/", env!("CARGO_PKG_VERSION"))).build()?;
        let catalog = Catalog::new(&config.settings.models.providers, &|name| config.env.get(name), http.clone());
        catalog.secrets().iter().for_each(secrets::register);
        Ok(Self { config, catalog, http })
    }

    pub fn agent(&self, keys: Keys) -> Result<Agent> {
        self.config.warnings.iter().for_each(|warning| warn!("{warning}"));
        Agent::new(&self.config, &self.catalog, keys)
    }

    /// One for each platform, served only by the bot and only if it has a token.
    pub fn accounts(&self, role: Role) -> Result<Vec<Account>> {
        CONNECTORS.iter().map(|connector| self.account(connector, role)).collect()
    }

    fn account(&self, connector: &Connector, role: Role) -> Result<Account> {
        let (settings, token) = (&self.config.settings, self.config.token(connector)?);
        token.iter().for_each(secrets::register);
        let channel = settings.channels.get(connector.name).cloned().unwrap_or_default();
        let is_served = role == Role::Bot && token.is_some();
        let platform = (connector.build)(Settings {
            token: token.unwrap_or_default(),
            api_root: channel.api_root.clone(),
            link_preview: channel.link_preview,
            text_limit: channel.text_chunk_limit,
            http: self.http.clone(),
        });
        let owners = settings.commands.owner_allow_from.0.iter().filter(|id| id.is_on(connector));
        Ok(Account {
            name: connector.name.to_owned(),
            connector: *connector,
            platform: platform
                .map_err(|error| anyhow!(error))
                .with_context(|| format!("cannot set up {}", connector.title))?,
            channel,
            listed_owners: owners.map(|id| UserId::new(&id.value)).collect(),
            claim_code: random_code::<12>()?,
            is_served,
        })
    }
}
