//! Resolves `provider/model` from the config, the environment and the presets, strongest first, field by field.

mod picture_makers;
mod services;
mod source;

use std::{
    collections::{BTreeMap, HashMap},
    ops::RangeInclusive,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use secrecy::{ExposeSecret, SecretString};
use url::Url;

use self::source::Source;
use crate::{
    address,
    client::Model,
    config::{ModelConfig, ProviderConfig},
    params::Params,
    presets::{CUSTOM, GOOGLE, OLLAMA, PRESETS, Preset},
    preview,
    protocol::Protocol,
    transport::Endpoint,
};

/// The cache is limited, because anyone can make up names for `/model`.
const MAX_CACHED_MODELS: usize = 256;

const OLLAMA_HOST: &str = "OLLAMA_HOST";
const OLLAMA_WINDOW: &str = "OLLAMA_CONTEXT_LENGTH";
const NOT_A_URL: &str = "must be a URL that starts with http:// or https://";
/// A model may send nothing while it thinks, so the timeout is long.
const IDLE_TIMEOUT: Duration = Duration::from_secs(180);
const NEARBY_IDLE_TIMEOUT: Duration = Duration::from_secs(600);
/// The allowed range of `timeoutSeconds`.
const TIMEOUT_SECONDS_RANGE: RangeInclusive<f64> = 0.001..=86_400.0;

/// Why a model's name cannot be resolved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("{0:?} is not a model: write provider/model, such as {example}", example = PRESETS[0].default_ref())]
    BadReference(String),
    #[error("{0:?} is not a provider: set models.providers.{0}.baseUrl, or use one of {known}", known = preset_ids())]
    UnknownProvider(String),
    #[error(
        "{provider} needs a key: set {variable} in the environment or in .env in Pinchbot's home folder (get one at {key_source})"
    )]
    MissingKey { provider: String, variable: &'static str, key_source: &'static str },
    #[error("{setting} {problem}")]
    BadSetting { setting: String, problem: &'static str },
}

fn preset_ids() -> String {
    PRESETS.iter().map(|preset| preset.id).collect::<Vec<_>>().join(", ")
}

fn preset_for(provider: &str, api: Option<&str>) -> &'static Preset {
    Preset::find(provider).unwrap_or(match api {
        Some("google-generative-ai") => &GOOGLE,
        Some("ollama") => &OLLAMA,
        _ => &CUSTOM,
    })
}

/// Whether two ids name one provider. Case does not count, and a preset has several names.
pub fn is_same_provider(one: &str, other: &str) -> bool {
    let id = |name| Preset::find(name).map_or(name, |preset| preset.id);
    id(one).eq_ignore_ascii_case(id(other))
}

/// Whether two references name one model.
pub fn is_same_model(one: &str, other: &str) -> bool {
    match (one.split_once('/'), other.split_once('/')) {
        (Some((provider, id)), Some((other_provider, other_id))) => {
            id == other_id && is_same_provider(provider, other_provider)
        }
        _ => one == other,
    }
}

/// Every provider that is known, and the models that have been resolved.
pub struct Catalog {
    providers: BTreeMap<String, ProviderConfig>,
    keys: HashMap<&'static str, SecretString>,
    ollama_host: Option<String>,
    ollama_window: Option<usize>,
    params_for_all: Params,
    /// By the model's reference.
    params: Vec<(String, Params)>,
    http: reqwest::Client,
    /// Resolved models are reused, so that all users of a model share what was learnt about it.
    resolved: Mutex<HashMap<String, Model>>,
}

impl Catalog {
    pub fn new(
        providers: &BTreeMap<String, ProviderConfig>,
        variable: &dyn Fn(&str) -> Option<String>,
        http: reqwest::Client,
    ) -> Self {
        let read = |name| variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let keys = PRESETS.iter().flat_map(Preset::key_variables).filter_map(|name| Some((name, read(name)?.into())));
        Self {
            providers: providers.clone(),
            keys: keys.collect(),
            ollama_host: read(OLLAMA_HOST),
            ollama_window: read(OLLAMA_WINDOW).and_then(|tokens| tokens.parse().ok()).filter(|tokens| *tokens > 0),
            params_for_all: Params::default(),
            params: Vec::new(),
            http,
            resolved: Mutex::default(),
        }
    }

