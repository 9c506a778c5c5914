//! The services and programs that transcribe voice notes and speak answers.

use std::path::Path;

use anyhow::Result;
use pinchbot_base::secrets;
use pinchbot_model::Catalog;
use tracing::warn;

use super::{speaker::Speaker, transcriber::Transcriber};
use crate::{
    agent::Models,
    config::{Config, Speaking},
    notice::Unread,
};

/// All that transcribes and speaks.
#[derive(Default)]
pub struct Speech {
    /// They are tried in order.
    pub transcribers: Vec<Transcriber>,
    pub speaker: Option<Speaker>,
}

impl Speech {
    /// It is empty for a command that calls no model.
    pub fn new(config: &Config, models: &Models) -> Result<Self> {
        let settings = &config.settings;
        settings.tools.media.audio.secrets().chain(settings.messages.tts.secrets()).for_each(secrets::register);
        if !models.are_called() {
            return Ok(Self::default());
        }
        let catalog = &models.catalog;
        Ok(Self { transcribers: Self::transcribers(config, catalog)?, speaker: Self::speaker(config, catalog)? })
    }

    pub fn transcribers(config: &Config, catalog: &Catalog) -> Result<Vec<Transcriber>> {
        let audio = &config.settings.tools.media.audio;
        if !audio.is_enabled() {
            return Ok(Vec::new());
        }
        if audio.models.is_empty() {
            return Ok(catalog.default_transcriber().map(Transcriber::Service).into_iter().collect());
        }
        let listed = audio.models.iter().map(|entry| Transcriber::new(entry, catalog, &config.home));
        listed.collect::<Result<_>>().map_err(|why| config.error_at(&["tools", "media", "audio"], why))
    }

    pub fn speaker(config: &Config, catalog: &Catalog) -> Result<Option<Speaker>> {
        let tts = &config.settings.messages.tts;
        let speaker = (tts.auto != Speaking::Off).then(|| Speaker::new(tts, catalog, &config.home));
        speaker.transpose().map_err(|why| config.error_at(&["messages", "tts"], why))
    }

    /// The models that hear and speak, each as `provider/model`. A program on this machine is no service.
    pub fn services(&self) -> impl Iterator<Item = &str> {
        let hearing = self.transcribers.iter().filter(|it| matches!(it, Transcriber::Service(_)));
        let speaking = self.speaker.iter().filter(|it| matches!(it, Speaker::Service(_)));
        hearing.map(Transcriber::name).chain(speaking.map(Speaker::name))
    }

    pub fn hears(&self) -> bool {
        !self.transcribers.is_empty()
    }

    pub(super) async fn transcribe(&self, file: &Path, name: &str) -> Result<String, Unread> {
        let mut why = Unread::NoTranscriber;
        for transcriber in &self.transcribers {
            match transcriber.transcribe(file, name).await {
                Ok(words) if words.is_empty() => why = Unread::NotTranscribed,
                Ok(words) => return Ok(words),
                Err(failure) => {
                    warn!("cannot transcribe a voice note: {}", failure.cause);
                    if matches!(why, Unread::NoTranscriber) {
                        why = Unread::Speech(failure);
                    }
                }
            }
        }
        Err(why)
    }
}
