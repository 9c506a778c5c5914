//! Parses points in time, and converts wall-clock times to instants.
//!
//! When the clocks change, a skipped time happens right after the change, and a repeated time happens the first time
//! round.

use chrono::{DateTime, NaiveDateTime, NaiveTime, SubsecRound, TimeDelta, TimeZone, Utc};
use serde::{Deserialize, Serialize};

use super::{ParseError, Period, Tz, local};

const MAX_TIME_AHEAD: TimeDelta = TimeDelta::days(36_525);

/// A point in time, with or without a zone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Moment {
    Instant(DateTime<Utc>),
    /// What the clocks of the job's zone show.
    Wall(NaiveDateTime),
}

impl Moment {
    /// Reads a time that is still to come, and gives it both as written and as an instant.
    pub(super) fn parse(text: &str, zone: Tz, now: DateTime<Utc>) -> Result<(Self, DateTime<Utc>), ParseError> {
        let invalid = |problem: &str| {
            let tomorrow = wall(now, zone) + TimeDelta::days(1);
            ParseError::new(problem, tomorrow.format("%F %R").to_string())
        };
        let text = text.to_ascii_lowercase();
        let (moment, instant) = (dated(&text).or_else(|| time_of_day(&text, zone, now)).or_else(|| delay(&text, now)))
            .and_then(|moment| Some((moment, moment.instant(zone)?)))
            .ok_or_else(|| invalid("`at` is a date and time, a time such as `18:30` or a delay such as `20m`"))?;
        if instant <= now {
            Err(invalid(&format!("that time is in the past: it is now {}", local(now, zone))))
        } else if instant - now > MAX_TIME_AHEAD {
            Err(invalid("that time is more than a hundred years away"))
        } else {
            Ok((moment, instant))
        }
    }

    pub(super) fn instant(self, zone: Tz) -> Option<DateTime<Utc>> {
        match self {
            Self::Instant(time) => Some(time),
            Self::Wall(time) => instant(time, zone),
        }
    }

    pub(super) fn wall(self, zone: Tz) -> NaiveDateTime {
        match self {
            Self::Instant(time) => wall(time, zone),
            Self::Wall(time) => time,
        }
    }
}

pub(crate) fn wall(time: DateTime<Utc>, zone: Tz) -> NaiveDateTime {
    time.with_timezone(&zone).naive_local()
}

/// Converts a wall-clock time to an instant. It returns `None` only at the ends of the calendar.
pub(crate) fn instant(wall: NaiveDateTime, zone: Tz) -> Option<DateTime<Utc>> {
    zone.from_local_datetime(&wall).earliest().map(|time| time.to_utc()).or_else(|| zone.end_of_gap(wall))
}

/// The first of these wall-clock times, given in order, to happen after `last`.
pub(crate) fn first_after(
    walls: impl Iterator<Item = NaiveDateTime>,
    last: DateTime<Utc>,
    zone: Tz,
) -> Option<DateTime<Utc>> {
    walls.map_while(|wall| instant(wall, zone)).find(|time| *time > last)
}

pub(super) fn dated(text: &str) -> Option<Moment> {
    let text = text.replacen('t', " ", 1);
    ["%F %T%.f", "%F %R"].into_iter().find_map(|format| match NaiveDateTime::parse_from_str(&text, format) {
        Ok(wall) => Some(Moment::Wall(wall.trunc_subsecs(3))),
        Err(_) => {
            let time = DateTime::parse_from_str(&text, &format!("{format} %#z")).ok()?;
            Some(Moment::Instant(time.to_utc().trunc_subsecs(3)))
        }
    })
}

pub(super) fn clock_time(text: &str) -> Option<NaiveTime> {
    ["%R", "%T"].into_iter().find_map(|format| NaiveTime::parse_from_str(text, format).ok())
}

fn time_of_day(text: &str, zone: Tz, now: DateTime<Utc>) -> Option<Moment> {
    let time = clock_time(text)?;
    let days = wall(now, zone).date().iter_days();
    days.map(|day| Moment::Wall(day.and_time(time))).find(|moment| moment.instant(zone) > Some(now))
}

/// Parses a delay. It needs a unit, because `0800` is more likely a time of day than 800 minutes.
fn delay(text: &str, now: DateTime<Utc>) -> Option<Moment> {
    let length = text.strip_prefix('+').or(text.strip_prefix("in ")).unwrap_or(text);
    let period: Period = length.parse().ok().filter(|_| length.ends_with(char::is_alphabetic))?;
    Some(Moment::Instant(now + period.delta()))
}
