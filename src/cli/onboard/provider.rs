//! Tries out a provider's new address and key, and then writes them to the draft.

use std::collections::BTreeMap;

use anyhow::Result;
use pinchbot_engine::config::Config;
use pinchbot_model::{Catalog, Failure, FailureClass, Model, Preset, ProviderConfig, is_same_provider, probe};
use secrecy::SecretString;
use serde_json::json;

use super::draft::Draft;
use crate::cli::{progress::with_progress, style::Status};

/// A model provider that is being set up.
pub struct Provider {
    /// Its name under `models.providers`.
    pub id: String,
    pub preset: Option<&'static Preset>,
    /// Its block in the config, without the new address and key.
    pub block: ProviderConfig,
    new_address: Option<String>,
    pub new_key: Option<SecretString>,
}

/// The default agent's model, unless none is named and no key implies one.
pub fn chosen_model(config: &Config) -> Result<Option<String>> {
    let agents = &config.settings.agents;
    let named = agents.list[0].model.iter().chain([&agents.defaults.model]).find_map(|it| it.primary.clone());
    let Some(name) = named else { return Ok(catalog(config, &config.settings.models.providers)?.default_ref()) };
    let is_alias = |alias: &String| alias.eq_ignore_ascii_case(&name);
    let aliased = agents.defaults.models.iter().find(|(_, it)| it.alias.iter().any(is_alias));
    Ok(Some(aliased.map_or(&name, |(reference, _)| reference).clone()))
}

fn catalog(config: &Config, providers: &BTreeMap<String, ProviderConfig>) -> Result<Catalog> {
    let http = config.http_client(config.settings.proxy.as_ref(), &["proxy"])?;
    Ok(Catalog::new(providers, &|name| config.env.get(name), http))
}

/// Checks that the model can be used, and returns its window if the server states one. A rate limit or a lack of credit
/// shows that the key is right, so it only gives a warning.
pub async fn check(model: &Model) -> Result<Option<usize>, Failure> {
    let name = model.reference();
    match with_progress(&format!("Trying {name}"), model.probe()).await {
        Ok(window) => {
            Status::Ok.print(&format!("{name} is ready."));
            let tokens = window.unwrap_or(model.context_window());
            if tokens < probe::MIN_RECOMMENDED_WINDOW {
                Status::Warning
                    .print(&format!("It gets only {tokens} tokens of context; `pinchbot doctor` has the fix."));
            }
            Ok(window)
        }
        Err(failure) if matches!(failure.class, FailureClass::RateLimited(_) | FailureClass::NoCredit) => {
            Status::Warning.print(&format!("The key is right, but {failure}"));
            Ok(None)
        }
        Err(failure) => Err(failure),
    }
}

impl Provider {
    pub fn new(name: &str, config: &Config) -> Self {
        let preset = Preset::find(name);
        let providers = &config.settings.models.providers;
        let is_same = |other: &&String| is_same_provider(other, name);
        let id = providers.keys().find(is_same).map_or(preset.map_or(name, |preset| preset.id), String::as_str);
        let block = providers.get(id).cloned().unwrap_or_default();
        Self { id: id.to_owned(), preset, block, new_address: None, new_key: None }
    }

    pub fn hosted(&self) -> Option<&'static Preset> {
        self.preset.filter(|preset| !preset.local)
    }

    pub fn is_ollama(&self) -> bool {
        self.preset.is_some_and(Preset::is_ollama)
    }

    pub fn variable(&self) -> String {
        let by_name = || self.id.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_") + "_API_KEY";
        self.preset.and_then(|preset| preset.key_variable).map_or_else(by_name, str::to_owned)
    }

    pub fn has_key(&self, config: &Config) -> bool {
        let mut variables = self.preset.iter().flat_map(|it| it.key_variable.iter().chain(it.other_key_variables));
        self.block.api_key.is_some() || variables.any(|name| config.env.get(name).is_some())
    }

    pub fn set_address(&mut self, typed: &str) {
        let is_new = self.block.base_url.as_deref() != Some(typed);
        self.new_address = is_new.then(|| probe::base_url(typed, self.is_ollama()));
    }

    pub fn model(&self, name: &str, config: &Config) -> Result<Model> {
        let mut block = self.block.clone();
        block.base_url = self.new_address.clone().or(block.base_url);
        block.api_key = self.new_key.clone().or(block.api_key);
        Ok(catalog(config, &[(self.id.clone(), block)].into())?.model(&format!("{}/{name}", self.id))?)
    }

    /// Returns a placeholder model, through which the server can be asked for its list of models.
    pub fn server(&self, config: &Config) -> Result<Model> {
        self.model("models", config)
    }

    /// Writes the address and the key, and makes `name` the default agent's model.
    pub fn record(&self, name: &str, window: Option<usize>, draft: &mut Draft) -> Result<()> {
        let under = |key| vec!["models", "providers", self.id.as_str(), key];
        if let Some(address) = &self.new_address {
            draft.set(&under("baseUrl"), address.as_str())?;
        }
        if let Some(key) = &self.new_key {
            // Only a preset's variable is read by default. Any other provider needs an `apiKey` that refers to its
            // variable.
            if self.preset.is_none_or(|preset| preset.key_variable.is_none()) {
                draft.set(&under("apiKey"), "")?;
            }
            draft.set_secret(&self.variable(), key, &[under("apiKey")])?;
        }
        let model = self.model(name, &draft.config)?;
        // A hosted model's larger window costs more, so that is left to the owner.
        if let Some(window) = window.filter(|window| self.hosted().is_none() || *window < model.context_window()) {
            let mut entries = draft.written(&under("models")).as_array().cloned().unwrap_or_default();
            match entries.iter_mut().find(|entry| entry["id"] == name) {
                Some(entry) => entry["contextWindow"] = window.into(),
                None => entries.push(json!({"id": name, "contextWindow": window})),
            }
            draft.set(&under("models"), entries)?;
        }
        choose(model.reference(), draft)
    }
}

/// Sets the default agent's model at the key that holds it now, so that its fallbacks are kept.
fn choose(reference: &str, draft: &mut Draft) -> Result<()> {
    let agents = draft.written(&["agents", "list"]);
    let index = agents.as_array().and_then(|list| list.iter().position(|agent| agent["default"] == true));
    let index = index.unwrap_or_default().to_string();
    let own = vec!["agents", "list", &index, "model"];
    let mut key = if draft.written(&own).is_null() { vec!["agents", "defaults", "model"] } else { own };
    if draft.written(&key).is_object() {
        key.push("primary");
    }
    draft.set(&key, reference)
}
