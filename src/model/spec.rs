//! The fixed facts about one model.

use std::time::Duration;

use crate::{
    params::Params,
    presets::{CUSTOM, Preset},
    price::Pricing,
    protocol::Protocol,
    thinking_params::ThinkingFormat,
};

/// How one model is addressed and billed.
pub(super) struct ModelSpec {
    pub protocol: Protocol,
    pub reference: String,
    /// Only provider data with this origin is sent back to the model.
    pub origin: String,
    pub model: String,
    pub max_output: usize,
    pub cache_lifetime: Duration,
    pub thinking_format: ThinkingFormat,
    pub pricing: Pricing,
    pub params: Params,
    pub preset: &'static Preset,
}

impl ModelSpec {
    pub fn new(protocol: Protocol, reference: &str, model: &str, max_output: usize) -> Self {
        let thinking_format = match protocol {
            Protocol::Chat => ThinkingFormat::Effort,
            Protocol::Responses => ThinkingFormat::Responses,
            Protocol::Messages => ThinkingFormat::Claude,
        };
        Self {
            protocol,
            reference: reference.to_owned(),
            origin: format!("{reference}{}", protocol.path()),
            model: model.to_owned(),
            max_output,
            cache_lifetime: CUSTOM.cache_lifetime,
            thinking_format,
            pricing: Pricing::default(),
            params: Params::default(),
            preset: &CUSTOM,
        }
    }
}
