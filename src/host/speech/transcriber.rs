//! A program that turns a recording into text.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use pinchbot_base::home::Home;
use pinchbot_model::audio_extension;

use super::{
    command::{Scratch, Template, read_file},
    ffmpeg::to_wav,
};
use crate::program::locate;

/// Newer releases of OpenClaw say `Attachment` for `Media`.
const PLACEHOLDERS: [&str; 6] = ["MediaPath", "AttachmentPath", "MediaDir", "AttachmentDir", "OutputDir", "OutputBase"];
/// This program, from whisper.cpp, cannot read the Opus of a voice note.
const NEEDS_WAV: &str = "whisper-cli";

/// A program that transcribes.
#[derive(Debug)]
pub struct LocalTranscriber(Template);

impl LocalTranscriber {
    pub fn new(command: &str, args: &[String], time_limit: Duration, home: &Home) -> Result<Self> {
        let template = Template::new(locate(command, home)?, args.to_vec(), time_limit);
        template.ensure_only(&PLACEHOLDERS)?;
        let is_given_the_file = template.has("MediaPath") || template.has("AttachmentPath");
        ensure!(is_given_the_file, "the args of {} need {{{{MediaPath}}}}, for the recording", template.name());
        Ok(Self(template))
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Returns the `.txt` file that the program writes, or else what it prints. That is empty if it heard no words.
    pub async fn transcribe(&self, file: &Path, name: &str) -> Result<String> {
        let scratch = Scratch::new()?;
        let extension = audio_extension(name);
        let mut recording = scratch.file(&format!("voice.{extension}"));
        tokio::fs::copy(file, &recording).await.context("the recording cannot be copied")?;
        if self.name() == NEEDS_WAV && extension != "wav" {
            recording = to_wav(&scratch, &recording).await?;
        }
        let folder = scratch.folder();
        let base = scratch.file("voice");
        let values = [&recording, &recording, &folder, &folder, &folder, &base].map(String::as_str);
        let printed = self.0.run(&scratch, &Vec::from_iter(PLACEHOLDERS.into_iter().zip(values)), "").await?;
        let transcript = match scratch.find(|path| path.extension().is_some_and(|it| it == "txt"))? {
            Some(written) => read_file(&written).await?,
            None => printed,
        };
        Ok(String::from_utf8_lossy(&transcript).trim().to_owned())
    }
}
