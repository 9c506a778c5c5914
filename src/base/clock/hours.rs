//! The part of each day in which heartbeats run: from its start up to, but not including, its end.

use chrono::{DateTime, NaiveDate, NaiveTime, TimeDelta, Utc};
use serde::Deserialize;

use super::{
    ParseError, Tz,
    moment::{instant, wall},
    zone,
};

const DAY: TimeDelta = TimeDelta::days(1);

/// The part of each day in which heartbeats run.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(try_from = "Written")]
#[schemars(with = "Written")]
pub struct ActiveHours {
    /// Both count from the same midnight, so `end` may exceed a day.
    start: TimeDelta,
    end: TimeDelta,
    /// `None` means the owner's time zone.
    zone: Option<Tz>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Written {
    /// Such as `08:00`.
    start: String,
    /// Such as `24:00`. It may lie past midnight.
    end: String,
    /// By default the owner's.
    timezone: Option<String>,
}

impl TryFrom<Written> for ActiveHours {
    type Error = ParseError;

    fn try_from(written: Written) -> Result<Self, ParseError> {
        let start = since_midnight(&written.start)?;
        let end = since_midnight(&written.end)?;
        let end = if end < start { end + DAY } else { end };
        if start == end {
            return Err(ParseError::new("`start` and `end` must differ", r#"{ start: "08:00", end: "24:00" }"#));
        }
        let named = written.timezone.filter(|name| !["user", "local"].iter().any(|it| name.eq_ignore_ascii_case(it)));
        Ok(Self { start, end, zone: named.as_deref().map(zone).transpose()? })
    }
}

fn since_midnight(text: &str) -> Result<TimeDelta, ParseError> {
    match NaiveTime::parse_from_str(text, "%R") {
        Ok(time) => Ok(time - NaiveTime::MIN),
        Err(_) if text == "24:00" => Ok(DAY),
        Err(_) => Err(ParseError::new("expected a time of day from 00:00 to 24:00", "08:00")),
    }
}

impl ActiveHours {
    /// Returns `now` during the active hours, and otherwise the time at which they next begin.
    pub fn next_active(&self, now: DateTime<Utc>, owners_zone: Tz) -> DateTime<Utc> {
        let zone = self.zone.unwrap_or(owners_zone);
        let edge = |day: NaiveDate, offset| instant(day.and_time(NaiveTime::MIN).checked_add_signed(offset)?, zone);
        let yesterday = wall(now, zone).date() - DAY;
        (yesterday.iter_days())
            .filter_map(|day| Some(edge(day, self.start)?.max(now)..edge(day, self.end)?))
            .find(|remaining| !remaining.is_empty())
            .map_or(now, |remaining| remaining.start)
    }
}

#[cfg(test)]
mod tests {
    use super::{super::tests::utc, *};

    fn hours(start: &str, end: &str, timezone: Option<&str>) -> serde_json::Result<ActiveHours> {
        serde_json::from_value(serde_json::json!({ "start": start, "end": end, "timezone": timezone }))
    }

    #[test]
    fn a_beat_outside_the_hours_waits_for_their_start() {
        // The owner is in Berlin; the times on the right are UTC.
        let cases = [
            ("early", "8:00", "22:00", None, "01-08 06:59", "01-08 07:00"),
            ("at the start", "08:00", "22:00", Some("user"), "01-08 07:00", "01-08 07:00"),
            ("at the end", "08:00", "22:00", Some("local"), "01-08 21:00", "01-09 07:00"),
            ("until midnight", "08:00", "24:00", None, "01-08 22:59", "01-08 22:59"),
            ("all day", "00:00", "24:00", None, "01-08 23:00", "01-08 23:00"),
            ("from midnight", "24:00", "06:00", None, "01-08 02:00", "01-08 02:00"),
            ("night, before midnight", "22:00", "06:00", None, "01-08 22:00", "01-08 22:00"),
            ("night, after midnight", "22:00", "06:00", None, "01-08 04:00", "01-08 04:00"),
            ("night, by day", "22:00", "06:00", None, "01-08 05:00", "01-08 21:00"),
            ("its own zone", "08:00", "22:00", Some("asia/tokyo"), "01-08 14:00", "01-08 23:00"),
            ("a skipped start", "02:30", "06:00", None, "03-28 00:00", "03-28 01:00"),
            ("skipped altogether", "02:10", "02:50", None, "03-28 00:00", "03-29 00:10"),
            ("a repeated start", "02:30", "06:00", None, "10-31 01:10", "10-31 01:10"),
        ];
        for (name, start, end, zone, now, expected) in cases {
            assert_eq!(
                hours(start, end, zone).unwrap().next_active(utc(now), "Europe/Berlin".parse::<Tz>().unwrap()),
                utc(expected),
                "{name}"
            );
        }
    }

    #[test]
    fn wrong_hours_are_refused_with_an_example() {
        let cases = [
            ("08:00", "8:00", None),
            ("24:00", "00:00", None),
            ("8", "22:00", None),
            ("08:00", "24:01", None),
            ("08:00", "22:00", Some("Mars/Base")),
        ];
        for (start, end, zone) in cases {
            assert!(hours(start, end, zone).unwrap_err().to_string().contains("for example"), "{start} {end}");
        }
        assert!(json5::from_str::<ActiveHours>("{ start: '8:00', end: '9:00', tz: 'UTC' }").is_err());
    }
}
