//! The way of a message: `inbox` → `gate` → `turn` → `outbox` → `delivery`.
//!
//! No two modules import each other. `docs/architecture.md` lists them from the bottom up.

pub mod account;
pub mod agent;
mod agent_loop;
pub mod app;
pub mod approvals;
pub mod budgets;
mod burst;
pub mod buttons;
mod calls;
pub mod commands;
pub mod config;
pub mod context;
mod delivery;
pub mod edits;
mod engine;
mod forgetting;
pub mod gate;
pub mod header;
pub mod health;
pub mod history;
mod housekeeping;
pub mod inbox;
mod job_runs;
mod manual;
pub mod media;
mod moderation;
pub mod names;
pub mod notice;
pub mod outbox;
mod polls;
mod presence;
pub mod prompt;
mod queues;
pub mod reading;
mod record;
pub mod record_search;
pub mod schedule;
mod sessions;
pub mod startup;
#[cfg(test)]
mod testing;
pub mod tool_policy;
mod toolkit;
pub mod tools;
mod trust;
pub mod turn;
mod watches;
pub mod webhooks;
pub mod why;
mod worker;

pub use self::engine::Engine;
