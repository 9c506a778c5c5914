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
mod pictures;
mod presets;
mod preview;
mod price;
mod protocol;
mod quirks;
mod spec;
#[cfg(test)]
mod tests;
mod thinking;
mod thinking_params;
mod transport;
mod watch;

pub use address::is_nearby;
pub use audio::{Speaker, Transcriber};
pub use catalog::{Catalog, ModelError};
pub use chain::Chain;
pub use client::{Model, probe};
pub use config::{ProviderConfig, is_public_header};
pub use embedder::Embedder;
pub use failure::{Failure, FailureClass};
pub use fingerprint::Fingerprint;
pub use message::{
    Assistant, Completion, Message, Native, Picture, Request, Schema, ToolCall, ToolSpec, Usage, Watcher, Wire,
    estimate_tokens,
};
pub use meter::{Bill, Meter};
pub use presets::{PRESETS, Preset};
pub use thinking::Thinking;
