//! One service or program that transcribes.

use std::{io::Write, path::Path};

use anyhow::{Context, Result};
use pinchbot_base::home::Home;
use pinchbot_host::speech::LocalTranscriber;
use pinchbot_model::Catalog;
use tempfile::NamedTempFile;

use crate::{config::Transcription, notice::SpeechFailure};

const DEFAULT_PROVIDER: &str = "openai";
const SETTING: &str = "tools.media.audio.models";
/// The header of a WAV file that holds one second: 16,000 samples of two bytes.
const SECOND_OF_WAV: &[u8] =
    b"RIFF\x24\x7d\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0data\0\x7d\0\0";
const BYTES_IN_A_SECOND: usize = 32_000;

/// What turns a recording into text.
pub enum Transcriber {
    Service(pinchbot_model::Transcriber),
    Program(LocalTranscriber),
}

impl Transcriber {
    pub(super) fn new(entry: &Transcription, catalog: &Catalog, home: &Home) -> Result<Self> {
        if entry.is_command() {
            let command = entry.command.as_deref().context("an entry of the type cli needs a command")?;
            return Ok(Self::Program(LocalTranscriber::new(command, &entry.args, entry.time_limit(), home)?));
        }
        let provider = entry.provider.as_deref().unwrap_or(DEFAULT_PROVIDER);
        let remote = Some((entry.base_url.trim(), entry.api_key.as_ref()));
        Ok(Self::Service(catalog.transcriber(provider, entry.model.as_deref(), remote)?))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Service(service) => service.name(),
            Self::Program(program) => program.name(),
        }
    }

    /// The day on which its provider shuts it down, if that has been announced.
    pub fn shutdown(&self) -> Option<&'static str> {
        match self {
            Self::Service(service) => service.shutdown(),
            Self::Program(_) => None,
        }
    }

    /// The text is empty if no words were heard.
    pub(super) async fn transcribe(&self, file: &Path, name: &str) -> Result<String, SpeechFailure> {
        match self {
            Self::Service(service) => {
                let words = service.transcribe(file, name).await;
                words.map_err(|failure| SpeechFailure::of_service(&failure, SETTING, service.shutdown()))
            }
            Self::Program(program) => program.transcribe(file, name).await.map_err(|error| self.failure(&error)),
        }
    }

    /// Has a second of silence transcribed, to see whether that works.
    pub async fn probe(&self) -> Result<(), SpeechFailure> {
        let silence = || {
            let mut file = NamedTempFile::new()?;
            file.write_all(&[SECOND_OF_WAV, &vec![0; BYTES_IN_A_SECOND]].concat())?;
            Ok(file)
        };
        let file = silence().map_err(|error| self.failure(&error))?;
        self.transcribe(file.path(), "silence.wav").await.map(drop)
    }

    fn failure(&self, error: &anyhow::Error) -> SpeechFailure {
        SpeechFailure::of_program(self.name(), error, SETTING)
    }
}
