//! Which models there are to choose from, and by what names.

use anyhow::Result;
use pinchbot_model::{Catalog, Chain, Model, ModelError, PictureMaker, is_same_model};

use super::Agent;
use crate::config::{AgentEntry, Config, Settings};

/// The models that the config offers, with their aliases.
pub struct Models {
    pub catalog: Catalog,
    /// The models that make pictures, in the order in which they are tried. Empty for a command that calls no model.
    pub picture_makers: Vec<PictureMaker>,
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

/// Why a name gives no model.
#[derive(Debug, thiserror::Error)]
pub enum NotChosen {
    #[error("that model is not on the list")]
    NotOffered,
    #[error(transparent)]
    Unusable(ModelError),
}

impl Models {
    /// Fails on a model that the config names for a room or for some kind of work, and that cannot be used.
    pub fn new(config: &Config, catalog: Catalog, keys: Keys) -> Result<Self> {
        if keys == Keys::Required {
            config.require_secrets(&["models"])?;
        }
        let listed = config.settings.agents.defaults.models.iter();
        let makers = config.settings.agents.defaults.image_generation_model.names().filter(|_| keys == Keys::Required);
        let makers: Result<_, _> = makers.map(|name| catalog.picture_maker(name)).collect();
        let models = Self {
            picture_makers: makers
                .map_err(|why| config.error_at(&["agents", "defaults", "imageGenerationModel"], why))?,
            catalog,
            keys,
            listed: listed.map(|(reference, it)| (reference.clone(), it.alias.clone())).collect(),
        };
        let settings = &config.settings;
        let rules = config.rules();
        let of_rooms = settings.channels.model_by_channel.values().flat_map(|it| it.values());
        let of_rooms =
            of_rooms.chain(rules.iter().filter_map(|rule| rule.model.as_ref())).map(|name| ("channels", name));
        let defaults = &settings.agents.defaults;
        let beats = settings.agents.list.iter().filter_map(|it| it.heartbeat.as_ref());
        let of_background_runs =
            beats.chain([&defaults.heartbeat]).filter_map(|it| it.model.as_ref()).chain(&defaults.subagents.model);
        let of_background_runs = of_background_runs.chain(&defaults.compaction.model).chain(&defaults.listen_model);
        let of_pictures = defaults.image_model.names();
        let of_agents = of_background_runs.chain(of_pictures).map(|name| ("agents", name));
        let of_webhooks = settings.webhooks.entries.values().filter_map(|it| Some(("webhooks", it.model.as_ref()?)));
        for (section, name) in of_rooms.chain(of_agents).chain(of_webhooks) {
            models.get(name).map_err(|error| config.error_at(&[section], error))?;
        }
        Ok(models)
    }

    pub fn are_called(&self) -> bool {
        self.keys == Keys::Required
    }

    /// Finds a model by its reference or its alias.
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
        let own = entry.model.as_ref();
        let usual = &config.settings.agents.defaults.model;
        let primary = own.and_then(|own| own.primary.clone()).or(usual.primary.clone());
        let primary = primary.or_else(|| self.catalog.default_ref()).unwrap_or("preview".into());
        let key: &[&str] = if own.is_some() { &["agents", "list"] } else { &["agents", "defaults", "model"] };
        let check =
            |name: &String| Ok(self.get(name).map_err(|error| config.error_at(key, error))?.reference().to_owned());
        [&primary].into_iter().chain(&own.unwrap_or(usual).fallbacks).map(check).collect()
    }

    /// The chosen model, if it can still be used, with the agent's own behind it. A model that is more local than
    /// the agent's usual one was chosen to keep a chat at home, so it falls back only to one that is as local.
    pub fn chain(&self, agent: &Agent, chosen: Option<&str>) -> Result<Chain> {
        let mut own = agent.models.iter().map(|reference| self.get(reference)).collect::<Result<Vec<_>, _>>()?;
        let primary = chosen.and_then(|name| self.get(name).ok()).unwrap_or_else(|| own[0].clone());
        let is_as_local = |model: &Model| {
            (model.is_local() || !primary.is_local()) && (model.is_on_own_server() || !primary.is_on_own_server())
        };
        if !is_as_local(&own[0]) {
            own.retain(is_as_local);
        }
        Ok(Chain::new(primary, own))
    }

    /// `agents.defaults.imageModel`, if that is set.
    pub fn for_pictures(&self, settings: &Settings) -> Option<Chain> {
        let mut models = settings.agents.defaults.image_model.names().filter_map(|name| self.get(name).ok());
        Some(Chain::new(models.next()?, models.collect()))
    }

    /// What may be chosen. Anyone but the bot's owner is offered only what the config names, since the owner pays.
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

    /// By its number among those offered, its alias, its reference, or its id alone.
    pub fn choose(&self, agent: &Agent, name: &str, by_owner: bool) -> Result<String, NotChosen> {
        let offered = self.offered(agent, by_owner);
        if let Ok(number) = name.parse::<usize>() {
            return offered.get(number.wrapping_sub(1)).cloned().ok_or(NotChosen::NotOffered);
        }
        let by_id = offered
            .iter()
            .find(|reference| reference.split_once('/').is_some_and(|(_, id)| id.eq_ignore_ascii_case(name)));
        match self.get(by_id.map_or(name, String::as_str)).map(|model| model.reference().to_owned()) {
            Ok(reference) if let Some(same) = offered.iter().find(|it| is_same_model(it, &reference)) => {
                Ok(same.clone())
            }
            Ok(reference) if self.is_open(by_owner) => Ok(reference),
            Err(error) if by_owner => Err(NotChosen::Unusable(error)),
            _ => Err(NotChosen::NotOffered),
        }
    }

    /// Whether any model may be named, offered or not.
    fn is_open(&self, to_owner: bool) -> bool {
        to_owner && self.listed.is_empty()
    }
}