    /// Sets the `params` that stand outside the providers' blocks: for every model, and for some by their reference.
    pub fn with_params(self, for_all: Params, by_model: impl Iterator<Item = (String, Params)>) -> Self {
        Self { params_for_all: for_all, params: by_model.collect(), ..self }
    }

    /// The first configured provider that has a model, else the first preset whose key or address is set.
    pub fn default_ref(&self) -> Option<String> {
        let configured = self.providers.iter().find_map(|(id, block)| match (block.models.first(), Preset::find(id)) {
            (Some(model), _) => Some(format!("{id}/{}", model.id)),
            (None, Some(preset)) if preset.local || block.api_key.is_some() => Some(preset.default_ref()),
            (None, _) => None,
        });
        let is_set = |name| self.keys.contains_key(name);
        // A preset's own variable goes first: the spare ones, such as GOOGLE_API_KEY, may be set for other reasons.
        let by_key = |was_custom| {
            let mut presets = PRESETS.iter().filter(|preset| preset.was_custom == was_custom);
            let by_own_key = presets.clone().find(|preset| preset.key_variable.is_some_and(is_set));
            by_own_key.or_else(|| presets.find(|preset| preset.key_variables().any(is_set)))
        };
        let preset = by_key(false).or(self.ollama_host.as_ref().map(|_| &OLLAMA)).or_else(|| by_key(true));
        configured.or(preset.map(Preset::default_ref))
    }

    /// Each configured provider's listed models, then the default of each preset that has a key.
    pub fn known_refs(&self) -> Vec<String> {
        let listed = self
            .providers
            .iter()
            .flat_map(|(provider, block)| block.models.iter().map(move |model| format!("{provider}/{}", model.id)));
        listed.chain(PRESETS.iter().filter(|preset| self.offers_default(preset)).map(Preset::default_ref)).collect()
    }

    fn offers_default(&self, preset: &Preset) -> bool {
        let block = self.block(preset.id);
        let listed = block.map_or(&[][..], |block| &block.models);
        if preset.local {
            // A server whose models are listed may well lack the default.
            return listed.is_empty() && (block.is_some() || (preset.is_ollama() && self.ollama_host.is_some()));
        }
        self.has_key(preset) && listed.iter().all(|model| model.id != preset.default_model)
    }

    fn has_key(&self, preset: &Preset) -> bool {
        // A key that is another preset's own is for that preset's region.
        let borrowed = |name| PRESETS.iter().any(|other| other.id != preset.id && other.key_variable == Some(name));
        self.block(preset.id).is_some_and(|block| block.api_key.is_some())
            || preset.key_variables().any(|name| self.keys.contains_key(name) && !borrowed(name))
    }

    /// `reference` is `provider/model`, split at the first slash, or `preview`.
    pub fn model(&self, reference: &str) -> Result<Model, ModelError> {
        let mut resolved = self.resolved.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(model) = resolved.get(reference) {
            return Ok(model.clone());
        }
        let model = self.resolve(reference, true)?;
        if resolved.len() >= MAX_CACHED_MODELS {
            resolved.clear();
        }
        resolved.insert(reference.to_owned(), model.clone());
        Ok(model)
    }

    /// Resolves a model even if its key is missing. The result is only good for showing requests.
    pub fn model_without_key(&self, reference: &str) -> Result<Model, ModelError> {
        self.model(reference).or_else(|_| self.resolve(reference, false))
    }

    /// Returns every known key, including a local server's placeholder such as `ollama`.
    pub fn secrets(&self) -> Vec<SecretString> {
        self.providers.values().flat_map(ProviderConfig::secrets).chain(self.keys.values().cloned()).collect()
    }

