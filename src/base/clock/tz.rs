//! A time zone. chrono-tz knows the names, but its newest release has the rules of 2025, so the offsets come from jiff.

use std::{env, fmt, str::FromStr};

use chrono::{DateTime, FixedOffset, MappedLocalTime, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeZone, Utc};
use chrono_tz::TZ_VARIANTS;
use jiff::{
    Timestamp,
    tz::{AmbiguousOffset, TimeZoneDatabase},
};
use serde::{Deserialize, Serialize};

/// A time zone with today's rules. It is stored as its IANA name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tz(chrono_tz::Tz);

/// A zone's offset from UTC at one time.
#[derive(Clone, Copy, Debug)]
pub struct TzOffset {
    zone: Tz,
    fixed: FixedOffset,
}

impl Tz {
    pub const UTC: Self = Self(chrono_tz::UTC);

    pub fn all() -> impl Iterator<Item = Self> {
        TZ_VARIANTS.iter().copied().map(Self)
    }

    /// The zone in `TZ`, else the system's, else UTC.
    pub fn of_host() -> Self {
        let by_variable = env::var("TZ").ok().and_then(|name| name.trim_start_matches(':').parse().ok());
        by_variable.or_else(|| iana_time_zone::get_timezone().ok()?.parse().ok()).unwrap_or(Self::UTC)
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The two-letter code of its country. A zone such as UTC has none.
    pub fn country(self) -> Option<String> {
        Some(self.rules().location()?.country().to_owned())
    }

    /// The instant at which the clocks jump over this time.
    pub(super) fn end_of_gap(self, wall: NaiveDateTime) -> Option<DateTime<Utc>> {
        let AmbiguousOffset::Gap { after, .. } = self.offsets_at(wall) else { return None };
        let before_the_jump = timestamp(wall.checked_sub_offset(self.with_offset(after).fixed)?);
        DateTime::from_timestamp(self.rules().following(before_the_jump).next()?.timestamp().as_second(), 0)
    }

    /// jiff keeps each zone that it has parsed. A test checks that it knows every name.
    fn rules(self) -> jiff::tz::TimeZone {
        TimeZoneDatabase::bundled().get(self.name()).unwrap_or(jiff::tz::TimeZone::UTC)
    }

    fn offsets_at(self, wall: NaiveDateTime) -> AmbiguousOffset {
        self.rules().to_ambiguous_timestamp(jiff::tz::Offset::UTC.to_datetime(timestamp(wall))).offset()
    }

    fn with_offset(self, offset: jiff::tz::Offset) -> TzOffset {
        TzOffset { zone: self, fixed: FixedOffset::east_opt(offset.seconds()).unwrap_or(Utc.fix()) }
    }
}

/// chrono's calendar is longer than jiff's, so a time beyond the year 9999 counts as the last one.
fn timestamp(utc: NaiveDateTime) -> Timestamp {
    let seconds = utc.and_utc().timestamp();
    Timestamp::from_second(seconds).unwrap_or(if seconds < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

impl TimeZone for Tz {
    type Offset = TzOffset;

    fn from_offset(offset: &TzOffset) -> Self {
        offset.zone
    }

    fn offset_from_local_date(&self, day: &NaiveDate) -> MappedLocalTime<TzOffset> {
        self.offset_from_local_datetime(&day.and_time(NaiveTime::MIN))
    }

    fn offset_from_local_datetime(&self, wall: &NaiveDateTime) -> MappedLocalTime<TzOffset> {
        match self.offsets_at(*wall) {
            AmbiguousOffset::Unambiguous { offset } => MappedLocalTime::Single(self.with_offset(offset)),
            AmbiguousOffset::Fold { before, after } => {
                MappedLocalTime::Ambiguous(self.with_offset(before), self.with_offset(after))
            }
            AmbiguousOffset::Gap { .. } => MappedLocalTime::None,
        }
    }

    fn offset_from_utc_date(&self, day: &NaiveDate) -> TzOffset {
        self.offset_from_utc_datetime(&day.and_time(NaiveTime::MIN))
    }

    fn offset_from_utc_datetime(&self, utc: &NaiveDateTime) -> TzOffset {
        self.with_offset(self.rules().to_offset(timestamp(*utc)))
    }
}

impl Offset for TzOffset {
    fn fix(&self) -> FixedOffset {
        self.fixed
    }
}

impl fmt::Display for TzOffset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fixed.fmt(formatter)
    }
}

impl fmt::Display for Tz {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Tz {
    type Err = chrono_tz::ParseError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        name.parse().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_has_rules() {
        let unknown: Vec<_> = Tz::all().filter(|zone| TimeZoneDatabase::bundled().get(zone.name()).is_err()).collect();
        assert_eq!(unknown, []);
    }

    #[test]
    fn a_zone_is_stored_as_the_name_that_was_given() {
        for name in [r#""Asia/Calcutta""#, r#""UTC""#, r#""Etc/GMT-8""#] {
            assert_eq!(serde_json::to_string(&serde_json::from_str::<Tz>(name).unwrap()).unwrap(), name);
        }
    }

    #[test]
    fn zones_follow_the_rules_of_2026() {
        let noon = Utc.with_ymd_and_hms(2027, 1, 4, 12, 0, 0).unwrap();
        let cases = [("America/Vancouver", "05:00"), ("America/Edmonton", "06:00"), ("Africa/Casablanca", "12:00")];
        for (name, expected) in cases {
            assert_eq!(noon.with_timezone(&name.parse::<Tz>().unwrap()).format("%R").to_string(), expected, "{name}");
        }
    }

    #[test]
    fn the_ends_of_the_calendar_have_an_offset() {
        let tokyo: Tz = "Asia/Tokyo".parse().unwrap();
        assert_eq!(tokyo.offset_from_utc_datetime(&NaiveDateTime::MAX).to_string(), "+09:00");
        assert!(tokyo.offset_from_local_datetime(&NaiveDateTime::MIN).single().is_some());
    }
}
