//! Reading and searching the web. Whatever comes back was written by strangers.
//!
//! Every connection to an address that the model or a page chose is made by [`Network`], behind a [`Relay`].

mod config;
pub mod fetch;
mod network;
mod part;
mod relay;
mod rules;
pub mod search;
#[cfg(test)]
pub mod tests;

pub use self::{config::WebConfig, network::Network, part::Part, relay::Relay};

/// A site chooses where it redirects to, and must not fill a result with that.
pub(crate) const MAX_SHOWN_URL_LENGTH: usize = 500;
