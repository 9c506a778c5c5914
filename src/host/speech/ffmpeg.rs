//! Converts sound with ffmpeg, for programs and platforms that take only one format.

use std::time::Duration;

use anyhow::{Result, ensure};
use pinchbot_base::home::is_on_path;

use super::command::{Scratch, Template, read_file};

const FFMPEG: &str = "ffmpeg";
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// Playlists are not among these formats, since one could make ffmpeg read other files.
const READING: &str =
    "-nostdin -loglevel error -format_whitelist aac,flac,matroska,mov,mp3,ogg,wav -i {{Input}} -vn -ac 1";
const AS_OPUS: &str = "-c:a libopus -b:a 32k -f ogg";
/// This is about an hour. A small file may hold many hours, which would fill the disk as WAV.
const MAX_WAV_BYTES: u64 = 120_000_000;

pub fn has_ffmpeg() -> bool {
    is_on_path(FFMPEG)
}

/// Returns the sound as Opus in Ogg, which is the format of voice notes.
pub async fn to_opus(sound: &[u8]) -> Result<Vec<u8>> {
    let scratch = Scratch::new()?;
    let input = scratch.file("sound");
    let output = scratch.file("voice.ogg");
    tokio::fs::write(&input, sound).await?;
    convert(&scratch, &input, AS_OPUS, &output).await?;
    read_file(output.as_ref()).await
}

/// Writes the sound at 16 kHz, as Whisper takes it, and returns the new file.
pub(super) async fn to_wav(scratch: &Scratch, input: &str) -> Result<String> {
    let output = scratch.file("voice.wav");
    convert(scratch, input, &format!("-ar 16000 -c:a pcm_s16le -fs {MAX_WAV_BYTES} -f wav"), &output).await?;
    ensure!(tokio::fs::metadata(&output).await?.len() < MAX_WAV_BYTES, "the recording is longer than an hour");
    Ok(output)
}

async fn convert(scratch: &Scratch, input: &str, writing: &str, output: &str) -> Result<()> {
    let args = [READING, writing, "{{Output}}"].into_iter().flat_map(str::split_whitespace).map(str::to_owned);
    let ffmpeg = Template::new(FFMPEG.into(), args.collect(), TIME_LIMIT);
    ffmpeg.run(scratch, &[("Input", input), ("Output", output)], "").await.map(drop)
}