    fn resolve(&self, reference: &str, needs_key: bool) -> Result<Model, ModelError> {
        if reference == preview::REFERENCE {
            return Ok(Model::preview());
        }
        let halves = reference.split_once('/').filter(|(provider, id)| !provider.is_empty() && !id.is_empty());
        let (provider, id) = halves.ok_or_else(|| ModelError::BadReference(reference.to_owned()))?;
        let no_block = ProviderConfig::default();
        let no_entry = ModelConfig::default();
        let block = self.block(provider).unwrap_or(&no_block);
        let entry = block.models.iter().find(|entry| entry.id == id).unwrap_or(&no_entry);
        let api = entry.api.as_deref().or(block.api.as_deref());
        let preset = preset_for(provider, api);
        let source = Source { provider, block, entry, preset };
        let assumed = if preset.was_custom && block.base_url.is_some() { &CUSTOM } else { preset };
        let protocol = Protocol::named(api.unwrap_or(assumed.api)).ok_or_else(|| {
            source.bad(
                "api",
                "must be openai-completions, openai-responses, anthropic-messages, google-generative-ai or ollama",
            )
        })?;
        let url = self.url(&source, |base_url, gemini| address::endpoint(base_url, protocol, gemini))?;
        let endpoint = self.endpoint(&source, url, protocol, needs_key)?;

        let of_ollama = self.ollama_window.filter(|_| preset.is_ollama());
        let window = source.window().or(of_ollama).unwrap_or(assumed.context_window);
        let spec = source.spec(protocol, reference, id, window, self.params(reference, block, entry)?);
        Ok(Model::new(spec, source.quirks(id), Some(endpoint), window))
    }

    /// Those for the reference beat those of the model's entry, then its provider's, then those for every model.
    fn params(&self, reference: &str, block: &ProviderConfig, entry: &ModelConfig) -> Result<Params, ModelError> {
        let mut params = entry.params.clone();
        params.max_tokens = params.max_tokens.or(entry.max_tokens);
        if let Some((_, own)) = self.params.iter().find(|(listed, _)| is_same_model(listed, reference)) {
            params = own.or(&params);
        }
        let params = params.or(&block.params).or(&self.params_for_all);
        match params.problem() {
            Some((key, problem)) => {
                Err(ModelError::BadSetting { setting: format!("params.{key} for {reference}"), problem })
            }
            None => Ok(params),
        }
    }

    fn block(&self, provider: &str) -> Option<&ProviderConfig> {
        let by_other_name = || self.providers.iter().find(|(name, _)| is_same_provider(name, provider));
        self.providers.get(provider).or_else(|| by_other_name().map(|(_, block)| block))
    }

    fn url(&self, source: &Source, complete: impl Fn(&str, bool) -> Option<Url>) -> Result<Url, ModelError> {
        let Source { provider, block, preset, .. } = *source;
        let base_url = match (&block.base_url, &self.ollama_host) {
            (Some(url), _) => url.clone(),
            (None, Some(host)) if preset.is_ollama() => {
                address::ollama_url(host).map(String::from).ok_or_else(|| ModelError::BadSetting {
                    setting: OLLAMA_HOST.to_owned(),
                    problem: "must be an address such as 127.0.0.1:11434",
                })?
            }
            (None, _) if preset.base_url.is_empty() => return Err(ModelError::UnknownProvider(provider.to_owned())),
            (None, _) => preset.base_url.to_owned(),
        };
        complete(&base_url, source.is_gemini(&base_url)).ok_or_else(|| source.bad("baseUrl", NOT_A_URL))
    }

    fn key<'a>(&'a self, source: &Source<'a>) -> Option<&'a SecretString> {
        let from_environment = || source.preset.key_variables().find_map(|name| self.keys.get(name));
        source.block.api_key.as_ref().filter(|key| !key.expose_secret().trim().is_empty()).or_else(from_environment)
    }

    fn endpoint(&self, source: &Source, url: Url, protocol: Protocol, needs_key: bool) -> Result<Endpoint, ModelError> {
        let Source { provider, block, preset, .. } = *source;
        let key = self.key(source);
        // A proxy or a header of the owner's may stand in for the key.
        let needs_key = needs_key && !address::is_nearby(&url) && block.headers.is_empty();
        if needs_key
            && key.is_none()
            && let Some(variable) = preset.key_variable
        {
            return Err(ModelError::MissingKey {
                provider: provider.to_owned(),
                variable,
                key_source: preset.key_source,
            });
        }
        let idle_timeout = match block.timeout_seconds {
            Some(seconds) if TIMEOUT_SECONDS_RANGE.contains(&seconds) => Duration::from_secs_f64(seconds),
            Some(_) => return Err(source.bad("timeoutSeconds", "must be more than 0 and at most a day")),
            None if preset.local || address::is_nearby(&url) => NEARBY_IDLE_TIMEOUT,
            None => IDLE_TIMEOUT,
        };
        let headers = source.headers(protocol, key.map(|key| key.expose_secret().trim()))?;
        let secrets = block.secrets().into_iter().chain(key.cloned()).collect();
        Ok(Endpoint { http: self.http.clone(), url, headers, idle_timeout, secrets })
    }
}
