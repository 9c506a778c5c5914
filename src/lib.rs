//! Pinchbot: a personal assistant for Telegram and Discord.

pub mod model;
