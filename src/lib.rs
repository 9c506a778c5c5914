//! Pinchbot: a personal assistant for Telegram and Discord.
//!
//! A message moves one way: adapter → `inbox` → `gate` → `turn` → `outbox` → adapter.

mod app;
mod backup;
mod claim;
pub mod cli;
mod config;
mod console;
mod gate;
mod health;
mod import;
mod inbox;
mod log;
mod manual;
mod media;
mod notice;
mod outbox;
mod schedule;
mod startup;
mod terminal;
mod tools;
mod turn;
mod why;
