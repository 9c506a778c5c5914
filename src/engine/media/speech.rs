//! The endpoints that hear and speak.

use std::path::Path;

use anyhow::{Context, Result};
use pinchbot_base::{home::Home, secrets};
use pinchbot_common::Body;
use pinchbot_model::{Speaker, Transcriber};
use tokio::task::spawn_blocking;
use tracing::warn;

use super::attach_bytes;
use crate::{
    agent::Models,
    config::{Config, Endpoint, Speaking},
    notice::Unread,
};

const DEFAULT_PROVIDER: &str = "openai";

/// The services that transcribe voice notes and speak answers.
#[derive(Default)]
pub struct Speech {
    transcribers: Vec<Transcriber>,
    /// With the name of its voice.
    speaker: Option<(Speaker, Option<String>)>,
}

impl Speech {
    pub fn new(config: &Config, models: &Models) -> Result<Self> {
        let audio = &config.settings.tools.media.audio;
        let tts = &config.settings.messages.tts;
        let catalog = &models.catalog;
        audio.models.iter().chain(&tts.openai).filter_map(|it| it.api_key.as_ref()).for_each(secrets::register);
        let mut speech = Self::default();
        if !models.are_called() {
            return Ok(speech);
        }
        if audio.is_enabled() {
            for endpoint in &audio.models {
                let provider = endpoint.provider.as_deref().unwrap_or(DEFAULT_PROVIDER);
                let remote = Some((endpoint.base_url.trim(), endpoint.api_key.as_ref()));
                let transcriber = catalog.transcriber(provider, endpoint.model.as_deref(), remote);
                let transcriber = transcriber.map_err(|why| config.error_at(&["tools", "media", "audio"], why))?;
                speech.transcribers.push(transcriber);
            }
            if audio.models.is_empty() {
                speech.transcribers.extend(catalog.default_transcriber());
            }
        }
        if tts.auto != Speaking::Off {
            let usual = Endpoint::default();
            let endpoint = tts.openai.as_ref().unwrap_or(&usual);
            let provider = endpoint.provider.as_deref().or(tts.provider.as_deref());
            let remote = Some((endpoint.base_url.trim(), endpoint.api_key.as_ref()));
            let speaker = catalog.speaker(provider.unwrap_or(DEFAULT_PROVIDER), endpoint.model.as_deref(), remote);
            let speaker = speaker.map_err(|why| config.error_at(&["messages", "tts"], why))?;
            speech.speaker = Some((speaker, endpoint.voice.clone()));
        }
        Ok(speech)
    }

    pub fn hears(&self) -> bool {
        !self.transcribers.is_empty()
    }

    pub(super) async fn transcribe(&self, file: &Path, name: &str) -> Result<String, Unread> {
        for transcriber in &self.transcribers {
            match transcriber.transcribe(file, name).await {
                Ok(words) => return Ok(words),
                Err(failure) => warn!("{failure}"),
            }
        }
        Err(if self.hears() { Unread::NotTranscribed } else { Unread::NoTranscriber })
    }

    /// A voice note, ready for the outbox.
    pub async fn speak(&self, home: &Home, text: &str) -> Result<Body> {
        let (speaker, voice) =
            self.speaker.as_ref().context("no voice is set up; that is messages.tts in the config")?;
        let sound = speaker.speak(&secrets::scrub(text), voice.as_deref()).await?;
        let home = home.clone();
        Ok(spawn_blocking(move || attach_bytes(&home, "voice.ogg", &sound[..], true)).await??)
    }
}
