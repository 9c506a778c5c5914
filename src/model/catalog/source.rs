//! What the config and the preset say about one model. Its entry beats its provider's block, which beats the preset.

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use secrecy::ExposeSecret;

use super::ModelError;
use crate::{
    address,
    config::{ModelConfig, ProviderConfig},
    params::Params,
    presets::{GOOGLE, OPENROUTER, Preset},
    protocol::Protocol,
    quirks::{Quirk, Quirks},
    spec::ModelSpec,
    thinking_params::ThinkingFormat,
};

/// The settings from which one model is resolved.
pub(super) struct Source<'a> {
    pub provider: &'a str,
    pub block: &'a ProviderConfig,
    pub entry: &'a ModelConfig,
    pub preset: &'static Preset,
}

impl Source<'_> {
    pub fn bad(&self, key: &str, problem: &'static str) -> ModelError {
        ModelError::BadSetting { setting: format!("models.providers.{}.{key}", self.provider), problem }
    }

    pub fn is_gemini(&self, base_url: &str) -> bool {
        self.preset.id == GOOGLE.id || address::is_gemini(base_url)
    }

    fn is_openrouter(&self) -> bool {
        self.preset.id == OPENROUTER.id
    }

    /// Returns the context window in tokens, if the model's entry states one.
    pub fn window(&self) -> Option<usize> {
        [self.entry.context_window, self.entry.context_tokens].into_iter().flatten().filter(|tokens| *tokens > 0).min()
    }

    pub fn spec(&self, protocol: Protocol, reference: &str, id: &str, window: usize, params: Params) -> ModelSpec {
        let Self { entry, preset, .. } = *self;
        let stated_output = params.max_tokens.filter(|tokens| *tokens > 0).map(|tokens| tokens.min(window / 2));
        let max_output = stated_output.unwrap_or(preset.max_output.min(window / 4));
        let id = if self.is_openrouter() && id == "auto" { "openrouter/auto" } else { id };
        let mut spec = ModelSpec::new(protocol, reference, id, max_output);
        spec.cache_lifetime = preset.cache_lifetime;
        let of_preset = preset.price.filter(|_| id == preset.default_model && !entry.cost.is_known());
        spec.pricing.listed = of_preset.unwrap_or(entry.cost);
        spec.preset = preset;
        spec.params = params;
        if protocol == Protocol::Chat {
            spec.thinking_format = entry
                .compat
                .thinking_format
                .as_deref()
                .and_then(ThinkingFormat::named)
                .unwrap_or(preset.thinking_format);
            spec.pricing.reported = self.is_openrouter();
        }
        spec
    }

    pub fn quirks(&self, id: &str) -> Quirks {
        let compat = &self.entry.compat;
        let blind = match self.entry.input.as_slice() {
            [] => self.preset.text_only_models.contains(&id).then_some(true),
            kinds => Some(kinds.iter().all(|kind| kind != "image")),
        };
        let stated = [
            (Quirk::NoPictures, blind),
            (Quirk::NoTools, compat.supports_tools.map(|supported| !supported)),
            (Quirk::NoStreamOptions, compat.supports_usage_in_streaming.map(|supported| !supported)),
            (
                Quirk::MaxCompletionTokens,
                compat.max_tokens_field.as_ref().map(|field| field == "max_completion_tokens"),
            ),
            (Quirk::Claude, Some(self.is_openrouter() && id.contains("anthropic/"))),
        ];
        stated.into_iter().fold(self.preset.quirks, |quirks, (quirk, holds)| match holds {
            Some(true) => quirks.with(quirk),
            Some(false) => quirks.without(quirk),
            None => quirks,
        })
    }

    pub fn headers(&self, protocol: Protocol, key: Option<&str>) -> Result<HeaderMap, ModelError> {
        let bearer = key.map(|key| format!("Bearer {key}"));
        let with_key = if protocol == Protocol::Messages && !self.block.auth_header {
            key.map(|key| ("x-api-key", key))
        } else {
            bearer.as_deref().map(|bearer| ("authorization", bearer))
        };
        let version = (protocol == Protocol::Messages).then_some(("anthropic-version", "2023-06-01"));
        self.headers_with(&Vec::from_iter(version.into_iter().chain(with_key)))
    }

    /// The headers that an API asks for, such as the one with the key, and over them the config's.
    pub fn headers_with(&self, of_api: &[(&str, &str)]) -> Result<HeaderMap, ModelError> {
        let mut headers = HeaderMap::new();
        let mut set = |name: &str, value: &str| {
            let mut value = HeaderValue::from_str(value).ok()?;
            value.set_sensitive(true);
            headers.insert(HeaderName::try_from(name).ok()?, value);
            Some(())
        };
        let key_fits = of_api.iter().try_for_each(|(name, value)| set(name, value));
        key_fits.ok_or_else(|| self.bad("apiKey", "or its variable holds a line break or control character"))?;
        for (name, value) in self.block.headers.iter().chain(&self.entry.headers) {
            set(name, value.expose_secret())
                .ok_or_else(|| self.bad(&format!("headers.{name}"), "is not a valid HTTP header"))?;
        }
        Ok(headers)
    }
}
