//! Resolves the models that make pictures.

use secrecy::ExposeSecret;

use super::{Catalog, ModelError, Source, preset_for};
use crate::{
    address,
    config::ModelConfig,
    picture_maker::{Api, GENERATIONS, PictureMaker, gemini_url},
    presets::Preset,
    price::Pricing,
    protocol::Protocol,
    transport::Service,
};

impl Catalog {
    /// `reference` is `provider/model`, or only a provider that has a default.
    pub fn picture_maker(&self, reference: &str) -> Result<PictureMaker, ModelError> {
        let (provider, named) = reference.split_once('/').unwrap_or((reference, ""));
        let block = self.block(provider).cloned().unwrap_or_default();
        let preset = preset_for(provider, block.api.as_deref());
        let model = Some(named).filter(|it| !it.is_empty()).or(preset.picture_model.map(|(id, _)| id));
        let model = model.ok_or_else(|| ModelError::BadSetting {
            setting: format!("imageGenerationModel {reference:?}"),
            problem: "must be provider/model, or just openai or google",
        })?;
        let no_entry = ModelConfig::default();
        let entry = block.models.iter().find(|entry| entry.id == model).unwrap_or(&no_entry);
        let source = Source { provider, block: &block, entry, preset };

        let is_gemini = source.is_gemini(block.base_url.as_deref().unwrap_or_default());
        let api = if is_gemini { Api::Gemini } else { Api::OpenAi };
        let url = self.url(&source, |base_url, _| match api {
            Api::OpenAi => address::beside_chat(base_url, GENERATIONS, false),
            Api::Gemini => gemini_url(base_url, model),
        })?;
        let mut endpoint = self.endpoint(&source, url, Protocol::Chat, true)?;
        if is_gemini {
            let key = self.key(&source).map(|key| ("x-goog-api-key", key.expose_secret().trim()));
            endpoint.headers = source.headers_with(key.as_slice())?;
        }

        let of_preset = preset.picture_model.filter(|(id, _)| *id == model && !entry.cost.is_known());
        let pricing = Pricing { listed: of_preset.map_or(entry.cost, |(_, price)| price), reported: false };
        let name = format!("{}/{model}", Preset::find(provider).map_or(provider, |preset| preset.id));
        let is_elsewhere = address::is_private(&endpoint.url);
        Ok(PictureMaker { service: Service { name, model: model.to_owned(), endpoint, is_elsewhere }, api, pricing })
    }
}
