//! A length of time as people write it, in whole seconds.

use std::{fmt, str::FromStr};

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::ParseError;

const MINUTE: u32 = 60;
const HOUR: u32 = 60 * MINUTE;
const DAY: u32 = 24 * HOUR;
const MAX_SECONDS: u32 = 3660 * DAY;

/// A length of time, such as `30m` or `1h30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String", title = "period")]
pub struct Period {
    seconds: u32,
}

impl Period {
    /// A longer period is capped at the longest one that can be parsed again.
    pub const fn minutes(minutes: u32) -> Self {
        Self { seconds: if minutes > MAX_SECONDS / MINUTE { MAX_SECONDS } else { minutes * MINUTE } }
    }

    pub fn delta(self) -> TimeDelta {
        TimeDelta::seconds(self.seconds.into())
    }

    pub fn is_zero(self) -> bool {
        self.seconds == 0
    }

    pub(super) fn is_whole_days(self) -> bool {
        self.seconds.is_multiple_of(DAY)
    }
}

impl FromStr for Period {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let seconds = seconds_in(&text.trim().to_ascii_lowercase())
            .ok_or_else(|| ParseError::new("expected a length of time in s, m, h, d or w", "1h30m"))?;
        if seconds != 0.0 && !(1.0..=MAX_SECONDS.into()).contains(&seconds) {
            return Err(ParseError::new("a length of time is between a second and ten years", "30m"));
        }
        Ok(Self { seconds: seconds.round() as u32 })
    }
}

fn seconds_in(text: &str) -> Option<f64> {
    let is_numeral = |c: char| c.is_ascii_digit() || c == '.';
    if text.chars().all(is_numeral) {
        return Some(text.parse::<f64>().ok()? * f64::from(MINUTE));
    }
    let mut rest = text;
    let mut seconds = 0.0;
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c| !is_numeral(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeral).unwrap_or(tail.len()));
        seconds += number.parse::<f64>().ok()? * f64::from(unit_seconds(unit.trim())?);
        rest = tail;
    }
    Some(seconds)
}

fn unit_seconds(unit: &str) -> Option<u32> {
    match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(1),
        "m" | "min" | "mins" | "minute" | "minutes" => Some(MINUTE),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(HOUR),
        "d" | "day" | "days" => Some(DAY),
        "w" | "week" | "weeks" => Some(7 * DAY),
        _ => None,
    }
}

impl fmt::Display for Period {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_zero() {
            return out.write_str("0m");
        }
        let mut rest = self.seconds;
        for (unit, size) in [('d', DAY), ('h', HOUR), ('m', MINUTE), ('s', 1)] {
            if rest >= size {
                write!(out, "{}{unit}", rest / size)?;
            }
            rest %= size;
        }
        Ok(())
    }
}

impl TryFrom<String> for Period {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        text.parse()
    }
}

impl From<Period> for String {
    fn from(period: Period) -> Self {
        period.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_stored_in_its_short_form() {
        let cases = [
            ("30m", 1800, "30m"),
            ("2s", 2, "2s"),
            ("90m", 5400, "1h30m"),
            ("1h30m", 5400, "1h30m"),
            ("1.5h", 5400, "1h30m"),
            ("1.1h", 3960, "1h6m"),
            (" 1 Hour 5 secs ", 3605, "1h5s"),
            ("2 days", 172_800, "2d"),
            ("1w", 604_800, "7d"),
            ("45", 2700, "45m"),
            ("0m", 0, "0m"),
            ("0", 0, "0m"),
            ("3660d", 316_224_000, "3660d"),
        ];
        for (text, seconds, shown) in cases {
            let period: Period = text.parse().unwrap();
            assert_eq!((period.delta().num_seconds(), period.is_zero()), (seconds, seconds == 0), "{text}");
            assert_eq!(serde_json::to_value(period).unwrap(), shown);
            assert_eq!(serde_json::from_value::<Period>(shown.into()).unwrap(), period);
        }
    }

    #[test]
    fn a_period_in_minutes_is_capped() {
        assert_eq!([90, u32::MAX].map(|it| Period::minutes(it).to_string()), ["1h30m", "3660d"]);
    }

    #[test]
    fn an_unclear_or_absurd_period_is_refused() {
        let huge = "9".repeat(400);
        for text in ["", "m", "-5m", "1h30", "1 month", "1.2.3h", "inf", "1e3", "5分", "0.1s", "3661d", &huge] {
            assert!(text.parse::<Period>().is_err(), "{text}");
        }
    }
}
