//! Talks to language models.
//!
//! History is kept in no provider's terms and only ever appended to, so a session can move between models and each
//! request extends the last. A [`Catalog`] resolves a name to a [`Model`]; a [`Chain`] adds retries and fallbacks.
//!
//! A request goes through `history` (repair) → `encoder` → `transport` → `decoder` → `draft` (check).

mod address;
mod audio;
mod catalog;
mod chain;
mod client;
mod config;
mod decoder;
mod draft;
mod embedder;
mod encoder;
mod failure;
mod fingerprint;
mod health;
mod history;
mod message;
mod meter;
mod params;
mod picture_maker;
mod pictures;
mod presets;
mod preview;
mod price;
mod protocol;
mod quirks;
mod spec;
mod stop;
#[cfg(test)]
mod tests;
mod thinking;
mod thinking_params;
mod transport;
mod watch;
mod wording;

pub use self::{
    address::is_private,
    audio::{Speaker, Transcriber, audio_extension},
    catalog::{Catalog, ModelError, is_same_model, is_same_provider},
    chain::Chain,
    client::{Model, probe},
    config::{ProviderConfig, is_public_header},
    embedder::Embedder,
    failure::{Failure, FailureClass},
    fingerprint::Fingerprint,
    message::{
        Assistant, Completion, CutShort, Message, Native, Picture, Request, Schema, ToolCall, ToolSpec, Usage, Watcher,
        Wire, estimate_tokens,
    },
    meter::{Bill, Meter},
    params::Params,
    picture_maker::{NoPicture, Original, PictureMaker, PictureRequest, Shape},
    presets::{PRESETS, Preset},
    thinking::Thinking,
};
