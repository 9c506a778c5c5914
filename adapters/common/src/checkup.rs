//! The result of checking a bot's token and settings without listening for messages.

use chrono::{DateTime, TimeDelta, Utc};
use reqwest::header::{DATE, HeaderMap};

use crate::Bot;

/// What a platform reports about a bot's token and settings.
#[derive(Clone, Debug)]
pub struct Checkup {
    pub bot: Bot,
    /// This is `None` on a platform that sends every message to every program that has the token.
    pub delivery: Option<Delivery>,
    /// How far this machine's clock is ahead of the platform's.
    pub clock_lead: Option<TimeDelta>,
}

/// Whether the platform would deliver the bot's messages to this program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// They would arrive. The text says what was found.
    Clear(String),
    /// The check could not tell. The text says why.
    Unknown(String),
    Blocked {
        problem: String,
        fix: String,
    },
}

/// Why a platform gave no report.
#[derive(Debug, thiserror::Error)]
pub enum CheckupError {
    #[error("the token was refused")]
    TokenRefused,
    #[error("{0}")]
    Unreachable(String),
}

/// Returns how far this machine's clock is ahead of the `Date` header of a response that has just arrived.
pub fn clock_lead(headers: &HeaderMap) -> Option<TimeDelta> {
    let date = headers.get(DATE)?.to_str().ok()?;
    let platform_time = DateTime::parse_from_rfc2822(date).ok()?;
    Some(Utc::now() - platform_time.to_utc())
}
