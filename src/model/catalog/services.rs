//! Resolves the endpoints that stand beside a provider's chat: embeddings, transcription and speech.
//!
//! Each takes a `remote`: a base URL, blank for the provider's own, and a key. At any other address the provider's key
//! and headers are not sent.

use std::sync::Arc;

use secrecy::SecretString;

use super::{Catalog, ModelError, NOT_A_URL, Source, preset_for};
use crate::{
    address,
    audio::{Speaker, Transcriber},
    config::{ModelConfig, ProviderConfig},
    embedder::Embedder,
    presets::{CUSTOM, PRESETS, Preset},
    protocol::Protocol,
    transport::Service,
};

type Remote<'a> = Option<(&'a str, Option<&'a SecretString>)>;

struct Kind {
    path: &'static str,
    default_model: fn(&Preset) -> Option<&'static str>,
    model_setting: &'static str,
    url_setting: &'static str,
}

const EMBEDDINGS: Kind = Kind {
    path: "/embeddings",
    default_model: |preset| preset.embedding_model,
    model_setting: "memorySearch.model",
    url_setting: "memorySearch.remote.baseUrl",
};
const TRANSCRIPTION: Kind = Kind {
    path: "/audio/transcriptions",
    default_model: |preset| preset.transcription_model,
    model_setting: "tools.media.audio.models[].model",
    url_setting: "tools.media.audio.models[].baseUrl",
};
const SPEECH: Kind = Kind {
    path: "/audio/speech",
    default_model: |preset| preset.speech_model,
    model_setting: "messages.tts.openai.model",
    url_setting: "messages.tts.openai.baseUrl",
};

impl Catalog {
    pub fn embedder(&self, provider: &str, model: Option<&str>, remote: Remote) -> Result<Embedder, ModelError> {
        self.service(&EMBEDDINGS, provider, model, remote).map(Embedder)
    }

    pub fn transcriber(&self, provider: &str, model: Option<&str>, remote: Remote) -> Result<Transcriber, ModelError> {
        self.service(&TRANSCRIPTION, provider, model, remote).map(Transcriber)
    }

    pub fn speaker(&self, provider: &str, model: Option<&str>, remote: Remote) -> Result<Speaker, ModelError> {
        let Preset { voice, speech_format, .. } = *Preset::find(provider).unwrap_or(&CUSTOM);
        let service = self.service(&SPEECH, provider, model, remote)?;
        Ok(Speaker { service, voice: voice.to_owned(), format: speech_format.to_owned() })
    }

    /// The first provider that has a key and a speech model that is not being shut down.
    pub fn default_speech_provider(&self) -> Option<&'static str> {
        let lasts = |id: &&str| self.speaker(id, None, None).is_ok_and(|speaker| speaker.shutdown().is_none());
        PRESETS.iter().filter(|preset| self.has_key(preset)).map(|preset| preset.id).find(lasts)
    }

    /// Returns the transcriber of the first preset that has one and has a key.
    pub fn default_transcriber(&self) -> Option<Transcriber> {
        let mut with_key = PRESETS.iter().filter(|preset| self.has_key(preset));
        with_key.find_map(|preset| self.transcriber(preset.id, None, None).ok())
    }

    fn service(
        &self,
        kind: &Kind,
        provider: &str,
        model: Option<&str>,
        remote: Remote,
    ) -> Result<Arc<Service>, ModelError> {
        let bad = |setting: &str, problem| ModelError::BadSetting { setting: setting.to_owned(), problem };
        let mut block = self.block(provider).cloned().unwrap_or_default();
        let entry = &ModelConfig::default();
        let mut preset = preset_for(provider, block.api.as_deref());
        let model = model.filter(|model| !model.is_empty()).or((kind.default_model)(preset));
        let model = model.ok_or_else(|| bad(kind.model_setting, "must be set, as this provider has no default"))?;

        let source = Source { provider, block: &block, entry, preset };
        let own = self.url(&source, |base_url, gemini| address::beside_chat(base_url, kind.path, gemini));
        let (base_url, key) = remote.unwrap_or_default();
        let url = match base_url.trim() {
            "" => own.clone()?,
            _ => address::beside_chat(base_url, kind.path, source.is_gemini(base_url))
                .ok_or_else(|| bad(kind.url_setting, NOT_A_URL))?,
        };
        let is_elsewhere = own.as_ref() != Ok(&url);
        if is_elsewhere {
            block = ProviderConfig::default();
            preset = &CUSTOM;
        }
        block.api_key = key.cloned().or(block.api_key);
        let endpoint = self.endpoint(&Source { provider, block: &block, entry, preset }, url, Protocol::Chat, true)?;
        let name = format!("{}/{model}", Preset::find(provider).map_or(provider, |preset| preset.id));
        Ok(Arc::new(Service { name, model: model.to_owned(), endpoint, is_elsewhere }))
    }
}
