//! Loopback stand-ins for the services that Pinchbot talks to. Each refuses what the real one refuses.
#![allow(clippy::unwrap_used, reason = "a fake that cannot go on should fail its test")]

mod body;
pub mod discord;
pub mod mcp;
pub mod model;
pub mod mutate;
pub mod proxy;
mod server;
pub mod telegram;
pub mod tls;

pub use server::{TEST_TIMEOUT, Watched};
