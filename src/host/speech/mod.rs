//! Transcribes and speaks with programs on this machine, such as Whisper and Piper.
//!
//! Anyone in a chat chooses the recording or steers the text. So no shell reads either, and a recording's own name never
//! reaches a program.

mod command;
mod ffmpeg;
mod speaker;
mod transcriber;

pub use self::{
    ffmpeg::{has_ffmpeg, to_opus},
    speaker::{LocalSpeaker, SpeakerConfig},
    transcriber::LocalTranscriber,
};
