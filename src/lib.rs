//! Pinchbot: a personal assistant for Telegram and Discord.
//!
//! A message moves one way: adapter → `inbox` → `gate` → `turn` → `outbox` → adapter.

mod app;
mod backup;
mod browser;
mod claim;
pub mod cli;
mod clock;
mod config;
mod console;
mod decode;
mod gate;
mod health;
mod home;
mod import;
mod inbox;
mod log;
mod manual;
mod mcp;
mod media;
mod memory;
mod model;
mod notice;
mod outbox;
mod provenance;
mod random;
mod schedule;
mod scope;
mod secrets;
#[doc(hidden)]
pub mod shell;
mod skills;
mod startup;
mod store;
mod terminal;
mod text;
mod tools;
mod turn;
mod web;
mod why;
mod workspace;
