//! What a platform says about a bot that is not listening.

use chrono::{DateTime, TimeDelta, Utc};
use reqwest::header::{DATE, HeaderMap};

use crate::Bot;

/// What a platform reports about a bot's token and settings.
#[derive(Clone, Debug)]
pub struct Checkup {
    pub bot: Bot,
    /// `None` where every program that has the token gets every message.
    pub delivery: Option<Delivery>,
    /// How far this machine's clock is ahead of the platform's.
    pub clock_lead: Option<TimeDelta>,
}

/// Whether the bot's messages would come to us.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Delivery {
    /// With what was seen.
    Clear(String),
    /// With what could not be seen, and why.
    Unknown(String),
    Blocked {
        problem: String,
        fix: String,
    },
}

/// Why a platform gave no report.
#[derive(Debug, thiserror::Error)]
pub enum Unchecked {
    #[error("the token was refused")]
    TokenRefused,
    #[error("{0}")]
    Unreachable(String),
}

/// From the headers of a response that has just come.
pub fn clock_lead(headers: &HeaderMap) -> Option<TimeDelta> {
    Some(Utc::now() - DateTime::parse_from_rfc2822(headers.get(DATE)?.to_str().ok()?).ok()?.to_utc())
}
