//! Which models there are to choose from, and by what names.

use anyhow::Result;

use super::Agent;
use crate::{
    config::{AgentEntry, Config, Rules},
    model::{Catalog, Chain, Model, ModelError},
};

pub struct Models {
    pub catalog: Catalog,
    keys: Keys,
    /// `agents.defaults.models`: each reference with its alias.
    listed: Vec<(String, Option<String>)>,
}

/// Whether the models will be called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    Required,
    Unneeded,
}

impl Models {
    /// Fails on a model that the config names for a room and that cannot be used.
    pub fn new(config: &Config, catalog: Catalog, keys: Keys) -> Result<Self> {
        if keys == Keys::Required {
            config.require_secrets(&["models"])?;
        }
        let listed = config.settings.agents.defaults.models.iter();
        let models = Self {
            catalog,
            keys,
            listed: listed.map(|(reference, it)| (reference.clone(), it.alias.clone())).collect(),
        };
        let mut named: Vec<&String> =
            config.settings.channels.model_by_channel.values().flat_map(|it| it.values()).collect();
        let mut lists: Vec<&Rules> =
            config.accounts.iter().flat_map(|it| [&it.channel.groups, &it.channel.guilds]).collect();
        while let Some(rules) = lists.pop() {
            named.extend(rules.values().filter_map(|rule| rule.model.as_ref()));
            lists.extend(rules.values().flat_map(|rule| [&rule.topics, &rule.channels]));
        }
        named
            .into_iter()
            .try_for_each(|name| models.get(name).map(drop).map_err(|error| config.error_at(&["channels"], error)))?;
        Ok(models)
    }

    pub fn are_called(&self) -> bool {
        self.keys == Keys::Required
    }

    /// By reference or alias.
    pub fn get(&self, name: &str) -> Result<Model, ModelError> {
        let reference = self.aliases().find(|(alias, _)| alias.eq_ignore_ascii_case(name)).map_or(name, |(_, it)| it);
        match self.keys {
            Keys::Required => self.catalog.model(reference),
            Keys::Unneeded => self.catalog.model_without_key(reference),
        }
    }

    /// Each alias with its reference.
    pub fn aliases(&self) -> impl Iterator<Item = (&str, &str)> {
        self.listed.iter().filter_map(|(reference, alias)| Some((alias.as_deref()?, reference.as_str())))
    }

    pub(super) fn of_agent(&self, config: &Config, entry: &AgentEntry) -> Result<Vec<String>> {
        let (own, usual) = (entry.model.as_ref(), &config.settings.agents.defaults.model);
        let primary = own.and_then(|own| own.primary.clone()).or(usual.primary.clone());
        let primary = primary.or_else(|| self.catalog.default_ref()).unwrap_or("preview".into());
        let key: &[&str] = if own.is_some() { &["agents", "list"] } else { &["agents", "defaults", "model"] };
        let check =
            |name: &String| Ok(self.get(name).map_err(|error| config.error_at(key, error))?.reference().to_owned());
        [&primary].into_iter().chain(&own.unwrap_or(usual).fallbacks).map(check).collect()
    }

    /// The chosen model, if it can still be used, with the agent's own behind it.
    pub fn chain(&self, agent: &Agent, chosen: Option<&str>) -> Result<Chain> {
        let mut own = agent.models.iter().map(|reference| self.get(reference)).collect::<Result<Vec<_>, _>>()?;
        let primary = chosen.and_then(|name| self.get(name).ok()).unwrap_or_else(|| own.remove(0));
        Ok(Chain::new(primary, own))
    }

    /// What `/models` shows. A guest is offered only what the config names, since the owner pays.
    pub fn offered(&self, agent: &Agent, to_owner: bool) -> Vec<String> {
        let mut offered = agent.models.clone();
        let others = if self.is_open(to_owner) {
            self.catalog.known_refs()
        } else {
            self.listed.iter().map(|it| it.0.clone()).collect()
        };
        for reference in others {
            if !offered.contains(&reference) {
                offered.push(reference);
            }
        }
        offered
    }

    /// Whether any model may be named, offered or not.
    pub fn is_open(&self, to_owner: bool) -> bool {
        to_owner && self.listed.is_empty()
    }
}
