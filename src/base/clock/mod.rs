//! When things happen: periods, active hours and the rules of jobs.
//!
//! Nothing here reads a clock, and the zones' rules are compiled in, so the same question always has the same answer,
//! also after a restart. Times are whole milliseconds, so that one which was stored and read back is still the same.

mod cron;
mod hours;
mod moment;
mod past;
mod period;
mod rule;
#[cfg(test)]
mod tests;
mod tz;

use chrono::{DateTime, Timelike, Utc};

pub use self::{
    hours::ActiveHours,
    past::past,
    period::Period,
    rule::{Rule, RuleInput},
    tz::Tz,
};

/// What is wrong with a value, and an example of a right one.
#[derive(Debug, thiserror::Error)]
#[error("{problem}; for example `{example}`")]
pub struct ParseError {
    problem: String,
    example: String,
}

impl ParseError {
    fn new(problem: impl Into<String>, example: impl Into<String>) -> Self {
        Self { problem: problem.into(), example: example.into() }
    }
}

/// Finds the zone with this IANA name, ignoring case.
pub fn zone(name: &str) -> Result<Tz, ParseError> {
    let name = name.trim();
    (name.parse().ok())
        .or_else(|| Tz::all().find(|zone| zone.name().eq_ignore_ascii_case(name)))
        .ok_or_else(|| ParseError::new("unknown time zone: expected an IANA name", "Europe/Berlin"))
}

/// Formats a time like `Mon 2027-01-11 08:00 Europe/Berlin`, with seconds if there are any.
pub fn local(time: DateTime<Utc>, zone: Tz) -> String {
    let time = time.with_timezone(&zone);
    let format = if time.second() == 0 { "%a %F %R" } else { "%a %F %T" };
    format!("{} {zone}", time.format(format))
}
